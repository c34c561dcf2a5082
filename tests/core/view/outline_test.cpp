#include "core/view/outline/outline.h"

#include <absl/strings/str_format.h>

#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// The parts down to this depth, indented.
Lines outlineLines(const ViewedModules& viewed, std::size_t deepest = 9) {
  const Outline outline(viewed);
  std::vector<std::size_t> depths(outline.parts().size());
  Lines lines;
  for (PartId id = 1; id < depths.size(); ++id) {
    depths[id] = depths[outline.part(id).parent] + 1;
    if (depths[id] <= deepest) lines.push_back(std::string(depths[id] - 1, ' ') + outline.part(id).title);
  }
  return lines;
}

const Part& partHolding(const Outline& outline, const ViewedModules& viewed, std::string_view node) {
  return outline.part(outline.partOf(refOf(viewed, node)));
}

// A GraphDef of layers in a row, each with a weight that lies outside its scope.
std::string layersCalled(const Lines& layers) {
  std::string text = tfNode("x", "Placeholder");
  std::string last = "x";
  for (const std::string& layer : layers) {
    text += tfNode("weights/" + layer, "Const") + tfNode("net/" + layer + "/op", "MatMul", {last, "weights/" + layer});
    last = "net/" + layer + "/op";
  }
  return text;
}

// An HLO module with no metadata. Each layer attends, or else gates by a sigmoid, which also has an exponential.
std::string unrolledLayers(int layers, bool attends) {
  std::string text =
      "HloModule m\nsum { a = f32[] parameter(0)\n b = f32[] parameter(1)\n ROOT s = f32[] add(a, b) }\n"
      "ENTRY main {\n x0 = f32[4,4] parameter(0)\n w = f32[4,4] constant({...})\n zero = f32[] constant(0)\n";
  constexpr const char* kDims = "lhs_contracting_dims={1}, rhs_contracting_dims={0}";
  for (int i = 0; i < layers; ++i) {
    text += absl::StrFormat(
        " q%1$d = f32[4,4] dot(x%1$d, w), %3$s\n k%1$d = f32[4,4] dot(x%1$d, w), %3$s\n"
        " s%1$d = f32[4,4] dot(q%1$d, %4$s), %3$s\n e%1$d = f32[4,4] exponential(s%1$d)\n"
        " r%1$d = f32[4] reduce(%5$s%1$d, zero), dimensions={1}, to_apply=sum\n"
        " b%1$d = f32[4,4] broadcast(r%1$d), dimensions={0}\n x%2$d = f32[4,4] divide(e%1$d, b%1$d)\n",
        i, i + 1, kDims, attends ? "k" + std::to_string(i) : "w", attends ? "e" : "k");
  }
  return text + absl::StrFormat(" ROOT y = f32[4,4] copy(x%d)\n}\n", layers);
}

TEST_CASE("a training step is outlined as forward, backward and optimiser, with its scan") {
  const ViewedModules viewed = modulesOf(scannedTrainStep(6));
  CHECK(outlineLines(viewed) == Lines{"input tokens", "forward", " embed", " scan × 6", "  attn", "  mlp",
                                      "  loop state", " head + loss", "backward · head", "optimiser"});
  const Outline outline(viewed);
  CHECK(outline.part(kWholeModel).writtenNodes[kBefore] == countWrittenNodes(viewed.module(kBefore)));
  CHECK(partHolding(outline, viewed, "forward.copy").title == "attn");
  CHECK(partHolding(outline, viewed, "w").title == "embed");
  CHECK(outline.part(outline.part(kWholeModel).children[1]).contents == "holds scan × 6 · 4 dots");
}

TEST_CASE("a loop that turns more often says so") {
  CHECK(outlineLines(modulesOf(scannedTrainStep(6), scannedTrainStep(8)), 2)[3] == " scan × 6 → 8");
}

TEST_CASE("TensorFlow's gradients and optimiser are phases, and a weight lies with the layer that reads it") {
  const ViewedModules viewed =
      modulesOf(layersCalled({"dense", "logits"}) + tfNode("unused", "Const") +
                tfNode("gradient_tape/net/logits/op", "MatMul", {"net/logits/op", "weights/logits"}) +
                tfNode("sum", "AddN", {"gradient_tape/net/logits/op"}) +
                tfNode("gradient_tape/net/dense/op", "MatMul", {"sum", "x"}) +
                tfNode("adam/step", "Sub", {"weights/dense", "gradient_tape/net/dense/op"}));
  CHECK(outlineLines(viewed) == Lines{"input x", "forward · net", " dense", " logits", "backward · net", " logits",
                                      " dense", "optimiser · adam", "unused"});
  const Outline outline(viewed);
  CHECK(outline.partOf(refOf(viewed, "weights/dense")) == outline.partOf(refOf(viewed, "net/dense/op")));
  CHECK(outline.partOf(refOf(viewed, "sum")) == outline.partOf(refOf(viewed, "gradient_tape/net/logits/op")));
  CHECK(partHolding(outline, viewed, "unused").kind == PartKind::kDead);
}

TEST_CASE("layers with one prefix are a block, and like blocks a repeat") {
  Lines layers{"stem"};
  for (int block = 1; block <= 8; ++block) {
    for (const char* step : {"expand", "project"}) layers.push_back(absl::StrFormat("block_%d_%s", block, step));
  }
  CHECK(outlineLines(modulesOf(layersCalled(layers)), 2) ==
        Lines{"input x", "stem", "8 × block", " block_1", " block_2 … block_8"});
}

TEST_CASE("an added layer is a part of one side, and its repeat tells both counts") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(12), chainOfBlocks(13));
  CHECK(outlineLines(viewed, 2) == Lines{"input in", "12 → 13 × block", " block0 … block11", " block12"});
  const Outline outline(viewed);
  const Part& added = partHolding(outline, viewed, "block12/act");
  CHECK(added.sides == maskOf(kAfter));
  CHECK(added.changes == 3);
  CHECK(outline.openedWithin(12)[added.parent]);
  CHECK_FALSE(outline.openedWithin(3)[added.parent]);
}

TEST_CASE("without scopes, blocks are found by their ops, and attention only by its structure") {
  const Outline attending(modulesOf(unrolledLayers(9, true)));
  const Part& blocks = attending.part(attending.part(kWholeModel).children.at(1));
  CHECK(blocks.title == "9 × attention block");
  CHECK(blocks.contents == "each 3 dots");
  CHECK(outlineLines(modulesOf(unrolledLayers(9, false)), 1) == Lines{"input x0", "9 × dense block"});
}

TEST_CASE("every node lies in one innermost part with its partner, and siblings have their own titles") {
  for (const unsigned seed : {1U, 2U, 3U}) {
    const ViewedModules viewed = modulesOf(tangledModel(300, seed), tangledModel(300, seed, true));
    const Outline outline(viewed);
    std::set<std::pair<PartId, std::string>> titles;
    Sided<std::size_t> held{};
    bool arePartnersTogether = true;
    for (PartId id = 0; id < outline.parts().size(); ++id) {
      titles.emplace(outline.part(id).parent, outline.part(id).title);
      if (!outline.part(id).children.empty()) continue;
      for (const Side side : kSides) held[side] += outline.nodesOf(id, side).size();
      for (const NodeId node : outline.nodesOf(id, kBefore)) {
        const NodeId partner = viewed.diff->partner(kBefore, node);
        arePartnersTogether &= partner == kNone || outline.partOf({kAfter, partner}) == id;
      }
    }
    CHECK(arePartnersTogether);
    CHECK(titles.size() == outline.parts().size());
    for (const Side side : kSides) CHECK(held[side] == viewed.module(side).nodes().size());
  }
}

TEST_CASE("a cycle, and a graph of one constant, have an outline") {
  CHECK(outlineLines(modulesOf(tfNode("one/a", "Neg", {"two/b"}) + tfNode("two/b", "Abs", {"one/a"}))).size() == 2);
  CHECK(outlineLines(modulesOf(tfNode("c", "Const"))) == Lines{"unused"});
}

}  // namespace
}  // namespace opdiff::test
