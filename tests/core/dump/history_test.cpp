#include "core/dump/blame/node_history.h"

#include <absl/strings/str_format.h>

#include "core/dump/blame/name_search.h"
#include "core/dump/step_reader.h"
#include "tests/core/dump/dump_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

NodeHistory historyOfName(const Timeline& timeline, const std::string& name) {
  const NodePlace place = findLastPlace(timeline, name)->value();
  absl::StatusOr<NodeHistory> history = historyOf(timeline, place.step, place.node, {});
  REQUIRE(history.status() == absl::OkStatus());
  return *std::move(history);
}

Texts eventsOf(const Timeline& timeline, const std::string& name) {
  Texts lines;
  for (const NodeEvent& event : historyOfName(timeline, name).events) {
    lines.push_back(absl::StrFormat("%s: %s %s", timeline.steps[event.step].pass, nameOf(event.kind), event.name));
    const bool isGone = event.kind == EventKind::kRemoved;
    const auto module = readStep(timeline.steps[isGone ? event.previousStep : event.step]);
    CHECK((*module)->node(isGone ? event.previousNode : event.node).name.str() == event.name);
  }
  return lines;
}

Texts originsOf(const Timeline& timeline, const std::string& name) {
  Texts lines;
  for (const OriginalOp& op : historyOfName(timeline, name).originalOps) {
    lines.push_back(absl::StrFormat("%d %s %s", op.step, op.name, std::string(op.provenance.location())));
  }
  return lines;
}

TEST_CASE("a node is followed both ways, from whichever of its names is asked for") {
  const ScratchFolder folder;
  writePasses(folder, "module_0001.f", storyPasses());
  const Timeline timeline = dumpAt(folder.path()).timelines.at(0);
  for (const char* name : {"tanh.1", "tanh.2", "tanh.3"}) {
    CHECK(eventsOf(timeline, name) ==
          Texts{"pipeline-start: present tanh.1", "inliner: moved tanh.2", "fusion: fused tanh.3"});
  }
  CHECK(eventsOf(timeline, "copy.1") == Texts{"copy-insertion: created copy.1"});
  CHECK(eventsOf(timeline, "sum") == Texts{"pipeline-start: present sum", "cse: changed sum"});
  CHECK(eventsOf(timeline, "dead") == Texts{"pipeline-start: present dead", "dce: removed dead"});
  CHECK(eventsOf(timeline, "neg.2") == Texts{"pipeline-start: present neg.2", "cse: removed neg.2"});
  CHECK(historyOfName(timeline, "neg.2").events.back().detail == "merged into neg.1");
  CHECK(eventsOf(timeline, "fusion.1") == Texts{"fusion: created fusion.1"});
  CHECK(originsOf(timeline, "fusion.1") == Texts{"0 tanh.1 model.py:3", "0 exp.1 model.py:4"});
}

TEST_CASE("a history passes over a damaged step, and sees a rename") {
  const ScratchFolder folder;
  std::string renamed = hloChain({"abs"});
  renamed.replace(renamed.find("abs"), 3, "other");
  writePasses(folder, "module_0001.f", {{"a", hloChain({"abs"})}, {"b", "HloModule"}, {"c", renamed}});
  const Timeline timeline = dumpAt(folder.path()).timelines.at(0);
  CHECK(eventsOf(timeline, "other") == Texts{"a: present abs", "c: renamed other"});
  CHECK(historyOfName(timeline, "abs").skippedSteps == std::vector<std::size_t>{1});
}

TEST_CASE("a value that MLIR numbers anew is not renamed") {
  const ScratchFolder folder;
  folder.write("1_a.mlir", "func.func @f() {\n  %0 = \"x.a\"() : () -> f32\n  %1 = \"x.b\"() : () -> i8\n}\n");
  folder.write("2_b.mlir", "func.func @f() {\n  %0 = \"x.b\"() : () -> i8\n}\n");
  CHECK(eventsOf(dumpAt(folder.path()).timelines.at(0), "%0") == Texts{"a: present %1"});
}

TEST_CASE("a history starts in the StableHLO, with the names that it has there") {
  const ScratchFolder folder;
  folder.write("module_0001.f/module.mlir", stableHloChain({"abs", "convert", "tanh"}));
  writePasses(folder, "module_0001.f", {{"a", hloChain({"abs", "tanh"})}});
  const Timeline timeline = dumpAt(folder.path()).timelines.at(0);
  const Texts expected{"input: present %tanh", "a: renamed tanh"};
  CHECK(eventsOf(timeline, "tanh") == expected);
  CHECK(historyOfName(timeline, "tanh").events.front().op == "stablehlo.tanh");
  const absl::StatusOr<NodeHistory> forwards = historyOf(timeline, 0, 3, {});
  REQUIRE(forwards.ok());
  CHECK(forwards->events.front().name == "%tanh");
  CHECK(forwards->events.back().name == "tanh");
}

TEST_CASE("Grappler's fused op has the history and the parts of its chain") {
  const Timeline timeline = dumpAt(sourcePath("tests/data/dump/grappler_passes.tar.xz")).timelines.at(0);
  const std::string scope = "StatefulPartitionedCall/";
  CHECK(eventsOf(timeline, scope + "BiasAdd") ==
        Texts{"pipeline-start: present " + scope + "BiasAdd", "remapper: fused " + scope + "Relu"});
  Texts ops;
  for (const OriginalOp& op : historyOfName(timeline, scope + "Relu").originalOps) ops.push_back(op.op);
  CHECK(ops == Texts{"Conv2D", "BiasAdd", "Relu"});
}

}  // namespace
}  // namespace opdiff::test
