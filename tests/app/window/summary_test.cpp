#include <QtGui/QClipboard>
#include <QtTest/QTest>
#include <QtWidgets/QAbstractButton>
#include <QtWidgets/QApplication>
#include <QtWidgets/QScrollArea>
#include <QtWidgets/QScrollBar>

#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr int kManyBlocks = 150;

void openLargePair(Driver& app, const Lines& flags = {}) {
  Lines arguments{app.folder.write("before.txt", chainOfBlocks(kManyBlocks)),
                  app.folder.write("after.txt", chainOfBlocks(kManyBlocks, 70))};
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  app.run(arguments);
}

TEST_CASE("what fits opens on its graphs, and what does not on the summary", "[summary]") {
  Driver app;
  app.open(chainOfBlocks(2), chainOfBlocks(2, 1));
  CHECK(app.view() == "All nodes");
  CHECK_FALSE(app.widget("Summary page")->isVisible());
  openLargePair(app);
  CHECK(app.view() == "Summary");
  CHECK(app.widget("Summary page")->isVisible());
  CHECK_FALSE(app.pane(kBefore)->isVisible());
  CHECK_FALSE(app.widget("Inspector")->isVisible());
  CHECK(holds(app.summaryText(), "before.txt → after.txt"));
}

TEST_CASE("the command line says which view to open on", "[summary]") {
  Driver app;
  const auto [flags, view] = GENERATE(std::pair(Lines{"--view", "map"}, "Map"),
                                      std::pair(Lines{"--select", "block3/add"}, "Changes, with the rest folded"),
                                      std::pair(Lines{"--graph", "main"}, "Changes, with the rest folded"),
                                      std::pair(Lines{"--focus", "block3/add"}, ""));
  openLargePair(app, flags);
  CHECK(app.view() == view);
  CHECK(app.pane(kBefore)->isVisible());
  app.run({app.folder.write("small", chainOfBlocks(2)), "--view", "summary"});
  CHECK(app.view() == "Summary");
}

TEST_CASE("Back and Forward retrace the four views", "[summary]") {
  Driver app;
  openLargePair(app);
  app.clickButton("Map");
  app.press("C");
  app.press("A");
  app.press("Y");
  Lines views;
  for (const char* key : {"Alt+Left", "Alt+Left", "Alt+Left", "Alt+Left", "Alt+Right"}) {
    app.press(key);
    views.push_back(app.view());
  }
  CHECK(views == Lines{"All nodes", "Changes, with the rest folded", "Map", "Summary", "Map"});
}

TEST_CASE("N leads from the summary to its leading rewrite, wherever that lies", "[summary]") {
  Driver app;
  const auto program = [](const std::string& first, const std::string& axis) {
    return "HloModule m\nENTRY main {\n x = f32[8,8] parameter(0)\n a = f32[8,8] " + first +
           "(x)\n b = f32[8,8] sine(a)\n ROOT d = f32[8,8] dot(b, x), lhs_contracting_dims={" + axis +
           "}, rhs_contracting_dims={0}\n}\n";
  };
  app.run({app.folder.write("before.hlo", program("abs", "1")), app.folder.write("after.hlo", program("negate", "0")),
           "--view", "summary"});
  app.press("N");
  CHECK(app.selected() == "d");
}

TEST_CASE("N, a match and a rewrite lead from the summary into the graph", "[summary]") {
  Driver app;
  openLargePair(app);
  SECTION("N") { app.press("N"); }
  SECTION("a match") {
    app.press("Ctrl+F");
    app.type("op:Tanh");
    app.press("Return");
  }
  SECTION("a rewrite") { app.clickRow("Changes", "Relu → Tanh"); }
  CHECK(app.selected() == "block70/act");
  CHECK(app.pane(kAfter)->isVisible());
  CHECK(app.pane(kAfter)->rect().contains(app.pixelOf("block70/act")));
  app.press("Alt+Left");
  CHECK(app.view() == "Summary");
}

TEST_CASE("every link of the summary has words and a hand, and leads into the graph", "[summary]") {
  Driver app;
  if (GENERATE(true, false)) {
    openLargePair(app);
  } else {
    app.run({sourcePath("resources/samples/run_relu.tar.xz"), sourcePath("resources/samples/run_gelu.tar.xz")});
  }
  REQUIRE(app.summaryLinks().size() > 3);
  for (qsizetype index = 0; index < app.summaryLinks().size(); ++index) {
    QAbstractButton* link = app.summaryLinks()[index];
    INFO(link->accessibleName().toStdString());
    CHECK_FALSE(link->accessibleName().isEmpty());
    CHECK(link->cursor().shape() == Qt::PointingHandCursor);
    link->setFocus();
    app.press("Return");
    CHECK(app.pane(kBefore)->isVisible());
    app.press("Y");
  }
}

TEST_CASE("Tab moves along the summary's links, and scrolls to them in a small window", "[summary]") {
  Driver app;
  app.window.resize(700, 360);
  openLargePair(app);
  const QList<QAbstractButton*> links = app.summaryLinks();
  for (const QAbstractButton* link : links) {
    app.press("Tab");
    REQUIRE(QApplication::focusWidget() == link);
    CHECK_FALSE(link->visibleRegion().isEmpty());
  }
  CHECK(app.find<QScrollArea>("Summary page")->verticalScrollBar()->maximum() > 0);
}

TEST_CASE("the summary follows a swap and a reload", "[summary]") {
  Driver app;
  openLargePair(app);
  app.press("X");
  CHECK(holds(app.summaryText(), "after.txt → before.txt"));
  CHECK(holds(app.summaryText(), "1 changed"));
  app.folder.write("after.txt", chainOfBlocks(kManyBlocks));
  app.press("F5");
  CHECK(app.view() == "Summary");
  CHECK(holds(app.summaryText(), "identical"));
}

TEST_CASE("the summary is copied as a slide, and the command line tells it from the graph", "[summary]") {
  Driver app;
  openLargePair(app);
  app.press("Ctrl+Shift+C");
  CHECK(QApplication::clipboard()->image().size() == QSize(2560, 1440));
  app.press("Ctrl+L");
  CHECK(QApplication::clipboard()->text().endsWith("after.txt --view summary"));
  app.workspace.showView(Coverage::kAuto);
  app.press("Ctrl+L");
  CHECK(QApplication::clipboard()->text().endsWith("after.txt --graph main"));
}

TEST_CASE("the export dialog starts on the summary that is on show", "[summary]") {
  Driver app;
  openLargePair(app);
  app.press("Ctrl+E");
  CHECK(app.find<QAbstractButton>("The summary")->isChecked());
  app.press("Escape");
}

TEST_CASE("stepping through the passes stays on the summary", "[summary]") {
  Driver app;
  app.run({sourcePath("resources/samples/run_relu.tar.xz"), "--view", "summary"});
  CHECK(holds(app.summaryText(), "before_optimizations → after_optimizations"));
  app.press("]");
  CHECK(app.view() == "Summary");
  CHECK(holds(app.summaryText(), " → 0004 algsimp"));
}

TEST_CASE("a file of several modules opens on one that changed", "[summary]") {
  const auto modules = [](const std::string& op) {
    return "HloModule first\nENTRY e {\n x = f32[] parameter(0)\n ROOT a = f32[] abs(x)\n}\n"
           "HloModule second\nENTRY f {\n y = f32[] parameter(0)\n ROOT b = f32[] " +
           op + "(y)\n}\n";
  };
  Driver app;
  app.open(modules("sine"), modules("cosine"));
  CHECK(app.isDrawn("b"));
  CHECK_FALSE(app.isDrawn("a"));
}

TEST_CASE("no summary is made with the costs of what was open before", "[summary]") {
  Driver app;
  app.run({sourcePath("resources/samples/run_relu.tar.xz"), sourcePath("resources/samples/run_gelu.tar.xz")});
  const std::string old = "30.5 → 32.5 KiB";
  REQUIRE(holds(app.summaryText(), old));
  std::string seen;
  QObject context;
  QObject::connect(&app.workspace.overview, &Overview::summaryChanged, &context, [&] { seen += app.summaryText(); });
  SECTION("after a swap") {
    app.press("X");
    CHECK(holds(seen, "32.5 → 30.5 KiB"));
  }
  SECTION("of two files") {
    openLargePair(app);
    CHECK(holds(seen, "before.txt → after.txt"));
  }
  CHECK_FALSE(holds(seen, old));
}

TEST_CASE("a summary that is cancelled leaves no older one on show, and Y makes it", "[summary]") {
  Driver app;
  app.run({sourcePath("resources/samples/run_relu.tar.xz"), "--view", "summary"});
  QObject context;
  QObject::connect(&app.workspace, &Workspace::documentChanged, &context, [&] { app.workspace.cancel(); });
  app.press("]");
  CHECK(app.summaryText().empty());
  CHECK(app.message() == "The summary was cancelled. Press Y to make it.");
  app.press("Y");
  CHECK(app.view() == "Summary");
  CHECK(holds(app.summaryText(), " → 0004 algsimp"));
}

TEST_CASE("choosing a graph leaves the map", "[summary]") {
  Driver app;
  app.open(hlo("x = f32[4] parameter(0)\n ROOT c = f32[4] call(x), to_apply=inner",
               "inner {\n p = f32[4] parameter(0)\n ROOT t = f32[4] tanh(p)\n}\n"));
  app.press("L");
  const auto [graph, node] = GENERATE(std::pair("inner", "t"), std::pair("main", "c"));
  app.choose("Graph", graph);
  CHECK(app.view() == "All nodes");
  CHECK(app.isDrawn(node));
}

TEST_CASE("the legend under the summary has only the colours of a diff", "[summary]") {
  Driver app;
  const auto program = [](const std::string& op) {
    return tfNode("a", "Source") + tfNode("b", op, {"a:1"}) + tfNode("c", "Sink", {"b", "^a"});
  };
  app.open(program("Relu"), program("Tanh"));
  const QWidget* legend = app.window.findChild<QWidget*>("legend");
  const std::string colours = "1 changed, before; after; 0 removed; 0 added; 2 same";
  CHECK(legend->accessibleDescription().toStdString() == colours + "; control edge; output port");
  app.press("V, R");
  app.press("Y");
  CHECK(legend->accessibleDescription().toStdString() == colours);
}

TEST_CASE("the summary of two runs leads to the graphs where they part", "[summary]") {
  Driver app;
  app.run({sourcePath("resources/samples/run_relu.tar.xz"), sourcePath("resources/samples/run_no_folding.tar.xz")});
  app.clickButton("The runs part at constant_folding ›");
  CHECK(app.pane(kBefore)->isVisible());
  CHECK(app.fileNames().front() == "run_relu.tar.xz: 0006 constant_folding");
}

}  // namespace
}  // namespace opdiff::test
