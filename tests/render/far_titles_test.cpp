#include "render/scene/far_titles.h"

#include "core/view/outline/outline.h"
#include "tests/render/scene_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// Of the first pane, sorted. They must keep apart.
Lines titlesAt(const Scene& scene, double zoom) {
  const Rect area = Rect{0, 0, scene.width, scene.height}.grownBy(150 / zoom);
  const std::vector<FarTitle> titles = farTitlesOf(scene, scene.panes.front(), area, zoom);
  Lines texts;
  for (const FarTitle& title : titles) {
    CHECK(std::ranges::count_if(titles, [&](const FarTitle& any) { return any.place.overlaps(title.place); }) == 1);
    texts.push_back(title.text);
  }
  std::ranges::sort(texts);
  return texts;
}

TEST_CASE("zoomed out, nodes keep their ops, and farther out a frame keeps its title") {
  const ViewedModules viewed =
      modulesOf(hlo("x = f32[4] parameter(0)\n a = f32[4] abs(x)\n ROOT c = f32[4] call(a), to_apply=f",
                    "f {\n p = f32[4] parameter(0)\n s = f32[4] sine(p)\n ROOT t = f32[4] tanh(s)\n}\n"));
  const Scene scene = sceneOf(viewOf(viewed, {.openedCallers = {refOf(viewed, "c")}}));
  CHECK(titlesAt(scene, 0.6).empty());
  CHECK(titlesAt(scene, 0.35) == Lines{"abs", "call", "para…", "sine", "tanh"});
  CHECK(std::ranges::count(titlesAt(scene, 0.58), "s") == 1);
  CHECK(titlesAt(scene, 0.05) == Lines{"call"});
}

TEST_CASE("scopes are named from afar, where no fold or frame stands for them") {
  std::string text = tfNode("in", "Source");
  std::string last = "in";
  for (const auto& [scope, op] : {std::pair{"encoder/", "Relu"}, {"decoder/", "Tanh"}}) {
    for (int i = 0; i < 30; ++i) {
      const std::string name = scope + std::string("step") + std::to_string(i);
      text += tfNode(name, op, {std::exchange(last, name)});
    }
  }
  ViewedModules viewed = modulesOf(text);
  viewed.outline = std::make_shared<const Outline>(viewed);
  const Scene scene = sceneOf(viewOf(viewed, {.coverage = Coverage::kAll}));
  CHECK(titlesAt(scene, 0.1) == Lines{"decoder", "encoder"});
  // Also where the camera sees only the end of one.
  const Rect end{0, scene.height - 700, scene.width, 700};
  const std::vector<FarTitle> titles = farTitlesOf(scene, scene.panes.front(), end, 0.25);
  REQUIRE(titles.size() == 1);
  CHECK(titles.front().text == "decoder");
}

TEST_CASE("the titles of folds give way to each other as they crowd") {
  const Scene scene = sceneOf(viewOf(modulesOf(chainOfBlocks(200), chainOfBlocks(200, 120))));
  REQUIRE(scene.view.folds.size() == 2);
  const Lines near = titlesAt(scene, 0.25);
  for (const Fold& fold : scene.view.folds) CHECK(std::ranges::count(near, fold.title) == 1);
  CHECK(titlesAt(scene, 0.01).size() == 1);
}

TEST_CASE("ringed nodes keep their ops from afar") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(3));
  const Scene scene = sceneOf(viewOf(viewed));
  const Rect area = Rect{0, 0, scene.width, scene.height}.grownBy(500);
  const std::vector ringed{scene.view.boxOf(refOf(viewed, "block1/act"))};
  CHECK(farTitlesOf(scene, scene.panes.front(), area, 0.25, ringed).at(0).text == "Relu");
}

}  // namespace
}  // namespace opdiff::test
