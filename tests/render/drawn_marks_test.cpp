#include <set>

#include "render/scene/draw_box.h"
#include "render/scene/legend.h"
#include "tests/render/scene_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// Keeps the boxes' inks and the texts.
struct StrokeLog : Canvas {
  void box(const Rect& /*rect*/, double /*radius*/, const Ink& ink) override { inks.push_back(ink); }
  void route(std::span<const Point> /*points*/, const Ink& /*ink*/) override {}
  void polygon(std::span<const Point> /*corners*/, Color /*fill*/) override {}
  void text(Point /*start*/, std::string_view text, Font /*font*/, Color /*color*/) override {
    texts.emplace_back(text);
  }
  void beginClip(const Rect& /*rect*/) override {}
  void endClip() override {}

  std::vector<Ink> inks;
  Lines texts;
};

// Sorted.
Lines textsOfShape(const Pane& pane, Shape shape) {
  Lines texts;
  for (const SceneBox& box : pane.boxes) {
    if (box.appearance.shape == shape) texts.push_back(box.appearance.lines.front().text);
  }
  std::ranges::sort(texts);
  return texts;
}

TEST_CASE("a removed box is dashed, and an edit has a heavier outline than a rewiring") {
  const std::string start = tfNode("x", "Placeholder") + tfNode("y", "Placeholder");
  const ViewedModules viewed = modulesOf(
      start + tfNode("edited", "Relu", {"x"}) + tfNode("rewired", "Neg", {"x"}) + tfNode("gone", "Assert", {"x", "y"}),
      start + tfNode("edited", "Tanh", {"x"}) + tfNode("rewired", "Neg", {"y"}) + tfNode("new", "NoOp"));
  const Scene scene = sceneOf(viewOf(viewed));
  const Theme theme = themeFor(GENERATE(Palette::kClassic, Palette::kGit, Palette::kColorblind));
  const auto outlineOf = [&](const char* name) {
    const NodeRef ref = refOf(viewed, name);
    StrokeLog log;
    drawBox(*scene.panes[ref.side].find(scene.view.boxOf(ref)), true, theme, log);
    return std::pair(log.inks.front().width, log.inks.front().isDashed);
  };
  CHECK(outlineOf("gone") == std::pair(1.8F, true));
  CHECK(outlineOf("new") == std::pair(1.8F, false));
  CHECK(outlineOf("edited") == std::pair(1.8F, false));
  CHECK(outlineOf("rewired") == std::pair(1.0F, false));
}

TEST_CASE("a stub names the box that it leads to, and counts any others") {
  std::string text = tfNode("step0", "Source");
  for (int i = 1; i <= 80; ++i) text += tfNode("step" + std::to_string(i), "Step", {"step" + std::to_string(i - 1)});
  text += tfNode("loss", "Step", {"step80", "step0", "step1"});
  const Scene scene = sceneOf(viewOf(modulesOf(text)));
  CHECK(textsOfShape(scene.panes[0], Shape::kOutputTag) == Lines{"to loss", "to loss"});
  CHECK(textsOfShape(scene.panes[0], Shape::kInputTag) == Lines{"from step0 and 1 more"});
}

TEST_CASE("a small picture draws every edge: a hub's, a loop to itself, and a chip's") {
  std::string hub = tfNode("hub", "Source") + tfNode("again", "Step", {"hub", "again"});
  for (int i = 0; i < 20; ++i) hub += tfNode("u" + std::to_string(i), "Step", {"hub"});
  const std::string large = chainOfBlocks(110) + tfNode("w", "Const") + tfNode("scaled", "Mul", {"block109/act", "w"}) +
                            tfNode("done", "Identity", {"scaled", "^w"});
  const ViewedModules chain = GENERATE(false, true) ? modulesOf(large, large) : modulesOf(large);
  const View focused = viewOf(chain, {.focus = refOf(chain, "scaled")});
  REQUIRE(std::ranges::count_if(focused.edges, &ViewEdge::isMinor) == 1);
  for (const View& view : {viewOf(modulesOf(hub)), focused}) {
    const Scene scene = sceneOf(view);
    for (ViewEdgeId edge = 0; edge < view.edges.size(); ++edge) CHECK_FALSE(scene.isStub(edge));
    CHECK(textsOfShape(scene.panes[0], Shape::kOutputTag).empty());
    checkFlawless(scene);
  }
}

TEST_CASE("a small picture has no stubs, however many of its edges only repeat a path") {
  std::string text = tfNode("start", "NoOp") + chainOfBlocks(110) + tfNode("s0", "Step", {"block109/act"});
  for (int i = 1; i <= 12; ++i)
    text += tfNode("s" + std::to_string(i), "Step", {"s" + std::to_string(i - 1), "^start"});
  const ViewedModules viewed = modulesOf(text);
  const Scene scene = sceneOf(viewOf(viewed, {.focus = refOf(viewed, "start")}));
  REQUIRE(std::ranges::count_if(scene.view.edges, &ViewEdge::isMinor) == 12);
  for (ViewEdgeId edge = 0; edge < scene.view.edges.size(); ++edge) CHECK_FALSE(scene.isStub(edge));
  checkFlawless(scene);
}

TEST_CASE("a small picture draws an edge on through an open fold's frame, to the box inside") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(110) + tfNode("sum", "Add", {"block109/act", "block108/act"}));
  ViewOptions options{.focus = refOf(viewed, "block104/act"), .radius = 0};
  options.opened = {viewOf(viewed, options).boxes.back().key};
  const Scene scene = sceneOf(viewOf(viewed, options));
  REQUIRE(std::ranges::count_if(scene.view.edges, &ViewEdge::crossesFrame) == 2);
  const Pane& pane = scene.panes[0];
  CHECK(textsOfShape(pane, Shape::kInputTag).empty());
  for (const SceneEdge& edge : pane.edges) {
    CHECK_FALSE(scene.isStub(edge.id));
    CHECK_FALSE(scene.view.boxes[scene.view.edges[edge.id].to].isOpen);
  }
  CHECK(pane.edges.size() == scene.view.edges.size() - 1);
  checkFlawless(scene);
}

TEST_CASE("a small picture draws the edge of a chip that changed, from where each pane has it") {
  const auto graph = [](const std::string& type) {
    return chainOfBlocks(110) + tfNode("w", "Const", {}, "attr { key: 'dtype' value { type: " + type + " } }") +
           tfNode("scaled", "Mul", {"block109/act", "w"}) + tfNode("done", "Identity", {"scaled", "^w"});
  };
  const ViewedModules viewed = modulesOf(graph("DT_FLOAT"), graph("DT_BFLOAT16"));
  const Scene scene = sceneOf(viewOf(viewed, {.focus = refOf(viewed, "scaled")}));
  for (const Pane& pane : scene.panes) {
    CHECK(textsOfShape(pane, Shape::kOutputTag).empty());
    const auto isDrawnControl = [&](const SceneEdge& edge) {
      return scene.view.edges[edge.id].control && !scene.isStub(edge.id);
    };
    CHECK(std::ranges::count_if(pane.edges, isDrawnControl) == 1);
  }
  checkFlawless(scene);
}

TEST_CASE("shapes stand on their edges, clear of each other and of the boxes") {
  const ViewedModules viewed = modulesOf(hlo(R"(x = f32[128,64] iota(), iota_dimension=0
    a = bf16[128,64] convert(x)
    b = s32[128,64] convert(x)
    c = pred[128,64] convert(x)
    ROOT t = (bf16[128,64], s32[128,64], pred[128,64]) tuple(a, b, c))"));
  CHECK(textsOfShape(sceneOf(viewOf(viewed)).panes[0], Shape::kCaption).empty());
  const Scene scene = sceneOf(viewOf(viewed, {.edgeShapes = true}));
  const Pane& pane = scene.panes[0];
  const Lines shapes = textsOfShape(pane, Shape::kCaption);
  CHECK(std::set(shapes.begin(), shapes.end()) ==
        std::set<std::string>{"bf16[128,64]", "f32[128,64]", "pred[128,64]", "s32[128,64]"});
  for (const SceneBox& box : pane.boxes) {
    CHECK(std::ranges::count_if(pane.boxes, [&](const SceneBox& any) { return any.rect.overlaps(box.rect); }) == 1);
  }
}

TEST_CASE("a part of the map is plain and says so if it is the same, and else is amber") {
  const std::string before = tfNode("x", "Placeholder") + tfNode("embed/a", "MatMul", {"x", "x"}) +
                             tfNode("embed/b", "Relu", {"embed/a"}) + tfNode("head/a", "Conv2D", {"embed/b", "x"}) +
                             tfNode("head/b", "Elu", {"head/a"});
  const Scene scene = sceneOf(viewOf(modulesOf(before, replaced(before, "Elu", "Tanh")), {.coverage = Coverage::kMap}));
  const Theme theme = themeFor(Palette::kClassic);
  const auto drawn = [&](const std::string& title) {
    StrokeLog log;
    for (const SceneBox& box : scene.panes.back().boxes) {
      if (box.appearance.lines.front().text == title) drawBox(box, true, theme, log);
    }
    REQUIRE(!log.inks.empty());
    return std::pair(log.texts.front(), log.inks.front().fill);
  };
  CHECK(drawn("embed") == std::pair(std::string("same"), theme[ColorRole::kSame].fill));
  CHECK(drawn("head") == std::pair(std::string("head"), partColor(100, true, theme)));
}

TEST_CASE("a narrow caption keeps what tells its file from the other, and the scope that the boxes share") {
  const std::string model = tfNode("my_model_v2/a", "Source") + tfNode("my_model_v2/b", "Step", {"my_model_v2/a"});
  ViewedModules viewed = modulesOf(model, model);
  const std::string rest = "/module_0005.jit_train_step.cpu_after_optimizations.txt";
  viewed.names = {"monday" + rest, "friday" + rest};
  const Scene scene = sceneOf(viewOf(viewed));
  StrokeLog log;
  drawCaption(captionOf(scene, scene.panes[kAfter]), {0, 0, 460, 28}, themeFor(Palette::kClassic), log);
  REQUIRE(log.texts.size() == 4);
  CHECK(log.texts[1].starts_with("friday"));
  CHECK(log.texts[1].find("…") != std::string::npos);
  CHECK(log.texts[3] == "in my_model_v2/");
}

}  // namespace
}  // namespace opdiff::test
