#include <filesystem>
#include <fstream>

#include "core/read/read_file.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/reading.h"
#include "tests/core/read/tflite/model_writer.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

std::string typeOfWeight(const OneOperator& model) {
  const auto module = readContents(model.bytes());
  return typesOf(*module, nodeNamed(*module, "w")).at(0);
}

std::string valueOfWeight(const char* tensor, const char* data) {
  return valueInOp(OneOperator{.w = tensor, .data = data}.bytes(), "constant", "value");
}

TEST_CASE("a TensorFlow Lite type has its dynamic sizes and its quantisation", "[tflite]") {
  CHECK(typeOfWeight({.w = "type: INT8, shape: [1, 2], shape_signature: [-1, 2]"}) == "s8[?,2]");
  CHECK(typeOfWeight({.w = "type: INT16"}) == "s16[]");
  CHECK(typeOfWeight({.w = "type: 99, shape: [2]"}) == "type_99[2]");
  CHECK(typeOfWeight({.w = "type: INT8, shape: [2], quantization: {}"}) == "s8[2]");
  CHECK(typeOfWeight({.w = "type: INT8, shape: [2], quantization: {scale: [0.5], zero_point: [-3]}"}) ==
        "s8<0.5, zero -3>[2]");
}

TEST_CASE("each part of a quantisation counts, and what calibration saw does not", "[tflite]") {
  const auto model = [](const std::string& quantisation) {
    return OneOperator{.w = "type: INT8, shape: [2, 2], quantization: {" + quantisation + "}",
                       .data = "data: [1, 2, 3, 4]"}
        .bytes();
  };
  const std::string plain = model("scale: [1, 2]");
  CHECK(verdictOnModels(plain, model("scale: [1, 3]")) == Verdict::kDifferent);
  CHECK(verdictOnModels(plain, model("scale: [1, 2], zero_point: [0, 1]")) == Verdict::kDifferent);
  CHECK(verdictOnModels(plain, model("scale: [1, 2], quantized_dimension: 1")) == Verdict::kDifferent);
  CHECK(verdictOnModels(plain, model("scale: [1, 2], details_type: CustomQuantization, details: {custom: [1]}")) ==
        Verdict::kDifferent);
  CHECK(verdictOnModels(plain, model("scale: [1, 2], zero_point: [0, 0], min: [-1], max: [1]")) ==
        Verdict::kEquivalent);
}

TEST_CASE("blockwise scales are compared by their values, wherever their tensor is", "[tflite]") {
  const auto model = [](const std::string& index, const char* tensors, const char* scales) {
    return OneOperator{.w = "type: INT4, shape: [1, 4], quantization: {details_type: BlockwiseQuantization, "
                            "details: {zero_points: -1, block_size: 2, scales: " +
                            index + "}}",
                       .moreTensors = tensors,
                       .moreBuffers = scales}
        .bytes();
  };
  const std::string first = model("3", "{type: FLOAT16, shape: [1, 2], buffer: 2}", "{data: [0, 60, 0, 64]}");
  CHECK(valueInOp(first, "constant", "quantization.scales.value") == "{1, 2}");
  CHECK(verdictOnModels(first, model("4", "{}, {type: FLOAT16, shape: [1, 2], buffer: 2}", "{data: [0, 60, 0, 64]}")) ==
        Verdict::kIdentical);
  CHECK(verdictOnModels(first, model("3", "{type: FLOAT16, shape: [1, 2], buffer: 2}", "{data: [0, 60, 0, 66]}")) ==
        Verdict::kDifferent);
}

TEST_CASE("a TensorFlow Lite buffer is read by its tensor's type", "[tflite]") {
  CHECK(valueOfWeight("type: INT4, shape: [3]", "data: [241, 7]") == "{1, -1, 7}");
  CHECK(valueOfWeight("type: INT2, shape: [4]", "data: [228]") == "{0, 1, -2, -1}");
  CHECK(valueOfWeight("type: STRING, shape: [2]", "data: [2,0,0,0, 16,0,0,0, 17,0,0,0, 19,0,0,0, 97,98,99]") ==
        R"({"a", "bc"})");
  CHECK(valueOfWeight("type: INT32, shape: [0]", "") == "{}");
  // These do not fit their types.
  CHECK(valueOfWeight("type: INT32, shape: [2]", "data: [1, 2, 3]").starts_with("3 bytes, hash "));
  CHECK(valueOfWeight("type: STRING, shape: [1]", "data: [1,0,0,0, 12,0,0,0, 99,0,0,0, 97]")
            .starts_with("13 bytes, hash "));
}

TEST_CASE("a TensorFlow Lite weight that the file lacks is withheld", "[tflite]") {
  for (const OneOperator& model :
       {OneOperator{.w = "shape: [2], external_buffer: 1", .data = ""}, OneOperator{.data = ""}})
    CHECK(verdictOnModels(model.bytes(), model.bytes()) == Verdict::kInconclusive);
  const std::string compressed = liteModel(OneOperator().members() + R"(, metadata: [{name: "COMPRESSION_METADATA"}])");
  CHECK(verdictOnModels(compressed, compressed) == Verdict::kInconclusive);
  const OneOperator accelerated{.code = R"(builtin_code: CUSTOM, custom_code: "npu")", .data = ""};
  CHECK(opsOf(*readContents(accelerated.bytes()), "main") == Texts{"input", "scratch", "npu", "output"});
}

TEST_CASE("a buffer may lie after the flatbuffer, but not past the file", "[tflite]") {
  std::string model = OneOperator{.data = "offset: 1000, size: 2"}.bytes();
  model.resize(1000);
  CHECK(verdictOnModels(model + "\1\2", OneOperator().bytes()) == Verdict::kIdentical);
  CHECK(readingCause(model + "\1")
            .ends_with("the file is cut short: it ends at byte 1001, before the end of the 2 bytes "
                       "of data that start at byte 1000; copy or convert the model again"));
  CHECK(readingCause(OneOperator{.data = "offset: 8, size: 18446744073709551615"}.bytes()).find("cut short") !=
        std::string::npos);
}

TEST_CASE("a buffer past the limit on a file's size is read from the file", "[tflite]") {
  const ScratchFolder folder;
  const auto path = folder.write("large.tflite", OneOperator{.data = "offset: 5000000000, size: 2"}.bytes());
  // The gap takes no room on disk.
  std::filesystem::resize_file(path, 5'000'000'000);
  std::ofstream(path, std::ios::binary | std::ios::app) << "\1\3";
  const auto module = valueOf(readFile(path));
  CHECK(attributesOf(*module, nodeNamed(*module, "w")) == Texts{"value={1, 3}"});
}

}  // namespace
}  // namespace opdiff::test
