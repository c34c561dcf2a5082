// Which rewrites a summary leads with, and how it draws them.
#include <algorithm>
#include <ranges>
#include <set>

#include "core/diff/groups.h"
#include "tests/core/summary/summary_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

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

TEST_CASE("summary: the line of the leading finding is drawn before the costliest rewrite") {
  const CostedPair pair(sourcePath("resources/samples/run_gelu.tar.xz"),
                        sourcePath("resources/samples/run_relu.tar.xz"));
  Lines remarks;
  for (const RewriteCard& card : pair.summary.cards | std::views::take(3)) remarks.push_back(card.remark);
  CHECK(remarks == Lines{"at step.py:20", "at step.py:20", "−2.0 KiB · at old step.py:38"});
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

}  // namespace
}  // namespace opdiff::test
