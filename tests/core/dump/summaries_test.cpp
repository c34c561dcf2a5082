#include "core/dump/summaries.h"

#include <absl/strings/str_format.h>

#include "core/dump/blame/name_search.h"
#include "tests/core/dump/dump_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

Timeline timelineOf(const ScratchFolder& folder, const NamedTexts& passes) {
  writePasses(folder, "module_0001.f", passes);
  return dumpAt(folder.path()).timelines.at(0);
}

Texts summed(const Timeline& timeline, std::size_t first = 0) {
  Texts lines;
  const auto add = [&](const StepSummary& step) {
    lines.push_back(absl::StrFormat("%d: %s", step.step, step.error.ok() ? std::to_string(step.nodes) : "damaged"));
    if (!step.stat) return;
    const Summary& counts = step.stat->summary;
    lines.back() += absl::StrFormat(" from %d =%d ~%d -%d +%d", step.previous, counts.same, counts.changed,
                                    counts.removed, counts.added);
  };
  REQUIRE(summariseSteps(timeline, {}, first, add) == absl::OkStatus());
  return lines;
}

TEST_CASE("each step is compared with the nearest readable one before it") {
  const ScratchFolder folder;
  const Timeline timeline = timelineOf(folder, {{"a", hloChain({"abs"})},
                                                {"b", hloChain({"abs"})},
                                                {"c", "HloModule m\nENTRY {"},
                                                {"d", "HloModule m\nENTRY {"},
                                                {"e", hloChain({"negate", "abs"})}});
  CHECK(summed(timeline) ==
        Texts{"0: 2", "1: 2 from 0 =2 ~0 -0 +0", "2: damaged", "3: damaged", "4: 3 from 1 =1 ~1 -0 +1"});
  CHECK(summed(timeline, 4) == Texts{"4: 3 from 1 =1 ~1 -0 +1"});
  CHECK(summed(timeline, 5).empty());
}

TEST_CASE("no summary spans two families that have no common terms") {
  const ScratchFolder folder;
  folder.write("module_0001.f/module.mlir", "func.func @main() {\n  \"tf.NoOp\"() : () -> ()\n  return\n}\n");
  CHECK(summed(timelineOf(folder, {{"a", hloChain({})}})) == Texts{"0: 2", "1: 1"});
}

TEST_CASE("XLA's first step is compared with the StableHLO that it was given") {
  const ScratchFolder folder;
  folder.write("module_0001.f/module.mlir", stableHloChain({"abs", "sine"}));
  CHECK(summed(timelineOf(folder, {{"a", hloChain({"abs", "tanh"})}})) == Texts{"0: 3", "1: 3 from 0 =2 ~1 -0 +0"});
}

TEST_CASE("Grappler's real passes are told by their rewrites") {
  const Timeline timeline = dumpAt(sourcePath("tests/data/dump/grappler_passes.tar.xz")).timelines.at(0);
  std::vector<StepSummary> steps;
  REQUIRE(summariseSteps(timeline, {}, 0, [&](StepSummary step) { steps.push_back(std::move(step)); }).ok());
  REQUIRE(timeline.steps.at(10).pass == "remapper");
  CHECK(steps.at(10).nodes == 24);
  CHECK(steps.at(10).stat->phrases.at(0).title == "Conv2D + BiasAdd + Relu → _FusedConv2D");
}

TEST_CASE("summing up ends at the step where it is cancelled") {
  const ScratchFolder folder;
  const Timeline timeline = timelineOf(folder, storyPasses());
  std::stop_source stop;
  int calls = 0;
  const auto cancel = [&](const StepSummary& /*step*/) {
    if (++calls == 2) stop.request_stop();
  };
  CHECK(absl::IsCancelled(summariseSteps(timeline, {}, 0, cancel, stop.get_token())));
  CHECK(calls == 2);
}

TEST_CASE("a search gives each name's first and last step in each module") {
  const ScratchFolder folder;
  writePasses(folder, "module_0001.f", storyPasses());
  writePasses(folder, "module_0002.g", {{"a", hloChain({})}, {"b", hloChain({"tanh"})}});
  const Dump dump = dumpAt(folder.path());
  Texts hits;
  const auto add = [&](const NameHit& hit) {
    hits.push_back(absl::StrFormat("%d %s:%s %d-%d", hit.timeline, hit.graph, hit.name, hit.first.step, hit.last.step));
  };
  REQUIRE(searchNames(dump.timelines, "%TANH", add).ok());
  CHECK(hits == Texts{"0 inner:tanh.1 0-0", "0 main:tanh.2 1-4", "0 fused:tanh.3 5-6", "1 main:tanh 1-1"});
  CHECK(findLastPlace(dump.timelines[0], "main:neg.2")->value().step == 2);
  CHECK_FALSE(findLastPlace(dump.timelines[0], "neg")->has_value());
}

}  // namespace
}  // namespace opdiff::test
