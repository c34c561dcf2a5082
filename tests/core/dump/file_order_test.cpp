#include "core/dump/scan/file_order.h"

#include <chrono>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

namespace fs = std::filesystem;

bool comesFirst(const fs::path& early, const fs::path& late) {
  const std::array expected{early, late};
  return orderPair(early, late) == expected && orderPair(late, early) == expected;
}

bool isTie(const fs::path& a, const fs::path& b) { return orderPair(a, b)[0] == a && orderPair(b, a)[0] == b; }

TEST_CASE("any two files of a real dump are put in the compiler's order") {
  const std::string dump = GENERATE("xla_passes", "grappler_passes", "runtime_passes");
  std::istringstream lines(contentsOf(sourcePath("tests/data/dump/" + dump + ".order.txt")));
  std::vector<std::string> names;
  for (std::string name; std::getline(lines, name);) names.push_back(name);
  REQUIRE(names.size() > 10);

  std::vector<std::pair<std::string, std::string>> misordered;
  for (std::size_t late = 0; late < names.size(); ++late) {
    for (std::size_t early = 0; early < late; ++early) {
      if (!comesFirst(names[early], names[late])) misordered.emplace_back(names[early], names[late]);
    }
  }
  CHECK(misordered.empty());
}

TEST_CASE("stages are found in other backends' and encodings' names") {
  CHECK(comesFirst("module_0036.a_f_.1660.before_optimizations.hlo.pb", "module_0036.a_f_.1660.0003.p.after_dce.txt"));
  CHECK(
      comesFirst("module_0036.a_f_.1660.0003.p.after_dce.txt", "module_0036.a_f_.1660.0010.p.after_cse.before_x.txt"));
  CHECK(comesFirst("module_0001.f.0120.p.after_dce.txt.gz", "module_0001.f.sm_8.0_gpu_after_optimizations.txt"));
  CHECK(comesFirst("module_0001.f.after_optimizations.txt", "module_0001.f.after_codegen.txt"));
}

TEST_CASE("an unknown Grappler pass is placed only within its iteration") {
  const fs::path custom = "after_MetaOptimizer_iteration_0_acme_pass_140736041881552.pb";
  CHECK(comesFirst("before_MetaOptimizer_iteration_0_140736041881552.pb", custom));
  CHECK(comesFirst(custom, "after_MetaOptimizer_iteration_0_140736041881552.pb"));
  CHECK(isTie(custom, "after_MetaOptimizer_iteration_0_remapper_140736041881552.pb"));
}

TEST_CASE("words in names and folders order other files") {
  CHECK(comesFirst("before.pbtxt", "after.pbtxt"));
  CHECK(comesFirst("graphOld.pb", "graphNew.pb"));
  CHECK(comesFirst("10k.base.txt", "10k.base.optimized.txt"));
  CHECK(comesFirst("first.pb.txt", "second.pb.txt"));
  CHECK(comesFirst("model.pb", "model_edited.pb"));
  CHECK(comesFirst("run_before/module_0009.f.before_optimizations.txt",
                   "run_after/module_0001.f.before_optimizations.txt"));
  CHECK(isTie("folder.pb", "renewal.pb"));
}

TEST_CASE("time orders files whose names say nothing") {
  const ScratchFolder folder;
  const auto writeAt = [&](const char* name, int second) {
    fs::path file = folder.write(name, "");
    fs::last_write_time(file, fs::last_write_time(folder.write("clock", "")) - std::chrono::seconds(100 - second));
    return file;
  };
  CHECK(comesFirst(writeAt("z.pb", 10), writeAt("a.pb", 20)));
  CHECK(comesFirst(writeAt("old.pb", 20), writeAt("new.pb", 10)));
  fs::last_write_time(folder.path() / "a.pb", fs::last_write_time(folder.path() / "z.pb"));
  CHECK(isTie(folder.path() / "z.pb", folder.path() / "a.pb"));
}

TEST_CASE("a side file leads to its module") {
  const ScratchFolder folder;
  for (const char* name : {"module_0007.jit_f.before_optimizations.hlo.pb", "module_0007.jit_f.0003.p.after_dce.txt",
                           "module_0007.jit_f.cpu_after_optimizations.hlo.pb", "module_0007.jit_f.snapshot.-50128.pb",
                           "module_0007.jit_f.cpu_after_optimizations.txt",
                           "module_0007.jit_f.cpu_after_optimizations-buffer-assignment.txt",
                           "module_0007.jit_g.after_codegen.txt", "module.mlir"}) {
    folder.write(name, "");
  }
  const auto moduleOf = [&](const std::string& name) {
    return moduleOfSideFile(folder.path() / name).value_or("none").filename().string();
  };
  for (const char* ending : {"cpu_after_optimizations-buffer-assignment.txt", "debug_options",
                             "cpu_after_optimizations-memory-usage-report.txt", "cpu_after_optimizations.dot",
                             "broadcast.9_elemental_kernel_module.ir-with-opt.ll", "obj-file.part_09.o",
                             "wrapped_broadcast_kernel_module-post-lowering.mlir"}) {
    CHECK(moduleOf(std::string("module_0007.jit_f.") + ending) == "module_0007.jit_f.cpu_after_optimizations.txt");
  }
  CHECK(moduleOf("module_0007.jit_f.before_optimizations.dot") == "module_0007.jit_f.before_optimizations.hlo.pb");
  CHECK(moduleOf("topology.pb") == "module.mlir");
  CHECK(moduleOf("module_0007.jit_f.0003.p.after_dce.txt") == "none");
  CHECK(moduleOf("module_0007.jit_f.snapshot.-50128.pb") == "none");
  CHECK(moduleOf("module_0008.jit_f.debug_options") == "none");
  CHECK(moduleOf("notes.txt") == "none");
}

}  // namespace
}  // namespace opdiff::test
