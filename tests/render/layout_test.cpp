#include <sched.h>

#include <future>
#include <map>
#include <random>

#include "core/base/status.h"
#include "render/layout/columns.h"
#include "tests/render/scene_support.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

// Mostly short edges, with some long ones, control edges and edges that close cycles.
std::string randomGraph(int nodes, unsigned seed) {
  std::mt19937 random(seed);
  const auto name = [](unsigned index) { return "n" + std::to_string(index); };
  std::string text = tfNode("n0", "Source");
  for (unsigned i = 1; std::cmp_less(i, nodes); ++i) {
    const std::string near = name(i - 1 - random() % std::min(i, 4U));
    const unsigned kind = random() % 20;
    const std::string other = kind == 0   ? name(std::min<unsigned>(i + 5, nodes - 1))
                              : kind == 1 ? "^" + name(random() % i)
                                          : name(i - 1 - random() % std::min(i, 12U)) + ":" + std::to_string(kind % 3);
    text += tfNode(name(i), "Step", {near, other});
  }
  return text;
}

std::filesystem::path script(const ScratchFolder& folder, const std::string& body) {
  const std::filesystem::path path = folder.write("worker", "#!/bin/sh\n" + body + "\n");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

TEST_CASE("the samples are drawn without overlaps, and partners line up") {
  const ViewedModules viewed = sampleModules(GENERATE("fusion", "ports", "control", "mlp"));
  const View view = viewOf(viewed, {.coverage = GENERATE(Coverage::kAll, Coverage::kChanges)});
  const Scene scene = sceneOf(view);
  checkFlawless(scene);
  checkFlawless(sceneOf(view, Arrangement::kOverlay));
  CHECK(scene.notes.empty());
  for (BoxId id = 0; id < view.boxes.size(); ++id) {
    if (view.boxes[id].sides != kBothSides || view.boxes[id].kind == BoxKind::kChip) continue;
    CHECK(scene.panes[kBefore].find(id)->rect == scene.panes[kAfter].find(id)->rect);
  }
}

TEST_CASE("boxes stand in one column while it fits, and else in even ones") {
  const std::vector<BoxSize> sizes(4, {.width = 100, .height = 40});
  const Plan plan{.boxes = {1, 1, 1, 1}, .edges = {{.from = 0, .to = 1}, {.from = 1, .to = 2}}};
  const Geometry tall = layOutInColumns(plan, sizes, {400, 300});
  CHECK(tall.corners == std::vector<Point>{{0, 0}, {0, 58}, {0, 116}, {0, 174}});

  const Geometry wide = layOutInColumns(plan, sizes, {400, 100});
  CHECK(wide.corners == std::vector<Point>{{0, 8}, {0, 66}, {128, 8}, {128, 66}});
  CHECK(std::vector(wide.routes[0].begin(), wide.routes[0].end()) == std::vector<Point>{{50, 48}, {50, 66}});
  const std::span<const Point> across = wide.routes[1];
  CHECK(across.front() == Point{50, 106});
  CHECK(across.back() == Point{178, 8});
  CHECK(std::ranges::any_of(across, [](Point point) { return point.x > 100 && point.x < 128; }));
}

TEST_CASE("edges that skip boxes of a column run beside it, the longer one outside the shorter") {
  const std::vector<BoxSize> sizes(5, {.width = 100, .height = 40});
  const Plan plan{.boxes = {1, 1, 1, 1, 1}, .edges = {{.from = 0, .to = 4}, {.from = 1, .to = 3}}};
  const Geometry column = layOutInColumns(plan, sizes, {400, 400});
  const auto reachOf = [&](std::size_t edge) {
    const auto fromMiddle = [&](Point point) { return std::abs(point.x - column.corners[2].x - 50); };
    return fromMiddle(std::ranges::max(column.routes[edge], {}, fromMiddle));
  };
  CHECK(reachOf(1) > 50);
  CHECK(reachOf(0) > reachOf(1));
}

TEST_CASE("a graph with cycles that takes many bands is drawn without overlaps") {
  const Scene scene = sceneOf(viewOf(modulesOf(randomGraph(1500, GENERATE(1, 2))), {.coverage = Coverage::kAll}));
  checkFlawless(scene);
  CHECK(scene.notes.empty());
  CHECK(scene.width < 6000);
}

TEST_CASE("unused nodes leave the crowded row of a wide picture for emptier ones") {
  std::string text =
      tfNode("x", "Source") + tfNode("a", "Step", {"x"}) + tfNode("b", "Step", {"a"}) + tfNode("c", "Step", {"b"});
  for (int i = 0; i < 12; ++i) text += tfNode("leaf" + std::to_string(i), "Step", {"x"});
  const Scene scene = sceneOf(viewOf(modulesOf(text)));
  checkFlawless(scene);
  std::map<double, int> rows;
  for (const SceneBox& box : scene.panes.front().boxes) ++rows[box.rect.y];
  std::vector<int> counts;
  counts.reserve(rows.size());
  for (const auto& [top, count] : rows) counts.push_back(count);
  CHECK(counts == std::vector{1, 7, 4, 4});
}

TEST_CASE("a hub's edges become stubs, and its tag leads to their ends") {
  std::string text = tfNode("hub", "Source");
  for (int i = 0; i < 300; ++i)
    text += tfNode("u" + std::to_string(i), "Step", {i == 0 ? "hub" : "u" + std::to_string(i - 1), "hub"});
  const Scene scene = sceneOf(viewOf(modulesOf(text), {.coverage = Coverage::kAll}));
  const Pane& pane = scene.panes.front();
  const auto tag =
      std::ranges::find(pane.boxes, Shape::kOutputTag, [](const SceneBox& box) { return box.appearance.shape; });
  REQUIRE(tag != pane.boxes.end());
  CHECK(tag->box == scene.view.boxOf(refOf(scene.view.viewed, "hub")));
  CHECK(scene.farEndsOf(pane, *tag).size() >= 299);
  checkFlawless(scene);
}

TEST_CASE("a focus keeps its edges, even to a hub") {
  std::string text = tfNode("hub", "Source");
  for (int i = 0; i < 70; ++i) text += tfNode("u" + std::to_string(i), "Step", {"hub"});
  const ViewedModules viewed = modulesOf(text);
  const Scene scene = sceneOf(viewOf(viewed, {.focus = refOf(viewed, "u7")}));
  const auto isDrawnTo = [&](const char* name) {
    const auto edge = std::ranges::find(scene.view.edges, scene.view.boxOf(refOf(viewed, name)), &ViewEdge::to);
    REQUIRE(edge != scene.view.edges.end());
    return !scene.isStub(edge - scene.view.edges.begin());
  };
  CHECK(isDrawnTo("u7"));
  CHECK_FALSE(isDrawnTo("u8"));
  checkFlawless(scene);
}

TEST_CASE("a worker that dies, hangs or is missing leaves a plain layout and a note") {
  const ScratchFolder folder;
  const auto [body, note] =
      GENERATE(table<std::string, std::string>({{"kill -SEGV $$", "Graphviz crashed"},
                                                {"exec sleep 60", "Graphviz was stopped after 0.2 s"},
                                                {"", "Graphviz could not be started"}}));
  LayoutWorker worker(body.empty() ? folder.path() / "missing" : script(folder, body),
                      std::chrono::milliseconds(body.starts_with("exec sleep") ? 200 : 60000));
  const Scene scene = sceneOf(viewOf(sampleModules("ports")), worker);
  REQUIRE(scene.notes.size() == 1);
  CHECK(scene.notes.front().substr(0, note.size()) == note);
  checkFlawless(scene);
}

TEST_CASE("a layout can be cancelled") {
  LayoutWorker worker;
  std::stop_source stop;
  LayoutJob job{worker, stop.get_token(), [&](double) { stop.request_stop(); }};
  const View view = viewOf(modulesOf(randomGraph(1500, 3)), {.coverage = Coverage::kAll});
  CHECK(buildScene(view, Arrangement::kSideBySide, job).status().code() == absl::StatusCode::kCancelled);
}

TEST_CASE("a layout is refused before it starts if its budget would not last, and repeats are free") {
  const auto spentOn = [](const std::string& text, std::int64_t budget) -> absl::StatusOr<std::int64_t> {
    LayoutWorker worker;
    LayoutJob job{.worker = worker, .budget = budget};
    const View view = viewOf(modulesOf(text), {.coverage = Coverage::kAll});
    OPDIFF_RETURN_IF_ERROR(buildScene(view, Arrangement::kSideBySide, job).status());
    return budget - job.budget.value_or(0);
  };
  const auto fork = [](const std::string& name) {
    return tfNode(name, "Source") + tfNode(name + "0", "Step", {name}) + tfNode(name + "1", "Step", {name});
  };
  CHECK(spentOn(fork("a"), 3).value_or(0) == 3);
  CHECK(spentOn(fork("a") + fork("b") + fork("c"), 10).value_or(0) == 3);
  CHECK(spentOn(fork("a"), 2).status().code() == absl::StatusCode::kResourceExhausted);
}

TEST_CASE("a layout that several workers share is the one that a single worker finds") {
  const View view = viewOf(modulesOf(randomGraph(1500, 4)), {.coverage = Coverage::kAll});
  const auto corners = [&] {
    std::vector<Point> all;
    const Scene scene = sceneOf(view);
    for (const SceneBox& box : scene.panes.front().boxes) all.push_back({box.rect.x, box.rect.y});
    return all;
  };
  // A thread has its own set of cores.
  const auto onOneCore = [&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof one, &one) == 0 ? corners() : std::vector<Point>();
  };
  CHECK(corners() == std::async(std::launch::async, onOneCore).get());
}

TEST_CASE("an edge is found by a point near its line") {
  const Scene scene = sceneOf(viewOf(modulesOf(tfNode("a", "Source") + tfNode("b", "Step", {"a"}))));
  const Point middle{scene.routes[0].front().x, (scene.routes[0].front().y + scene.routes[0].back().y) / 2};
  CHECK(scene.edgeAt(scene.panes.front(), middle + Point{3, 0}, 5) == 0);
  CHECK(scene.edgeAt(scene.panes.front(), middle + Point{8, 0}, 5) == kNone);
}

}  // namespace
}  // namespace opdiff::test
