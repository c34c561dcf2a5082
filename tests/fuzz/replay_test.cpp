#include <filesystem>
#include <string>
#include <utility>

#include "tests/core/read/reading.h"
#include "tests/fuzz/harnesses.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::fuzz {
namespace {

TEST_CASE("each fuzzing harness takes a real file all the way, and refuses an empty one") {
  using Case = std::pair<std::string, std::string>;
  for (const auto& [name, file] : {Case{"hlo_text", "hlo/while_swap.after.txt"},
                                   {"mlir_text", "mlir/scan_while.loc.mlir"},
                                   {"mlir_bytecode", "mlir/conv.mlirbc"},
                                   {"tflite", "tflite/conv.int8.tflite"},
                                   {"onnx", "mutation/onnx/model.onnx"},
                                   {"event_records", "tf/containers/events.xz"},
                                   {"profile", "profile/jax.xplane.pb.xz"},
                                   {"step_records", "profile/gpu_step.pbtxt"},
                                   {"sniffing", "tf/containers/federated.pb"},
                                   {"buffer_proto", "memory/tensorflow.hlo.pb.xz"},
                                   {"dump_names", "dump/xla_passes.order.txt"}}) {
    INFO(name);
    CHECK(harnessNamed(name)(test::dataBytes(file)));
    CHECK_FALSE(harnessNamed(name)(""));
  }
}

TEST_CASE("the harness for side files takes its seeds all the way") {
  for (const std::string name : {"scan", "multiply"}) {
    CHECK(harnessNamed("buffer_text")(test::contentsOf(test::sourcePath("tests/fuzz/seeds/" + name + ".buffers"))));
  }
}

TEST_CASE("a profile or a step with any one byte changed, or cut anywhere, breaks no property", "[profile]") {
  using Case = std::pair<std::string, std::string>;
  for (const auto& [name, file] : {Case{"profile", "devices.xplane.pb"}, {"step_records", "step.run_metadata.pb"}}) {
    const Harness harness = harnessNamed(name);
    const std::string seed = test::contentsOf(test::sourcePath("tests/fuzz/seeds") / file);
    REQUIRE(harness(seed));
    for (std::size_t i = 0; i < seed.size(); ++i) {
      INFO(name << " " << i);
      std::string changed = seed;
      changed[i] = static_cast<char>(changed[i] ^ (1 << i % 8));
      CHECK_NOTHROW(harness(changed));
      CHECK_NOTHROW(harness(std::string_view(seed).substr(0, i)));
    }
  }
}

TEST_CASE("a file that withholds a value breaks no property") {
  CHECK(harnessNamed("hlo_text")("HloModule m\nENTRY e { ROOT c = f32[99] constant({...}) }"));
}

TEST_CASE("what the fuzzers found breaks no property any more") {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(test::sourcePath("tests/fuzz/findings"))) {
    if (!entry.is_regular_file()) continue;
    INFO(entry.path());
    CHECK_NOTHROW(harnessNamed(entry.path().parent_path().filename().native())(test::contentsOf(entry.path())));
  }
}

}  // namespace
}  // namespace opdiff::fuzz
