// What a summary says of a model: its sentence, figures, sections and map.
#include <algorithm>
#include <ranges>
#include <set>

#include "core/diff/groups.h"
#include "core/graph/cost_rules.h"
#include "core/graph/interface.h"
#include "core/read/read_file.h"
#include "tests/core/summary/summary_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// A step of gradient descent with momentum on one matrix, whose shards are f32[2,8].
std::string shardedTrainingStep() {
  return hlo(R"hlo(w = f32[2,8] parameter(0), sharding={devices=[4,1]<=[4]}
    m = f32[2,8] parameter(1), sharding={devices=[4,1]<=[4]}
    x = f32[3,8] parameter(2)
    all = f32[8,8] all-gather(w), dimensions={0}
    y = f32[3,8] dot(x, all), lhs_contracting_dims={1}, rhs_contracting_dims={0}, metadata={op_name="jit(f)/jvp(dense)/dot_general"}
    g = f32[8,8] dot(x, y), lhs_contracting_dims={0}, rhs_contracting_dims={0}, metadata={op_name="jit(f)/transpose(jvp(dense))/dot_general"}
    part = f32[2,8] slice(g), slice={[0:2], [0:8]}
    m2 = f32[2,8] add(m, part)
    w2 = f32[2,8] subtract(w, m2)
    ROOT t = (f32[2,8], f32[2,8]) tuple(w2, m2))hlo",
             "", ", input_output_alias={ {0}: (0, {}, may-alias) }");
}

// Each block is "resN/conv", a batch norm's side branch and a sum with the block's input.
std::string residualNetwork(int blocks) {
  std::string text = tfNode("x", "Placeholder");
  std::string last = "x";
  for (int block = 0; block < blocks; ++block) {
    const std::string scope = absl::Substitute("res$0/", block);
    text += tfNode(scope + "w", "Const") + tfNode(scope + "conv", "Conv2D", {last, scope + "w"}) +
            tfNode(scope + "norm", "Rsqrt", {scope + "w"}) +
            tfNode(scope + "scaled", "Mul", {scope + "conv", scope + "norm"}) +
            tfNode(scope + "act", "Relu", {scope + "scaled"}) + tfNode(scope + "sum", "AddV2", {scope + "act", last});
    last = scope + "sum";
  }
  return text + tfNode("pool/mean", "Mean", {last});
}

TEST_CASE("summary: one training step tells its weights from its state, and adds up their shards") {
  const ModelSummary summary = summarize(modulesOf(shardedTrainingStep()));
  CHECK(summary.headline == "m (training a network of 1 matrix product) has 64 parameters on 4 devices");
  CHECK(summary.makeup == "HLO · 1 matrix product, with gradients · 1 collective · takes x f32[3,8]");
  CHECK(summary.verdict.empty());
  CHECK(rowLines(summary, "Inputs and outputs") ==
        Lines{"inputs|x f32[3,8]||", "weights|1 tensor, 64 B on each device||w f32[2,8]",
              "state|1 tensor, 64 B on each device||m f32[2,8]", "outputs|2 × f32[2,8]||"});
}

TEST_CASE("summary: the readers tell an argument's name and its shards") {
  const ViewedModules viewed = modulesOf(hlo(R"hlo(
    Arg_0.1 = f32[2,8] parameter(0), sharding={devices=[2,1,4]<=[8] last_tile_dim_replicate}
    paramount.2 = f32[2,8] parameter(1), sharding={devices=[4,2]<=[8]}
    ROOT sum.3 = f32[2,8] add(Arg_0.1, paramount.2))hlo"));
  const Module& module = viewed.module(kBefore);
  Lines lines;
  for (const NodeId id : module.graph(module.entry()).nodes)
    lines.push_back(std::string(valueNameOf(module, id)) + "|" + std::to_string(placementOf(module, id).tiles));
  CHECK(lines == Lines{"|2", "paramount|8", "|1"});
}

TEST_CASE("summary: a model is known by its attention or its recurrent cell") {
  CHECK(summarize(modulesOf(dataBytes("pairs/attention.before.txt.xz"))).headline ==
        "jit_attention (attention) has 55 nodes");
  const std::string cell = tfNode("x", "Placeholder") + tfNode("net/lstm_cell_1/a", "MatMul", {"x", "x"}) +
                           tfNode("net/dense/b", "MatMul", {"net/lstm_cell_1/a", "x"});
  CHECK(summarize(modulesOf(cell)).headline == "net (an LSTM network) has 3 nodes");
}

TEST_CASE("summary: without scopes, updated arguments show a training step, and nothing shows inference") {
  const std::string start = R"hlo(w = f32[4,4] parameter(0)
    b = f32[4,4] parameter(1)
    g = f32[4,4] dot(w, b), lhs_contracting_dims={1}, rhs_contracting_dims={0}
    w2 = f32[4,4] subtract(w, g)
    )hlo";
  const ModelSummary step =
      summarize(modulesOf(hlo(start + "b2 = f32[4,4] subtract(b, g)\n ROOT t = (f32[4,4], f32[4,4]) tuple(w2, b2)")));
  CHECK(step.headline == "m (training a network of 1 matrix product) has 32 parameters");
  CHECK(summarize(modulesOf(hlo(start + "ROOT y = f32[4,4] tanh(w2)"))).makeup ==
        "HLO · 1 matrix product · takes w f32[4,4], b f32[4,4]");
}

TEST_CASE("summary: a cast that much follows from is where the change starts") {
  const auto program = [](const std::string& type, const std::string& first) {
    return hlo(
        absl::Substitute("x = f32[4] parameter(0)\n$1\n b = $0[4] cosine(a)\n ROOT c = $0[4] tanh(b)", type, first));
  };
  const ModelSummary summary = summarize(modulesOf(
      program("f32", "a = f32[4] sine(x)"), program("bf16", "cast = bf16[4] convert(x)\n a = bf16[4] sine(cast)")));
  CHECK(summary.headline == "m changed: convert added");
  CHECK(rowLines(summary, "Findings") == Lines{"starts at|convert added||3 nodes follow (f32 → bf16)"});
}

TEST_CASE("summary: a SavedModel lists its signatures") {
  const ViewedModules viewed{{valueOf(readFile(sourcePath("tests/data/tf/models/affine")))}, {"model"}};
  CHECK(rowLines(summarize(viewed), "Signatures") ==
        Lines{"|apply||(x f32[100]) → (Identity f32[2,100])",
              "|signatures.serving_default||(x f32[100]) → (Identity f32[2,100])"});
}

TEST_CASE("summary: a verdict other than different is in the sentence") {
  const std::string sine = hlo("x = f32[4] parameter(0)\n ROOT a = f32[4] sine(x)");
  CHECK(summarize(modulesOf(sine, sine)).headline == "m is identical on both sides");
  CHECK(summarize(modulesOf(sine, replaced(sine, "ROOT a", "ROOT b"))).headline ==
        "m is equivalent on both sides: they differ only in what is ignored");
  CHECK(summarize(modulesOf(sine, replaced(sine, "ROOT a", "dead = f32[4] cosine(x)\n ROOT a"))).headline ==
        "m: both compute the same; they differ only in dead nodes");
  const std::string elided = hlo("ROOT c = f32[100] constant({...})");
  const ModelSummary summary = summarize(modulesOf(elided, elided));
  CHECK(summary.headline ==
        "m shows no difference, but 1 constant could not be compared, so the result is inconclusive");
  CHECK(summary.verdictTone == Tone::kDoubt);
}

TEST_CASE("summary: only what is too long or too wide for a pane opens on it") {
  CHECK_FALSE(opensOnSummary(samplePair("fusion.before.pbtxt", "fusion.after.pbtxt")));
  CHECK_FALSE(opensOnSummary(modulesOf(chainOfBlocks(4), chainOfBlocks(4, 1))));
  CHECK(opensOnSummary(modulesOf(chainOfBlocks(5), chainOfBlocks(5, 1))));
  std::string fan = tfNode("x", "Placeholder");
  for (int branch = 0; branch < 6; ++branch) fan += tfNode("n" + std::to_string(branch), "Neg", {"x"});
  CHECK_FALSE(opensOnSummary(modulesOf(fan)));
  CHECK(opensOnSummary(modulesOf(fan + tfNode("more", "Neg", {"x"}))));
}

TEST_CASE("summary: a handle's own shape is not its variable's") {
  const auto model = [](const std::string& op, const std::string& type, const std::string& shape) {
    const auto typed = [](const std::string& name) { return "attr { key: 'dtype' value { type: " + name + " } }"; };
    return summarize(modulesOf(
        tfNode("x", "Placeholder") +
        absl::Substitute("node { name: 'read/resource' op: '$0' $1 attr { key: 'shape' value { shape { $2 } } } }\n",
                         op, typed(type), shape) +
        "node { name: 'read' op: 'ReadVariableOp' input: 'read/resource' " + typed("DT_FLOAT") + " }\n" +
        tfNode("y", "MatMul", {"x", "read"})));
  };
  const ModelSummary fed = model("Placeholder", "DT_RESOURCE", "");
  CHECK(fed.headline == "The TensorFlow graph (1 matrix product) has 4 nodes");
  CHECK(rowLines(fed, "Inputs and outputs").at(1) == "weights|1 variable, of unknown shape||");
  const ModelSummary made = model("VarHandleOp", "DT_FLOAT", "dim { size: 3 } dim { size: 8 }");
  CHECK(rowLines(made, "Inputs and outputs").at(1) == "weights|1 tensor, 96 B||f32[3,8]");
}

TEST_CASE("summary: a gradient that lost its name is no layer") {
  const std::string step = replaced(
      shardedTrainingStep(), "part = f32[2,8] slice(g)",
      "again = f32[8,8] dot(g, g), lhs_contracting_dims={0}, rhs_contracting_dims={0}\n part = f32[2,8] slice(again)");
  CHECK(summarize(modulesOf(step)).makeup ==
        "HLO · 1 matrix product, with gradients · 1 collective · takes x f32[3,8]");
}

TEST_CASE("summary: a whole part that came or went is told by its name, and drawn with its own edges") {
  const ModelSummary summary = summarize(modulesOf(residualNetwork(4), residualNetwork(5)));
  CHECK(summary.headline == "The TensorFlow graph (a convolutional network) grows from 26 to 32 nodes: res4 added");
  CHECK(summary.makeup == "TensorFlow · inference · 4 → 5 convolutions · takes x f32");
  REQUIRE(cardTitles(summary) == Lines{"res4 added"});
  CHECK(sketchLines(summary.cards[0].sketches[kBefore]) == Lines{"0 same AddV2", "4 same Mean", "0>1"});
  CHECK(sketchLines(summary.cards[0].sketches[kAfter]) == Lines{"0 same AddV2", "1 added Conv2D",
                                                                "2 added Rsqrt + 2 more", "3 added AddV2",
                                                                "4 same Mean", "0>1", "1>2", "2>3", "3>4"});
  CHECK(cardTitles(summarize(modulesOf(residualNetwork(5), residualNetwork(4)))) == Lines{"res4 removed"});
}

TEST_CASE("summary: arguments without names are weights if they lie beside the data") {
  const ModelSummary summary = summarize(modulesOf(unnamedLayers(4)));
  CHECK(summary.headline == "m (4 matrix products) has 80 parameters");
  CHECK(rowLines(summary, "Inputs and outputs") ==
        Lines{"inputs|h0 f32[2,4]||", "weights|8 tensors, 320 B||the largest is f32[4,4]", "outputs|f32[2,4]||"});
  CHECK(summarize(modulesOf(unnamedLayers(2))).headline == "m (2 matrix products) has 40 parameters");
}

TEST_CASE("summary: the map has the same inputs, and no weight among them") {
  const auto inputsOf = [](const std::string& text) {
    const ModelSummary summary = summarize(modulesOf(text));
    return Lines{rowLines(summary, "Inputs and outputs").front(), summary.maps.back().front().title};
  };
  CHECK(inputsOf(shardedTrainingStep()) == Lines{"inputs|x f32[3,8]||", "input x"});
  CHECK(inputsOf(unnamedLayers(2)) == Lines{"inputs|h0 f32[2,4]||", "input h0"});
  CHECK(inputsOf(hlo(R"hlo(Arg_0 = f32[4,4] parameter(0)
    Arg_1 = f32[4,4] parameter(1)
    Arg_2 = f32[2,4] parameter(2)
    Arg_3 = s32[2] parameter(3)
    h = f32[2,4] dot(Arg_2, Arg_0), lhs_contracting_dims={1}, rhs_contracting_dims={0}
    y = f32[2,4] dot(h, Arg_1), lhs_contracting_dims={1}, rhs_contracting_dims={0}
    ROOT t = (f32[2,4], s32[2]) tuple(y, Arg_3))hlo")) == Lines{"inputs|f32[2,4], s32[2]||", "2 inputs"});
  CHECK(inputsOf(hlo(R"hlo(q = f32[4,4] parameter(0)
    k = f32[4,4] parameter(1)
    v = f32[4,4] parameter(2)
    mask = f32[4,4] parameter(3)
    s = f32[4,4] dot(q, k), lhs_contracting_dims={1}, rhs_contracting_dims={1}
    p = f32[4,4] multiply(s, mask)
    ROOT y = f32[4,4] dot(p, v), lhs_contracting_dims={1}, rhs_contracting_dims={0})hlo")) ==
        Lines{"inputs|q f32[4,4], k f32[4,4], v f32[4,4] and 1 more||", "inputs q, k, v, …"});
}

TEST_CASE("summary: one more layer without a name is called so, and changes no input") {
  const ModelSummary summary = costedSummaryOf(unnamedLayers(6), unnamedLayers(7));
  CHECK(summary.headline == "m (6 → 7 matrix products) does 17% more FLOPs: a layer added (add, dot)");
  CHECK(summary.maps.back().front().mark == "same");
}

TEST_CASE("summary: a matrix product that runs several times is told from several products") {
  const ModelSummary summary = summarize(modulesOf(R"hlo(HloModule m
    layer { h = f32[4,4] parameter(0)
            ROOT d = f32[4,4] dot(h, h), lhs_contracting_dims={1}, rhs_contracting_dims={0} }
    ENTRY main { x = f32[4,4] parameter(0)
                 a = f32[4,4] call(x), to_apply=layer
                 ROOT b = f32[4,4] call(a), to_apply=layer })hlo"));
  CHECK(summary.makeup == "HLO · 2 runs of 1 matrix product · takes x f32[4,4]");
}

TEST_CASE("summary: more layers are told with both counts, and their parameters come before the nodes") {
  const ModelSummary summary = costedSummaryOf(unnamedLayers(4), unnamedLayers(6));
  CHECK(summary.makeup == "HLO · 4 → 6 matrix products · takes h0 f32[2,4]");
  CHECK(tileLines(summary).at(1) == "Parameters|80 → 120|+40|12 tensors");
}

TEST_CASE("summary: the map has a part's change in FLOPs though an op's are unknown, and no row for what is unused") {
  const auto program = [](int width) {
    return hlo(absl::Substitute(R"hlo(x = f32[8,8] parameter(0)
      w = f32[8,$0] parameter(1)
      idle = f32[8,8] sine(x)
      n = f32[8,8] negate(x), metadata={op_name="jit(f)/stem/neg"}
      k = f32[8,8] custom-call(n), custom_call_target="mine", metadata={op_name="jit(f)/dense/mine"}
      ROOT d = f32[8,$0] dot(k, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}, metadata={op_name="jit(f)/dense/dot_general"})hlo",
                                width));
  };
  const ModelSummary summary = costedSummaryOf(program(8), program(16));
  Lines marks;
  for (const MapEntry& entry : summary.maps.front()) marks.push_back(entry.title + "|" + entry.mark);
  CHECK(marks == Lines{"inputs x, w|1 change", "stem|same", "dense|+1.02 k FLOPs"});
}

TEST_CASE("summary: a library call without a partner counts with those that have one") {
  const std::string start = "x = f32[4,4] parameter(0)\n";
  const std::string target = R"hlo(, custom_call_target="gemm")hlo";
  const ViewedModules viewed = modulesOf(
      hlo(start + "d = f32[4,4] dot(x, x), lhs_contracting_dims={1}, rhs_contracting_dims={0}\n s = f32[4,4] sine(d)\n "
                  "ROOT y = f32[4,4] tanh(s)"),
      hlo(start + "d = f32[4,4] custom-call(x, x)" + target +
          "\n s = f32[4,4] sine(d)\n e = f32[4,4] custom-call(s, s)" + target + "\n ROOT y = f32[4,4] tanh(e)"));
  const std::vector<ChangeGroup> groups = changeGroupsOf(*viewed.diff);
  REQUIRE(groups.size() == 1);
  CHECK(groups[0].count == 2);
  CHECK(groups[0].title == "ops handed to libraries");
}

TEST_CASE("summary: a sentence that blames the compiler says what it did") {
  const ScratchFolder folder;
  const std::string twice = hloChain({"abs", "abs"});
  const auto writeRun = [&](const std::string& run, const std::string& optimised) {
    folder.write(run + "/module_0001.f.cpu_after_optimizations.txt",
                 replaced(optimised, "HloModule m", "HloModule m, is_scheduled=true"));
    return folder.write(run + "/module_0001.f.before_optimizations.txt", twice).parent_path();
  };
  CHECK(CostedPair(writeRun("a", hloChain({"abs"})), writeRun("b", twice)).summary.headline ==
        "m does 2.0 times the FLOPs: the compiler changed, in a pass that was not dumped; abs added");
}

TEST_CASE("summary: what could not be compared is told beside a difference too") {
  const std::string program = hlo("c = f32[100] constant({...})\n ROOT a = f32[100] sine(c)");
  CHECK(summarize(modulesOf(program, replaced(program, "sine", "cosine"))).verdict ==
        "different: 1 changed, 0 removed, 0 added, but 1 constant could not be compared");
}

// Branches "ngramN/conv" and "poolN/max" side by side, between an embedding and a head that waits for their weights.
std::string parallelBranches(int branches) {
  std::string text = tfNode("x", "Placeholder") + tfNode("embed/rows", "GatherV2", {"x"});
  std::string pooled;
  std::string awaited;
  for (int branch = 0; branch < branches; ++branch) {
    const auto named = [branch](const char* pattern) { return absl::Substitute(pattern, branch); };
    text += tfNode(named("ngram$0/w"), "ReadVariableOp") +
            tfNode(named("ngram$0/conv"), "Conv2D", {"embed/rows", named("ngram$0/w")}) +
            tfNode(named("ngram$0/act"), "Relu", {named("ngram$0/conv")}) +
            tfNode(named("pool$0/max"), "Max", {named("ngram$0/act")});
    pooled += named("input: 'pool$0/max' ");
    awaited += named("input: '^ngram$0/w' ");
  }
  return text + tfNode("join/all", "ConcatV2", {}, pooled) + tfNode("head/dense", "MatMul", {"join/all"}) +
         tfNode("head/done", "NoOp", {}, awaited) + tfNode("head/out", "Softmax", {"head/dense", "^head/done"});
}

TEST_CASE("summary: branches side by side do not follow each other, and a new one changes no other part") {
  const ModelSummary summary = summarize(modulesOf(parallelBranches(3), parallelBranches(4)));
  CHECK(summary.headline ==
        "The TensorFlow graph (a convolutional network) grows from 18 to 22 nodes: Conv2D + Relu + Max duplicated in "
        "ngram3");
  Lines entries;
  for (const MapEntry& entry : summary.maps.back())
    entries.push_back((entry.followsSibling ? "→ " : "") + entry.title + ": " + entry.mark);
  CHECK(entries == Lines{"input x: same", "→ embed: same", "→ 3 → 4 × ngram: 3 changes", "ngram3: added",
                         "ngram0: same", "ngram1: same", "ngram2: same", "→ 3 → 4 × pool: 1 change", "pool3: added",
                         "pool0: same", "pool1: same", "pool2: same", "→ join: 1 change", "→ head: same"});
}

TEST_CASE("summary: the map marks the one part that changed") {
  const ViewedModules viewed = modulesOf(chainOfBlocks(40), chainOfBlocks(40, 17));
  const ModelSummary summary = summarize(viewed);
  CHECK(summary.headline == "The TensorFlow graph changed: Relu → Tanh in block17");
  const Outline outline(viewed);
  for (const MapStrip& strip : summary.maps) {
    Lines marks;
    for (const MapEntry& entry : strip) {
      CHECK(entry.title == outline.part(entry.link.index).title);
      if (!entry.isFrame && entry.heat > 0) marks.push_back(entry.mark);
    }
    CHECK(marks == Lines{"1 change"});
  }
}

}  // namespace
}  // namespace opdiff::test
