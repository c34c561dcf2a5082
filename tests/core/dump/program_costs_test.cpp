// The dumps are those of tests/data/costs/make_programs.py: `step` compiled for 8 and for 128 rows, of which only the
// second ran, five times, and `wide`, which has the longest text and ran once.
#include "core/dump/program_costs.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/dump/blame/lineage.h"
#include "core/dump/running_order.h"
#include "core/dump/step_reader.h"
#include "core/dump/summaries.h"
#include "core/read/archive_reader.h"
#include "core/read/profile/profile.h"
#include "core/read/proto_scanner.h"
#include "core/read/read_file.h"
#include "core/write/dump_report.h"
#include "tests/core/dump/dump_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLastStage = "module_0003.jit_step.cpu_after_optimizations";

// "jit_step: 262148 exact, 5 runs, written"
std::string costLine(const Costs& costs) {
  const std::optional<Figure> memory = costs.total(Metric::kMemory);
  return (memory ? std::to_string(memory->amount) + " " + std::string(nameOf(memory->quality)) : "no memory") + ", " +
         (costs.timing() != nullptr ? std::to_string(costs.timing()->runs) : "no") + " runs";
}

Texts programLines(const std::vector<fs::path>& inputs, std::string_view module = "") {
  const absl::StatusOr<OpenedPrograms> opened = openPrograms(inputs, module);
  if (!opened.ok()) return {messageOf(opened.status())};
  Texts lines;
  for (const CostedProgram& program : opened->programs) {
    lines.push_back(program.name + ": " + costLine(*program.costs) +
                    (program.written ? ", from " + std::string(program.written->format()) : ""));
    const std::vector<std::string>& problems = program.costs->records().problems;
    lines.insert(lines.end(), problems.begin(), problems.end());
  }
  if (!opened->others.empty()) lines.push_back("others: " + absl::StrJoin(opened->others, ", "));
  lines.insert(lines.end(), opened->warnings.begin(), opened->warnings.end());
  return lines;
}

// A test's archive as files that it may change.
class UnpackedCosts : public ScratchFolder {
 public:
  explicit UnpackedCosts(const std::string& name) {
    ArchiveReader reader = ArchiveReader::ofFile(sourcePath("tests/data/costs/" + name + ".tar.xz"));
    while (const std::optional<ArchiveMember> member = reader.next().value()) {
      std::string bytes;
      REQUIRE(reader.readUpTo(member->size, bytes).ok());
      const fs::path file = write(member->name, bytes);
      if (file.string().ends_with(".xplane.pb")) profile = file;
    }
  }

  fs::path stage(const std::string& ending) const { return path() / (kLastStage + ending); }

  fs::path profile;
};

TEST_CASE("a dump's costs are those of the compilation that its profile ran the longest", "[program_costs]") {
  const Texts expected{"jit_step #2: 262148 exact, 5 runs, from hlo-text", "others: jit_step, jit_wide"};
  const UnpackedCosts dump("programs.before");
  CHECK(programLines({dump.path()}) == expected);
  CHECK(programLines({sourcePath("tests/data/costs/programs.before.tar.xz")}) == expected);
  CHECK(programLines({dump.path()}, "wide") == Texts{"jit_wide: 512 exact, 1 runs, from hlo-text"});
  // The profile holds this one too, but did not run it.
  CHECK(programLines({dump.path()}, "jit_step") == Texts{"jit_step: 1028 exact, no runs, from hlo-text"});
  CHECK(programLines({dump.path()}, "loss") ==
        Texts{dump.path().string() + ": no module is called 'loss'; there are jit_wide, jit_step #2, jit_step"});

  fs::remove_all(dump.path() / "plugins");
  CHECK(programLines({dump.path()}).front() == "jit_wide: 512 exact, no runs, from hlo-text");
}

TEST_CASE("a profile in one run orders the pairs of modules, and leaves namesakes their partners", "[program_costs]") {
  const Sided<UnpackedCosts> runs{UnpackedCosts("programs.before"), UnpackedCosts("programs.before")};
  for (const UnpackedCosts& run : runs) {
    // Both compilations start alike, and the one that did not run is listed first.
    run.write("module_0001.jit_step.before_optimizations.txt",
              contentsOf(run.path() / "module_0003.jit_step.before_optimizations.txt") + std::string(4000, '\n'));
  }
  fs::remove_all(runs[kAfter].path() / "plugins");
  RunPairing pairing = pairRuns(dumpAt(runs[kBefore].path()), dumpAt(runs[kAfter].path())).value();
  REQUIRE(pairing.pairs.front().timelines[kBefore].name == "jit_step");
  sortByRunningTime(pairing.pairs);
  Texts names;
  for (const TimelinePair& pair : pairing.pairs)
    names.push_back(pair.timelines[kBefore].name + " → " + pair.timelines[kAfter].name);
  CHECK(names == Texts{"jit_step #2 → jit_step #2", "jit_step → jit_step", "jit_wide → jit_wide"});
}

TEST_CASE("memory comes from the best file that is sound", "[program_costs]") {
  const UnpackedCosts dump("programs.before");
  const auto lines = [&] { return programLines({dump.path()}, "module_0003"); };
  const std::string exact = "jit_step #2: 262148 exact, 5 runs, from hlo-text";
  const fs::path assignment = dump.stage("-buffer-assignment.txt");
  fs::copy_file(dump.path() / "module_0005.jit_wide.cpu_after_optimizations-buffer-assignment.txt", assignment,
                fs::copy_options::overwrite_existing);
  REQUIRE(lines().size() == 2);
  CHECK(lines()[0] == exact);
  CHECK(lines()[1].starts_with(assignment.string()));

  fs::remove(assignment);
  CHECK(lines() == Texts{exact});
  fs::last_write_time(dump.stage(".hlo.pb"), fs::last_write_time(dump.stage(".txt")) - std::chrono::hours(1));
  REQUIRE(lines().size() == 2);
  CHECK(lines()[0] == exact);
  CHECK(lines()[1].starts_with(dump.stage(".hlo.pb: this proto was written at another time").string()));

  fs::remove(dump.stage(".hlo.pb"));
  CHECK(lines() == Texts{exact});
  fs::remove(dump.profile);
  CHECK(lines() == Texts{"jit_step #2: 262148 estimate, no runs, from hlo-text"});
}

TEST_CASE("a profile from before an edit, or a damaged one, gives no times", "[program_costs]") {
  const UnpackedCosts before("programs.before");
  const UnpackedCosts after("programs.after");
  const std::string stale = contentsOf(before.profile);
  fs::remove(after.profile);
  const fs::path profile = after.write("old.xplane.pb", stale);
  CHECK(programLines({after.path()}, "module_0003") ==
        Texts{"jit_step #2: 262148 exact, no runs, from hlo-text",
              profile.string() + ": the profile is of another version of jit_step; profile the run that was dumped"});
  // The edit left this one alone.
  CHECK(programLines({after.path()}, "jit_wide") == Texts{"jit_wide: 512 exact, 1 runs, from hlo-text"});

  after.write("old.xplane.pb", stale.substr(0, stale.size() / 2));
  const Texts lines = programLines({after.path()}, "jit_wide");
  REQUIRE(lines.size() == 2);
  CHECK(lines[0] == "jit_wide: 512 exact, no runs, from hlo-text");
  CHECK(lines[1].starts_with(profile.string()));
  CHECK(dumpAt(after.path()).warnings.empty());
}

TEST_CASE("a file that is named on its own finds the records beside it", "[program_costs]") {
  const UnpackedCosts dump("programs.before");
  for (const fs::path& file : {dump.stage(".txt"), dump.stage(".hlo.pb"), dump.profile}) {
    const SharedCosts costs = costsOfFile(file, readFile(file).value());
    CHECK(costLine(*costs) == "262148 exact, 5 runs");
    CHECK(costs->records().problems.empty());
  }
  const fs::path first = dump.path() / "module_0003.jit_step.before_optimizations.txt";
  CHECK(programLines({first}) == Texts{"jit_step: no memory, no runs"});
}

TEST_CASE("a profile opens as a dump of its programs, and adds nothing to another dump", "[program_costs]") {
  const UnpackedCosts dump("programs.before");
  CHECK(namesOf(dumpAt(dump.path()).timelines) == Texts{"jit_wide", "jit_step #2", "jit_step"});
  CHECK(dumpAt(dump.path()).warnings.empty());
  CHECK_FALSE(isProfile(dump.path()));

  const ScratchFolder logs;
  fs::copy(dump.path() / "plugins", logs.path() / "plugins", fs::copy_options::recursive);
  logs.write("events.out.tfevents.1.host.profile-empty", "");
  const fs::path zip =
      writeArchive(dump, "logs.zip", {{"plugins/profile/1/a.xplane.pb", contentsOf(dump.profile)}, {"notes", ""}});
  for (const fs::path& path : {dump.profile, dump.profile.parent_path(), logs.path(), zip}) {
    INFO(path);
    CHECK(isDump(path));
    CHECK(isProfile(path) == (path != zip));
    const Dump opened = dumpAt(path);
    CHECK(namesOf(opened.timelines) == Texts{"jit_step", "jit_wide", "jit_step #2"});
    CHECK(opened.warnings.empty());
    CHECK(programLines({path}, "jit_wide") == Texts{"jit_wide: 512 exact, 1 runs"});
  }
}

TEST_CASE("a log folder's hosts join, and of its dates the latest is read", "[program_costs]") {
  const std::string before = contentsOf(UnpackedCosts("programs.before").profile);
  const std::string after = contentsOf(UnpackedCosts("programs.after").profile);
  const ScratchFolder logs;
  const fs::path latest = logs.write("plugins/profile/2026_02_01_00_00_00/a.xplane.pb", after);
  logs.write("plugins/profile/2026_02_01_00_00_00/b.xplane.pb", after);
  logs.write("plugins/profile/2026_01_31_00_00_00/a.xplane.pb", before);
  const OpenedPrograms opened = openPrograms({logs.path()}, "").value();
  CHECK(opened.warnings ==
        Texts{latest.string() + " is the latest of 2 profiles, and the only one read; to read another, name it"});
  const Costs& costs = *opened.programs.front().costs;
  CHECK(costs.timing()->devices == 2);
  // Three products of 128 × 128 × 128, and the sum.
  CHECK(costs.total(Metric::kFlops)->amount / (2 * 128 * 128 * 128) == 3);
}

TEST_CASE("a profile is read once for all steps and scans", "[program_costs]") {
  const UnpackedCosts folder("programs.before");
  const Dump dump = dumpAt(folder.path());
  const auto lineOf = [](const Timeline& timeline) {
    return costLine(*costsOfStep(timeline.steps.back(), readStep(timeline.steps.back()).value()));
  };
  CHECK(lineOf(dump.timelines[0]) == "512 exact, 1 runs");
  folder.write("notes", "");
  const Dump again = rescanDump(dump).value();
  CHECK(again.timelines == dump.timelines);
  fs::remove(folder.profile);
  CHECK(lineOf(again.timelines[1]) == "262148 exact, 5 runs");
}

TEST_CASE("two inputs of any kinds pair their programs", "[program_costs]") {
  const UnpackedCosts before("programs.before");
  const UnpackedCosts after("programs.after");
  const std::string dumped = "jit_step #2: 262148 exact, 5 runs, from hlo-text";
  const std::string alone = "jit_step: 262148 exact, 5 runs";
  CHECK(programLines({before.path(), after.path()}) == Texts{dumped, dumped, "others: jit_step, jit_wide"});
  CHECK(programLines({before.profile, after.profile}) == Texts{alone, alone, "others: jit_wide, jit_step #2"});
  CHECK(programLines({before.profile, after.path()}) == Texts{alone, dumped, "others: jit_wide, jit_step #2"});
  CHECK(programLines({before.stage(".txt"), after.path()}) == Texts{alone, dumped});
  CHECK(programLines({before.path(), after.stage(".txt")}) == Texts{dumped, alone});

  const fs::path other = before.write("elsewhere/chain.hlo", hloChain({"tanh"}));
  CHECK(programLines({other, after.profile}) == Texts{other.string() + " and " + after.profile.string() +
                                                      " share no module; choose one with --module, such as jit_step"});
  CHECK(programLines({other, after.profile}, "jit_wide").back() == "jit_wide: 512 exact, 1 runs");
}

TEST_CASE("of a file with several modules, the largest or the named one is costed", "[program_costs]") {
  const UnpackedCosts dump("programs.before");
  const ScratchFolder folder;
  const fs::path file = folder.write(
      "both.hlo",
      "HloModule small, is_scheduled=true\nENTRY e {\n  x = f32[8] parameter(0)\n  ROOT y = f32[8] tanh(x)\n}\n" +
          contentsOf(dump.stage(".txt")));
  CHECK(programLines({file}) == Texts{"jit_step: 262148 estimate, no runs", "others: small"});
  CHECK(programLines({file}, "small") == Texts{"small: 64 estimate, no runs"});
  fs::copy(dump.profile, folder.path());
  CHECK(programLines({file}, "jit_step") == Texts{"jit_step: 262148 exact, 5 runs"});
}

TEST_CASE("a dropped profile joins only the program that it ran", "[program_costs]") {
  const UnpackedCosts before("programs.before");
  const UnpackedCosts after("programs.after");
  const Costs costs(readFile(before.stage(".txt")).value());
  CHECK(costLine(costs) == "262148 estimate, no runs");
  CHECK(costLine(*withProfile(costs, before.profile).value()) == "262148 exact, 5 runs");
  CHECK(costLine(*withProfile(costs, before.path() / "plugins").value()) == "262148 exact, 5 runs");
  CHECK(messageOf(withProfile(costs, after.profile).status()) ==
        after.profile.string() + ": the profile is of another version of jit_step; profile the run that was dumped");
  CHECK(messageOf(withProfile(costs, before.stage(".txt")).status()) ==
        before.stage(".txt: this is no profile (*.xplane.pb)").string());
}

TEST_CASE("TensorFlow's graphs get the times of their own runs", "[program_costs]") {
  const UnpackedCosts all("tensorflow");
  const fs::path session = all.path() / "tf_session/before";
  CHECK(programLines({session}) == Texts{"main: 2686976 measured, 1 runs, from graphdef-binary"});
  CHECK(programLines({session / "run_metadata.pb"}) == Texts{"main: 2686976 measured, 1 runs"});
  CHECK(isProfile(session / "run_metadata.pb"));
  CHECK_FALSE(isProfile(session / "graph.pb"));

  const fs::path function = all.path() / "tf_function";
  const fs::path profile = function / "before/profile.xplane.pb";
  CHECK(programLines({function / "before", function / "after"}) == Texts(2, "main: no memory, 7 runs"));
  CHECK(programLines({profile}) ==
        Texts{profile.string() + ": the profile has the times of TensorFlow's ops, but not their graph; save the graph "
                                 "in the profile's folder, and name that folder"});
  fs::copy_file(function / "after/profile.xplane.pb", profile, fs::copy_options::overwrite_existing);
  CHECK(programLines({function / "before"}) ==
        Texts{"main: no memory, no runs", profile.string() +
                                              ": its times are of another version of the graph, which has a node "
                                              "distance/strided_slice; measure again"});
}

TEST_CASE("a RunMetadata without graphs times the graph beside it", "[program_costs]") {
  const UnpackedCosts all("tensorflow");
  const fs::path session = all.path() / "tf_session/before";
  const std::string whole = contentsOf(session / "run_metadata.pb");
  all.write("tf_session/before/run_metadata.pb", WireScanner(whole).next().value().whole);
  CHECK(programLines({session}) == Texts{"main: 2686976 measured, 1 runs, from graphdef-binary"});
  CHECK(programLines({session / "graph.pb"}) == Texts{"main: 2686976 measured, 1 runs"});
}

TEST_CASE("a profile without HLO joins by the names of its ops, and alone says what it lacks", "[program_costs]") {
  const UnpackedCosts before("programs.before");
  const UnpackedCosts after("programs.after");
  const auto withoutHlo = [](const fs::path& profile) {
    return absl::StrReplaceAll(contentsOf(profile), {{"Hlo Proto", "Any Other"}});
  };
  const fs::path profile =
      before.write(before.profile.lexically_relative(before.path()).string(), withoutHlo(before.profile));
  CHECK(programLines({before.path()}, "module_0003").front() == "jit_step #2: 262148 exact, 5 runs, from hlo-text");
  CHECK(programLines({profile}) ==
        Texts{profile.string() + ": the profile has the times of jit_step, but not its HLO; dump the program with "
                                 "opdiff capture, copy the profile into that dump, and name the dump"});

  const Costs edited(readFile(after.stage(".txt")).value());
  CHECK(absl::IsFailedPrecondition(withProfile(edited, profile).status()));
  const Costs original(readFile(before.stage(".txt")).value());
  CHECK(absl::IsFailedPrecondition(
      withProfile(original, after.write("a.xplane.pb", withoutHlo(after.profile))).status()));
}

TEST_CASE("each step has its FLOPs, and the last its exact memory though its text repeats", "[program_costs]") {
  const UnpackedCosts dump("programs.before");
  // As if a pass had scheduled it, and nothing had changed since.
  dump.write("module_0003.jit_step.0007.late.after_schedule.before_end.txt", contentsOf(dump.stage(".txt")));
  dump.write("module_0003.jit_step.0008.late.after_end.before_pipeline-end.txt", contentsOf(dump.stage(".txt")));
  const Dump opened = dumpAt(dump.path());
  const Timeline& timeline = opened.timelines.at(findTimelines(opened, "module_0003").at(0));
  std::vector<StepFigures> figures;
  REQUIRE(summariseSteps(timeline, {}, 0, [&](const StepSummary& step) { figures.push_back(step.figures); }).ok());
  // Two products, and the sum of 128 × 128 elements.
  const Figure flops{2 * 2 * 128 * 128 * 128 + 128 * 128 - 1};
  const Figure estimate{262148, Quality::kEstimate};
  CHECK(
      figures ==
      std::vector<StepFigures>{
          {std::nullopt, flops}, {std::nullopt, flops}, {estimate, flops}, {estimate, flops}, {Figure{262148}, flops}});

  const RunsOutcome outcome =
      compareRuns(pairRuns({.timelines = {timeline}}, {.timelines = {timeline}})->pairs.at(0), {}).value();
  REQUIRE(outcome.rows.size() == figures.size());
  for (const RowComparison& row : outcome.rows) CHECK(row.figures[kAfter] == figures[row.row]);
}

TEST_CASE("two runs' figures of different kinds are not subtracted", "[program_costs]") {
  const UnpackedCosts before("programs.before");
  const UnpackedCosts after("programs.after");
  for (const fs::path& file : {before.stage("-buffer-assignment.txt"), before.stage(".hlo.pb")}) fs::remove(file);
  const auto stepIn = [](const UnpackedCosts& folder) {
    const Dump dump = dumpAt(folder.path());
    return Dump{.timelines = {dump.timelines.at(findTimelines(dump, "module_0003").at(0))}};
  };
  const TimelinePair pair = pairRuns(stepIn(before), stepIn(after))->pairs.at(0);
  const std::string text = runsText({.pairs = {{compareRuns(pair, {}).value(), pair, {{}}}}}, {});
  CHECK(text.ends_with("  8.40 → 12.6 M (+4.19 M)  about 256.0 KiB | 256.0 KiB\n"));
}

TEST_CASE("blame ranks by measured time where a profile ran the module, and else by work", "[program_costs]") {
  const UnpackedCosts dump("programs.before");
  const auto kernels = [&] {
    const Dump opened = dumpAt(dump.path());
    const Timeline& timeline = opened.timelines.at(findTimelines(opened, "module_0003").at(0));
    return lineageOf(timeline, "model.py:3", timeline.steps.size() - 1, {})->kernels;
  };
  const Timing timing = readProfileFile(dump.profile)->programs.at(0).timing;
  REQUIRE(kernels().size() == 2);
  for (const Kernel& kernel : kernels())
    CHECK(kernel.weight.timeNs == std::ranges::find(timing.ops, kernel.name, &OpTime::name)->perRun.fastest);
  CHECK(kernels()[0].weight.timeNs > kernels()[1].weight.timeNs);
  CHECK(NodeWeight{.timeNs = 2}.rank() > NodeWeight{.timeNs = 1, .flops = 1000}.rank());

  fs::remove(dump.profile);
  const Kernel product = kernels().at(0);
  CHECK(product.op == "dot");
  CHECK_FALSE(product.weight.timeNs);
  CHECK(product.weight.flops == 2 * 128 * 128 * 128);
  CHECK(product.weight.bytesAccessed == 3 * 128 * 128 * 4);
}

// The later profile also holds the earlier program, which is the more alike.
TEST_CASE("programs whose names have counters pair, and with the one that ran", "[program_costs]") {
  const UnpackedCosts all("tensorflow");
  const fs::path xla = all.path() / "tf_xla";
  CHECK(programLines({xla / "before", xla / "after"}) ==
        Texts{"neighbours: 2722000 exact, 7 runs, from hlo-text", "neighbours: 18450640 exact, 7 runs, from hlo-text"});
  CHECK(programLines({xla / "before/profile.xplane.pb", xla / "after/profile.xplane.pb"}) ==
        Texts{"neighbours: 2722000 exact, 7 runs", "neighbours: 18450640 exact, 7 runs"});
}

}  // namespace
}  // namespace opdiff::test
