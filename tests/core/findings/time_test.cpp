#include "core/summary/summary.h"
#include "tests/core/findings/findings_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// Line 1 stays, and line 2 has this op.
CostedProgram timedProgram(const std::string& op, Spread first, Spread second) {
  const std::string text =
      "HloModule m\nENTRY main {\n x = f32[64] parameter(0)\n"
      " a = f32[64] tanh(x), metadata={op_name=\"f/tanh\" source_file=\"f.py\" source_line=1}\n"
      " ROOT b = f32[64] " +
      op + "(a), metadata={op_name=\"f/" + op + "\" source_file=\"f.py\" source_line=2}\n}\n";
  const Spread run{first.fastest + second.fastest, first.median + second.median, first.slowest + second.slowest};
  return programOfText(text, {.timing = Timing{.runs = 7,
                                               .devices = 1,
                                               .ops = {{.name = "a", .perRun = first}, {.name = "b", .perRun = second}},
                                               .run = run}});
}

Texts timeCauses(const CostedProgram& before, const CostedProgram& after) {
  const CostComparison comparison = compareCosts({before, after}).value();
  Texts causes = causesOf(comparison, Metric::kTime);
  CHECK(comparison.find(Metric::kTime)->isNoise == causes.empty());
  return causes;
}

constexpr Spread kSteady{1000, 1010, 1020};

TEST_CASE("a change in time is noise unless it lies beyond the spread", "[findings]") {
  const CostedProgram slower = timedProgram("cosine", kSteady, {1500, 1510, 1520});
  CHECK(timeCauses(timedProgram("sine", kSteady, kSteady), slower) == Texts{"edit: sine → cosine at f.py:2"});
  CHECK(timeCauses(timedProgram("sine", kSteady, {1000, 1600, 2000}), slower).empty());
}

TEST_CASE("a slower machine is not put down to the edit", "[findings]") {
  const Spread busy{1500, 1900, 2500};
  CHECK(timeCauses(timedProgram("sine", kSteady, kSteady), timedProgram("cosine", busy, busy)).empty());
  CHECK(timeCauses(timedProgram("sine", kSteady, kSteady), timedProgram("cosine", busy, {9000, 9500, 9900})) ==
        Texts{"edit: sine → cosine at f.py:2", "unattributed: on ops that did not change, or within the spread"});
}

TEST_CASE("a faster machine does not hide an edit", "[findings]") {
  const CostComparison comparison = compareCosts({timedProgram("sine", {9000, 9100, 9200}, kSteady),
                                                  timedProgram("cosine", {6000, 6100, 6200}, {4000, 4010, 4020})})
                                        .value();
  CHECK(comparison.find(Metric::kTime)->delta() == 0);
  CHECK(comparison.headline() == "m takes 30% more time, leaving out noise: +3.00 µs on 10.0 µs");
}

TEST_CASE("the summary says where its ratio is not that of its two times", "[findings]") {
  const Sided<CostedProgram> programs{timedProgram("sine", {9000, 9100, 9200}, kSteady),
                                      timedProgram("cosine", {6000, 6100, 6200}, {4000, 4010, 4020})};
  const CostComparison comparison = compareCosts(programs).value();
  const SidedCosts costs{programs[kBefore].costs, programs[kAfter].costs};
  ViewedModules viewed{{costs[kBefore]->sharedModule(), costs[kAfter]->sharedModule()}, {"a", "b"}};
  viewed.diff = diffModules(viewed.modules, {}).value();
  const std::vector<SummaryTile> tiles = summarize(viewed, {costs, &comparison}).tiles;
  const auto time = std::ranges::find(tiles, "Time per step", &SummaryTile::title);
  REQUIRE(time != tiles.end());
  CHECK(time->change == "+30% without noise");
}

TEST_CASE("steady ops that got much slower are no noise, beside an edit either", "[findings]") {
  const Spread slow{3000, 3010, 3020};
  const CostComparison comparison =
      compareCosts({timedProgram("sine", kSteady, kSteady), timedProgram("cosine", slow, {9000, 9010, 9020})}).value();
  CHECK(comparison.headline() == "m takes 6.0 times the time: 2.00 → 12.0 µs");
}

TEST_CASE("one program's times differ only if its runs lie far apart", "[findings]") {
  const CostedProgram before = timedProgram("sine", kSteady, kSteady);
  CHECK(timeCauses(before, timedProgram("sine", kSteady, {1500, 1900, 2500})).empty());
  CHECK(timeCauses(before, timedProgram("sine", kSteady, {3000, 3010, 3020})) ==
        Texts{"unattributed: on ops that did not change, or within the spread"});
}

}  // namespace
}  // namespace opdiff::test
