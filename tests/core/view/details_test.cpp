#include "core/graph/module_choice.h"
#include "core/view/inspect/node_facts.h"
#include "core/view/inspect/node_text.h"
#include "core/view/inspect/page_builder.h"
#include "core/view/inspect/source_text.h"
#include "core/view/inspect/value_marks.h"
#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// With the marked parts in angle brackets.
std::string textOf(const MarkedValue& parts) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) text += i % 2 == 1 ? "<" + parts[i] + ">" : parts[i];
  return text;
}

std::vector<PageRow> rowsFor(const std::string& before, const std::string& after) {
  return markedRows(std::vector<DetailRow>{{"key", {before, after}}}, kBothSides, 600);
}

Lines marked(const std::string& before, const std::string& after) {
  const PageRow row = rowsFor(before, after).at(0);
  return {textOf(row.values.at(kBefore)), textOf(row.values.at(kAfter))};
}

Lines linesOf(const std::vector<PageRow>& rows) {
  Lines lines;
  for (const PageRow& row : rows) {
    lines.push_back(std::string(row.depth, '.') + row.key);
    for (const MarkedValue& value : row.values) lines.back() += "|" + textOf(value);
  }
  return lines;
}

// With the links in square brackets.
std::string textOf(const RichText& spans) {
  std::string text;
  for (const TextSpan& span : spans) text += span.target.index() == 0 ? span.text : "[" + span.text + "]";
  return text;
}

Lines linesOf(const ViewedModules& viewed, const Page& page) {
  Lines lines{textOf(page.title)};
  for (const RichText& subtitle : page.subtitles) lines.push_back(textOf(subtitle));
  for (const PageTable& table : page.tables) {
    if (!table.title.empty()) lines.push_back(table.title);
    if (table.collapsedId.empty()) std::ranges::copy(linesOf(table.rows), std::back_inserter(lines));
  }
  for (const PageList& list : page.lists) {
    lines.push_back(list.title + (list.unlisted > 0 ? " +" + std::to_string(list.unlisted) : "") + ":");
    for (const PageItem& item : list.items) {
      lines.back() += " " + (item.lead.empty() ? "" : item.lead + " ") +
                      (item.node ? "[" + viewed.node(*item.node).name.str() + "]" : "") + textOf(item.text) + ";";
    }
  }
  return lines;
}

ViewedModules rewiredPair() {
  const std::string start = "x = f32[4] parameter(0)\n y = f32[4] parameter(1)\n ROOT sum = f32[4] ";
  const std::string origin = R"(, metadata={op_name="f/sum" source_file="/src/m.py" source_line=7})";
  return modulesOf(hlo(start + "subtract(x, x)" + origin), hlo(start + "subtract(x, y)" + origin));
}

TEST_CASE("an attribute called type is not taken for the node's type") {
  const std::string start = "x = f32[4] parameter(0)\n ROOT y = f32[4] negate(x), ";
  const ViewedModules viewed = modulesOf(hlo(start + "mode=a, type=c"), hlo(start + "mode=b, type=c"));
  const NodeRef node = viewed.findNode("y", viewed.entries()).value();
  const NodeRows rows = rowsOfNode(viewed, node);
  Lines keys;
  for (const DetailRow& row : rows.shown) keys.push_back(row.key);
  CHECK(keys == Lines{"op", "type", "mode", "size", "type"});
}

TEST_CASE("a node's page sets it beside its partner, and an excerpt's names no other node") {
  const ViewedModules viewed = rewiredPair();
  const std::string status = "Changed · matched by name · in [main]";
  const std::string origin = "Origin: source [m.py:7] in /src/; scope f; line 6 of the after file;";
  const NodeRef sum = refOf(viewed, "sum");
  const Sided<std::vector<PatchRef>> patches = indexPatches(viewed);
  CHECK(linesOf(viewed, PageBuilder(viewed, patches, {}).nodePage(sum)) ==
        Lines{"sum", status, "[m.py:7]", "op|subtract", "type|f32[4]", "inputs 1|x|y", "size|16 B",
              "2 ignored attributes", "Inputs, after: 0 [x]; 1 [y] new edge;",
              "Part of: [y now feeds sum, in place of x];", origin});
  const PageOptions excerpt{.mayNameNode = [&](NodeRef ref) { return viewed.node(ref).name.view() != "y"; },
                            .mayNameGraph = [](GraphRef) { return true; }};
  CHECK(linesOf(viewed, PageBuilder(viewed, patches, excerpt).nodePage(sum)) ==
        Lines{"sum", status, "[m.py:7]", "op|subtract", "type|f32[4]", "inputs 1|left out", "size|16 B",
              "Inputs, after: 0 [x]; 1 left out new edge;", "Part of: [rewired];", origin});
}

TEST_CASE("a graph's and a fold's page count what they hold, and what a list has no room for") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(20), chainOfBlocks(20, 0));
  const Sided<std::vector<PatchRef>> patches = indexPatches(viewed);
  const PageBuilder pages(viewed, patches, {.mostListed = 2});
  CHECK(linesOf(viewed, pages.graphPage(entryFor(viewed, viewed.entries()))) == Lines{"main", "61 nodes, 1 change"});
  const View view = viewOf(viewed, {.focus = refOf(viewed, "block19/act"), .radius = 0});
  REQUIRE(view.folds.size() == 1);
  CHECK(
      linesOf(viewed, pages.foldPage(view.folds[0], *std::ranges::find(view.boxes, BoxKind::kFold, &ViewBox::kind))) ==
      Lines{"20 × block", "nodes|60", "changes|1", "Commonest rewrites: 1 × Relu → Tanh;",
            "Commonest ops +2: 20 × AddV2; 20 × Mul;", "Changes in it: [block0/act];",
            "Other nodes in it +57: [in]; [block0/mul];"});
}

TEST_CASE("differences are marked down to the dimension") {
  CHECK(marked("f32[8,16,16]{2,1,0}", "f32[8,32,16]{2,1,0}") ==
        Lines{"f32[8,<16>,16]{2,1,0}", "f32[8,<32>,16]{2,1,0}"});
  CHECK(marked("f32[8,16]", "bf16[8,16]") == Lines{"<f32>[8,16]", "<bf16>[8,16]"});
  CHECK(marked("[4,8]", "[8,4]") == Lines{"[<4>,<8>]", "[<8>,<4>]"});
  CHECK(marked("[BiasAdd]", "[BiasAdd,Relu]") == Lines{"[BiasAdd]", "[BiasAdd<,Relu>]"});
  CHECK(marked("", "é") == Lines{"", "é"});
}

TEST_CASE("an op that was copied into several fusions is among the sources of each") {
  const ViewedModules viewed = modulesOf(R"(HloModule m
ENTRY main {
  x = f32[4] parameter(0)
  shared = f32[4] exponential(x)
  left = f32[4] tanh(shared)
  right = f32[4] sine(shared)
  ROOT out = (f32[4], f32[4]) tuple(left, right)
})",
                                         R"(HloModule m
one {
  p.1 = f32[4] parameter(0)
  shared.1 = f32[4] exponential(p.1)
  ROOT left.1 = f32[4] tanh(shared.1)
}
two {
  p.2 = f32[4] parameter(0)
  shared.2 = f32[4] exponential(p.2)
  ROOT right.1 = f32[4] sine(shared.2)
}
ENTRY main {
  x = f32[4] parameter(0)
  f = f32[4] fusion(x), kind=kLoop, calls=one
  g = f32[4] fusion(x), kind=kLoop, calls=two
  ROOT out = (f32[4], f32[4]) tuple(f, g)
})");
  const auto sources = [&](std::string_view name) {
    const NodeRef fusion = refOf(viewed, name);
    Lines names;
    for (const Rewrite& rewrite : viewed.diff->rewrites()) {
      for (const std::vector<NodePair>& patch : rewrite.patches) {
        if (patch.front()[kAfter] != fusion.node) continue;
        for (const NodeRef part : sourcesOrSuccessorsOf(viewed, fusion, patch))
          names.push_back(viewed.node(part).name.str());
      }
    }
    return names;
  };
  CHECK(sources("f") == Lines{"shared", "left"});
  CHECK(sources("g") == Lines{"shared", "right"});
}

TEST_CASE("two JSON values make one tree") {
  CHECK(linesOf(rowsFor(R"({"a":{"n":1,"t":[2,4]},"old":true})", R"({"a":{"n":2,"t":[2,4]},"l":[{"k":"v"}]})")) ==
        Lines{"key", ".a", "..n|1|2", "..t|[2,4]", ".l", "..0", "...k||\"v\"", ".old|true|"});
  CHECK(linesOf(rowsFor(R"({"a":{"n":1}})", R"({"a":3})")) == Lines{"key", R"(.a|{"n":1}|3)"});
  CHECK(linesOf(rowsFor("{1,0}", "{}")) == Lines{"key|{<1,0>}|{}"});
}

TEST_CASE("a source text links lines and nodes both ways") {
  const std::string text =
      "# a comment\r\nnode {\r\n  name: \"x}\"\r\n  op: \"Placeholder\"\r\n}\r\n\r\nnode { name: \"y\" op: \"Neg\" "
      "input: \"x}\" }";
  const ViewedModules viewed = modulesOf(text);
  const SourceText source(viewed.module(kBefore), text);
  const NodeId x = refOf(viewed, "x}").node;
  CHECK_FALSE(source.isGenerated());
  CHECK(source.lineCount() == 7);
  CHECK(source.line(1) == "node {");
  CHECK(source.linesOf(x) == LineRange{1, 5});
  CHECK(source.nodeAt(0) == kNone);
  CHECK(source.nodeAt(4) == x);
  CHECK(source.nodeAt(5) == kNone);
  CHECK(source.nodeAt(6) == refOf(viewed, "y").node);
}

TEST_CASE("a file without text has its nodes written out") {
  const ViewedModules viewed =
      modulesOf(tfNode("x", "Mystery") + tfNode("y", "Mystery", {"x:1", "^x"}, "device: '/cpu:0'"));
  const SourceText source(viewed.module(kBefore), std::nullopt);
  const NodeId y = refOf(viewed, "y").node;
  CHECK(source.isGenerated());
  CHECK(source.line(0) == "@main {");
  CHECK(source.text(source.linesOf(y)) == "  y = Mystery(x:1, ^x), device=/cpu:0, T=f32");
  CHECK(source.nodeAt(2) == y);
}

TEST_CASE("any graph of a file can be picked as a module") {
  const ViewedModules viewed = modulesOf(hlo("x = f32[] parameter(0)\n ROOT c = f32[] call(x), to_apply=inner",
                                             "inner {\n p = f32[] parameter(0)\n ROOT r = f32[] negate(p)\n}\n"));
  const std::shared_ptr<const Module>& file = viewed.modules[kBefore];
  CHECK(moduleNames(*file) == Lines{"main"});
  CHECK(*pickModule("f", file, "") == file);
  CHECK((*pickModule("f", file, "inner"))->nodes().size() == 2);
  CHECK(pickModule("f", file, "outer").status().message() ==
        "f: no module or function is called \"outer\"; its modules are main; its functions are inner");
}

TEST_CASE("the first of several modules can be picked by its name, like the others") {
  const auto module = [](const std::string& name, const std::string& op) {
    return "HloModule " + name + "\nENTRY main {\n x = f32[] parameter(0)\n ROOT r = f32[] " + op + "(x)\n}\n";
  };
  const std::shared_ptr<const Module> file =
      modulesOf(module("jit_train", "sine") + module("jit_eval", "cosine")).modules[kBefore];
  CHECK((*pickModule("f", file, "jit_train"))->nodes().back().op == "sine");
  CHECK((*pickModule("f", file, "jit_eval"))->nodes().back().op == "cosine");
}

TEST_CASE("a pair can be broken by hand") {
  const std::string graph = tfNode("x", "Mystery") + tfNode("y", "Neg", {"x"});
  CHECK(flagged(*diffOf(graph, graph, {.broken = {{"y", "y"}}})) == Lines{"added y", "removed y"});
  CHECK(flagged(*diffOf(graph, graph, {.broken = {{"x", "y"}}})).empty());
  CHECK(tryDiff(graph, graph, {.broken = {{"y", "z"}}}).status().message() ==
        "--unpair y=z: the second file has no node named z; `diff --json --all` lists the names");
}

}  // namespace
}  // namespace opdiff::test
