#include "core/view/inspect/node_facts.h"
#include "core/view/inspect/node_text.h"
#include "core/view/inspect/source_text.h"
#include "core/view/inspect/value_marks.h"
#include "core/view/navigate/module_choice.h"
#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// The differing parts in angle brackets.
Lines marked(std::string_view before, std::string_view after) {
  Lines texts;
  for (const std::vector<ValuePart>& parts : markDifferences({before, after})) {
    std::string& text = texts.emplace_back();
    for (const ValuePart& part : parts)
      text += part.differs ? "<" + std::string(part.text) + ">" : std::string(part.text);
  }
  return texts;
}

Lines treeOf(std::string_view before, std::string_view after) {
  Lines lines;
  for (const JsonRow& row : jsonTree({before, after})) {
    lines.push_back(std::string(row.depth, '.') + row.key + " " + row.values[kBefore] + "|" + row.values[kAfter]);
  }
  return lines;
}

TEST_CASE("differences are marked down to the dimension") {
  CHECK(marked("f32[8,16,16]{2,1,0}", "f32[8,32,16]{2,1,0}") ==
        Lines{"f32[8,<16>,16]{2,1,0}", "f32[8,<32>,16]{2,1,0}"});
  CHECK(marked("f32[8,16]", "bf16[8,16]") == Lines{"<f32>[8,16]", "<bf16>[8,16]"});
  CHECK(marked("[4,8]", "[8,4]") == Lines{"[<4>,<8>]", "[<8>,<4>]"});
  CHECK(marked("[BiasAdd]", "[BiasAdd,Relu]") == Lines{"[BiasAdd]", "[BiasAdd<,Relu>]"});
  CHECK(marked("", "é") == Lines{"", "<é>"});
}

TEST_CASE("an op that was copied into several fusions is among the makings of each") {
  const ViewedModules viewed = viewedOf(R"(HloModule m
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
  const auto makings = [&](std::string_view name) {
    const NodeRef fusion = refOf(viewed, name);
    Lines names;
    for (const Rewrite& rewrite : viewed.diff->rewrites()) {
      for (const std::vector<NodePair>& patch : rewrite.patches) {
        if (patch.front()[kAfter] != fusion.node) continue;
        for (const NodeRef part : makingsOf(viewed, fusion, patch)) names.push_back(viewed.node(part).name.str());
      }
    }
    return names;
  };
  CHECK(makings("f") == Lines{"shared", "left"});
  CHECK(makings("g") == Lines{"shared", "right"});
}

TEST_CASE("two JSON values make one tree") {
  CHECK(treeOf(R"({"a":{"n":1,"t":[2,4]},"old":true})", R"({"a":{"n":2,"t":[2,4]},"l":[{"k":"v"}]})") ==
        Lines{"a |", ".n 1|2", ".t [2,4]|[2,4]", "l |", ".0 |", "..k |\"v\"", "old true|"});
  CHECK(treeOf(R"({"a":{"n":1}})", R"({"a":3})") == Lines{R"(a {"n":1}|3)"});
  CHECK(treeOf("{1,0}", "{}").empty());
}

TEST_CASE("a listing links lines and nodes both ways") {
  const std::string text =
      "# a comment\r\nnode {\r\n  name: \"x}\"\r\n  op: \"Placeholder\"\r\n}\r\n\r\nnode { name: \"y\" op: \"Neg\" "
      "input: \"x}\" }";
  const ViewedModules viewed = viewedOf(text);
  const SourceText listing(viewed.module(kBefore), text);
  const NodeId x = refOf(viewed, "x}").node;
  CHECK_FALSE(listing.isGenerated());
  CHECK(listing.lineCount() == 7);
  CHECK(listing.line(1) == "node {");
  CHECK(listing.linesOf(x) == LineRange{1, 5});
  CHECK(listing.nodeAt(0) == kNone);
  CHECK(listing.nodeAt(4) == x);
  CHECK(listing.nodeAt(5) == kNone);
  CHECK(listing.nodeAt(6) == refOf(viewed, "y").node);
}

TEST_CASE("a file without text has its nodes written out") {
  const ViewedModules viewed =
      viewedOf(tfNode("x", "Mystery") + tfNode("y", "Mystery", {"x:1", "^x"}, "device: '/cpu:0'"));
  const SourceText listing(viewed.module(kBefore), std::nullopt);
  const NodeId y = refOf(viewed, "y").node;
  CHECK(listing.isGenerated());
  CHECK(listing.line(0) == "@main {");
  CHECK(listing.text(listing.linesOf(y)) == "  y = Mystery(x:1, ^x), device=/cpu:0, T=f32");
  CHECK(listing.nodeAt(2) == y);
}

TEST_CASE("any graph of a file can be picked as a module") {
  const ViewedModules viewed = viewedOf(hlo("x = f32[] parameter(0)\n ROOT c = f32[] call(x), to_apply=inner",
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
      viewedOf(module("jit_train", "sine") + module("jit_eval", "cosine")).modules[kBefore];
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
