#include <absl/strings/str_format.h>

#include <QtGui/QWheelEvent>
#include <QtTest/QTest>
#include <QtWidgets/QApplication>

#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string nested(const std::string& op) {
  return hlo("x = f32[4] parameter(0)\n c = f32[4] call(x), to_apply=outer\n ROOT n = f32[4] " + op + "(c)",
             "inner {\n p = f32[4] parameter(0)\n ROOT r = f32[4] " + op +
                 "(p)\n}\n"
                 "outer {\n q = f32[4] parameter(0)\n ROOT f = f32[4] fusion(q), kind=kLoop, calls=inner\n}\n");
}

std::string shownGraph(const Driver& app) {
  return nameOfGraphs(app.viewed(), app.workspace.viewer.scene()->view.levels[0].graphs);
}

TEST_CASE("the panes pan and zoom together") {
  Driver app;
  app.openSample("fusion");
  Camera& camera = app.workspace.viewer.camera();
  const QPoint start = app.pixelOf("conv1/Relu");
  QTest::mousePress(app.pane(kAfter), Qt::LeftButton, {}, {5, 300});
  QTest::mouseMove(app.pane(kAfter), {35, 260});
  QTest::mouseRelease(app.pane(kAfter), Qt::LeftButton, {}, {35, 260});
  CHECK(app.pixelOf("conv1/Relu") == start + QPoint(30, -40));

  const double zoom = camera.zoom();
  const QPointF at = app.pixelOf("conv1/Relu");
  QWheelEvent wheel(at, at, {}, {0, 120}, {}, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(app.pane(kBefore), &wheel);
  CHECK(camera.zoom() == Approx(zoom * 1.25));
  QNativeGestureEvent pinch(Qt::ZoomNativeGesture, QPointingDevice::primaryPointingDevice(), 2, at, at, at, 0.2, {});
  QApplication::sendEvent(app.pane(kBefore), &pinch);
  CHECK(camera.zoom() == Approx(zoom * 1.5));
  CHECK((app.pixelOf("conv1/Relu") - at).manhattanLength() <= 1);
  app.press("F");
  CHECK(camera.visibleArea().height >= camera.sceneBounds().height - 1);
}

TEST_CASE("hovering in one pane shows in the other") {
  Driver app;
  app.openSample("fusion");
  const QImage calm = app.pane(kAfter)->grab().toImage();
  const QPointF at = app.pixelOf("conv1/Relu");
  QMouseEvent move(QEvent::MouseMove, at, at, Qt::NoButton, {}, {});
  QApplication::sendEvent(app.pane(kBefore), &move);
  CHECK(app.pane(kAfter)->grab().toImage() != calm);
}

TEST_CASE("keys step through the changes of every graph") {
  Driver app;
  app.open(nested("tanh"), nested("sine"));
  CHECK(app.isDrawn("r"));
  app.press("A");
  app.press("N");
  CHECK(app.selected() == "n");
  app.press("N");
  CHECK(app.selected() == "r");
  CHECK(shownGraph(app) == "inner");
  app.press("N");
  CHECK(shownGraph(app) == "main");
  app.press("P");
  CHECK(app.selected() == "r");
}

TEST_CASE("callees are entered, and breadcrumbs, back and forward lead out and in again") {
  Driver app;
  app.open(nested("tanh"), nested("sine"));
  app.press("A");
  app.clickNode("c", kAfter, true);
  app.clickNode("f", kBefore, true);
  CHECK(shownGraph(app) == "inner");
  CHECK(app.text("Up to f in outer") == "outer  ›");
  app.clickButton("Up to c in main");
  CHECK(shownGraph(app) == "main");
  CHECK(app.selected() == "c");
  app.press("Alt+Left");
  app.press("Alt+Left");
  CHECK(shownGraph(app) == "outer");
  CHECK(app.selected() == "f");
  app.press("Alt+Right");
  CHECK(shownGraph(app) == "inner");
  app.press("U");
  CHECK(shownGraph(app) == "outer");
  app.choose("Graph", "main  ·  3 nodes, 1 change");
  CHECK(shownGraph(app) == "main");
}

TEST_CASE("a fold and a caller open where they stand") {
  Driver app;
  app.open(chainOfBlocks(200), chainOfBlocks(200, 120));
  app.press("C");
  Viewer& viewer = app.workspace.viewer;
  app.clickNode("block121/add");
  app.press("Down");
  const BoxKey key = viewer.state().selection.fold;
  REQUIRE(key != 0);
  const Point before = viewer.camera().toPixel(*topOf(*viewer.scene(), key));

  app.press("Space");
  CHECK(viewer.scene()->view.openedKeys == std::vector{key});
  CHECK(viewer.camera().toPixel(*topOf(*viewer.scene(), key)).y == Approx(before.y));
  app.press("Shift+Space");
  CHECK(viewer.scene()->view.openedKeys.empty());

  app.open(nested("tanh"));
  app.clickNode("c");
  app.press("Space");
  app.clickNode("f");
  app.press("Shift+Space");
  CHECK_FALSE(app.isDrawn("f"));
  CHECK(app.selected() == "c");
}

TEST_CASE("arrow keys follow edges") {
  Driver app;
  app.open(tfNode("a", "Source") + tfNode("b", "Step", {"a"}) + tfNode("c", "Step", {"a"}) +
           tfNode("d", "Step", {"b", "c"}));
  app.clickNode("a");
  app.press("Down");
  const std::string first = app.selected();
  app.press(app.pixelOf(first).x() < app.pixelOf(first == "b" ? "c" : "b").x() ? "Right" : "Left");
  CHECK(app.selected() == (first == "b" ? "c" : "b"));
  const std::string second = app.selected();
  app.press("Down");
  CHECK(app.selected() == "d");
  app.press("Up");
  CHECK(app.selected() == second);
  app.press("Esc");
  CHECK(app.selected().empty());
}

TEST_CASE("a focus grows, shrinks and traces, and back restores the view") {
  Driver app;
  app.open(chainOfBlocks(4));
  app.press("F");
  app.clickNode("block2/add");
  app.press("Z");
  app.press(",");
  CHECK(app.drawnNodes() == Lines{"block1/act", "block2/act", "block2/add", "block2/mul"});
  CHECK(app.text("Leave the focus") == "Around block2/add, 1 edge  ×");
  app.clickButton("Grow the focus");
  CHECK(app.drawnNodes().size() == 8);
  app.press("Shift+Down");
  CHECK(app.drawnNodes() == Lines{"block2/act", "block2/add", "block3/act", "block3/add", "block3/mul"});
  app.press("Shift+Up");
  CHECK(app.drawnNodes().size() == 9);
  app.press("Shift+Z");
  CHECK(app.drawnNodes().size() == 13);
  app.press("Backspace");
  CHECK(app.drawnNodes().size() == 9);
}

TEST_CASE("the paths between a marked node and another are shown, or their lack is said") {
  Driver app;
  app.open(chainOfBlocks(3) + tfNode("aside", "Neg", {"in"}));
  app.press("F");
  app.clickNode("block0/act");
  app.press("M");
  app.clickNode("aside");
  app.press("R");
  CHECK(app.message() == "No path leads from block0/act to aside, or back.");
  app.clickNode("block1/act");
  app.press("R");
  CHECK(app.drawnNodes() == Lines{"block0/act", "block1/act", "block1/add", "block1/mul"});
}

TEST_CASE("an op can be hidden and shown again") {
  Driver app;
  app.open(chainOfBlocks(1));
  app.clickNode("block0/add");
  app.press("H");
  CHECK(edgeNames(app.workspace.viewer.scene()->view) ==
        Lines{"block0/mul … block0/act", "in > block0/mul", "in > block0/mul", "in … block0/act"});
  CHECK(app.text("Show the hidden ops") == "Hidden: AddV2  ×");
  app.clickButton("Show the hidden ops");
  CHECK(app.isDrawn("block0/add"));
}

TEST_CASE("the minimap marks the changes, and a click on it goes there") {
  Driver app;
  app.open(chainOfBlocks(200), chainOfBlocks(200, 150));
  app.press("A");
  app.press("Home");
  QWidget* minimap = app.widget("Minimap");
  const QImage image = minimap->grab().toImage();
  QPoint mark;
  for (int i = 0; i < image.width() * image.height(); ++i) {
    const QPoint at(i % image.width(), i / image.width());
    if (image.pixel(at) == themeFor(Palette::kClassic)[ColorRole::kChangedAfter].outline) mark = at;
  }
  CHECK(mark.y() == Approx(0.75 * image.height()).margin(5));
  app.clickAt(minimap, mark);
  CHECK(std::abs(app.pixelOf("block150/act").y()) < 800);
  app.press("Ctrl+M");
  CHECK_FALSE(minimap->isVisible());
}

TEST_CASE("changing how the graphs are compared or drawn keeps the user's place") {
  Driver app;
  app.open(chainOfBlocks(200), chainOfBlocks(200, 120));
  app.press("Ctrl+F");
  app.type("block30/add");
  app.press("Return");
  const int height = app.pixelOf("block30/add").y();
  for (const char* keys : {"O", "S", "A", "C", "Ctrl+H, S", "Ctrl+G, D", "I", "I", "X", "E", "Ctrl+R"}) {
    INFO(keys);
    app.press(keys);
    CHECK(app.selected() == "block30/add");
    CHECK(app.pixelOf("block30/add").y() == height);
  }
  CHECK(app.text("Match by") == "Match: structure");
  CHECK(app.text("Ignore") == "Ignore: noise + 1");
  CHECK(app.viewed().diff->options().ignored.contains(Aspect::kDevice));
}

TEST_CASE("a pair can be pinned and broken by hand") {
  Driver app;
  app.open(tfNode("x", "Source") + tfNode("old", "Abs", {"x"}), tfNode("x", "Source") + tfNode("new", "Neg", {"x"}));
  app.press("Ctrl+H, N");
  app.clickNode("old", kBefore);
  app.press("M");
  app.clickNode("new", kAfter);
  app.press("J");
  CHECK(flagged(*app.viewed().diff) == Lines{"changed new op"});
  CHECK(app.inspector().starts_with("old → new Changed · paired by hand"));
  app.clickNode("x");
  app.press("Shift+J");
  CHECK(flagged(*app.viewed().diff) == Lines{"added x", "changed new op inputs", "removed x"});
  CHECK(app.selected() == "x");
  app.press("Ctrl+Shift+J");
  CHECK(flagged(*app.viewed().diff) == Lines{"added new", "removed old"});
  app.press("Shift+J");
  app.press("Ctrl+W");
  app.press("Alt+1");
  CHECK(app.workspace.document.options().broken.empty());
}

TEST_CASE("a callee that the user closed stays closed when the files are read again") {
  Driver app;
  app.open(nested("tanh"), nested("sine"));
  app.clickNode("c");
  app.press("Space");
  app.press("Ctrl+R");
  CHECK_FALSE(app.isDrawn("f"));
  app.press("Space");
  CHECK(app.isDrawn("f"));
}

// A column of `length` like nodes under a parameter, named by `prefix`.
std::string column(const std::string& prefix, int position, int length, const std::string& op) {
  std::string lines = prefix + "0 = f32[4] parameter(" + std::to_string(position) + ")\n";
  for (int i = 0; i < length; ++i) {
    lines += absl::StrFormat("%s%d = f32[4] %s(%s%d)\n", prefix, i + 1, op, prefix, i);
  }
  return lines;
}

TEST_CASE("a picture opens among its changes, and not on a lone one above them") {
  const auto module = [](const std::string& op) {
    std::string body =
        "top = f32[4] " + op + "(x)\n" + replaced(column("n", 0, 40, "negate"), "parameter(0)", "abs(top)");
    return hlo("x = f32[4] parameter(0)\n" + body + replaced(column("m", 0, 6, op), "parameter(0)", "abs(n40)"));
  };
  Driver app;
  app.run({app.folder.write("a", module("sine")), app.folder.write("b", module("tanh")), "--match", "names", "--view",
           "all"});
  CHECK(app.pane(kAfter)->rect().contains(app.pixelOf("m1")));
  CHECK_FALSE(app.pane(kAfter)->rect().contains(app.pixelOf("top")));
}

TEST_CASE("a pane names the open caller whose title is out of sight") {
  Driver app;
  app.open(hlo("x = f32[4] parameter(0)\n ROOT outer = f32[4] call(x), to_apply=f",
               "f {\n" + column("n", 0, 40, "sine") + "}"));
  app.clickNode("outer", kBefore);
  app.press("Space");
  Viewer& viewer = app.workspace.viewer;
  const auto label = [&] { return unseenFramesText(viewer.scene()->panes[0], viewer.camera().visibleArea()); };
  viewer.camera().fit();
  CHECK(label().empty());
  const Rect frame = rectOf(*viewer.scene(), viewer.selectedBox());
  viewer.camera().lookAt(frame.centre(), 1);
  CHECK(label() == "in call outer");
}

}  // namespace
}  // namespace opdiff::test
