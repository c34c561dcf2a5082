// The forms that a dump takes under XLA's flags, on a TPU, in a log and in an archive.
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "core/dump/dump.h"
#include "core/dump/runs/runs.h"
#include "core/dump/scan/lone_stage.h"
#include "core/dump/step_reader.h"
#include "tests/core/dump/dump_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

namespace fs = std::filesystem;

Dump dumpWithFiles(const ScratchFolder& folder, const Texts& names) {
  for (const std::string& name : names) {
    const bool isMlir = name.ends_with(".mlir") || name.find("mosaic") != std::string::npos;
    folder.write(name, isMlir ? stableHloChain({"negate"}) : hloChain({"negate"}));
  }
  return dumpAt(folder.path());
}

// Each timeline as "name: title, title", with "!" after one that is unfinished. Sorted.
Texts outlineOf(const Dump& dump) {
  Texts lines;
  for (const Timeline& timeline : dump.timelines) {
    std::string line = timeline.name + ":";
    for (const std::string& title : titlesOf(timeline)) line += (line.ends_with(':') ? " " : ", ") + title;
    lines.push_back(timeline.isUnfinished ? line + "!" : line);
  }
  std::ranges::sort(lines);
  return lines;
}

const std::string kBothEnds = "before_optimizations, after_optimizations";

TEST_CASE("files without their module's long name join its timeline") {
  const ScratchFolder folder;
  const std::string name(200, 'n');
  const std::string build = GENERATE("", ".cl_81");
  const std::string named = "module_0003." + name + build;
  const std::string nameless = "module_0003" + build;
  const Dump dump = dumpWithFiles(
      folder, {named + ".before_optimizations.txt", nameless + ".0000.p.after_pipeline-start.before_algsimp.txt",
               nameless + ".0001.p.after_algsimp.before_dce.txt", named + ".0002.p.after_dce.before_cse.txt",
               nameless + ".after_optimizations.txt", nameless + ".debug_options"});
  CHECK(outlineOf(dump) == Texts{name + ": before_optimizations, start of p, algsimp, dce, after_optimizations"});
  CHECK(dump.timelines.at(0).steps.front().options.contains("debug_options"));
}

TEST_CASE("a module that no file names is called as its text or proto says") {
  const ScratchFolder folder;
  folder.write("module_0001.before_optimizations.txt", hloChain({}));
  folder.write("module_0002.before_optimizations.hlo.pb", "\x0a\x07\x0a\x05jit_g");
  CHECK(outlineOf(dumpAt(folder.path())) == Texts{"jit_g: before_optimizations!", "m: before_optimizations!"});
}

TEST_CASE("a pass is not blamed for the step before it that XLA failed to write") {
  const ScratchFolder folder;
  const Dump dump =
      dumpWithFiles(folder, {"module_0001.f.0000.p.after_pipeline-start.before_a.txt",
                             "module_0001.f.0002.q.after_c.before_d.txt", "module_0001.f.0003.q.after_e.before_f.txt"});
  CHECK(outlineOf(dump) == Texts{"f: start of p, up to c, e!"});
}

TEST_CASE("a compilation that a TPU carries on under a new number is one timeline") {
  const ScratchFolder folder;
  SECTION("with passes, JAX's input and the first number's options") {
    const std::string last = "module_0005.jit_f.cl_1.after_optimizations.txt";
    const Dump dump = dumpWithFiles(
        folder, {"jit_f_1772310560449/module.mlir", "module_0003.jit_f.cl_1.before_optimizations.txt",
                 "module_0003.jit_f.cl_1.flagfile", "module_0003.jit_f.cl_1.0000.X64.after_pipeline-start.before_a.txt",
                 "module_0005.jit_f.cl_1.0000.X64.after_x64-rewriter.before_b.txt",
                 "module_0005.jit_f.cl_1.0001.tiling.before_rewriter.txt", last,
                 "module_0005.jit_f.cl_1.after_codegen_after_hlo_sanitization.txt"});
    CHECK(outlineOf(dump) == Texts{"jit_f: input, before_optimizations, start of X64, x64-rewriter, tiling: "
                                   "before_rewriter, after_optimizations, after_codegen_after_hlo_sanitization"});
    CHECK(companionsBeside(folder.path() / last).options.value_or(OptionFiles()).contains("flagfile"));
  }
  SECTION("twice, under a name that ends in a number") {
    const Dump dump = dumpWithFiles(
        folder,
        {"module_0001.Sync.1234.cl_1.before_optimizations.txt", "module_0007.Sync.1234.cl_1.after_optimizations.txt",
         "module_0009.Sync.1234.cl_1.before_optimizations.txt", "module_0011.Sync.1234.cl_1.after_optimizations.txt"});
    CHECK(outlineOf(dump) == Texts{"Sync #2: " + kBothEnds, "Sync: " + kBothEnds});
  }
  SECTION("but not if either of two may be its start") {
    const Dump dump = dumpWithFiles(
        folder, {"module_0001.f.cl_1.before_optimizations.txt", "module_0002.f.cl_1.before_optimizations.txt",
                 "module_0003.f.cl_1.after_optimizations.txt"});
    CHECK(outlineOf(dump) ==
          Texts{"f #2: before_optimizations!", "f #3: after_optimizations", "f: before_optimizations!"});
  }
  SECTION("and a cache hit does not finish a crash") {
    const Dump dump =
        dumpWithFiles(folder, {"module_0001.f.before_optimizations.txt", "module_0002.f.cpu_after_optimizations.txt"});
    CHECK(outlineOf(dump) == Texts{"f #2: after_optimizations", "f: before_optimizations!"});
  }
}

TEST_CASE("a TPU's LLO files are skipped, and so is the copy of a module that has stages") {
  const ScratchFolder folder;
  folder.write("llo/1700000000000000000-TLP-24-post-schedule.txt", "  %s2 = smov 4\n  %s3 = sand.u32 255, %s2\n");
  folder.write("llo/1700000000000000000-fusion.2-44-static_gap_analysis.pb", "\x08\x01");
  CHECK(outlineOf(dumpWithFiles(folder, {"llo/1700000000000000001-TLP-hlo.txt"})) == Texts{"m: after_optimizations"});
  const Dump dump = dumpWithFiles(folder, {"hlo/module_0001.m.cl_1.before_optimizations.txt",
                                           "hlo/module_0001.m.cl_1.after_optimizations.txt", "hlo/m.schedule.txt"});
  CHECK(outlineOf(dump) == Texts{"m: " + kBothEnds});
  CHECK(dump.warnings.empty());
  CHECK(dump.skippedFiles == 4);
}

TEST_CASE("each compilation of a Mosaic kernel is a timeline") {
  const ScratchFolder folder;
  const Dump dump = dumpWithFiles(
      folder,
      {"1700000000000000001-0000-mosaic-dump-moe-k_8-post-deserialization.txt",
       "1700000000000000002-0000-mosaic-dump-moe-k_8-post-deserialization.txt",
       "1700000000000000003-0001-mosaic-dump-moe-k_8-original.txt",
       "1700000000000000003-0002-mosaic-dump-moe-k_8-post-canonicalize-mosaic.txt",
       "1700000000000000004-0001-mosaic-dump-attention-original.txt",
       "1700000000000000004-0003-mosaic-dump-attention-post-lower-to-llo.txt",
       "1700000000000000005-0001-mosaic-dump-moe-k_8-original.txt", "1700000000000000006-mosaic-dump-original.txt",
       "1700000000000000007-mosaic-dump-post-infer-layout.txt", "1700000000000000008-mosaic-dump-original.txt"});
  CHECK(outlineOf(dump) == Texts{"attention: original, up to lower-to-llo", "kernel #2: original",
                                 "kernel: original, infer-layout", "moe-k_8 #2: original",
                                 "moe-k_8: deserialization, deserialization, original, canonicalize-mosaic"});
}

TEST_CASE("XLA's subfolders are led by JAX's input above them, and name the process if there are several") {
  const ScratchFolder folder;
  const auto stagesIn = [](const std::string& process) {
    const std::string start = "jit_f/" + process + "/module_0000.jit_f.";
    return Texts{start + "before_optimizations.txt", start + "cpu_after_optimizations.txt"};
  };
  dumpWithFiles(folder, {"module_0000.jit_f/module.mlir"});
  CHECK(outlineOf(dumpWithFiles(folder, stagesIn("host_17"))) == Texts{"jit_f: input, " + kBothEnds});
  CHECK(outlineOf(dumpWithFiles(folder, stagesIn("host_18"))) ==
        Texts{"jit_f in host_17: " + kBothEnds, "jit_f in host_18: " + kBothEnds, "jit_f: input"});
}

TEST_CASE("processes that share a folder are told apart by the times in their names") {
  const ScratchFolder folder;
  CHECK(outlineOf(dumpWithFiles(folder, {"11.module_0001.f.before_optimizations.txt",
                                         "12.module_0001.f.cpu_after_optimizations.txt"})) == Texts{"f: " + kBothEnds});
  const Dump dump = dumpWithFiles(
      folder,
      {"11.module_0001.f.cpu_after_optimizations.txt", "11.module_0001.f.cpu_after_optimizations-buffer-assignment.txt",
       "12.module_0001.f.before_optimizations.txt", "12.module_0001.f.cpu_after_optimizations-buffer-assignment.txt"});
  REQUIRE(outlineOf(dump) == Texts{"f #2: " + kBothEnds, "f: " + kBothEnds});
  CHECK(dump.timelines[0].steps[1].costFiles.assignment != dump.timelines[1].steps[1].costFiles.assignment);
}

TEST_CASE("each rank of a job pairs with that rank of another, whatever their sizes") {
  const Sided<ScratchFolder> jobs;
  for (const Side side : kSides) {
    for (const int rank : {0, 1}) {
      jobs[side].write(absl::StrFormat("rank%d/module_0001.f.before_optimizations.txt", rank),
                       hloChain({"abs"}) + ((side == kBefore) == (rank == 0) ? "\n" : ""));
    }
  }
  const RunPairing pairing = *pairRuns(dumpAt(jobs[kBefore].path()), dumpAt(jobs[kAfter].path()));
  Texts pairs;
  for (const TimelinePair& pair : pairing.pairs)
    pairs.push_back(pair.timelines[0].name + ", " + pair.timelines[1].name);
  CHECK(pairs == Texts{"f in rank0, f in rank0", "f in rank1, f in rank1"});
}

TEST_CASE("hundreds of modules of one name pair by their shapes, though each has changed") {
  constexpr int kCount = 300;
  const Sided<ScratchFolder> runs;
  for (int i = 0; i < kCount; ++i) {
    for (const Side side : kSides) {
      runs[side].write(
          absl::StrFormat("module_%04d.f.before_optimizations.txt", side == kBefore ? i : kCount - 1 - i),
          absl::StrFormat("HloModule f\nENTRY e {\n x = f32[%d] parameter(0)\n ROOT y = f32[%d] %s(x)\n}\n", 100 + i,
                          100 + i, side == kBefore ? "abs" : "log"));
    }
  }
  const RunPairing pairing = *pairRuns(dumpAt(runs[kBefore].path()), dumpAt(runs[kAfter].path()));
  REQUIRE(pairing.pairs.size() == kCount);
  for (int i = 0; i < kCount; ++i)
    REQUIRE(pairing.pairs[i].timelines[kAfter].id == absl::StrFormat("module_%04d.f", kCount - 1 - i));
}

TEST_CASE("a snapshot is a step only where no stage has its graph") {
  const ScratchFolder folder;
  CHECK(outlineOf(dumpWithFiles(folder, {"module_0001.f.execution_0000.hlo_unoptimized_snapshot.pb",
                                         "module_0001.f.execution_0001.hlo_unoptimized_snapshot.pb",
                                         "17.module_0001.f.execution_0000.hlo_snapshot.pb"})) ==
        Texts{"f: unoptimized_snapshot, snapshot"});
  CHECK(outlineOf(dumpWithFiles(folder, {"module_0001.f.before_optimizations.txt",
                                         "module_0001.f.cpu_after_optimizations.txt"})) == Texts{"f: " + kBothEnds});
}

std::string printedFile(const std::string& name, const std::string& text) {
  return "*** Begin module_0001.f." + name + " ***\n" + text + "\n*** End module_0001.f." + name + " ***\n";
}

TEST_CASE("what XLA dumps to standard output opens as the folder would") {
  const ScratchFolder folder;
  const std::string log = "step 1\n" + printedFile("before_optimizations.txt", hloChain({"abs"})) +
                          printedFile("0000.late passes.after_pipeline-start.before_dce.txt", hloChain({"abs"})) +
                          printedFile("cpu_after_optimizations.txt", hloChain({"negate"})) +
                          printedFile("cpu_after_optimizations-buffer-assignment.txt", "BufferAssignment:") +
                          printedFile("ir-no-opt.ll", "; ModuleID") + "loss 0.5\n";
  const std::string whole = "f: before_optimizations, start of late_passes, after_optimizations";
  SECTION("named, in a folder, or with a prefix on each line") {
    const fs::path file = folder.write("job.out", log);
    CHECK(isDump(file));
    const Dump dump = dumpAt(GENERATE(true, false) ? file : folder.path());
    REQUIRE(outlineOf(dump) == Texts{whole});
    CHECK(*stepBytes(dump.timelines[0].steps[2]) == hloChain({"negate"}) + "\n");
    CHECK(dump.timelines[0].steps[2].costFiles.assignment != nullptr);
    CHECK(outlineOf(dumpAt(folder.write("job.out", absl::StrReplaceAll(log, {{"\n", "\n[rank0]: "}})))) ==
          Texts{whole});
  }
  SECTION("a graph outside the files is kept") {
    CHECK(outlineOf(dumpAt(folder.write("job.out", stableHloChain({"abs"}) + log))) ==
          Texts{whole, "job.out: printed"});
  }
  SECTION("a second process has its own timeline") {
    CHECK(namesOf(dumpAt(folder.write("job.out", log + log)).timelines) == Texts{"f", "f in process 2"});
  }
  SECTION("a file without its closing line is damaged") {
    const Dump dump = dumpAt(folder.write("job.out", log.substr(0, log.find("*** End module_0001.f.cpu"))));
    CHECK(absl::StrContains(readStep(dump.timelines.at(0).steps.at(2)).status().message(), "closing line is missing"));
  }
}

std::string savedGraph(const std::string& name, const std::string& graph) {
  return "[ScheduleSyncTensorsGraph]\n" + name + "TensorsGraphInfo:\n  <module> (loop.py:21)\n\nRoot Hashes: (a1)\n\n" +
         "## BEGIN_GRAPH\n" + graph + "\nGraph Hash: a2\n\n## END_GRAPH\n\n";
}

TEST_CASE("the graphs that PyTorch/XLA saves are a timeline under a launcher's prefix too") {
  const ScratchFolder folder;
  const std::string saved = savedGraph("", hloChain({"abs"})) + savedGraph("Graph Name: eval\n", hloChain({"negate"}));
  const Dump dump =
      dumpAt(folder.write("job.log", "[rank0]:" + absl::StrReplaceAll(saved, {{"\n", "\n[rank0]:"}}) + "\n"));
  REQUIRE(outlineOf(dump) == Texts{"job.log: ScheduleSyncTensorsGraph, eval"});
  const auto module = readStep(dump.timelines[0].steps[1]);
  REQUIRE(module.ok());
  CHECK((*module)->nodes().back().op == "negate");
  CHECK((*module)->warnings().empty());
}

TEST_CASE("the graphs that PyTorch/XLA saves are the steps of a timeline") {
  const ScratchFolder folder;
  const auto chain = GENERATE(&hloChain, &stableHloChain);
  const fs::path file =
      folder.write("save.hlo.0", savedGraph("", chain({"abs"})) +
                                     "#OUTPUT_SHARDING_BEGIN\n\nf32[4] {replicated}\n\n#OUTPUT_SHARDING_END\n" +
                                     savedGraph("Graph Name: eval\n", chain({"negate"})));
  CHECK(isDump(file));
  const Dump dump = dumpAt(GENERATE(true, false) ? file : folder.path());
  REQUIRE(outlineOf(dump) == Texts{"save.hlo.0: ScheduleSyncTensorsGraph, eval"});
  const Step& second = dump.timelines[0].steps[1];
  CHECK(dump.timelines[0].steps[0].file == "save.hlo.0:8");
  CHECK(second.startsAnew);
  CHECK(*stepBytes(second) == chain({"negate"}) + "\n");
}

std::string afterPass(const std::string& header, const std::string& function, const std::string& op) {
  return absl::StrFormat(
      "// -----// IR Dump After %s //----- //\nfunc.func @%s() {\n  \"x.%s\"() : () -> ()\n  return\n}\n\n", header,
      function, op);
}

TEST_CASE("a pass in MLIR's newer headers is called by its flag") {
  const ScratchFolder folder;
  std::string log;
  for (const char* header :
       {"CSEPass: cse", "CanonicalizerPass: canonicalize{a=1  b=f(x) } ('func.func' operation: @f)",
        "(anonymous namespace)::Mine: unknown<(anonymous namespace)::Mine>", "Lower Failed: lower{a=1}"})
    log += afterPass(header, "f", "a");
  CHECK(outlineOf(dumpAt(folder.write("p.log", log))) ==
        Texts{"p.log: cse, canonicalize, (anonymous namespace)::Mine, lower (failed)!"});
}

TEST_CASE("functions that go through a pipeline one by one make one step for each pass") {
  const ScratchFolder folder;
  const std::string log = afterPass("B", "f", "fb") + afterPass("C", "f", "fc") + afterPass("A", "g", "ga") +
                          afterPass("B", "g", "gb") + afterPass("B", "g", "gbb") + afterPass("C", "g", "gc");
  const Timeline timeline = dumpAt(folder.write("p.log", log)).timelines.at(0);
  CHECK(titlesOf(timeline) == Texts{"A", "B", "B", "C"});
  Texts ops;
  for (const Step& step : timeline.steps) {
    ops.emplace_back();
    const std::shared_ptr<const Module> module = *readStep(step);
    for (const Node& node : module->nodes()) {
      if (node.op.view().starts_with("x.")) ops.back() += node.op.str() + ";";
    }
  }
  CHECK(ops == Texts{"x.fb;x.ga;", "x.fb;x.gb;", "x.fb;x.gbb;", "x.fc;x.gc;"});
}

std::string behindPrefix(const std::string& prefix, const std::string& text) {
  return prefix + absl::StrReplaceAll(text.substr(0, text.size() - 1), {{"\n", "\n" + prefix}}) + "\n";
}

TEST_CASE("a pass log has the same steps behind a prefix") {
  const ScratchFolder folder;
  const std::string log =
      afterPass("A", "f", "fa") + afterPass("B", "f", "fb") + afterPass("A", "g", "ga") + afterPass("B", "g", "gb");
  const Dump dump = dumpAt(folder.write("p.log", behindPrefix(GENERATE("2026-03-01T10:00:00.1Z ", " 0: "), log)));
  CHECK(outlineOf(dump) == Texts{"p.log: A, B"});
  CHECK(dump.warnings.empty());
}

TEST_CASE("a part of a graph between a log's steps gets a warning, and one quoted line does not") {
  const ScratchFolder folder;
  const std::string steps = afterPass("A", "f", "a") + afterPass("B", "f", "b");
  const std::string part = GENERATE(as<std::string>(), "  %1 = x.abs %0 : f32\n}\n", "result: module {\n}\n",
                                    "0: ENTRY e {\n0: }\n", "got 'module {\\n}'\n");
  const auto warningAt = [&](std::ptrdiff_t line) {
    return Texts{absl::StrFormat(
        "%s:%d: this looks like part of a graph, but belongs to no step; save it in a file of its own, or delete it",
        (folder.path() / "p.log").string(), line)};
  };
  CHECK(dumpAt(folder.write("p.log", part + steps)).warnings == warningAt(1));
  CHECK(dumpAt(folder.write("p.log", steps + "done\n" + part)).warnings ==
        warningAt(std::ranges::count(steps, '\n') + 2));
  CHECK(dumpAt(folder.write("p.log", steps + "a.mlir:1:1: warning: odd\nmodule {\n^\n")).warnings.empty());
}

TEST_CASE("XLA's output gets a warning if it is cut within a file that is no step") {
  const ScratchFolder folder;
  const std::string stage = "module_0001.f.after_optimizations.txt ***\n";
  const std::string log =
      "*** Begin " + stage + hloChain({}) + "*** End " + stage + "*** Begin module_0001.f.ir.ll ***\n";
  const fs::path file = folder.write("out.log", log + "define");
  CHECK(dumpAt(file).warnings ==
        Texts{absl::StrFormat("%s, text from line %d: its closing line is missing: the log is cut short, or several "
                              "writers mixed their lines; give each a file",
                              file.string(), std::ranges::count(log, '\n') + 1)});
}

TEST_CASE("a log in a folder is a step whatever its prefix, unless it only quotes an instruction") {
  const ScratchFolder folder;
  const std::string graph = GENERATE(hloChain({"abs"}), stableHloChain({"abs"}));
  folder.write("a.hlo", hloChain({}));
  folder.write("b.log", "starting\n" + behindPrefix(GENERATE("trainer-1  | ", "[1,0]<stdout>:"), graph));
  folder.write("c.log", "folding is slow:\n  %y = f32[] sine(%x)\n\ndone\n");
  CHECK(filesOf(dumpAt(folder.path()).timelines.at(0)) == Texts{"a.hlo", "b.log"});
}

TEST_CASE("a linked folder is searched once, and a cycle not at all") {
  const ScratchFolder folder;
  dumpWithFiles(folder, {"store/module_0001.f.before_optimizations.txt", "other/module_0001.g.before_optimizations.txt",
                         "dump/own/module_0001.h.before_optimizations.txt"});
  for (const auto& [link, target] : NamedTexts{{"dump/a", "../store"},
                                               {"dump/b", "../store"},
                                               {"dump/latest", "own"},
                                               {"dump/up", ".."},
                                               {"store/back", "../dump"},
                                               {"store/self", "."}})
    fs::create_directory_symlink(target, folder.path() / link);
  const Dump dump = dumpAt(folder.path() / "dump");
  REQUIRE(namesOf(dump.timelines) == Texts{"f", "h"});
  CHECK(dump.timelines[0].id == "a/module_0001.f");
  CHECK(dump.timelines[1].id == "own/module_0001.h");
  CHECK(dump.warnings.empty());
}

TEST_CASE("the folders on the way to an archive's dump may start with a dot, and those within it are hidden") {
  const ScratchFolder folder;
  const std::string start = GENERATE("../d/", "../../", ".dump/", "./", "/home/me/.cache/d/");
  const Dump dump = dumpAt(writeArchive(folder, GENERATE("a.tar.gz", "a.zip"),
                                        {{start + "1.hlo", hloChain({})},
                                         {start + "2.hlo", hloChain({"abs"})},
                                         {start + ".ipynb_checkpoints/1.hlo", hloChain({})},
                                         {start + ".git/pack.zip", ""}}));
  REQUIRE(dump.timelines.size() == 1);
  CHECK(filesOf(dump.timelines[0]) == Texts{"1.hlo", "2.hlo"});
  CHECK(dump.warnings.empty());
}

}  // namespace
}  // namespace opdiff::test
