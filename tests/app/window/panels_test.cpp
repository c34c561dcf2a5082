#include <QtGui/QTextBlock>
#include <QtWidgets/QTextBrowser>

#include "app/state/editor.h"
#include "app/ui/panels/source_view.h"
#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// Two small ops change, or one large one.
std::string sized(bool isAfter) {
  const std::string op = isAfter ? "sine" : "tanh";
  return hlo("x = f32[4] parameter(0)\n a = f32[4] " + op + "(x)\n m = f32[4] negate(a)\n b = f32[4] " + op +
             "(m)\n ROOT big = f32[4," + (isAfter ? "512" : "256") + "] broadcast(b), dimensions={0}");
}

std::string custom(const std::string& tile, const std::string& file) {
  return hlo(
      "x = f32[4] parameter(0)\n k = f32[2] constant({1.5, 2})\n ROOT c = f32[4] custom-call(x, k), "
      "custom_call_target=\"<b>&\", "
      "backend_config={\"gemm\":{\"tile\":" +
      tile + ",\"alpha\":1}}, metadata={op_name=\"f/" + tile + "\" source_file=\"" + file + "\" source_line=42}");
}

// The parts of values that the inspector sets off as different.
Lines markedParts(const Driver& app) {
  Lines parts;
  const QTextDocument* document = app.find<QTextBrowser>("Inspector")->document();
  for (QTextBlock block = document->begin(); block.isValid(); block = block.next()) {
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
      if (range.format.fontWeight() == QFont::Bold && range.format.background() != Qt::NoBrush) {
        parts.push_back(block.text().mid(range.start, range.length).toStdString());
      }
    }
  }
  return parts;
}

TEST_CASE("the changes are sorted by count or by a metric, and filtered by kind") {
  Driver app;
  app.open(sized(false), sized(true));
  CHECK(app.rows("Changes") == Lines{"2 × | tanh → sine", "1 × | shape [4,256] → [4,512]"});
  app.choose("Order of changes", "By result sizes");
  CHECK(app.rows("Changes") ==
        Lines{"1 × | shape [4,256] → [4,512] | +4.0 KiB", "2 × | tanh → sine | 32 B on both sides"});
  app.choose("Kind of change", "Replaced (2)");
  CHECK(app.rows("Changes") == Lines{"2 × | tanh → sine | 32 B on both sides"});
}

TEST_CASE("choosing a rewrite frames all of it, and the list follows the selection") {
  Driver app;
  app.openSample("fusion");
  app.press("+");
  app.press("+");
  app.clickRow("Changes", "_FusedConv2D");
  CHECK(app.rows("Changes") == Lines{"2 × | Conv2D + BiasAdd + Relu → _FusedConv2D", "  conv1/Relu", "  conv2/Relu"});
  app.clickRow("Changes", "conv2/Relu");
  CHECK(app.selected() == "conv2/Relu");
  for (const char* name : {"conv2/Conv2D", "conv2/BiasAdd", "conv2/Relu"})
    CHECK(app.pane(kBefore)->rect().contains(app.pixelOf(name)));
  app.press("Up");
  CHECK(app.selected() == "conv1/Relu");
  app.press("N");
  CHECK(app.selected() == "conv2/Relu");
  app.clickNode("conv1/Relu");
  app.press("N");
  CHECK(app.selected() == "conv2/Conv2D");
  CHECK(app.currentRow("Changes") == "  conv2/Relu");
}

TEST_CASE("a long run of instances is listed in parts") {
  Driver app;
  std::string after = chainOfBlocks(100);
  for (int i = 0; i < 100; ++i) after = replaced(after, "Relu", "Tanh");
  app.open(chainOfBlocks(100), after);
  app.clickRow("Changes", "Relu → Tanh");
  CHECK(app.rows("Changes").back() == "  94 more…");
  app.clickRow("Changes", "more…");
  CHECK(app.rows("Changes").back() == "  52 more…");
  CHECK(app.selected() == "block6/act");
}

TEST_CASE("a click selects a node and its partner, and the inspector compares them") {
  Driver app;
  app.openSample("fusion");
  app.clickNode("conv1/Relu", kBefore);
  CHECK(
      app.inspector().starts_with("conv1/Relu Changed · matched by name · in main Before After op Relu _FusedConv2D"));
  CHECK(holds(app.inspector(), "Made from conv1/Conv2D Conv2D conv1/BiasAdd BiasAdd conv1/Relu Relu"));
  app.clickLink("conv1/Conv2D");
  CHECK(app.inspector().starts_with("conv1/Conv2D Removed"));
  CHECK(holds(app.inspector(), "Inputs 0 image Placeholder 1 conv1/kernel Const Users conv1/BiasAdd BiasAdd"));
}

TEST_CASE("the inspector leads from a caller to its callee, and back") {
  Driver app;
  const std::string text = hlo("x = f32[] parameter(0)\n ROOT caller = f32[] call(x), to_apply=inner",
                               "inner {\n p = f32[] parameter(0)\n ROOT r = f32[] negate(p)\n}\n");
  app.open(text, text);
  app.clickNode("caller");
  app.clickLink("inner");
  CHECK(holds(app.inspector(), "inner 2 nodes Called by caller call"));
  app.clickLink("caller");
  CHECK(app.selected() == "caller");
}

TEST_CASE("the inspector breaks no key that fits on a line of its own") {
  std::string attributes;
  std::string members;
  for (std::string key = "mm"; key.size() <= 14; key += "m") {
    attributes += ", " + key + "=1";
    members += "\"" + key + "\":1,";
  }
  const std::string text =
      hlo("ROOT c = f32[4] custom-call()" + attributes + ", backend_config={" + members + "\"z\":1}");
  Driver app;
  app.open(text, text);
  app.clickNode("c");
  std::vector<int> lineCounts;
  const QTextDocument* document = app.find<QTextBrowser>("Inspector")->document();
  for (QTextBlock block = document->begin(); block.isValid(); block = block.next()) {
    if (block.text().startsWith("mm")) lineCounts.push_back(block.layout()->lineCount());
  }
  CHECK(lineCounts == std::vector<int>(26, 1));
}

TEST_CASE("the inspector marks the dimension or the JSON member that changed, and folds what is ignored") {
  Driver app;
  app.open(sized(false), sized(true));
  app.clickNode("big");
  CHECK(markedParts(app) == Lines{"256", "512", "4.0", "8.0"});

  app.open(custom("16", "m.py"), custom("32", "m.py"));
  app.clickNode("c");
  CHECK(holds(app.inspector(), "backend_config gemm alpha 1 tile 16 32"));
  CHECK(holds(app.inspector(), "custom_call_target <b>&"));
  CHECK_FALSE(holds(app.inspector(), "f/32"));
  app.clickLink("ignored attribute");
  CHECK(holds(app.inspector(), "f/32"));
  app.clickNode("k");
  CHECK(holds(app.inspector(), "{1.5, 2}"));
}

TEST_CASE("an edge can be selected, and shows its port, slot and type") {
  Driver app;
  app.openSample("ports");
  app.workspace.navigator.goTo(refOf(app.viewed(), "before:part2"));
  const Scene& scene = *app.workspace.viewer.scene();
  const Module& module = app.viewed().module(kBefore);
  const ViewEdgeId edge =
      viewEdgeOf(scene.view, {kBefore, module.idOf(module.inputs(refOf(app.viewed(), "before:part2").node)[0])});
  const Point pixel = app.workspace.viewer.camera().toPixel(scene.routes[edge].back() - Point{0, 4});
  app.clickAt(app.pane(kBefore), QPointF(pixel.x, pixel.y).toPoint());
  CHECK(app.inspector() == "Data edge Only before port 2 slot 0 type f32 Joins from split Split to part2 Identity");
}

TEST_CASE("a source location opens in the editor as one argument, if the file is there") {
  Driver app;
  const std::filesystem::path source = app.folder.write("a b; $(x).py", "");
  const std::filesystem::path record = app.folder.path() / "record";
  const std::filesystem::path editor = app.folder.write(
      "editor", "#!/bin/sh\nprintf '%s|' \"$@\" >\"$0.tmp\"; mv \"$0.tmp\" '" + record.string() + "'\n");
  std::filesystem::permissions(editor, std::filesystem::perms::owner_all);
  app.preferences.edit(
      [&](Settings& settings) { settings.editor = QString::fromStdString(editor.string() + " +{line} {file}"); });
  app.open(custom("16", source.string()), custom("16", "--gone.py"));
  app.clickNode("c", kBefore);
  app.clickLink("a b; $(x).py:42");
  waitUntil([&] { return std::filesystem::exists(record); });
  CHECK(contentsOf(record) == "+42|" + source.string() + "|");

  app.clickNode("c", kAfter);
  app.press("Ctrl+Return");
  CHECK(app.message() == "--gone.py is not on this machine, or not where the graph says it is.");
  CHECK(editorArguments("vi", source.filename().string(), {app.folder.path()})->join('|').toStdString() ==
        "vi|" + source.string());
}

TEST_CASE("the source is linked with the selection both ways") {
  Driver app;
  app.open(chainOfBlocks(200), "# one more line\n" + chainOfBlocks(200, 120));
  app.press("N");
  app.press("Ctrl+U");
  auto* before = app.find<SourceView>("Source before");
  auto* after = app.find<SourceView>("Source after");
  waitUntil([&] { return !after->markedLines().isEmpty(); });
  CHECK(before->markedLines() == LineRange{363, 364});
  CHECK(after->markedLines() == LineRange{364, 365});
  app.clickAt(after->viewport(), {100, 3});
  CHECK(app.selected() == "block120/mul");
  CHECK(before->markedLines() == LineRange{361, 362});
}

TEST_CASE("the op counts show the difference, and a click finds the nodes") {
  Driver app;
  app.openSample("fusion");
  app.press("Ctrl+K");
  const Lines rows = app.rows("Op counts");
  CHECK(rows.at(1) == "nodes | 12 | 8 | −4");
  CHECK(std::ranges::count(rows, "_FusedConv2D | 0 | 2 | +2") == 1);
  app.clickRow("Op counts", "BiasAdd");
  CHECK(app.text("Search") == "op:=BiasAdd");
  CHECK(app.widget("Matches")->isVisible());
  CHECK(app.rows("Matches") == Lines{"conv1/BiasAdd | BiasAdd  f32", "conv2/BiasAdd | BiasAdd  f32"});
}

TEST_CASE("the search answers as it is typed, and opens the folds that hide a match") {
  Driver app;
  app.open(chainOfBlocks(200));
  app.press("Ctrl+F");
  app.type("block7");
  CHECK(app.text("Number of matches") == "33 matches");
  app.type("7 op:/^(mul|relu)");
  CHECK(app.rows("Matches") == Lines{"block77/mul | Mul  f32", "block77/act | Relu  f32"});
  CHECK_FALSE(app.isDrawn("block77/mul"));
  app.press("Return");
  CHECK(app.selected() == "block77/mul");
  CHECK(app.pane(kBefore)->rect().contains(app.pixelOf("block77/mul")));
  app.press("F3");
  CHECK(app.currentRow("Matches") == "block77/act | Relu  f32");

  app.press("/");
  app.type("/(");
  CHECK(app.text("Number of matches") == "not a pattern: missing ): (");
  app.press("Esc");
  CHECK_FALSE(app.widget("Matches")->isVisible());
}

}  // namespace
}  // namespace opdiff::test
