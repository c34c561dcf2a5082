#include <absl/strings/str_replace.h>

#include "tests/app/cli/program.h"
#include "tests/core/dump/dump_support.h"
#include "tests/core/read/profile/space_writer.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string firstLines(const std::string& text, int count) {
  std::size_t end = 0;
  while (count-- > 0) end = text.find('\n', end) + 1;
  return text.substr(0, end);
}

void writeOptimised(const ScratchFolder& folder, const std::string& stem, const std::vector<std::string>& ops) {
  folder.write(stem + ".before_optimizations.txt", hloChain(ops));
  folder.write(stem + ".cpu_after_optimizations.txt",
               absl::StrReplaceAll(hloChain(ops), {{"HloModule m", "HloModule m, is_scheduled=true"}}));
}

TEST_CASE("with no edit, cost names the pass where the compilers part") {
  const ScratchFolder folder;
  const std::string twice = hloChain({"abs", "abs"});
  for (const std::string run : {"a", "b"}) folder.write(run + "/module_0001.f.before_optimizations.txt", twice);
  writePasses(folder, "a/module_0001.f", {{"pipeline-start", twice}, {"cse", twice}, {"algsimp", hloChain({"abs"})}});
  writePasses(folder, "b/module_0001.f", {{"pipeline-start", twice}, {"cse", twice}, {"algsimp", twice}});
  CHECK(firstLines(opdiffIn(folder, "cost a b").out, 2) ==
        "f does 2.0 times the FLOPs: 4 → 8\n  +4  the compiler changed, at the pass algsimp\n");
}

TEST_CASE("cost names the compiler's options that changed") {
  const ScratchFolder folder;
  const std::string twice = hloChain({"abs", "abs"});
  const auto writeRun = [&](const std::string& run, const std::string& last, const std::string& options) {
    folder.write(run + "/module_0001.f.before_optimizations.txt", twice);
    folder.write(run + "/module_0001.f.debug_options", options);
    writePasses(folder, run + "/module_0001.f", {{"pipeline-start", twice}, {"algsimp", last}});
  };
  writeRun("none", hloChain({"abs"}), "");
  writeRun("one", twice, "xla_a: true\n");
  writeRun("three", twice, "xla_a: true\nxla_b: true\nxla_c: true\n");
  const std::string lead = "f does 2.0 times the FLOPs: 4 → 8\n  +4  the compiler's options changed ";
  CHECK(firstLines(opdiffIn(folder, "cost none one").out, 2) ==
        lead + "(xla_a: default → true), at the pass algsimp\n");
  CHECK(firstLines(opdiffIn(folder, "cost none three").out, 2) ==
        lead + "(xla_a, xla_b and 1 more), at the pass algsimp\n");
}

TEST_CASE("a gate on costs does not pass on a helper module") {
  const ScratchFolder folder;
  for (const std::string run : {"base", "renamed", "lacking"})
    writeOptimised(folder, run + "/module_0000.init", {"floor"});
  writeOptimised(folder, "base/module_0001.step", {"abs", "negate"});
  writeOptimised(folder, "renamed/module_0001.update", {"ceil", "sign", "ceil", "sign", "ceil", "sign"});
  CHECK(opdiffIn(folder, "cost base base --max-growth flops=0%").status == 0);
  CHECK(opdiffIn(folder, "cost base renamed --max-growth flops=200%").status == 0);
  CHECK(opdiffIn(folder, "cost base renamed --max-growth flops=199%").status == 1);
  CHECK(opdiffIn(folder, "cost base lacking --max-growth flops=0%").status == 2);
  CHECK(opdiffIn(folder, "cost lacking base --max-growth flops=0%").status == 2);
  CHECK(opdiffIn(folder, "cost lacking base --max-growth flops=0% --module init").status == 0);
}

TEST_CASE("a gate on time does not pass on profiles that are too noisy") {
  const ScratchFolder folder;
  const auto writeDump = [&](const std::string& name, const std::string& op, const std::vector<std::int64_t>& runs) {
    folder.write(
        name + "/module_0001.m.cpu_after_optimizations.txt",
        "HloModule m, is_scheduled=true\nENTRY main {\n x = f32[4] parameter(0)\n ROOT y = f32[4] " + op + "(x)\n}\n");
    std::vector<WrittenEvent> events;
    for (const std::int64_t duration : runs) {
      const std::uint64_t run = events.size();
      const StatList stats{{"hlo_op", "y"}, {"hlo_module", "m"}, {"program_id", std::uint64_t{1}}, {"run_id", run}};
      events.push_back({"y", 10'000 * std::ssize(events), duration, stats});
    }
    folder.write(name + "/host.xplane.pb",
                 metadataPlane("m(1)", "") + PlaneWriter("/host:CPU").line("main", events).bytes());
  };
  writeDump("steady", "sine", {1000, 1005, 1010, 1015, 1020});
  writeDump("busy", "sine", {1000, 1300, 1600, 1800, 2000});
  writeDump("slower", "cosine", {1500, 1505, 1510, 1515, 1520});
  CHECK(opdiffIn(folder, "cost steady slower --max-growth time=10%").status == 1);
  CHECK(opdiffIn(folder, "cost busy slower --max-growth time=50%").status == 0);
  const Outcome noisy = opdiffIn(folder, "cost busy slower --max-growth time=10%");
  CHECK(noisy.status == 2);
  CHECK(noisy.errors ==
        "opdiff: cannot check the growth of time: the profiles are too noisy to tell; take them again on a quiet "
        "machine\n");
}

TEST_CASE("a gate on costs does not pass on what it cannot count") {
  const ScratchFolder folder;
  const auto program = [](const std::string& size, const std::string& last) {
    return "HloModule m\nENTRY main {\n x = f32[8] parameter(0)\n a = f32[8] abs(x)\n n = f32[8] negate(a)\n b = "
           "f32[8] ceil(n)\n k = f32[" +
           size + "] custom-call(b), custom_call_target=\"kernel\"\n ROOT y = f32[8] " + last + "\n}\n";
  };
  folder.write("base.hlo", program("8", "floor(b)"));
  folder.write("larger.hlo", program("800", "floor(b)"));
  folder.write("opaque.hlo", program("8", "custom-call(b), custom_call_target=\"other\""));
  CHECK(opdiffIn(folder, "cost base.hlo base.hlo --max-growth flops=0%").status == 0);
  CHECK(opdiffIn(folder, "cost base.hlo larger.hlo --max-growth flops=0%").errors ==
        "opdiff: cannot check the growth of FLOPs: ops whose work is unknown have changed\n");
  const Outcome opaque = opdiffIn(folder, "cost base.hlo opaque.hlo --max-growth flops=0%");
  CHECK(opaque.status == 2);
  CHECK(opaque.out.find("FLOPs: at least 32 → 24 (not compared, since they count different things)") !=
        std::string::npos);

  writeOptimised(folder, "run/module_0001.f", {"abs"});
  const Outcome staged = opdiffIn(folder, "cost run run/module_0001.f.before_optimizations.txt --max-growth flops=0%");
  CHECK(staged.errors == "opdiff: cannot check the growth of FLOPs: only one of the programs is optimised\n");
}

}  // namespace
}  // namespace opdiff::test
