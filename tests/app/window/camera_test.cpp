#include <absl/strings/str_format.h>

#include <QtGui/QClipboard>
#include <QtWidgets/QApplication>

#include "app/state/view/subjects.h"
#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// The nodes that a pane shows whole, sorted.
Lines wholeIn(Driver& app, Side side) {
  const Scene& scene = *app.workspace.viewer.scene();
  const Rect visible = app.workspace.viewer.camera().visibleArea(side);
  Lines names;
  for (const SceneBox& box : scene.panes[side].boxes) {
    if (box.appearance.shape == Shape::kNode && visible.contains(box.rect))
      names.push_back(app.viewed().node({side, scene.view.boxes[box.box].nodes[side]}).name.str());
  }
  std::ranges::sort(names);
  return names;
}

bool isWholeIn(Driver& app, Side side, const std::string& name) {
  return std::ranges::count(wholeIn(app, side), name) > 0;
}

std::ptrdiff_t boxesCut(Driver& app) {
  std::ptrdiff_t count = 0;
  for (const Side side : kSides) {
    const Rect visible = app.workspace.viewer.camera().visibleArea(side);
    count += std::ranges::count_if(app.workspace.viewer.scene()->panes[side].boxes, [&](const SceneBox& box) {
      return box.appearance.shape != Shape::kFrame && visible.overlaps(box.rect) && !visible.contains(box.rect);
    });
  }
  return count;
}

// With the titles of folds. Sorted, with a node that has a box on each side listed twice. Each must be in view.
Lines ringedNodes(Driver& app) {
  Viewer& viewer = app.workspace.viewer;
  const Scene& scene = *viewer.scene();
  Lines names;
  for (const BoxId box : viewer.drawOptions({}).ringed) {
    CHECK(viewer.camera().visibleArea(paneOf(scene, box)).contains(rectOf(scene, box)));
    const ViewBox& own = scene.view.boxes[box];
    names.push_back(own.kind == BoxKind::kFold ? scene.view.folds[own.fold].title
                                               : app.viewed().node(latestOf(own.nodes)).name.str());
  }
  std::ranges::sort(names);
  return names;
}

std::pair<long, long> pixelIn(Driver& app, Side side, const std::string& name) {
  const Scene& scene = *app.workspace.viewer.scene();
  const NodePair pair = app.viewed().pairOf(refOf(app.viewed(), name));
  const Rect rect = rectOf(scene, scene.view.boxOf({side, pair[side]}));
  const Point pixel = app.workspace.viewer.camera().toPixel({rect.centre().x, rect.y}, side);
  return {std::lround(pixel.x + 0.01), std::lround(pixel.y + 0.01)};
}

// "n1" to "n<length>" in a row, with what `inserted` gives after each. It is told the last node's name, and updates it.
std::string rowOfSteps(int length, const std::function<std::string(int, std::string&)>& inserted = {}) {
  std::string text = tfNode("n0", "Source");
  std::string last = "n0";
  for (int i = 1; i <= length; ++i) {
    const std::string name = "n" + std::to_string(i);
    text += tfNode(name, "Step", {last});
    last = name;
    if (inserted) text += inserted(i, last);
  }
  return text;
}

// Layers of three ops between two dots. Fused, each layer's three lie in a fusion.
std::string layersToFuse(int count, bool areFused) {
  std::string main = "d0 = f32[4,4] parameter(0)\n";
  std::string fusions;
  for (int i = 1; i <= count; ++i) {
    const auto opsOf = [&](const std::string& input, const char* root) {
      return absl::StrFormat(
          "s%1$d = f32[4,4] sine(%2$s)\n t%1$d = f32[4,4] tanh(s%1$d)\n %3$s e%1$d = f32[4,4] exponential(t%1$d)\n", i,
          input, root);
    };
    fusions += absl::StrFormat("fused%1$d {\n p%1$d = f32[4,4] parameter(0)\n%2$s}\n", i,
                               opsOf("p" + std::to_string(i), "ROOT"));
    main += areFused ? absl::StrFormat("f%1$d = f32[4,4] fusion(d%2$d), kind=kLoop, calls=fused%1$d\n", i, i - 1)
                     : opsOf("d" + std::to_string(i - 1), "");
    main += absl::StrFormat(
        "d%1$d = f32[4,4] dot(%2$s%1$d, %2$s%1$d), lhs_contracting_dims={1}, rhs_contracting_dims={0}\n", i,
        areFused ? "f" : "e");
  }
  return hlo(main, areFused ? fusions : "");
}

void openOnGraphs(Driver& app, const std::string& before, const std::string& after,
                  const std::string& view = "changes") {
  app.run({app.folder.write("a", before), app.folder.write("b", after), "--view", view});
}

TEST_CASE("a shot cuts no box where some zoom and place avoid it") {
  ShotSubject subject{.boxes = {{0, 1000, 200, 60}}};
  for (int row = 0; row < 21; ++row) subject.others.push_back({0, 100.0 * row, 200, 60});
  const Shot shot = shotOf(subject, {200, 2060}, {400, 420});
  CHECK(shot.zoom == 1);
  const Rect area{shot.centre.x - 200, shot.centre.y - 210, 400, 420};
  CHECK(area.contains(subject.boxes.front()));
  for (const Rect& box : subject.others) CHECK(area.contains(box) == area.overlaps(box));
}

TEST_CASE("a shot leaves out what would make its text too small, unless all must be seen") {
  ShotSubject subject{.boxes = {{0, 0, 200, 60}, {0, 1940, 200, 60}}};
  CHECK(shotOf(subject, {200, 2000}, {424, 424}).zoom == 1);
  subject.leastZoom = 0;
  const Shot shot = shotOf(subject, {200, 2000}, {424, 424});
  CHECK(shot.zoom == Approx(0.2));
  CHECK(shot.centre.y == Approx(1000));
}

TEST_CASE("a pair opens legibly on its weightiest change, with no box cut") {
  const auto edits = [](int step, std::string& last) {
    if (step == 2) return tfNode("lone", "Abs", {std::exchange(last, "lone")});
    if (step != 30) return std::string();
    return tfNode("conv", "Conv", {std::exchange(last, "act")}) + tfNode("bias", "Bias", {"conv"}) +
           tfNode("act", "Relu", {"bias"});
  };
  Driver app;
  openOnGraphs(app, rowOfSteps(50), rowOfSteps(50, edits), "all");
  CHECK(app.workspace.viewer.camera().zoom() >= kEasyZoom);
  for (const char* name : {"conv", "bias", "act"}) CHECK(isWholeIn(app, kAfter, name));
  CHECK_FALSE(isWholeIn(app, kAfter, "lone"));
  CHECK(boxesCut(app) == 0);
}

TEST_CASE("a pair opens on a changed product of matrices, and not on its many changed counters") {
  const auto module = [](const std::string& step, const std::string& axis) {
    std::string body = "i0 = s32[] parameter(0)\n x0 = f32[4,4] parameter(1)\n";
    for (int i = 1; i <= 9; ++i) body += absl::StrFormat("i%d = s32[] %s(i%d)\n", i, step, i - 1);
    body += "x1 = f32[4,4] custom-call(x0, i9), custom_call_target=\"mix\"\n";
    for (int i = 2; i <= 20; ++i) body += absl::StrFormat("x%d = f32[4,4] sine(x%d)\n", i, i - 1);
    return hlo(body + "ROOT d = f32[4,4] dot(x20, x20), lhs_contracting_dims={" + axis + "}, rhs_contracting_dims={0}");
  };
  Driver app;
  openOnGraphs(app, module("abs", "0"), module("negate", "1"), "all");
  CHECK(isWholeIn(app, kBefore, "d"));
  CHECK_FALSE(isWholeIn(app, kBefore, "i9"));
}

TEST_CASE("a long layer that was added opens where the other pane has something to show") {
  const auto layer = [](int step, std::string& last) {
    std::string text;
    for (int i = 0; step == 20 && i < 25; ++i) {
      const std::string name = "new" + std::to_string(i);
      text += tfNode(name, "Op" + std::to_string(i), {std::exchange(last, name)});
    }
    return text;
  };
  Driver app;
  openOnGraphs(app, rowOfSteps(40), rowOfSteps(40, layer), GENERATE("all", "changes"));
  CHECK(app.workspace.viewer.camera().zoom() >= kLegibleZoom);
  CHECK((isWholeIn(app, kBefore, "n20") || isWholeIn(app, kBefore, "n21")));
  CHECK((isWholeIn(app, kAfter, "new0") || isWholeIn(app, kAfter, "new24")));
}

TEST_CASE("a chosen rewrite rings and frames all of one instance, and the keys go through the others") {
  Driver app;
  openOnGraphs(app, layersToFuse(80, false), layersToFuse(80, true));
  app.press("Shift+N");
  CHECK(app.text("Leave the rewrite") == "1 of 80: sine + tanh + exponential → fusion  ×");
  CHECK(ringedNodes(app) == Lines{"d1", "e1", "e1", "f1", "p1", "s1", "s1", "t1", "t1"});
  app.press("N");
  app.press("N");
  CHECK(app.text("Leave the rewrite").starts_with("3 of 80: "));
  CHECK(ringedNodes(app) == Lines{"d3", "e3", "e3", "f3", "p3", "s3", "s3", "t3", "t3"});
  for (int i = 0; i < 3; ++i) app.press("P");
  CHECK(app.text("Leave the rewrite").starts_with("80 of 80: "));
  CHECK(ringedNodes(app) == Lines{"d80", "e80", "e80", "f80", "p80", "s80", "s80", "t80", "t80"});
  CHECK(app.workspace.viewer.camera().zoom() >= kLegibleZoom);
  for (const char* name : {"s80", "t80", "e80"}) CHECK(pixelIn(app, kBefore, name) == pixelIn(app, kAfter, name));

  app.clickButton("Leave the rewrite");
  CHECK(ringedNodes(app).empty());
  CHECK_FALSE(app.widget("Leave the rewrite")->isVisible());
}

TEST_CASE("a large callee that came with a chosen rewrite stays closed, so that the rest can be read") {
  std::string callee = "added {\n c0 = f32[4] parameter(0)\n";
  for (int i = 1; i <= 20; ++i) callee += absl::StrFormat("c%d = f32[4] cosine(c%d)\n", i, i - 1);
  const auto main = [](const std::string& middle) {
    return "x = f32[4] parameter(0)\n a = f32[4] abs(x)\n m = f32[4] " + middle + "\n ROOT t = f32[4] tanh(m)";
  };
  Driver app;
  openOnGraphs(app, hlo(main("negate(a)")), hlo(main("call(a), to_apply=added"), callee + "}\n"));
  REQUIRE(app.workspace.viewer.scene()->view.levels.size() == 2);
  app.press("Shift+N");
  CHECK(app.workspace.viewer.scene()->view.levels.size() == 1);
  CHECK(app.workspace.viewer.camera().zoom() >= kLegibleZoom);
  CHECK(isWholeIn(app, kAfter, "m"));
}

TEST_CASE("an instance that is too long to read is folded by its scopes, in a picture of its own") {
  const auto block = [](int step, std::string& last) {
    std::string text;
    for (int i = 0; step == 20 && i < 24; ++i) {
      const std::string name = absl::StrFormat("extra/%s/op%d", std::array{"conv", "norm", "act"}[i / 8], i);
      text += tfNode(name, "Op" + std::to_string(i), {std::exchange(last, name)});
    }
    return text;
  };
  Driver app;
  openOnGraphs(app, rowOfSteps(40), rowOfSteps(40, block));
  Viewer& viewer = app.workspace.viewer;
  app.press("Shift+N");
  CHECK(viewer.camera().zoom() >= kLegibleZoom);
  CHECK(ringedNodes(app) == Lines{"extra · act", "extra · conv", "extra · norm", "extra/act/op23", "n21"});
  CHECK(isWholeIn(app, kBefore, "n21"));
  CHECK(app.view().empty());
  const auto isAddedFold = [](const ViewBox& box) {
    return box.kind == BoxKind::kFold && box.status == NodeStatus::kAdded;
  };
  CHECK(std::ranges::count_if(viewer.scene()->view.boxes, isAddedFold) == 3);

  GENERATE(false, true) ? app.press("C") : app.clickButton("Leave the rewrite");
  CHECK(app.isDrawn("extra/conv/op0"));
  CHECK(viewer.camera().zoom() >= kLegibleZoom);
  CHECK(isWholeIn(app, kAfter, "extra/act/op23"));
  CHECK(isWholeIn(app, kBefore, "n21"));
}

TEST_CASE("the pieces of an instance that lies in one scope are titled by their ops") {
  const auto block = [](int step, std::string& last) {
    std::string text;
    for (int i = 0; step == 20 && i < 24; ++i) {
      const std::string name = "extra/op" + std::to_string(i);
      text += tfNode(name, i == 1 ? "Conv2D" : "Op" + std::to_string(i), {std::exchange(last, name)});
    }
    return text;
  };
  Driver app;
  openOnGraphs(app, rowOfSteps(40), rowOfSteps(40, block));
  app.press("Shift+N");
  const Lines ringed = ringedNodes(app);
  CHECK(ringed.front() == "Conv2D, …");
  CHECK(std::ranges::none_of(ringed, [](const std::string& title) { return title.starts_with("some of"); }));
}

TEST_CASE("an instance whose nodes lie far apart is gathered, and the next one is seen in place again") {
  const auto graph = [](bool isFused) {
    const std::string row = rowOfSteps(40) + tfNode("lone", isFused ? "Tanh" : "Relu", {"n2"});
    if (isFused) return row + tfNode("last", "Fused", {"n40", "n1"});
    return row + tfNode("early", "Exp", {"n1"}) + tfNode("held", "Step", {"n0", "^early"}) +
           tfNode("last", "Mul", {"n40", "early"});
  };
  Driver app;
  openOnGraphs(app, graph(false), graph(true), "all");
  Viewer& viewer = app.workspace.viewer;
  const auto patchOf = [&](const char* name) {
    const NodeRef node = refOf(app.viewed(), name);
    return viewer.loaded().patches[node.side][node.node];
  };
  app.workspace.navigator.goTo(patchOf("last"));
  app.settle();
  CHECK(viewer.camera().zoom() >= kLegibleZoom);
  CHECK(isWholeIn(app, kBefore, "early"));
  CHECK(isWholeIn(app, kBefore, "last"));
  app.workspace.navigator.goTo(patchOf("lone"));
  app.settle();
  CHECK(app.view() == "All nodes");
  CHECK(ringedNodes(app) == Lines{"lone"});
}

TEST_CASE("a wide instance stacks the panes of a tall picture") {
  std::string before = rowOfSteps(40);
  std::string inputs;
  for (int i = 0; i < 6; ++i) {
    before += tfNode("side" + std::to_string(i), "Branch", {"n40"});
    inputs += "input: \"side" + std::to_string(i) + "\" ";
  }
  Driver app;
  openOnGraphs(app, before + tfNode("all", "Join", {}, inputs), rowOfSteps(40) + tfNode("all", "Fused", {"n40"}),
               "all");
  const auto isStacked = [&] {
    return app.pane(kAfter)->mapToGlobal(QPoint()).x() == app.pane(kBefore)->mapToGlobal(QPoint()).x();
  };
  REQUIRE_FALSE(isStacked());
  app.press("Shift+N");
  CHECK(isStacked());
  for (const char* name : {"side0", "side5", "all"}) CHECK(isWholeIn(app, kBefore, name));
}

TEST_CASE("after a rewrite's last instance comes the next rewrite") {
  const auto graph = [](const std::string& one, const std::string& other) {
    return tfNode("x", "Source") + tfNode("a", one, {"x"}) + tfNode("b", one, {"a"}) + tfNode("c", other, {"b"});
  };
  Driver app;
  app.open(graph("Relu", "Abs"), graph("Tanh", "Neg"));
  app.press("Shift+N");
  app.press("N");
  CHECK(app.text("Leave the rewrite") == "2 of 2: Relu → Tanh  ×");
  app.press("N");
  CHECK(app.text("Leave the rewrite") == "1 of 1: Abs → Neg  ×");
  app.press("P");
  CHECK(app.selected() == "b");
  app.clickNode("x");
  CHECK_FALSE(app.workspace.viewer.state().selection.patch);
}

TEST_CASE("a node that entered a fusion which both sides have is brought level with its partner") {
  const auto module = [](const std::string& outside, const std::string& inside) {
    return hlo("x = f32[4] parameter(0)\n a = f32[4] abs(x)\n" + outside + ", kind=kLoop, calls=fused",
               "fused {\n p = f32[4] parameter(0)\n" + inside + "\n ROOT e = f32[4] exponential(t)\n}\n");
  };
  Driver app;
  openOnGraphs(app, module("s = f32[4] sine(a)\n ROOT f = f32[4] fusion(s)", "t = f32[4] tanh(p)"),
               module("ROOT f = f32[4] fusion(a)", "s = f32[4] sine(p)\n t = f32[4] tanh(s)"), "all");
  app.workspace.navigator.goTo(refOf(app.viewed(), "s"));
  app.settle();
  CHECK(nameOfGraphs(app.viewed(), app.workspace.viewer.state().view.graphs) == "main");
  CHECK(isWholeIn(app, kBefore, "s"));
  CHECK(pixelIn(app, kBefore, "s") == pixelIn(app, kAfter, "s"));
  CHECK(pixelIn(app, kBefore, "t") != pixelIn(app, kAfter, "t"));

  const auto target = pixelIn(app, kAfter, "t");
  app.clickAt(app.pane(kAfter), QPointF(target.first, target.second + 8).toPoint());
  CHECK(app.selected() == "t");
  CHECK(pixelIn(app, kAfter, "t") == target);
  CHECK(pixelIn(app, kBefore, "t") == target);

  const Camera& camera = app.workspace.viewer.camera();
  const ExportOptions inView{
      .drawing = app.workspace.exportDrawing(), .scale = 2, .crop = camera.visibleArea(), .cropShift = camera.shift()};
  const QImage expected = exportImage(*app.workspace.viewer.scene(), inView, camera.zoom());
  app.press("Ctrl+Shift+C");
  CHECK(QApplication::clipboard()->image() == expected);
}

TEST_CASE("a map is fitted whole, and a part is shown on it from anywhere") {
  Driver app;
  openOnGraphs(app, chainOfBlocks(200), chainOfBlocks(200, 120));
  Viewer& viewer = app.workspace.viewer;
  app.press("L");
  CHECK(viewer.camera().visibleArea().grownBy(1).contains(viewer.camera().sceneBounds()));
  app.press("C");
  const PartId part = app.viewed().outline->partOf(refOf(app.viewed(), "block30/add"));
  app.workspace.navigator.showPart(part);
  app.settle();
  REQUIRE(viewer.selectedBox() != kNone);
  CHECK(viewer.scene()->view.isMap);
  CHECK(viewer.selectedPart() == part);
  CHECK(viewer.camera().visibleArea().contains(rectOf(*viewer.scene(), viewer.selectedBox())));
}

TEST_CASE("a map stays whole when a click on it calls up the inspector") {
  Driver app;
  openOnGraphs(app, chainOfBlocks(200), chainOfBlocks(200, 120), "map");
  Viewer& viewer = app.workspace.viewer;
  const int width = app.pane(kBefore)->width();
  const Rect first = rectOf(*viewer.scene(), 0);
  const Point pixel = viewer.camera().toPixel({first.centre().x, first.y + 10});
  app.clickAt(app.pane(kBefore), QPointF(pixel.x, pixel.y).toPoint());
  REQUIRE(app.pane(kBefore)->width() < width);
  CHECK(viewer.selectedBox() == 0);
  CHECK(viewer.camera().visibleArea().grownBy(1).contains(viewer.camera().sceneBounds()));
}

TEST_CASE("a part that is opened on the map comes into view with what it holds") {
  Driver app;
  openOnGraphs(app, chainOfBlocks(200), chainOfBlocks(200, 120), "map");
  Viewer& viewer = app.workspace.viewer;
  app.workspace.navigator.showPart(app.viewed().outline->partOf(refOf(app.viewed(), "block199/add")));
  app.settle();
  app.press("Space");
  REQUIRE(viewer.scene()->view.boxes[viewer.selectedBox()].isOpen);
  CHECK(viewer.camera().zoom() >= kZoomForAllText);
  CHECK(isWholeIn(app, kAfter, "block199/add"));
}

TEST_CASE("dead constants never take the camera") {
  const auto graph = [](bool isAfter) {
    std::string text = rowOfSteps(40) + tfNode("last", isAfter ? "Identity" : "Snapshot", {"n40"});
    for (int i = 0; !isAfter && i < 12; ++i) text += tfNode("unused" + std::to_string(i), "Const");
    return text;
  };
  Driver app;
  openOnGraphs(app, graph(false), graph(true), GENERATE("all", "changes"));
  CHECK(isWholeIn(app, kBefore, "last"));
}

TEST_CASE("the panes of a wide graph are stacked, unless they are asked to stand side by side") {
  const auto fan = [](const std::string& op) {
    std::string text = tfNode("x", "Source");
    for (int i = 0; i < 8; ++i) text += tfNode("user" + std::to_string(i), i == 3 ? op : "Step", {"x"});
    return text;
  };
  Driver app;
  const auto stepBetweenPanes = [&] {
    return app.pane(kAfter)->mapToGlobal(QPoint()) - app.pane(kBefore)->mapToGlobal(QPoint());
  };
  app.open(fan("Abs"), fan("Neg"));
  app.press("A");
  CHECK(stepBetweenPanes().x() == 0);
  CHECK(isWholeIn(app, kAfter, "user3"));
  app.press("Shift+S");
  CHECK(stepBetweenPanes().y() == 0);
  app.press("S");
  CHECK(stepBetweenPanes().x() == 0);

  app.open(chainOfBlocks(1), chainOfBlocks(1, 0));
  CHECK(stepBetweenPanes().y() == 0);
  app.press("K");
  CHECK(stepBetweenPanes().x() == 0);
}

}  // namespace
}  // namespace opdiff::test
