#include "core/summary/summary.h"

#include <absl/strings/substitute.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "core/diff/groups.h"
#include "core/dump/program_costs.h"
#include "core/findings/findings.h"
#include "core/graph/cost_rules.h"
#include "core/graph/interface.h"
#include "core/read/read_file.h"
#include "tests/core/dump/dump_support.h"
#include "tests/core/read/reading.h"
#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

ViewedModules samplePair(const std::string& before, const std::string& after) {
  return modulesOf(contentsOf(sourcePath("resources/samples/" + before)),
                   contentsOf(sourcePath("resources/samples/" + after)));
}

ViewedModules dataPair(const std::string& name, const std::string& suffix) {
  return modulesOf(dataBytes("pairs/" + name + ".before." + suffix), dataBytes("pairs/" + name + ".after." + suffix));
}

Lines tileLines(const ModelSummary& summary) {
  Lines lines;
  for (const SummaryTile& tile : summary.tiles)
    lines.push_back(absl::Substitute("$0|$1|$2|$3", tile.title, tile.value, tile.change, tile.quality));
  return lines;
}

// Of the section with this title.
Lines rowLines(const ModelSummary& summary, const std::string& title) {
  Lines lines;
  for (const SummarySection& section : summary.sections) {
    if (section.title != title) continue;
    for (const SummaryRow& row : section.rows)
      lines.push_back(absl::Substitute("$0|$1|$2|$3", row.amount, row.title, row.line, row.detail));
  }
  return lines;
}

// "1 removed Conv2D" for each box by its row, and then "0>1" for each arrow.
Lines sketchLines(const Sketch& sketch) {
  Lines lines;
  for (const Sketch::Box& box : sketch.boxes)
    lines.push_back(absl::Substitute("$0 $1 $2", box.row, std::string(nameOf(box.status)), box.op));
  for (const auto& [from, to] : sketch.arrows) lines.push_back(absl::Substitute("$0>$1", from, to));
  return lines;
}

Lines cardTitles(const ModelSummary& summary) {
  Lines titles;
  for (const RewriteCard& card : summary.cards) titles.push_back(card.title);
  return titles;
}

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

// Two programs with their costs.
struct CostedPair {
  CostedPair(const std::filesystem::path& before, const std::filesystem::path& after) {
    const std::vector<CostedProgram> programs = valueOf(openPrograms({before, after}, "")).programs;
    costs = {programs[kBefore].costs, programs[kAfter].costs};
    viewed = {{costs[kBefore]->sharedModule(), costs[kAfter]->sharedModule()}, {"a", "b"}};
    viewed.diff = valueOf(diffModules(viewed.modules, {}));
    const CostComparison comparison = valueOf(compareCosts({programs[kBefore], programs[kAfter]}));
    summary = summarize(viewed, {costs, &comparison});
  }

  SidedCosts costs;
  ViewedModules viewed;
  ModelSummary summary;
};

ModelSummary costedSummaryOf(const std::string& before, const std::string& after) {
  const ScratchFolder folder;
  return CostedPair(folder.write("a.hlo", before), folder.write("b.hlo", after)).summary;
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

// Its arguments have no names: the layers' matrices and biases, and then the data.
std::string unnamedLayers(int layers) {
  std::string body = absl::Substitute("h0 = f32[2,4] parameter($0)\n", 2 * layers);
  for (int layer = 0; layer < layers; ++layer) {
    body += absl::Substitute(R"hlo(Arg_$2 = f32[4,4] parameter($2)
      Arg_$3 = f32[4] parameter($3)
      d$0 = f32[2,4] dot(h$0, Arg_$2), lhs_contracting_dims={1}, rhs_contracting_dims={0}
      b$0 = f32[2,4] broadcast(Arg_$3), dimensions={1}
      h$1 = f32[2,4] add(d$0, b$0)
      )hlo",
                             layer, layer + 1, 2 * layer, 2 * layer + 1);
  }
  return hlo(body);
}

TEST_CASE("summary: a fusion is told, counted and drawn") {
  const ViewedModules viewed = samplePair("fusion.before.pbtxt", "fusion.after.pbtxt");
  const ModelSummary summary = summarize(viewed);
  CHECK(summary.headline ==
        "The TensorFlow graph (a convolutional network) shrinks from 12 to 8 nodes: "
        "2 × Conv2D + BiasAdd + Relu → _FusedConv2D, e.g. in conv1");
  CHECK(summary.makeup == "TensorFlow · inference · 2 convolutions · takes image f32[1,8,8,3]");
  CHECK(summary.verdict == "different: 2 changed, 4 removed, 0 added");
  CHECK(tileLines(summary) ==
        Lines{"Nodes|12 → 8|−4|", "Parameters|80|as many|2 tensors", "Edges|11 → 7|−4|", "Rewrites|1||in 2 places"});
  REQUIRE(cardTitles(summary) == Lines{"2 × Conv2D + BiasAdd + Relu → _FusedConv2D"});
  CHECK(sketchLines(summary.cards[0].sketches[kBefore]) ==
        Lines{"0 same Placeholder", "1 removed Conv2D", "2 removed BiasAdd", "3 changed Relu", "0>1", "1>2", "2>3"});
  CHECK(sketchLines(summary.cards[0].sketches[kAfter]) == Lines{"0 same Placeholder", "3 changed _FusedConv2D", "0>1"});
  CHECK(summary.cards[0].link == SummaryLink{.kind = SummaryLink::Kind::kRewrite, .index = 0});
  for (const Side side : kSides) {
    for (const Sketch::Box& box : summary.cards[0].sketches[side].boxes) {
      CHECK(box.link.node.side == side);
      CHECK(viewed.node(box.link.node).op == box.op);
    }
  }
}

TEST_CASE("summary: an added op is drawn beside the gap that it fills") {
  const std::string start = "x = f32[4] parameter(0)\n a = f32[4] sine(x)\n";
  const ModelSummary summary = summarize(modulesOf(hlo(start + "ROOT c = f32[4] cosine(a)"),
                                                   hlo(start + "b = f32[4] tanh(a)\n ROOT c = f32[4] cosine(b)")));
  REQUIRE(cardTitles(summary) == Lines{"tanh added"});
  CHECK(sketchLines(summary.cards[0].sketches[kBefore]) == Lines{"0 same sine", "2 same cosine", "0>1"});
  CHECK(sketchLines(summary.cards[0].sketches[kAfter]) ==
        Lines{"0 same sine", "1 added tanh", "2 same cosine", "0>1", "1>2"});
}

TEST_CASE("summary: a matrix product leads, and counters are not drawn however many changed") {
  const auto program = [](const std::string& step, const std::string& contracted) {
    return hlo("i = s32[] parameter(0)\n x = f32[4,4] parameter(1)\n" +
               absl::Substitute("a = s32[] $0(i, i)\n n = s32[] negate(a)\n b = s32[] $0(n, i)\n", step) +
               "d = f32[4,4] dot(x, x), lhs_contracting_dims={" + contracted +
               "}, rhs_contracting_dims={0}\n ROOT t = (s32[], f32[4,4]) tuple(b, d)");
  };
  const ViewedModules viewed = modulesOf(program("add", "1"), program("multiply", "0"));
  REQUIRE(rewriteLines(*viewed.diff).front() == "2 × add → multiply");
  CHECK(cardTitles(summarize(viewed)) == Lines{"dot lhs_contracting_dims: {1} → {0}"});
}

TEST_CASE("summary: a compilation is told by its groups") {
  const ViewedModules viewed = dataPair("scan_lstm", "txt.xz");
  const ModelSummary summary = summarize(viewed);
  CHECK(summary.headline ==
        "jit_scan_lstm (training an LSTM network) is compiled: "
        "39 fusions made, 2 calls inlined or removed, 21 copies added");
  CHECK(rowLines(summary, "What changed") ==
        Lines{("39|fusions made||8 (loop: dynamic-update-slice), 5 (loop: broadcast), 3 (loop: add), "
               "3 (loop: add, slice, negate, …), …"),
              "2|calls inlined or removed||closed_call", "21|copies added||",
              "10|ops moved||7 dynamic-slice, 2 dot, 1 subtract",
              ("73|other nodes changed||41 get-tuple-element, 14 parameter, 9 bitcast, "
               "2 backend_config.dynamic_variable_tuple_indices, …")});
  // Its products only moved out of calls.
  CHECK(cardTitles(summary).at(1) == "7 × dynamic-update-slice → fusion");
  std::vector<const Rewrite*> grouped;
  for (const ChangeGroup& group : changeGroupsOf(*viewed.diff)) {
    CHECK(group.count > 0);
    grouped.insert(grouped.end(), group.rewrites.begin(), group.rewrites.end());
  }
  std::ranges::sort(grouped);
  CHECK(std::ranges::equal(grouped, viewed.diff->rewrites(), {}, {}, [](const Rewrite& each) { return &each; }));
}

TEST_CASE("summary: two runs lead with their change in cost and its line") {
  const auto [costs, viewed, summary] = CostedPair(sourcePath("resources/samples/train_remat.tar.xz"),
                                                   sourcePath("resources/samples/train_no_remat.tar.xz"));
  CHECK(summary.headline ==
        "jit_train_step (training a 4-layer transformer) needs 1.7 times the memory: remat removed at model.py:28");
  CHECK(tileLines(summary) == Lines{"Memory per device|10.0 → 16.6 MiB|1.7 times|exact",
                                    "FLOPs per step|1.92 G → 1.58 G|−18%|exact", "Kernels|154 → 170|+16|127 fusions",
                                    "Nodes|1,050 → 1,213|+163|fused ones too", "Parameters|279 k|as many|6 tensors"});
  CHECK(rowLines(summary, "Findings, by memory") ==
        Lines{"+6.6 MiB|remat removed|model.py:28|lands in mlp (4.3 MiB), attn (2.6 MiB)",
              "−344 M|FLOPs: remat removed|model.py:28|lands in attn (203 M), mlp (134 M)"});
  CHECK(summary.link.kind == SummaryLink::Kind::kFinding);
  REQUIRE(summary.memory);
  Lines stretches;
  for (const MemoryChart::Stretch& stretch : summary.memory.value().stretches) stretches.push_back(stretch.title);
  CHECK(stretches == Lines{"forward", "backward", "optimiser"});
  Lines groups;
  for (const SummaryRow& row : summary.sections.at(1).rows) groups.push_back(row.amount + " " + row.title);
  CHECK(groups == Lines{"25 fusions made", "31 ops removed", "25 ops added", "16 fusions undone", "13 copies added",
                        "4 ops with another element type", "48 other nodes changed"});
  CHECK(cardTitles(summary).at(1) == "dot + fusion + fusion → get-tuple-element");
  for (const Side side : kSides)
    CHECK(std::ranges::max(summary.memory.value().curves[side].bytes) ==
          std::ranges::max(costs[side]->memory()->curve));
  CHECK_FALSE(summarize(viewed).memory);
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

TEST_CASE("summary: a change of schedule is drawn, and is where a small pair opens") {
  const auto program = [](const std::string& ops) {
    return hlo("x = f32[4] parameter(0)\n" + ops + "ROOT c = f32[4] subtract(a, b)", "", ", is_scheduled=true");
  };
  const std::string sine = "a = f32[4] sine(x)\n";
  const std::string cosine = "b = f32[4] cosine(x)\n";
  const ViewedModules viewed = modulesOf(program(sine + cosine), program(cosine + sine));
  const ModelSummary summary = summarize(viewed);
  REQUIRE(cardTitles(summary) == Lines{"the schedule changed"});
  CHECK(sketchLines(summary.cards[0].sketches[kAfter]) ==
        Lines{"0 same cosine", "1 changed sine", "2 same subtract", "0>1", "1>2"});
  CHECK(opensOnSummary(viewed));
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

TEST_CASE("summary: ops that stand in the place of no edge face the edge that they branch from") {
  const std::string start = "x = f32[4] parameter(0)\n a = f32[4] sine(x)\n b = f32[4] cosine(x)\n";
  const ModelSummary summary =
      summarize(modulesOf(hlo(start + "ROOT t = (f32[4], f32[4]) tuple(a, b)"),
                          hlo(start + "c = f32[4] tanh(x)\n ROOT t = (f32[4], f32[4], f32[4]) tuple(a, b, c)")));
  REQUIRE(cardTitles(summary) == Lines{"tanh added"});
  CHECK(sketchLines(summary.cards[0].sketches[kBefore]) == Lines{"0 same parameter", "2 same sine", "0>1"});
  CHECK(sketchLines(summary.cards[0].sketches[kAfter]) ==
        Lines{"0 same parameter", "1 added tanh", "2 same sine", "0>1", "0>2"});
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

TEST_CASE("summary: every card draws one connected piece on each side") {
  const auto [before, after] = GENERATE(std::pair("train_remat.tar.xz", "train_no_remat.tar.xz"),
                                        std::pair("train_no_remat.tar.xz", "train_remat.tar.xz"));
  const std::filesystem::path samples = sourcePath("resources/samples");
  const ModelSummary summary = CostedPair(samples / before, samples / after).summary;
  REQUIRE(summary.cards.size() > 1);
  for (const RewriteCard& card : summary.cards) {
    for (const Sketch& sketch : card.sketches) {
      INFO(card.title);
      std::set<std::size_t> joined{0};
      for (std::size_t round = 0; round < sketch.boxes.size(); ++round) {
        for (const auto& [from, to] : sketch.arrows) {
          if (joined.contains(from) || joined.contains(to)) joined.insert({from, to});
        }
      }
      CHECK(joined.size() == sketch.boxes.size());
      CHECK(sketch.boxes.size() > 1);
    }
  }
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

TEST_CASE("summary: the line of the leading finding is drawn before the costliest rewrite") {
  const CostedPair pair(sourcePath("resources/samples/run_gelu.tar.xz"),
                        sourcePath("resources/samples/run_relu.tar.xz"));
  Lines remarks;
  for (const RewriteCard& card : pair.summary.cards | std::views::take(3)) remarks.push_back(card.remark);
  CHECK(remarks == Lines{"at step.py:20", "at step.py:20", "−2.0 KiB · at old step.py:38"});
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

TEST_CASE("summary: ops go without their dialect") {
  const ViewedModules viewed = samplePair("step.relu.mlir", "step.mistaken.mlir");
  REQUIRE(viewed.diff->rewrites().front().title == "stablehlo.subtract → stablehlo.add");
  CHECK(cardTitles(summarize(viewed)) == Lines{"subtract → add"});
}

TEST_CASE("summary: a card leads to the instance that it draws") {
  const auto program = [](const std::string& op) {
    return hlo(absl::Substitute(R"hlo(i = s32[] parameter(0)
      x = f32[4] parameter(1)
      a = s32[] $0(i, i)
      b = f32[4] $0(x, x)
      ROOT t = (s32[], f32[4]) tuple(a, b))hlo",
                                op));
  };
  const ViewedModules viewed = modulesOf(program("add"), program("multiply"));
  const ModelSummary summary = summarize(viewed);
  REQUIRE(cardTitles(summary) == Lines{"2 × add → multiply"});
  const SummaryLink& link = summary.cards[0].link;
  CHECK(link.patch == 1);
  CHECK(viewed.node(latestOf(viewed.diff->rewrites()[link.index].patches.at(link.patch).front())).name == "b");
}

TEST_CASE("summary: a matrix product that went to a library is drawn once, beside what came with it") {
  const std::string start = "x = f32[4,4] parameter(0)\n w = f32[4,4] parameter(1)\n";
  const ModelSummary summary = summarize(modulesOf(
      hlo(start +
          "d = f32[4,4] dot(x, w), lhs_contracting_dims={1}, rhs_contracting_dims={0}\n ROOT y = f32[4,4] tanh(d)"),
      hlo(start + R"hlo(c = f32[4,4] copy(w)
        s = f32[4,4] all-reduce-start(c)
        e = f32[4,4] all-reduce-done(s)
        k = f32[4,4] copy(e)
        d = f32[4,4] custom-call(x, k), custom_call_target="__cublas$gemm"
        ROOT y = f32[4,4] tanh(d))hlo")));
  REQUIRE(cardTitles(summary) == Lines{"dot → custom-call(__cublas$gemm), with other ops"});
  CHECK(sketchLines(summary.cards[0].sketches[kAfter]) ==
        Lines{"0 same parameter", "1 added copy", "2 added all-reduce-start + 2 more", "3 changed custom-call",
              "4 same tanh", "0>1", "1>2", "2>3", "3>4"});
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

TEST_CASE("summary: the fusions of one more layer were added, and fuse nothing") {
  const auto layers = [](int count) {
    std::string main = "h0 = f32[4] parameter(0)\n";
    std::string fusions;
    for (int i = 1; i <= count; ++i) {
      fusions += absl::Substitute(R"hlo(fused$0 { p$0 = f32[4] parameter(0)
        s$0 = f32[4] sine(p$0), metadata={op_name="jit(f)/sin" source_file="m.py" source_line=3}
        ROOT t$0 = f32[4] tanh(s$0), metadata={op_name="jit(f)/tanh" source_file="m.py" source_line=4} }
        )hlo",
                                  i);
      main += absl::Substitute("h$0 = f32[4] fusion(h$1), kind=kLoop, calls=fused$0\n", i, i - 1);
    }
    return hlo(main + absl::Substitute("ROOT y = f32[4] negate(h$0)", count), fusions);
  };
  CHECK(cardTitles(summarize(modulesOf(layers(2), layers(3)))) == Lines{"fusion(sine + tanh) added"});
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
