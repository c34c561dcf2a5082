#include "core/view/outline/outline.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/substitute.h>

#include "core/base/text.h"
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

// An HLO training step with no metadata. Its first layer also makes a table that all layers read.
std::string unnamedTrainStep(int layers) {
  std::string text = R"hlo(HloModule m
    sum { a = f32[] parameter(0)
          b = f32[] parameter(1)
          ROOT s = f32[] add(a, b) }
    ENTRY main {
    param.0 = s32[2] parameter(0)
    param.1 = s32[2] parameter(1)
    words = f32[9,4] parameter(2)
    zero = f32[] constant(0)
    ids = s32[2,9] broadcast(param.0), dimensions={0}
    all = s32[2,9] iota(), iota_dimension=1
    equal = pred[2,9] compare(ids, all), direction=EQ
    hot = f32[2,9] convert(equal)
    x0 = f32[2,4] dot(hot, words), #ROWS
)hlo";
  std::string backward;
  std::string gradients;
  std::string updates;
  std::string results = "loss";
  for (int i = 0; i < layers; ++i) {
    text += absl::Substitute(R"hlo(u$0 = f32[4,8] parameter($2)
      d$0 = f32[8,4] parameter($3)
      n$0 = f32[2,4] rsqrt(x$0)
      up$0 = f32[2,8] dot(n$0, u$0), #ROWS
      $4
      act$0 = f32[2,8] multiply(up$0, table)
      down$0 = f32[2,4] dot(act$0, d$0), #ROWS
      x$1 = f32[2,4] add(down$0, x$0)
)hlo",
                             i, i + 1, 3 + 2 * i, 4 + 2 * i, i == 0 ? "table = f32[2,8] iota(), iota_dimension=0" : "");
    backward.insert(0, absl::Substitute(R"hlo(ga$0 = f32[2,8] dot(g$1, d$0), #BACK
      gu$0 = f32[2,8] divide(ga$0, table)
      gn$0 = f32[2,4] dot(gu$0, u$0), #BACK
      g$0 = f32[2,4] subtract(g$1, gn$0)
)hlo",
                                        i, i + 1));
    gradients +=
        absl::Substitute("du$0 = f32[4,8] dot(n$0, gu$0), #BATCH\ndd$0 = f32[8,4] dot(act$0, g$1), #BATCH\n", i, i + 1);
    updates += absl::Substitute(R"hlo(su$0 = f32[4,8] negate(du$0)
      nu$0 = f32[4,8] add(u$0, su$0)
      sd$0 = f32[8,4] negate(dd$0)
      tenth$0 = f32[8,4] tanh(sd$0)
      nd$0 = f32[8,4] add(d$0, tenth$0)
)hlo",
                                i);
    results += absl::Substitute(", nu$0, nd$0", i);
  }
  text += absl::Substitute(R"hlo(logits = f32[2,9] dot(x$0, words), #BACK
    e = f32[2,9] exponential(logits)
    total = f32[] reduce(e, zero), dimensions={0,1}, to_apply=sum
    loss = f32[] log(total)
    g$0 = f32[2,4] dot(e, words), #ROWS
)hlo",
                           layers);
  std::string shapes = "f32[]";
  for (int i = 0; i < layers; ++i) shapes += ", f32[4,8], f32[8,4]";
  return absl::StrReplaceAll(
      text + backward + gradients + updates + "ROOT t = (" + shapes + ") tuple(" + results + ")\n}",
      {{"#ROWS", "lhs_contracting_dims={1}, rhs_contracting_dims={0}"},
       {"#BACK", "lhs_contracting_dims={1}, rhs_contracting_dims={1}"},
       {"#BATCH", "lhs_contracting_dims={0}, rhs_contracting_dims={0}"}});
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

TEST_CASE("without scopes, a training step is cut between its layers, and the rest is named by what it is for") {
  const ViewedModules viewed = modulesOf(unnamedTrainStep(6));
  CHECK(outlineLines(viewed, 1) == Lines{"2 inputs", "embedding", "6 × dense block (1)", "head + loss",
                                         "6 × dense block (2)", "weight gradients", "weight updates"});
  const Outline outline(viewed);
  CHECK(partHolding(outline, viewed, "param.1").contents == "2 × s32[2]");
  for (const char* node : {"n0", "table", "x1"}) CHECK(partHolding(outline, viewed, node).title == "block 1");
  for (const char* node : {"n5", "x6"}) CHECK(partHolding(outline, viewed, node).title == "block 6");
}

TEST_CASE("a module without scopes goes by its source functions") {
  const ViewedModules viewed = modulesOf(R"hlo(HloModule m

FileNames
1 "model.py"
2 "/lib/site-packages/flax/linear.py"

FunctionNames
1 "<module>"
2 "Encoder.__call__"
3 "main.<locals>.classify"
4 "Dense.__call__"

FileLocations
1 {file_name_id=1 function_name_id=1 line=30 column=1}
2 {file_name_id=1 function_name_id=2 line=10 column=1}
3 {file_name_id=1 function_name_id=3 line=20 column=1}
4 {file_name_id=2 function_name_id=4 line=5 column=1}

StackFrames
1 {file_location_id=1 parent_frame_id=1}
2 {file_location_id=2 parent_frame_id=2}
3 {file_location_id=3 parent_frame_id=2}
4 {file_location_id=4 parent_frame_id=3}

ENTRY main {
  x = f32[4,4] parameter(0)
  a = f32[4,4] tanh(x), metadata={op_name="jit(f)/tanh" stack_frame_id=2}
  b = f32[4,4] negate(a), metadata={op_name="jit(f)/neg" stack_frame_id=4}
  ROOT c = f32[4,4] abs(b), metadata={op_name="jit(f)/abs" stack_frame_id=3}
})hlo");
  CHECK(outlineLines(viewed) == Lines{"input x", "Encoder", "classify"});
  const Outline outline(viewed);
  CHECK(partHolding(outline, viewed, "b").title == "Encoder");
}

TEST_CASE("a loop that is drawn with edges is a part, and the light scopes before it are one") {
  const ViewedModules viewed = modulesOf(
      tfNode("x", "Placeholder") + tfNode("cast/op", "Neg", {"x"}) + tfNode("cell/op", "MatMul", {"cast/op", "x"}) +
      tfNode("zeros/op", "Abs", {"cell/op"}) + tfNode("while/Enter", "Enter", {"zeros/op"}) +
      tfNode("while/Merge", "Merge", {"while/Enter", "while/NextIteration"}) +
      tfNode("while/Less", "Less", {"while/Merge", "while/Merge"}) +
      tfNode("while/LoopCond", "LoopCond", {"while/Less"}) +
      tfNode("while/Switch", "Switch", {"while/Merge", "while/LoopCond"}) +
      tfNode("while/step/op", "MatMul", {"while/Switch:1", "while/Switch:1"}) +
      tfNode("while/NextIteration", "NextIteration", {"while/step/op"}) +
      tfNode("while/Exit", "Exit", {"while/Switch"}) + tfNode("head/op", "MatMul", {"while/Exit", "x"}));
  CHECK(outlineLines(viewed, 1) == Lines{"input x", "before the loop", "cell", "while", "head"});
  const Outline outline(viewed);
  const PartId loop = outline.part(kWholeModel).children.at(3);
  CHECK(outline.part(loop).kind == PartKind::kLoop);
  for (const char* node : {"while/Merge", "while/step/op"})
    CHECK(outline.holds(loop, outline.partOf(refOf(viewed, node))));
}

TEST_CASE("a long repeat with many changed blocks stays shallow") {
  std::string edited = chainOfBlocks(600);
  for (int block = 0; block < 600; block += 6) {
    const std::string scope = "block" + std::to_string(block);
    const std::string act = scope + "/act";
    const std::string add = scope + "/add";
    edited = replaced(edited, tfNode(act, "Relu", {add}), tfNode(act, "Tanh", {add}));
  }
  const ViewedModules viewed = modulesOf(chainOfBlocks(600), edited);
  CHECK(outlineLines(viewed, 8) == outlineLines(viewed, 600));
}

TEST_CASE("the costliest parts open first") {
  const ViewedModules viewed = modulesOf(layersCalled({"a/up", "a/down", "a/gate", "b/up", "b/down"}));
  const Outline outline(viewed);
  const PartId larger = outline.part(kWholeModel).children.at(1);
  const PartId smaller = outline.part(kWholeModel).children.at(2);
  const auto openAmong = [&](const std::vector<bool>& isOpen) {
    return std::vector<bool>{isOpen[larger], isOpen[smaller]};
  };
  CHECK(openAmong(outline.openedWithin(6)) == std::vector{true, false});
  CHECK(openAmong(outline.openedWithin(6, [&](PartId id) { return id == smaller ? 0.7 : 0.3; })) ==
        std::vector{false, true});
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

TEST_CASE("blocks that trade partners give no count, and both sides count a repeat alike") {
  // Names pair the nodes, and one of them stands a block earlier on the side before.
  const auto chain = [](bool isBefore) {
    std::string text = tfNode("x", "Placeholder");
    std::string last = "x";
    const auto append = [&](const std::string& name, const char* op) {
      text += tfNode(name, op, {last});
      last = name;
    };
    for (int block = 0; block < 4; ++block) {
      const std::string number = std::to_string(block);
      append("up" + number, "MatMul");
      append("act" + number, "Relu");
      if (!isBefore || block != 2) append(isBefore && block == 1 ? "down2" : "down" + number, "MatMul");
      append("tanh" + number, "Tanh");
      append("neg" + number, "Neg");
    }
    return text;
  };
  const ViewedModules viewed = modulesOf(chain(true), chain(false), {.match = MatchMode::kNames});
  const Outline outline(viewed);
  const Part& repeat = outline.part(partHolding(outline, viewed, "act1").parent);
  Lines counts{repeat.contentsBefore + "|" + repeat.contents};
  for (const PartId id : repeat.children)
    counts.push_back(outline.part(id).contentsBefore + "|" + outline.part(id).contents);
  CHECK(counts == Lines{"7 dots|8 dots", "2 dots|2 dots", "|2 dots", "|2 dots", "2 dots|2 dots"});
}

TEST_CASE("a product that the compiler made after a loop stands outside it") {
  const ViewedModules viewed = modulesOf(R"hlo(HloModule m
    body { h = f32[4,4] parameter(0)
           ROOT inner = f32[4,4] dot(h, h), lhs_contracting_dims={1}, rhs_contracting_dims={0},
             metadata={op_name="jit(f)/encoder/while/body/dot_general"} }
    test { s = f32[4,4] parameter(0)
           ROOT go = pred[] constant(true) }
    ENTRY main { x = f32[4,4] parameter(0)
      first = f32[4,4] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={0},
        metadata={op_name="jit(f)/stem/dot_general"}
      loop = f32[4,4] while(first), condition=test, body=body, metadata={op_name="jit(f)/encoder/while"}
      ROOT outer = f32[4,4] dot(loop, loop), lhs_contracting_dims={1}, rhs_contracting_dims={0} })hlo");
  const Outline outline(viewed);
  Lines parts;
  for (const PartId id : outline.part(kWholeModel).children)
    parts.push_back(outline.part(id).title + "|" + outline.part(id).contents);
  CHECK(parts == Lines{"input x|f32[4,4]", "stem|1 dot", "encoder · while|1 dot", "dense|1 dot"});
}

// A loop whose body has this op name, between two ops of the entry that may have scopes.
std::string aroundLoop(std::string_view bodyName, std::string_view before, std::string_view after) {
  return absl::Substitute(R"hlo(HloModule m
    sum { a = f32[] parameter(0)
          b = f32[] parameter(1)
          ROOT s = f32[] add(a, b) }
    body { h = f32[4,4] parameter(0)
           ROOT inner = f32[4,4] dot(h, h), lhs_contracting_dims={1}, rhs_contracting_dims={0}, metadata={op_name="$0"} }
    test { t = f32[4,4] parameter(0)
           ROOT go = pred[] constant(true) }
    ENTRY main { x = f32[4,4] parameter(0)
      first = f32[4,4] sine(x), metadata={op_name="$1"}
      loop = f32[4,4] while(first), condition=test, body=body, metadata={op_name="jit(f)/encoder/while"}
      ROOT last = f32[4,4] all-reduce(loop), to_apply=sum, metadata={op_name="$2"} })hlo",
                          toAbsl(bodyName), toAbsl(before), toAbsl(after));
}

Lines titlesAround(const ViewedModules& viewed, NodeRef node) {
  const Outline outline(viewed);
  Lines titles;
  for (PartId id = outline.partOf(node); id != kWholeModel; id = outline.part(id).parent)
    titles.insert(titles.begin(), outline.part(id).title);
  return titles;
}

TEST_CASE("a light op or a collective beside a loop stands outside it, whatever its scope") {
  const std::string name = GENERATE("", "jit(f)/op", "jit(f)/encoder/op");
  const ViewedModules viewed = modulesOf(aroundLoop("jit(f)/encoder/while/body/dot_general", name, name));
  CHECK(titlesAround(viewed, refOf(viewed, "first")) == Lines{"before the loop"});
  CHECK(titlesAround(viewed, refOf(viewed, "inner")) == Lines{"while"});
  CHECK(titlesAround(viewed, refOf(viewed, "last")) == Lines{"after the loop"});
}

TEST_CASE("an op that moved out of a loop lies in it only on the side before") {
  const auto program = [](bool isInside) {
    return absl::Substitute(
        R"hlo(HloModule m
      body { h = f32[4] parameter(0)
             $0
             ROOT next = f32[4] cosine($1) }
      test { t = f32[4] parameter(0)
             ROOT go = pred[] constant(true) }
      ENTRY main { x = f32[4] parameter(0)
        $2
        ROOT loop = f32[4] while($3), condition=test, body=body })hlo",
        isInside ? "moved = f32[4] tanh(h), metadata={op_name=\"tanh\"}" : "", isInside ? "moved" : "h",
        isInside ? "" : "moved = f32[4] tanh(x), metadata={op_name=\"tanh\"}", isInside ? "x" : "moved");
  };
  const ViewedModules viewed = modulesOf(program(true), program(false));
  const NodePair pair = viewed.pairOf(refOf(viewed, "moved"));
  REQUIRE(sidesOf(pair) == kBothSides);
  CHECK(titlesAround(viewed, {kBefore, pair[kBefore]}) == Lines{"while"});
  CHECK(titlesAround(viewed, {kAfter, pair[kAfter]}) == Lines{"before the loop"});
}

TEST_CASE("a scan is known by its inlined body, and a loop around a scan is none") {
  const auto titleOf = [](std::string_view bodyName) {
    const ViewedModules viewed = modulesOf(aroundLoop(bodyName, "", ""));
    return titlesAround(viewed, refOf(viewed, "inner")).back();
  };
  CHECK(titleOf("jit(f)/encoder/while/body/closed_call/dot_general") == "scan");
  CHECK(titleOf("jit(f)/encoder/while/body/while/body/closed_call/dot_general") == "while");
}

TEST_CASE("a top-k that weighs later products makes a mixture of experts, and one that samples does not") {
  const auto blocks = [](bool routes) {
    std::string text = tfNode("x0", "Placeholder") + tfNode("w", "Const");
    for (int block = 0; block < 4; ++block) {
      const auto name = [&](const char* stem) { return stem + std::to_string(block); };
      text += tfNode(name("scores"), "MatMul", {name("x"), "w"}) +
              tfNode(name("best"), routes ? "TopKV2" : "Relu", {name("scores")}) +
              tfNode(name("one"), "MatMul", {name("x"), "w"}) + tfNode(name("other"), "MatMul", {name("x"), "w"}) +
              tfNode(name("both"), "Pack", {name("one"), name("other")}) +
              tfNode("x" + std::to_string(block + 1), "Mul", {name("best"), name("both")});
    }
    return text + tfNode("logits", "MatMul", {"x4", "w"}) + tfNode("token", "TopKV2", {"logits"});
  };
  CHECK(outlineLines(modulesOf(blocks(true)), 1) == Lines{"input x0", "4 × mixture-of-experts block", "dense + top-k"});
  CHECK(outlineLines(modulesOf(blocks(false)), 1) == Lines{"input x0", "4 × dense block", "dense + top-k"});
}

TEST_CASE("blocks without names are counted on each side") {
  CHECK(outlineLines(modulesOf(unrolledLayers(5, true), unrolledLayers(6, true)), 1).at(1) ==
        "5 → 6 × attention block");
  CHECK(outlineLines(modulesOf(unrolledLayers(6, true), unrolledLayers(5, true)), 1).at(1) ==
        "6 → 5 × attention block");
}

TEST_CASE("a weight that is read through a copy still has its update") {
  const Outline outline(modulesOf(R"hlo(HloModule m
    ENTRY main { v = f32[4] parameter(0)
                 w = f32[4] parameter(1)
                 g = f32[4] constant({1, 2, 3, 4})
                 kept = f32[4] copy(w)
                 nv = f32[4] subtract(v, g)
                 nw = f32[4] subtract(kept, g)
                 ROOT t = (f32[4], f32[4], f32[4]) tuple(nv, nw, g) })hlo"));
  CHECK(outline.part(kWholeModel).contents == "2 updates");
}

TEST_CASE("a part that names a collective names them all") {
  const Outline outline(modulesOf(R"hlo(HloModule m
    swap { p = f32[4] parameter(0)
           ROOT swapped = f32[4] all-to-all(p), replica_groups={{0,1}}, dimensions={0} }
    ENTRY main { x = f32[2] parameter(0)
                 all = f32[4] all-gather(x), replica_groups={{0,1}}, dimensions={0}
                 start = ((f32[4]), f32[4]) async-start(all), calls=swap
                 done = f32[4] async-done(start)
                 ROOT y = f32[] dot(done, done), lhs_contracting_dims={0}, rhs_contracting_dims={0} })hlo"));
  CHECK(outline.part(kWholeModel).contents == "1 dot, 1 all-gather, 1 all-to-all");
}

TEST_CASE("a cycle, and a graph of one constant, have an outline") {
  CHECK(outlineLines(modulesOf(tfNode("one/a", "Neg", {"two/b"}) + tfNode("two/b", "Abs", {"one/a"}))).size() == 2);
  CHECK(outlineLines(modulesOf(tfNode("c", "Const"))) == Lines{"unused"});
}

}  // namespace
}  // namespace opdiff::test
