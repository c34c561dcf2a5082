// On XLA's dumps of the model in tests/data/costs/make_edits.py.
#include <re2/re2.h>

#include <algorithm>

#include "core/dump/dump.h"
#include "core/dump/step_reader.h"
#include "tests/core/findings/findings_support.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

const Timeline& plantedTimeline(const std::string& name) {
  static const Dump kDump = openDump({sourcePath("tests/data/costs/edits.tar.xz")}).value();
  const auto found =
      std::ranges::find_if(kDump.timelines, [&](const Timeline& each) { return each.id.starts_with(name + "/"); });
  REQUIRE(found != kDump.timelines.end());
  return *found;
}

CostedProgram plantedProgram(const std::string& name) {
  const Timeline& timeline = plantedTimeline(name);
  const Step& last = timeline.steps.back();
  CostedProgram program = programOf(timeline, costsOfStep(last, readStep(last).value())).value();
  program.name = "train_step";
  return program;
}

CostComparison checkedComparison(Sided<CostedProgram> programs) {
  CostComparison comparison = compareCosts(std::move(programs)).value();
  for (const MetricChange& change : comparison.changes) {
    std::int64_t sum = 0;
    for (const Finding& finding : comparison.findings) sum += finding.metric == change.metric ? finding.delta : 0;
    CHECK(sum == change.delta());
  }
  return comparison;
}

CostComparison planted(const std::string& before, const std::string& after) {
  return checkedComparison({plantedProgram(before), plantedProgram(after)});
}

// As a profile has them.
CostComparison plantedAndOptimised(const std::string& before, const std::string& after) {
  return checkedComparison({programOf(plantedProgram(before).costs), programOf(plantedProgram(after).costs)});
}

TEST_CASE("lines that only move cost nothing", "[findings]") {
  const CostComparison comparison = planted("base", "moved");
  CHECK(comparison.headline() == "train_step costs the same: memory, FLOPs, bytes accessed");
  CHECK(comparison.findings.empty());
}

TEST_CASE("remat is named at its line, and its cost lands in the block", "[findings]") {
  const CostComparison comparison = planted("base", "no_remat");
  CHECK(comparison.headline() == "train_step needs 1.7 times the memory: 10.0 → 16.6 MiB");
  CHECK(comparison.findings.front().text() == "remat removed at model.py:28; lands in mlp (4.3 MiB), attn (2.6 MiB)");
  CHECK(comparison.findings.front().location == "/src/model.py:28");
  CHECK(causesOf(comparison, Metric::kFlops) == Texts{"edit: remat removed at model.py:28"});
  CHECK(causesOf(planted("no_remat", "base"), Metric::kMemory) == Texts{"edit: remat added at model.py:28"});
  CHECK(causesOf(planted("base", "policy"), Metric::kMemory) == Texts{"edit: remat saves more at model.py:28"});
}

TEST_CASE("a type is named where it starts", "[findings]") {
  CHECK(causesOf(planted("base", "wide"), Metric::kMemory) == Texts{"edit: f16 promoted to f32 at model.py:20"});
  CHECK(causesOf(planted("wide", "base"), Metric::kMemory) == Texts{"edit: f32 narrowed to f16 at model.py:20"});
  CHECK(causesOf(planted("base", "batch"), Metric::kFlops) == Texts{"edit: tokens: s32[8,128] → s32[16,128]"});
}

TEST_CASE("work that runs more often is one cause", "[findings]") {
  CHECK(causesOf(planted("base", "into_loop"), Metric::kFlops) ==
        Texts{"edit: dot_general, tanh moved into a loop of 4 at model.py:22"});
  CHECK(causesOf(planted("into_loop", "base"), Metric::kFlops) ==
        Texts{"edit: dot_general, tanh moved out of a loop of 4 at model.py:21"});
  CHECK(causesOf(planted("base", "deeper"), Metric::kFlops).front() == "edit: loop of 4 → 6 at model.py:28");
  CHECK(causesOf(planted("base", "unrolled"), Metric::kMemory) == Texts{"edit: loop of 4 unrolled at model.py:28"});
  CHECK(causesOf(planted("unrolled", "unrolled_deeper"), Metric::kMemory) ==
        Texts{"edit: more layers (1.5 times as many) at model.py:28 from :32",
              "edit: 6 arguments in params, opt changed, as f32[4,256,64] → f32[6,256,64]"});
}

TEST_CASE("several edits each get their share", "[findings]") {
  CHECK(causesOf(planted("base", "no_remat_gelu"), Metric::kFlops) ==
        Texts{"edit: remat removed at model.py:30", "edit: relu → mul, integer_pow, add, … at model.py:18"});
  CHECK(causesOf(planted("base", "no_remat_wide"), Metric::kMemory) ==
        Texts{"edit: f16 promoted to f32 at model.py:20", "edit: remat removed at model.py:28"});
  const CostComparison three = planted("base", "three");
  CHECK(causesOf(three, Metric::kMemory).front() == "donation: donation lost: 6 arguments in opt (1.1 MiB)");
  CHECK(causesOf(three, Metric::kFlops) == Texts{"edit: add, dot_general, reduce_sum added at model.py:33",
                                                 "edit: relu → mul, add, integer_pow, … at model.py:16"});
}

TEST_CASE("a gradient that is no longer stopped is one cause", "[findings]") {
  CHECK(causesOf(planted("stopped", "unstopped"), Metric::kFlops) ==
        Texts{"edit: gradient no longer stopped at model.py:33"});
  CHECK(causesOf(planted("unstopped", "stopped"), Metric::kMemory).front() == "edit: gradient stopped at model.py:33");
}

TEST_CASE("calls of one checkpoint may change places", "[findings]") {
  CHECK(causesOf(planted("stopped", "stopped_first_gelu"), Metric::kFlops).front().starts_with("edit: relu → mul, "));
}

TEST_CASE("a sharding constraint owns the collectives that it brings", "[findings]") {
  CHECK(causesOf(planted("sharded", "sharded_gathered"), Metric::kCollectives) ==
        Texts{"edit: resharded at model.py:16: 12 more all-gather a step"});
}

TEST_CASE("more devices are a cause of their own", "[findings]") {
  CHECK(causesOf(planted("base", "sharded"), Metric::kMemory) == Texts{"edit: partitioned 1 → 4 ways"});
}

TEST_CASE("a compiler's work between two stages is no edit", "[findings]") {
  const CostedProgram program = plantedProgram("base");
  const CostComparison comparison =
      checkedComparison({programOf(std::make_shared<const Costs>(program.written)), programOf(program.costs)});
  CHECK(causesOf(comparison, Metric::kFlops) == Texts{"unattributed: only the program after is optimised"});
}

TEST_CASE("optimised modules alone show most edits, and blame no compiler for the rest", "[findings]") {
  CHECK(causesOf(plantedAndOptimised("base", "no_remat"), Metric::kMemory) ==
        Texts{"edit: remat removed at model.py:28"});
  CHECK(causesOf(plantedAndOptimised("base", "wide"), Metric::kMemory) ==
        Texts{"edit: f16 promoted to f32 at model.py:20"});
  const Texts gathered = causesOf(plantedAndOptimised("sharded", "sharded_gathered"), Metric::kCollectives);
  CHECK(gathered == Texts{"unattributed: resharded, by an edit or by the compiler (the dump folders would tell): 12 "
                          "more all-gather a step"});
}

TEST_CASE("remat is found where ops have a line and no callers", "[findings]") {
  const auto flattened = [](const std::string& name) {
    const auto read = [](const Step& step) {
      std::string text = stepBytes(step).value();
      RE2::GlobalReplace(&text, R"(parent_frame_id=\d+)", "parent_frame_id=1");
      return readContents(text);
    };
    const std::vector<Step>& steps = plantedTimeline(name).steps;
    return CostedProgram{name, costsOfStep(steps.back(), read(steps.back())), read(steps.front())};
  };
  CHECK(causesOf(checkedComparison({flattened("base"), flattened("no_remat")}), Metric::kMemory) ==
        Texts{"edit: remat removed at model.py:28"});
  CHECK(causesOf(checkedComparison({flattened("base"), plantedProgram("no_remat_gelu")}), Metric::kMemory) ==
        Texts{"edit: remat removed at model.py:30", "edit: relu → mul, integer_pow, add, … at model.py:18"});
}

}  // namespace
}  // namespace opdiff::test
