#include "tests/render/scene_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string withFusion(const std::string& inside, const std::string& main) {
  return hlo("x = f32[4] parameter(0)\n a = f32[4] abs(x)\n" + main,
             "fused {\n p = f32[4] parameter(0)\n" + inside + "\n}\n");
}

Scene openedScene(const ViewedModules& viewed, Arrangement arrangement = Arrangement::kSideBySide) {
  const std::vector callers{refOf(viewed, "f")};
  return sceneOf(viewOf(viewed, {.coverage = Coverage::kAll, .openedCallers = callers}), arrangement);
}

// The nodes that moved and have one place in both panes, by their names before.
Lines levelMoves(const Scene& scene) {
  const View& view = scene.view;
  Lines names;
  for (BoxId id = 0; id < view.boxes.size(); ++id) {
    const ViewBox& box = view.boxes[id];
    if (box.kind != BoxKind::kNode || box.sides != maskOf(kBefore)) continue;
    const NodeRef own{kBefore, box.nodes[kBefore]};
    const BoxId partner = view.boxOf({kAfter, view.viewed.pairOf(own)[kAfter]});
    if (partner != kNone && scene.panes[kBefore].find(id)->rect == scene.panes[kAfter].find(partner)->rect)
      names.push_back(view.viewed.node(own).name.str());
  }
  std::ranges::sort(names);
  return names;
}

TEST_CASE("nodes that moved into a fusion, or out of one, stand where their partners do") {
  const std::string plain =
      hlo("x = f32[4] parameter(0)\n a = f32[4] abs(x)\n s = f32[4] sine(a)\n t = f32[4] tanh(a)\n"
          "m = f32[4] multiply(s, t)\n ROOT n = f32[4] negate(m)");
  const std::string fused = withFusion("s = f32[4] sine(p)\n t = f32[4] tanh(p)\n ROOT m = f32[4] multiply(s, t)",
                                       "f = f32[4] fusion(a), kind=kLoop, calls=fused\n ROOT n = f32[4] negate(f)");
  const ViewedModules viewed = GENERATE(true, false) ? modulesOf(plain, fused) : modulesOf(fused, plain);
  const Scene scene = openedScene(viewed);
  CHECK(levelMoves(scene) == Lines{"m", "s", "t"});
  checkFlawless(scene);
  checkFlawless(openedScene(viewed, Arrangement::kOverlay));
  for (ViewEdgeId edge = 0; edge < scene.view.edges.size(); ++edge) {
    REQUIRE_FALSE(scene.isStub(edge));
    CHECK(std::ranges::is_sorted(scene.routes[edge], {}, &Point::y));
  }
}

TEST_CASE("a removed node between two that were fused does not part them from their partners") {
  const Scene scene = openedScene(
      modulesOf(hlo("x = f32[4] parameter(0)\n a = f32[4] abs(x)\n s = f32[4] sine(a)\n gone = f32[4] copy(s)\n"
                    "ROOT t = f32[4] tanh(gone)"),
                withFusion("s = f32[4] sine(p)\n ROOT t = f32[4] tanh(s)",
                           "ROOT f = f32[4] fusion(a), kind=kLoop, calls=fused")));
  CHECK(levelMoves(scene) == Lines{"s", "t"});
  checkFlawless(scene);
}

TEST_CASE("a fused node that fed a node outside the fusion stays above it") {
  const std::string start = "x = f32[4] parameter(0)\n a = f32[4] abs(x)\n";
  const Scene scene = openedScene(
      modulesOf(hlo(start + "s = f32[4] sine(a)\n kept = f32[4] cosine(s)\n ROOT m = f32[4] multiply(s, kept)"),
                withFusion("q = f32[4] parameter(1)\n s = f32[4] sine(p)\n ROOT m = f32[4] multiply(s, q)",
                           "kept = f32[4] cosine(a)\n ROOT f = f32[4] fusion(a, kept), kind=kLoop, calls=fused")));
  CHECK(levelMoves(scene) == Lines{"m"});
  checkFlawless(scene);
  for (ViewEdgeId edge = 0; edge < scene.view.edges.size(); ++edge)
    CHECK(std::ranges::is_sorted(scene.routes[edge], {}, &Point::y));
}

TEST_CASE("a compiled sample is drawn without flaws with all its callers open") {
  const ViewedModules viewed = sampleModules("mlp");
  ViewOptions options{.coverage = Coverage::kAll};
  for (const Side side : kSides) {
    for (NodeId id = 0; id < viewed.module(side).nodes().size(); ++id) options.openedCallers.push_back({side, id});
  }
  const Scene scene = sceneOf(viewOf(viewed, options));
  checkFlawless(scene);
  CHECK(levelMoves(scene).size() == 22);
}

}  // namespace
}  // namespace opdiff::test
