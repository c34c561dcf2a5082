// The map, and the folds of other pictures, which go by the same outline.
#include <algorithm>

#include "core/view/box_names.h"
#include "core/view/label.h"
#include "core/view/navigate/node_mapping.h"
#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

const ViewBox& foldTitled(const View& view, std::string_view title) {
  const auto found = std::ranges::find_if(
      view.boxes, [&](const ViewBox& box) { return box.fold != kNone && view.folds[box.fold].title == title; });
  REQUIRE(found != view.boxes.end());
  return *found;
}

Lines crossingEdges(View view) {
  std::erase_if(view.edges, [](const ViewEdge& edge) { return !edge.crossesFrame; });
  return edgeNames(view);
}

TEST_CASE("a map has a box for each part, frames round the open ones, and the main flow") {
  const ViewedModules viewed = modulesOf(scannedTrainStep(6));
  const View map = viewOf(viewed, {.coverage = Coverage::kMap});
  CHECK(edgeNames(map) == Lines{"attn > mlp", "backward · head > optimiser", "embed > scan × 6",
                                "forward > backward · head", "input tokens > forward", "scan × 6 > head + loss"});
  CHECK(heldNodes(map, kBefore) == countWrittenNodes(viewed.module(kBefore)));
  const ViewBox& loop = foldTitled(map, "scan × 6");
  CHECK(loop.isOpen);
  CHECK(&map.boxes[map.levels[foldTitled(map, "attn").level].parent] == &loop);

  const View closed = viewOf(viewed, {.coverage = Coverage::kMap, .closed = {foldTitled(map, "forward").key}});
  CHECK(closed.boxes.size() == 4);
  CHECK(labelOf(closed, foldTitled(closed, "forward"), kBefore).notes == Lines{"28 nodes · holds scan × 6 · 4 dots"});
}

TEST_CASE("a map draws skip connections, but not the residual sums round dense layers") {
  const auto edgesOf = [](const char* layer, const char* join) {
    const std::string text = tfNode("x", "Placeholder") + tfNode("down/op", layer, {"x"}) +
                             tfNode("middle/op", layer, {"down/op"}) + tfNode("up/op", layer, {"middle/op"}) +
                             tfNode("up/crop", "Neg", {"down/op"}) + tfNode("up/join", join, {"up/op", "up/crop"});
    return edgeNames(viewOf(modulesOf(text), {.coverage = Coverage::kMap}));
  };
  const Lines skipping{"down > middle", "down > up", "input x > down", "middle > up"};
  CHECK(edgesOf("Conv2D", "ConcatV2") == skipping);
  CHECK(edgesOf("Conv2D", "AddV2") == skipping);
  CHECK(edgesOf("MatMul", "AddV2") == Lines{"down > middle", "input x > down", "middle > up"});
}

TEST_CASE("a map follows the flow into a function and out of it") {
  const View map = viewOf(modulesOf(R"hlo(HloModule m
    net { h = f32[4] parameter(0)
          a = f32[4] sine(h), metadata={op_name="jit(f)/stem/sin"}
          ROOT b = f32[4] cosine(a), metadata={op_name="jit(f)/trunk/cos"} }
    ENTRY main { x = f32[4] parameter(0)
                 y = f32[4] call(x), to_apply=net
                 ROOT z = f32[4] tanh(y), metadata={op_name="jit(f)/head/tanh"} })hlo"),
                          {.coverage = Coverage::kMap});
  CHECK(edgeNames(map) == Lines{"input x > stem", "stem > trunk", "trunk > head"});
}

TEST_CASE("a part of a map opens down to its nodes, which still tell where their edges lead") {
  const ViewedModules viewed = modulesOf(scannedTrainStep(6));
  const BoxKey key = foldTitled(viewOf(viewed, {.coverage = Coverage::kMap}), "mlp").key;
  const View map = viewOf(viewed, {.coverage = Coverage::kMap, .opened = {key}});
  CHECK(boxNames(map, BoxKind::kNode) == Lines{"act", "state", "up"});
  CHECK(std::ranges::count(crossingEdges(map), "attn > up") == 1);
}

TEST_CASE("a map marks a layer that one side lacks") {
  const View map = viewOf(modulesOf(chainOfBlocks(13), chainOfBlocks(12)), {.coverage = Coverage::kMap});
  const ViewBox& layer = foldTitled(map, "block12");
  CHECK(layer.status == NodeStatus::kRemoved);
  CHECK(layer.sides == maskOf(kBefore));
  CHECK(map.folds[foldTitled(map, "13 → 12 × block").fold].changes == Sided<std::int64_t>{3, 0});
}

TEST_CASE("an opened fold is a frame that keeps its title, and edges through its rim keep their nodes") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(104), chainOfBlocks(104, 100));
  const BoxKey key = foldTitled(viewOf(viewed), "block101 … block103").key;
  ViewOptions options{.opened = {key}};
  const View view = viewOf(viewed, options);
  const ViewBox& frame = foldTitled(view, "block101 … block103");
  CHECK(frame.isOpen);
  CHECK(frame.holds[kAfter] == 7);
  CHECK(&view.boxes[view.levels[view.boxes[view.boxOf(refOf(viewed, "block103/act"))].level].parent] == &frame);
  CHECK(crossingEdges(view) == Lines{"block101/add > block101/act"});
  CHECK(std::ranges::count(edgeNames(view), "block101/add > block101 … block103") == 1);

  options.opened.clear();
  describeOpenBoxes(view, options);
  CHECK(foldTitled(viewOf(viewed, options), "block101 … block103").isOpen);
}

TEST_CASE("dead constants stand aside, also where they changed") {
  std::string dead;
  for (const char* name : {"a", "b", "c"}) dead += tfNode(name, "Const");
  const View view = viewOf(modulesOf(chainOfBlocks(120), chainOfBlocks(120) + dead));
  const ViewBox& fold = foldTitled(view, "unused constants");
  CHECK(fold.isDead);
  CHECK(fold.holds == Sided<std::int32_t>{0, 3});
  CHECK(std::ranges::count(view.boxes, true, &ViewBox::isDead) == 1);
}

TEST_CASE("a loop stays in sight, and the folds of a focus name it") {
  std::string text =
      "HloModule m\ncond { c = f32[] parameter(0)\n ROOT t = pred[] constant(true) }\n"
      "body { b = f32[] parameter(0)\n ROOT d = f32[] sine(b) }\nENTRY main {\n v0 = f32[] parameter(0)\n";
  for (int i = 1; i <= 320; ++i) {
    const std::string operand = "(v" + std::to_string(i - 1) + ")";
    text += " v" + std::to_string(i) + " = f32[] " +
            (i == 100 ? "while" + operand + ", condition=cond, body=body\n" : "negate" + operand + "\n");
  }
  const ViewedModules viewed = modulesOf(text + "}");
  CHECK(viewOf(viewed).boxOf(refOf(viewed, "v100")) != kNone);
  CHECK(viewOf(viewed, {.focus = refOf(viewed, "v320")}).folds.at(0).gist == "holds input v0, while");
}

}  // namespace
}  // namespace opdiff::test
