// Folders and archives of ONNX and TensorFlow Lite models.
#include <absl/strings/str_format.h>

#include <nlohmann/json.hpp>

#include "tests/app/cli/program.h"
#include "tests/app/cli/run_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// In ONNX's text form. Its one weight lies in `data`.
std::string onnxStage(const std::string& op, const std::string& data) {
  return absl::StrFormat(R"(ir_version: 9
opset_import { version: 18 }
graph {
  node { name: "scale" op_type: "%s" input: "x" input: "w" output: "y" }
  initializer { name: "w" dims: 2 data_type: 2 data_location: EXTERNAL external_data { key: "location" value: "%s" } }
  input { name: "x" }
  output { name: "y" }
}
)",
                         op, data);
}

NamedTexts onnxStages(const std::string& lastWeights) {
  return {{"0_export.onnx", onnxStage("Add", "0.data")},    {"0.data", "\1\2"},
          {"1_optimised.onnx", onnxStage("Mul", "1.data")}, {"1.data", "\1\2"},
          {"2_tuned.onnx", onnxStage("Mul", "2.data")},     {"2.data", lastWeights}};
}

TEST_CASE("a folder of ONNX stages is a timeline, with their external data", "[stages]") {
  const ScratchFolder folder;
  writeRun(folder, "a", onnxStages("\1\3"));
  writeRun(folder, "b", onnxStages("\1\4"));
  const auto listing = nlohmann::json::parse(opdiffIn(folder, "passes a --json").out);
  std::vector<std::string> steps;
  for (const auto& step : listing["timelines"][0]["steps"])
    steps.push_back(step["pass"].get<std::string>() + " " +
                    (step["summary"].is_null() ? "-" : step["summary"]["changed"].dump()));
  CHECK(steps == std::vector<std::string>{"export -", "optimised 1", "tuned 1"});

  const auto blame = nlohmann::json::parse(opdiffIn(folder, "blame a scale --json").out);
  REQUIRE(blame["history"].size() == 2);
  CHECK(blame["history"][1]["pass"] == "optimised");
  CHECK(blame["history"][1]["event"] == "changed");

  CHECK(verdictIn(folder, "a a") == "0 identical");
  CHECK(verdictIn(folder, "a b") == "1 different");
  writeArchive(folder, "a.tar", onnxStages("\1\3"));
  CHECK(opdiffIn(folder, "passes a.tar a.tar").out.find("only if that holds one model; unpack it") !=
        std::string::npos);
}

TEST_CASE("a folder or an archive stands for its only model", "[stages]") {
  const ScratchFolder folder;
  const NamedTexts model{{"net.onnx", onnxStage("Add", "net.data")}, {"net.data", "\1\2"}, {"config.json", "{}"}};
  writeRun(folder, "model", model);
  writeArchive(folder, "model.zip", model);
  CHECK(opdiffIn(folder, "diff model model.zip").out.starts_with("identical"));
  folder.write("model/net.data", "\1\3");
  CHECK(opdiffIn(folder, "diff model model.zip").status == 1);
  CHECK(verdictIn(folder, "model model.zip") == "1 different");
  folder.write("model/int8/net.tflite", contentsOf(sourcePath("tests/data/tflite/conv.int8.tflite")));
  CHECK(opdiffIn(folder, "diff model model.zip").status == 2);
}

TEST_CASE("ONNX is not compared with TensorFlow Lite", "[stages]") {
  const ScratchFolder folder;
  writeRun(folder, "m",
           {{"a.onnx", onnxStage("Add", "a.data")},
            {"a.data", "\1\2"},
            {"b.tflite", contentsOf(sourcePath("tests/data/tflite/conv.int8.tflite"))}});
  const Outcome outcome = opdiffIn(folder, "diff m/a.onnx m/b.tflite");
  CHECK(outcome.status == 2);
  CHECK(outcome.errors ==
        "opdiff: m/a.onnx and m/b.tflite: cannot compare ONNX with TensorFlow Lite: their ops differ "
        "throughout. Give two graphs of one family\n");
}

}  // namespace
}  // namespace opdiff::test
