#include <map>

#include "render/layout/detour.h"
#include "render/scene/draw_box.h"
#include "render/scene/stub_routes.h"
#include "tests/render/scene_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// A recurrent network, unrolled: step N uses port N twice. `skipped` uses port 0 instead.
std::string unrolled(int steps, int skipped = -1) {
  std::string text = tfNode("unpack", "Unpack") + tfNode("s0", "Source");
  for (int i = 0; i < steps; ++i) {
    const std::string port = "unpack:" + std::to_string(i == skipped ? 0 : i);
    text += tfNode("gate" + std::to_string(i), "Step", {"s" + std::to_string(i), port});
    text += tfNode("s" + std::to_string(i + 1), "Step", {"gate" + std::to_string(i), port});
  }
  return text;
}

// By number, the x at which each port's edges leave.
std::map<int, double> portsOf(const Scene& scene, const Pane& pane, BoxId box) {
  std::map<int, double> ports;
  for (const SceneEdge& edge : pane.edges) {
    if (scene.view.edges[edge.id].from != box) continue;
    const Point start = scene.routeInFull(pane, edge.id).front();
    CHECK(start.y == pane.find(box)->rect.bottom());
    CHECK(ports.emplace(std::stoi(edge.port), start.x).first->second == start.x);
  }
  return ports;
}

Lines linesDrawn(const Scene& scene) {
  View view = scene.view;
  view.edges.clear();
  for (ViewEdgeId id = 0; id < scene.view.edges.size(); ++id) {
    if (!scene.isStub(id)) view.edges.push_back(scene.view.edges[id]);
  }
  return edgeNames(view);
}

TEST_CASE("every port has a point and room for its label, in numeric order and alike in both panes") {
  const int count = GENERATE(6, 28, 120);
  const ViewedModules viewed = modulesOf(unrolled(count), unrolled(count, 3));
  const Scene scene = sceneOf(viewOf(viewed, {.coverage = Coverage::kAll}));
  const BoxId box = scene.view.boxOf(refOf(viewed, "unpack"));
  const Rect& rect = scene.panes[kBefore].find(box)->rect;
  std::map<int, double> before = portsOf(scene, scene.panes[kBefore], box);
  REQUIRE(std::ssize(before) == count);
  double taken = rect.x;
  for (const auto& [port, x] : before) {
    CHECK(x - badgeWidth(std::to_string(port)) / 2 > taken);
    taken = x + badgeWidth(std::to_string(port)) / 2;
  }
  CHECK(taken < rect.right());
  before.erase(3);
  CHECK(portsOf(scene, scene.panes[kAfter], box) == before);
  checkFlawless(scene);
}

TEST_CASE("a port that only stubs leave is labelled all the same") {
  const Scene scene = sceneOf(viewOf(modulesOf(unrolled(28)), {.coverage = Coverage::kAll}));
  Lines labels;
  for (const SceneEdge& edge : scene.panes.front().edges) {
    if (!scene.isStub(edge.id) && !edge.port.empty()) labels.push_back(edge.port);
  }
  for (const SceneBox& box : scene.panes.front().boxes) {
    if (box.appearance.shape == Shape::kPortLabel) labels.push_back(box.appearance.lines.front().text);
  }
  REQUIRE(labels.size() == 28);
  for (std::size_t port = 0; port < labels.size(); ++port) CHECK(labels[port] == std::to_string(port));
}

TEST_CASE("the users of ports, and the members of a tuple, stand in their order") {
  std::string graph = tfNode("split", "Many");
  std::string module = "t = (f32[], f32[], f32[], f32[], f32[]) parameter(0)\n";
  for (const std::string port : {"3", "0", "4", "2", "1"}) {
    graph += tfNode("u" + port, "Step", {"split:" + port});
    module.append("u" + port).append(" = f32[] get-tuple-element(t), index=" + port + "\n");
  }
  const ViewedModules viewed =
      modulesOf((GENERATE(true, false) ? graph : hlo(module + "ROOT r = (f32[], f32[]) tuple(u4, u0)")));
  const Scene scene = sceneOf(viewOf(viewed));
  std::vector<double> places;
  for (const char* name : {"u0", "u1", "u2", "u3", "u4"})
    places.push_back(scene.panes.front().find(scene.view.boxOf(refOf(viewed, name)))->rect.x);
  CHECK(std::ranges::is_sorted(places));
}

TEST_CASE("control edges do not crowd out a data edge") {
  std::string text = tfNode("in", "Source") + tfNode("wait", "NoOp", {"^in"}) + tfNode("s0", "Step", {"in"});
  for (int i = 1; i <= 60; ++i) text += tfNode("s" + std::to_string(i), "Step", {"s" + std::to_string(i - 1), "^in"});
  Lines lines = linesDrawn(sceneOf(viewOf(modulesOf(text))));
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("in "); });
  CHECK(lines == Lines{"in > s0"});
}

TEST_CASE("a node with many inputs in the row above has them all drawn") {
  std::string text;
  std::string inputs;
  for (int i = 0; i < 30; ++i) {
    text += tfNode("in" + std::to_string(i), "Source");
    inputs += " input: 'in" + std::to_string(i) + "'";
  }
  CHECK(linesDrawn(sceneOf(viewOf(modulesOf(text + tfNode("all", "Concat", {}, inputs))))).size() == 30);
}

TEST_CASE("a stub in full joins its own boxes, and goes round all others") {
  const unsigned seed = GENERATE(1, 2);
  const ViewedModules viewed = modulesOf(tangledModel(150, seed), tangledModel(150, seed, true));
  const Scene scene = sceneOf(viewOf(viewed, {.coverage = GENERATE(Coverage::kAll, Coverage::kChanges)}),
                              GENERATE(Arrangement::kSideBySide, Arrangement::kOverlay));
  CHECK((linesDrawn(scene).size() == scene.view.edges.size()) == isSmallPicture(scene.view));
  checkFlawless(scene);
}

TEST_CASE("a detour runs along what is in its way, down and across") {
  const std::vector<Rect> obstacles{{0, 10, 40, 10}, {50, 25, 20, 20}};
  std::vector<Point> path{{10, 0}, {10, 5}, {40, 5}, {40, 30}, {50, 30}, {50, 25}, {70, 25}, {70, 30}, {90, 30}};
  CHECK(detour({10, 0}, {90, 30}, obstacles) == path);
  std::ranges::reverse(path);
  CHECK(detour({90, 30}, {10, 0}, obstacles) == path);
}

}  // namespace
}  // namespace opdiff::test
