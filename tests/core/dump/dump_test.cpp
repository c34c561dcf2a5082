#include "core/dump/dump.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "core/dump/blame/name_search.h"
#include "core/dump/step_reader.h"
#include "core/dump/whole_compilation.h"
#include "core/read/read_file.h"
#include "tests/core/dump/dump_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMlir = "module {\n  func.func @main() {\n    return\n  }\n}\n";

Dump dumpOfNames(const ScratchFolder& folder, const Texts& names) {
  for (const std::string& name : names) folder.write(name, name.ends_with(".mlir") ? kMlir : hloChain({"negate"}));
  return dumpAt(folder.path());
}

Texts trueOrder(const std::string& dump) {
  return absl::StrSplit(contentsOf(sourcePath("tests/data/dump/" + dump + ".order.txt")), '\n', absl::SkipEmpty());
}

std::vector<Texts> sortedFileLists(const Dump& dump) {
  std::vector<Texts> lists;
  lists.reserve(dump.timelines.size());
  for (const Timeline& timeline : dump.timelines) lists.push_back(filesOf(timeline));
  std::ranges::sort(lists);
  return lists;
}

TEST_CASE("an XLA folder lists one step for each stage, led by JAX's input, without side files") {
  const ScratchFolder folder;
  const std::string input =
      GENERATE("jit_f_1798174542356/module.mlir", "module_0007.jit_f/module.mlir", "jax_ir0003_jit_f_compile.mlir");
  const Texts steps{input,
                    "module_0007.jit_f.before_optimizations.txt",
                    "module_0007.jit_f.0000.simplification.after_pipeline-start.before_algsimp.txt",
                    "module_0007.jit_f.0001.simplification.after_algsimp.before_dce.hlo.pb",
                    "module_0007.jit_f.0002.copy-insertion.after_removing_copies.txt",
                    "module_0007.jit_f.sm_9.0a_gpu_after_optimizations.txt"};
  dumpOfNames(folder, steps);
  const Dump dump = dumpOfNames(
      folder, {"module_0007.jit_f.before_optimizations.hlo.pb",
               "module_0007.jit_f.sm_9.0a_gpu_after_optimizations-buffer-assignment.txt",
               "module_0007.jit_f.kernel-pre-optimization.mlir", "module_0007.jit_f.snapshot.-12.pb", "topology.pb"});
  REQUIRE(namesOf(dump.timelines) == Texts{"jit_f"});
  CHECK(dump.timelines[0].id == "module_0007.jit_f");
  CHECK(filesOf(dump.timelines[0]) == steps);
  CHECK(titlesOf(dump.timelines[0]) == Texts{"input", "before_optimizations", "start of simplification", "algsimp",
                                             "copy-insertion: removing_copies", "after_optimizations"});
  CHECK(dump.skippedFiles == 5);
}

TEST_CASE("TPU stages, and stages that no rule knows, find their place") {
  const ScratchFolder folder;
  const Dump dump = dumpOfNames(
      folder,
      {"module_0001.jit_f.cl_81.before_optimizations.txt", "module_0001.jit_f.cl_81.before_spmd_partitioning.txt",
       "module_0001.jit_f.cl_81.after_codegen.txt", "module_0001.jit_f.cl_81.after_optimizations.txt"});
  REQUIRE(namesOf(dump.timelines) == Texts{"jit_f"});
  CHECK(titlesOf(dump.timelines[0]) ==
        Texts{"before_optimizations", "before_spmd_partitioning", "after_optimizations", "after_codegen"});
}

TEST_CASE("a step is not put down to its pass if passes before it were not dumped") {
  const ScratchFolder folder;
  const Dump dump = dumpOfNames(folder, {"module_0001.f.0000.late.after_layout.before_fusion.txt",
                                         "module_0001.f.0001.late.after_fusion.before_cse.txt"});
  CHECK(titlesOf(dump.timelines.at(0)) == Texts{"up to layout", "fusion"});
}

TEST_CASE("modules come largest first, under names without counters") {
  const ScratchFolder folder;
  folder.write("module_0001.jit_f.before_optimizations.txt", hloChain({}));
  folder.write("module_0003.jit_f.before_optimizations.txt", hloChain({"abs", "negate"}));
  folder.write("module_0005.a_inference_step_64__XlaMustCompile_true_config_proto_13_.166.before_optimizations.txt",
               hloChain({"abs"}));
  const Dump dump = dumpAt(folder.path());
  CHECK(namesOf(dump.timelines) == Texts{"jit_f #2", "step", "jit_f"});
  CHECK(findTimelines(dump, "jit_f") == std::vector<std::size_t>{2});
  CHECK(findTimelines(dump, "module_0003") == std::vector<std::size_t>{0});
  CHECK(findTimelines(dump, "other").empty());
}

TEST_CASE("a timeline's number skips one that another has in its own name") {
  const ScratchFolder folder;
  const Dump dump =
      dumpOfNames(folder, {"a/module_0001.f #2.before_optimizations.txt", "b/module_0002.f.before_optimizations.txt",
                           "b/module_0003.f.before_optimizations.txt"});
  CHECK(namesOf(dump.timelines) == Texts{"f #2", "f", "f #3"});
}

TEST_CASE("JAX's own dump has a timeline for each function") {
  const ScratchFolder folder;
  const Dump dump = dumpOfNames(
      folder, {"jax_ir0002_jit_f_export.mlir", "jax_ir0000_jit_f_compile.mlir", "jax_ir0001_jit_g_compile.mlir"});
  REQUIRE(namesOf(dump.timelines) == Texts{"jit_f", "jit_g"});
  CHECK(titlesOf(dump.timelines[0]) == Texts{"input: compile", "input: export"});
}

TEST_CASE("TensorFlow's dumps are in the order of its log, whatever became of their times") {
  const std::string name = GENERATE("grappler_passes", "runtime_passes", "grappler_shared_id");
  const Texts order = trueOrder(name);
  std::vector<Texts> expected{order};
  // Three graphs, of which the last two have one id, and the second is too small to optimise.
  if (name == "grappler_shared_id") {
    expected = {{order.begin(), order.begin() + 32}, {order[32]}, {order.begin() + 33, order.end()}};
  }
  std::ranges::sort(expected);
  const Dump packed = dumpAt(sourcePath("tests/data/dump/" + name + ".tar.xz"));
  CHECK(sortedFileLists(packed) == expected);

  const auto gap = std::chrono::milliseconds(GENERATE(0, 1, -1));
  const ScratchFolder folder;
  std::map<std::string, Step> byName;
  for (const Timeline& timeline : packed.timelines) {
    for (const Step& step : timeline.steps) byName[step.file] = step;
  }
  auto time = fs::file_time_type::clock::now();
  for (const auto& [file, step] : byName) fs::last_write_time(folder.write(file, *stepBytes(step)), time += gap);
  CHECK(sortedFileLists(dumpAt(folder.path())) == expected);
}

TEST_CASE("JAX's random number generators come after the user's module, however large they are") {
  const ScratchFolder folder;
  folder.write("module_0001.jit__normal.before_optimizations.txt", hloChain({"negate", "abs", "sine", "cosine"}));
  folder.write("module_0003.jit__threefry_split.before_optimizations.txt", hloChain({"negate", "abs", "sine"}));
  folder.write("module_0005.jit_normalise.before_optimizations.txt", hloChain({"negate"}));
  folder.write("module_0007.jit_random_walk.before_optimizations.txt", hloChain({"negate", "abs", "sine"}));
  folder.write("module_0009.jit_gamma.before_optimizations.txt", hloChain({"negate", "abs"}));
  CHECK(namesOf(dumpAt(folder.path()).timelines) ==
        Texts{"jit_random_walk", "jit_gamma", "jit_normalise", "jit__normal", "jit__threefry_split"});
}

TEST_CASE("a whole compilation runs from the compiler's own first step to the last that can be read") {
  const ScratchFolder folder;
  folder.write("module_0001.f/module.mlir", stableHloChain({"negate"}));
  folder.write("module_0001.f.before_optimizations.txt", hloChain({"negate"}));
  const auto ends = [&] {
    StepCache cache;
    return *wholeCompilationOf(dumpAt(folder.path()).timelines.front(), cache);
  };
  CHECK(ends() == Sided<std::size_t>{1, 1});
  folder.write("module_0001.f.0000.main.after_dce.before_cse.txt", hloChain({"abs"}));
  CHECK(ends() == Sided<std::size_t>{1, 2});
  folder.write("module_0001.f.0001.main.after_cse.before_fusion.txt", "HloModule m\nENTRY e {\n a = f32[");
  CHECK(ends() == Sided<std::size_t>{1, 2});
}

TEST_CASE("Grappler's timelines bear their functions' names") {
  CHECK(namesOf(dumpAt(sourcePath("tests/data/dump/grappler_passes.tar.xz")).timelines) == Texts{"caller of block"});
  const ScratchFolder folder;
  folder.write(
      "before_MetaOptimizer_iteration_0_111111.pbtxt",
      "node { name: 'x' op: '_Arg' } node { name: 'call' op: 'PartitionedCall' input: 'x' } library { function { "
      "signature { name: '__inference_inner_25' input_arg { name: 'a' } } "
      "node_def { name: 'Relu' op: 'Relu' input: 'a' } } }");
  folder.write("before_MetaOptimizer_iteration_0_222222.pbtxt",
               "node { name: 'a' op: '_Arg' } node { name: 'Relu' op: 'Relu' input: 'a' }");
  folder.write("before_MetaOptimizer_iteration_0_333333.pbtxt",
               "node { name: 'a' op: '_Arg' } node { name: 'encoder/Tanh' op: 'Tanh' input: 'a' }");
  const Dump dump = dumpAt(folder.path());
  CHECK(namesOf(dump.timelines) == Texts{"unnamed graph", "encoder", "inner"});
  folder.write("after_MetaOptimizer_iteration_0_222222.pbtxt", "node { name: 'a' op: '_Arg' }");
  CHECK(namesOf(rescanDump(dump)->timelines) == namesOf(dump.timelines));
}

TEST_CASE("graphs that Grappler optimised at one address are told apart") {
  const std::vector<Texts> graphs{
      {"before_MetaOptimizer_iteration_0_123456.pbtxt", "after_MetaOptimizer_iteration_0_remapper_123456.pbtxt",
       "after_MetaOptimizer_iteration_0_123456.pbtxt", "before_MetaOptimizer_iteration_0_123456_1.pbtxt",
       "after_MetaOptimizer_iteration_0_123456_1.pbtxt", "after_MetaOptimizer_123456.pbtxt"},
      {"before_MetaOptimizer_iteration_0_123456_2.pbtxt", "after_MetaOptimizer_iteration_0_remapper_123456_1.pbtxt",
       "after_MetaOptimizer_iteration_0_123456_2.pbtxt", "before_MetaOptimizer_iteration_0_123456_3.pbtxt",
       "after_MetaOptimizer_iteration_0_123456_3.pbtxt", "after_MetaOptimizer_123456_1.pbtxt"}};
  const auto gap = std::chrono::milliseconds(GENERATE(0, 1, -1));
  const ScratchFolder folder;
  auto time = fs::file_time_type::clock::now();
  for (const Texts& names : graphs) {
    for (const std::string& name : names) fs::last_write_time(folder.write(name, ""), time += gap);
  }
  CHECK(sortedFileLists(dumpAt(folder.path())) == graphs);
}

TEST_CASE("times order the Grappler passes that no rule knows") {
  const Texts names{
      "before_MetaOptimizer_iteration_0_123456.pbtxt", "after_MetaOptimizer_iteration_0_remapper_123456.pbtxt",
      "after_MetaOptimizer_iteration_0_plugin_123456.pbtxt", "after_MetaOptimizer_iteration_0_123456.pbtxt"};
  const ScratchFolder folder;
  auto time = fs::file_time_type::clock::now();
  for (const std::string& name : names) fs::last_write_time(folder.write(name, ""), time += std::chrono::seconds(1));
  CHECK(sortedFileLists(dumpAt(folder.path())) == std::vector<Texts>{names});
}

TEST_CASE("each of a function's several partitions has a timeline") {
  const ScratchFolder folder;
  const Dump dump = dumpOfNames(folder, {"__inference_f_5.0000.main.initial.pbtxt",
                                         "__inference_f_5_partition__job:a_device:CPU:0.0000.main.before.pbtxt",
                                         "__inference_f_5_partition__job:a_device:GPU:0.0000.main.before.pbtxt"});
  CHECK(namesOf(dump.timelines) == Texts{"f", "f on CPU:0", "f on GPU:0"});
}

TEST_CASE("a plain folder is in natural order, and keeps a damaged graph but no other file") {
  const ScratchFolder folder;
  folder.write("notes.txt", "what I tried");
  folder.write("weights.pb", "\x01\x02");
  folder.write("3_cut.hlo", "");
  const Dump dump = dumpOfNames(folder, {"10_dce.hlo", "2_cse.hlo", "1_start.txt", ".hidden.hlo"});
  REQUIRE(dump.timelines.size() == 1);
  CHECK(titlesOf(dump.timelines[0]) == Texts{"start", "cse", "cut", "dce"});
  CHECK(dump.skippedFiles == 2);
}

TEST_CASE("named files make one timeline, wherever they lie") {
  const ScratchFolder folder;
  const auto dump = openDump(
      {folder.write("v10/g.hlo", "?"), folder.write("v9/g.hlo", hloChain({})), folder.write("v1/g.hlo", hloChain({}))});
  REQUIRE(dump.ok());
  CHECK(filesOf(dump->timelines.at(0)) == Texts{"v1/g.hlo", "v9/g.hlo", "v10/g.hlo"});
}

TEST_CASE("an archive lists as its folder, and gives back each step's bytes") {
  const ScratchFolder folder;
  NamedTexts members{{"__MACOSX/run/._1.hlo", "?"}};
  for (const auto& [pass, text] : storyPasses())
    members.emplace_back("run/" + std::to_string(members.size()) + ".hlo", text);
  const fs::path archive =
      writeArchive(folder, GENERATE("a.tar", "a.tar.gz", "a.tar.bz2", "a.tar.xz", "a.zip"), members);
  CHECK(isDump(archive));
  const Timeline timeline = dumpAt(archive).timelines.at(0);
  REQUIRE(filesOf(timeline) == Texts{"1.hlo", "2.hlo", "3.hlo", "4.hlo", "5.hlo", "6.hlo", "7.hlo"});
  for (std::size_t i = 0; i < timeline.steps.size(); ++i) CHECK(*stepBytes(timeline.steps[i]) == members[i + 1].second);
  CHECK_FALSE(stepPath(timeline.steps[0]));
}

TEST_CASE("an archive that is cut short keeps its first steps, and says so") {
  const ScratchFolder folder;
  const fs::path archive = writeArchive(folder, "a.tar", {{"1.hlo", hloChain({})}, {"2.hlo", hloChain({"abs"})}});
  fs::resize_file(archive, 3 * 512 + 20);
  const Dump dump = dumpAt(archive);
  REQUIRE(dump.warnings.size() == 1);
  CHECK(dump.warnings[0].starts_with(archive.string() + ": the file is cut short"));
  CHECK(readStep(dump.timelines.at(0).steps.at(0)).ok());
  CHECK_FALSE(readStep(dump.timelines.at(0).steps.at(1)).ok());
}

constexpr const char* kPassLog = R"(a warning
// -----// IR Dump After Inliner (inline) //----- //
module {
  func.func @a() {
    return
  }
  func.func @b() {
    return
  }
}

// -----// IR Dump After CSE (cse) ('func.func' operation: @a) //----- //
func.func @a() {
  "x.a"() : () -> ()
  return
}

// -----// IR Dump After CSE (cse) //----- //
func.func @b() {
  "x.b"() : () -> ()
  return
}
another warning
// -----// IR Dump After Lower Failed (lower) //----- //
func.func @b() {
  return
}
)";

TEST_CASE("a pass log has a whole module for each pass, though it prints functions one by one") {
  const ScratchFolder folder;
  const fs::path log = folder.write("passes.log", kPassLog);
  const Timeline timeline = dumpAt(GENERATE(true, false) ? log : folder.path()).timelines.at(0);
  CHECK(filesOf(timeline) == Texts{"passes.log:2", "passes.log:12", "passes.log:24"});
  CHECK(titlesOf(timeline) == Texts{"inline", "cse", "lower (failed)"});
  CHECK(timeline.isUnfinished);
  std::vector<Texts> ops;
  for (const Step& step : timeline.steps) {
    const auto module = readStep(step);
    REQUIRE(module.status() == absl::OkStatus());
    ops.emplace_back();
    for (const Node& node : (*module)->nodes()) {
      if (node.op.view().starts_with("x.")) ops.back().push_back(node.op.str());
    }
  }
  CHECK(ops == std::vector<Texts>{{}, {"x.a", "x.b"}, {"x.a"}});
}

TEST_CASE("one graph is no dump, however it is wrapped") {
  const ScratchFolder folder;
  CHECK(isDump(folder.path()));
  CHECK(isDump(folder.write("passes.log", kPassLog)));
  CHECK_FALSE(isDump(folder.write("one.mlir", std::string("// -----// IR Dump After CSE (cse) //----- //\n") + kMlir)));
  CHECK_FALSE(isDump(folder.write("model/saved_model.pb", "").parent_path()));
  CHECK_FALSE(isDump(writeArchive(folder, "model.zip", {{"m/saved_model.pb", ""}, {"m/variables/a", ""}})));
  CHECK_FALSE(isDump(writeArchive(folder, "one.tar", {{"a.hlo", hloChain({})}})));
  CHECK_FALSE(isDump(sourcePath("tests/data/tf/constants.pb.xz")));
  CHECK_FALSE(isDump(folder.path() / "missing"));
}

TEST_CASE("a step takes its elided constants from its proto, and keeps the lines of its text") {
  const ScratchFolder folder;
  for (const std::string extension : {"txt", "hlo.pb"}) {
    folder.write("module_0001.f.before_optimizations." + extension,
                 contentsOf(sourcePath("tests/data/hlo/constants.before." + extension)));
  }
  const auto module = *readStep(dumpAt(folder.path()).timelines.at(0).steps.at(0));
  const auto proto = *readFile(sourcePath("tests/data/hlo/constants.before.hlo.pb"));
  const NodeId node = findNamedNode(*module, "constant.11").value_or(0);
  const Attribute& literal = *module->findAttribute(node, "literal");
  CHECK(literal.isKnown());
  CHECK(literal.value == proto->findAttribute(findNamedNode(*proto, "constant.11").value_or(0), "literal")->value);
  CHECK(module->node(node).origin.line == 40);
}

TEST_CASE("scanning again keeps the steps whose files are as they were") {
  const ScratchFolder folder;
  const Dump empty = dumpAt(folder.path());
  CHECK(empty.timelines.empty());
  writePasses(folder, "module_0001.f", {{"a", hloChain({})}, {"b", "HloModule"}});
  const Dump first = *rescanDump(empty);
  CHECK(rescanDump(first)->timelines == first.timelines);

  folder.write(first.timelines.at(0).steps.at(1).file, hloChain({"abs"}));
  folder.write("module_0001.f.cpu_after_optimizations.txt", hloChain({"abs"}));
  const Timeline grown = rescanDump(first)->timelines.at(0);
  REQUIRE(grown.steps.size() == 3);
  CHECK(grown.steps[0] == first.timelines[0].steps[0]);
  CHECK_FALSE(grown.steps[1] == first.timelines[0].steps[1]);
}

TEST_CASE("the cache keeps the four modules last asked for") {
  const ScratchFolder folder;
  writePasses(folder, "module_0001.f", storyPasses());
  const std::vector<Step> steps = dumpAt(folder.path()).timelines.at(0).steps;
  StepCache cache;
  const auto first = *cache.read(steps[0]);
  const auto second = *cache.read(steps[1]);
  for (const std::size_t step : {2, 3, 0, 4}) REQUIRE(cache.read(steps[step]).ok());
  CHECK(*cache.read(steps[0]) == first);
  CHECK(*cache.read(steps[1]) != second);
}

}  // namespace
}  // namespace opdiff::test
