// History as the values that it holds, with no window. passes_test.cpp and navigation_test.cpp press the keys.
#include "app/state/history.h"

#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

PassLocation atFile(std::string file) { return {.file = std::move(file)}; }
ViewLocation atZoom(int zoom) { return {.zoom = static_cast<double>(zoom)}; }

// Where pressing one key again and again leads: a pass's file, or a view's zoom. It works on a copy.
Lines trail(History history, History::Direction direction) {
  Lines names;
  while (history.next(direction) != nullptr) {
    const History::Location to = history.take(direction, {});
    const auto* pass = std::get_if<PassLocation>(&to);
    names.push_back(pass != nullptr ? pass->file : std::to_string(std::lround(std::get<ViewLocation>(to).zoom)));
  }
  return names;
}

PassList listOfFiles(const std::string& module, const Lines& files) {
  Timeline timeline;
  timeline.id = module;
  for (const std::string& file : files) timeline.steps.emplace_back().file = file;
  return listOneRun(std::move(timeline));
}

TEST_CASE("Back leaves the present location for Forward, and a new one drops those ahead") {
  History history;
  history.add(atZoom(1));
  history.add(atFile("dce"));
  CHECK(trail(history, History::kBack) == Lines{"dce", "1"});
  CHECK(history.next(History::kForward) == nullptr);

  history.take(History::kBack, atFile("fusion"));
  history.take(History::kBack, atZoom(2));
  CHECK(history.next(History::kBack) == nullptr);
  CHECK(trail(history, History::kForward) == Lines{"2", "fusion"});

  history.take(History::kForward, atZoom(3));
  history.add(atZoom(4));
  CHECK(trail(history, History::kBack) == Lines{"4", "3"});
  CHECK(history.next(History::kForward) == nullptr);
}

TEST_CASE("history keeps the last hundred locations") {
  History history;
  for (int zoom = 1; zoom <= 102; ++zoom) history.add(atZoom(zoom));
  const Lines back = trail(history, History::kBack);
  REQUIRE(back.size() == 100);
  CHECK(back.front() == "102");
  CHECK(back.back() == "3");
}

TEST_CASE("forgetting one kind of location keeps the others on their side of the present") {
  History views;
  for (const History::Location& location : {History::Location(atZoom(1)), {atFile("dce")}, {atZoom(2)}, {atZoom(3)}}) {
    views.add(location);
  }
  views.take(History::kBack, atFile("fusion"));
  views.take(History::kBack, atZoom(4));
  History passes = views;

  views.forget<PassLocation>();
  CHECK(trail(views, History::kBack) == Lines{"1"});
  CHECK(trail(views, History::kForward) == Lines{"4"});
  passes.forget<ViewLocation>();
  CHECK(trail(passes, History::kBack) == Lines{"dce"});
  CHECK(trail(passes, History::kForward) == Lines{"fusion"});
}

TEST_CASE("a view's location follows its node into other graphs, and loses the camera's place") {
  const ViewedModules old = modulesOf(hlo("x = f32[4] parameter(0)\n ROOT t = f32[4] tanh(x)"));
  const ViewedModules next = modulesOf(hlo("x = f32[4] parameter(0)\n a = f32[4] abs(x)\n ROOT t = f32[4] tanh(a)"));
  REQUIRE(refOf(old, "t") != refOf(next, "t"));
  ViewState state;
  state.view.graphs = old.entries();
  state.selection.node = refOf(old, "t");
  History history;
  history.add(atFile("dce"));
  history.add(ViewLocation{state, Point{10, 20}, 2});

  history.carryOver(NodeMapping(old, next), next);
  const auto carried = std::get<ViewLocation>(history.take(History::kBack, {}));
  CHECK(carried.state.selection.node == refOf(next, "t"));
  CHECK_FALSE(carried.centre.has_value());
  CHECK(trail(history, History::kBack) == Lines{"dce"});
}

TEST_CASE("a pass's location is found again after the dump has grown, and not once its file is gone") {
  const PassLocation location = locationOf({listOfFiles("f", {"start", "dce", "fusion"})}, {0, 2, 1});
  CHECK(Lines{location.list, location.file, location.baseFile} == Lines{"f", "fusion", "dce"});

  const std::optional<PassPosition> grown =
      positionOf({listOfFiles("g", {"fusion"}), listOfFiles("f", {"start", "cse", "dce", "fusion"})}, location);
  REQUIRE(grown.has_value());
  CHECK(grown->list == 1);
  CHECK(grown->row == 3);
  CHECK(grown->base == 2);

  CHECK_FALSE(positionOf({listOfFiles("f", {"start", "fusion"})}, location).value().base.has_value());
  CHECK_FALSE(positionOf({listOfFiles("f", {"start", "dce"})}, location).has_value());
  CHECK_FALSE(positionOf({listOfFiles("g", {"fusion"})}, location).has_value());
}

}  // namespace
}  // namespace opdiff::test
