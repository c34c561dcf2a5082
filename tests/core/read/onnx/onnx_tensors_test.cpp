#include <filesystem>

#include "core/diff/tensor_changes.h"
#include "core/read/read_file.h"
#include "core/read/shared_weights.h"
#include "tests/core/diff/diff_support.h"
#include "tests/core/read/onnx/onnx_text.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

std::string modelOfWeight(const std::string& fields) { return onnxModel(onnxWeight("w", fields) + onnxOutput("w")); }

// "f32[2] {1, 2}"
std::string weightIn(const Module& module, std::string_view name = "w") {
  const NodeId id = nodeNamed(module, name);
  return typesOf(module, id).at(0) + " " + module.findAttribute(id, "value")->value.str();
}

std::string storedIn(const std::string& type, const std::string& location, const std::string& offset = "4") {
  return modelOfWeight(absl::StrFormat(R"(%s data_location: EXTERNAL external_data { key: "location" value: "%s" }
                                          external_data { key: "offset" value: "%s" })",
                                       type, location, offset));
}

TEST_CASE("every ONNX element type reads alike from raw bytes and from its list", "[onnx]") {
  const auto raw = readData("onnx/every_type.raw.onnx");
  CHECK(outlineOf(*readData("onnx/every_type.listed.onnx")) == outlineOf(*raw));
  CHECK(weightIn(*raw, "bfloat16") == "bf16[5] {nan, -0, -inf, 1.5, -2}");
  CHECK(weightIn(*raw, "int4") == "s4[5] {-1, 0, 1, -2, 1}");
  CHECK(weightIn(*raw, "int2") == "s2[5] {-1, 0, 1, -2, 1}");
  CHECK(weightIn(*raw, "uint32") == "u32[5] {1, 0, 1, 1, 0}");
  CHECK(weightIn(*raw, "float8e4m3fnuz") == "f8e4m3fnuz[5] {1, 2, 0.5, 4, 1}");
  CHECK(weightIn(*raw, "string") == "string[2] {\"café\", \"b\"}");
  CHECK(weightIn(*raw, "empty") == "f32[0,3] {}");
  CHECK(raw->typeOf({nodeNamed(*raw, "int4")})->bytes == 3);
}

TEST_CASE("an ONNX Constant's spellings, and a sparse tensor's, give one value", "[onnx]") {
  const auto constant = [](const std::string& key, const std::string& value) {
    return weightIn(*readContents(onnxModel(onnxNode("Constant", "", "w", onnxAttribute(key, value)))));
  };
  CHECK(constant("value_float", "f: 1.5") == "f32[] 1.5");
  CHECK(constant("value_ints", "ints: [1, 2]") == "s64[2] {1, 2}");
  CHECK(constant("value_strings", R"(strings: "a")") == "string[1] \"a\"");
  const auto sparse = [&](const std::string& sizes, const std::string& indices) {
    return constant("sparse_value", "sparse_tensor { dims: " + sizes +
                                        " values { dims: 2 data_type: 1 float_data: [5, 7] } indices { data_type: 7 " +
                                        indices + " } }");
  };
  CHECK(sparse("[2, 3]", "dims: 2 int64_data: [1, 5]") == "f32[2,3] {0, 5, 0, 0, 0, 7}");
  CHECK(sparse("[2, 3]", "dims: [2, 2] int64_data: [0, 1, 1, 2]") == "f32[2,3] {0, 5, 0, 0, 0, 7}");
  CHECK(sparse("[2, 3]", "dims: 2 int64_data: [1, 6]") == "f32[2,3] {...}");
  const std::string huge = sparse("[1000000, 1000000]", "dims: 2 int64_data: [1, 1000002]");
  CHECK(huge == sparse("[1000000, 1000000]", "dims: [2, 2] int64_data: [0, 1, 1, 2]"));
  CHECK(huge != sparse("[1000000, 1000000]", "dims: 2 int64_data: [1, 1000003]"));
}

TEST_CASE("ONNX data that does not fill its shape is withheld", "[onnx]") {
  for (const char* fields :
       {"dims: 3 data_type: 1", "dims: 3 data_type: 1 float_data: [1, 2]", R"(dims: 3 data_type: 22 raw_data: "a")",
        "dims: 1 data_type: 99 int32_data: 1", "dims: 1 data_type: 1 float_data: 1 segment { begin: 0 end: 1 }"}) {
    INFO(fields);
    CHECK(diffOf(modelOfWeight(fields), modelOfWeight(fields))->verdict() == Verdict::kInconclusive);
  }
}

TEST_CASE("ONNX's external data equals the same data inline, and is compared by element", "[onnx]") {
  const ScratchFolder folder;
  // Longer than a block of reading.
  std::string data;
  for (int i = 0; i < 100'001; ++i) data += static_cast<char>('a' + i % 23);
  folder.write("old.data", "head" + data);
  for (const std::string type : {"dims: 100001 data_type: 3", "dims: 200001 data_type: 22"}) {
    CHECK(weightIn(*valueOf(readFile(folder.write("old.onnx", storedIn(type, "old.data"))))) ==
          weightIn(*readContents(modelOfWeight(absl::StrFormat("%s raw_data: \"%s\"", type, data)))));
  }
  data[99'999] = static_cast<char>(data[99'999] + 3);
  folder.write("new.data", "head" + data);
  const auto model = [&](const std::string& name, const std::string& location) {
    return valueOf(readFile(folder.write(name, storedIn("dims: 100001 data_type: 3", location))));
  };
  const DiffPtr diff = valueOf(diffModules({model("old.onnx", "old.data"), model("new.onnx", "new.data")}, {}));
  CHECK(tensorChangeText(*rankedTensorChanges(*diff).at(0)) ==
        "w s8[100001]: 1 of 100,001 elements changed, by up to 3");

  CHECK(sharedWeightsWarning(*model("old.onnx", "old.data"), *model("new.onnx", "new.data")) == std::nullopt);
  CHECK(sharedWeightsWarning(*model("old.onnx", "old.data"), *model("old.onnx", "old.data")) == std::nullopt);
  CHECK(sharedWeightsWarning(*model("old.onnx", "./new.data"), *model("new.onnx", "new.data"))
            .value_or("")
            .starts_with("both models read their weights from one file, new.data."));
}

TEST_CASE("ONNX's external data is read only from inside the model's folder, and is withheld otherwise", "[onnx]") {
  const ScratchFolder folder;
  std::filesystem::create_directory(folder.path() / "model");
  const std::filesystem::path outside = folder.write("outside.data", "headdata");
  folder.write("model/inside.data", "headdata");
  std::filesystem::create_symlink(outside, folder.path() / "model/link.data");
  const auto causeOf = [&](const std::string& location, const std::string& offset = "4") {
    const auto module =
        valueOf(readFile(folder.write("model/m.onnx", storedIn("dims: 4 data_type: 2", location, offset))));
    const bool isWithheld = valueOf(diffModules({module, module}, {}))->verdict() == Verdict::kInconclusive;
    return isWithheld ? warningsOf(*module).at(0).substr(0, warningsOf(*module).at(0).find(';')) : weightIn(*module);
  };
  const std::string kUnknown = "a weight is unknown: ";
  const std::string kLeadsOut = " leads out of the model's folder, and only files inside it are read";
  CHECK(causeOf("inside.data") == "u8[4] {100, 97, 116, 97}");
  CHECK(causeOf("../outside.data") == kUnknown + "../outside.data" + kLeadsOut);
  CHECK(causeOf(outside.string()) == kUnknown + outside.string() + kLeadsOut);
  CHECK(causeOf("link.data") == kUnknown + "link.data" + kLeadsOut);
  CHECK(causeOf("absent.data") == kUnknown + "absent.data is missing");
  CHECK(causeOf("inside.data", "5") == kUnknown + "inside.data ends before the data that the model places in it");
  CHECK(causeOf("inside.data", "-4") == kUnknown + "the offset of its external data is no size");
  const std::string piped = storedIn("dims: 4 data_type: 2", "inside.data");
  CHECK(diffOf(piped, piped)->verdict() == Verdict::kInconclusive);
}

TEST_CASE("the compiled code that an EPContext names is compared", "[onnx]") {
  const ScratchFolder folder;
  const std::filesystem::path model = folder.write(
      "m.onnx",
      onnxModel(onnxNode("com.microsoft.EPContext", "", "y",
                         onnxAttribute("embed_mode", "i: 0") + onnxAttribute("ep_cache_context", R"(s: "code.bin")")),
                18, kRuntimeOpset));
  const auto readWithCode = [&](std::string_view code) {
    folder.write("code.bin", code);
    return valueOf(readFile(model));
  };
  const auto before = readWithCode("one");
  CHECK(flagged(*valueOf(diffModules({before, readWithCode("two")}, {}))) == Lines{"changed y attr"});
}

}  // namespace
}  // namespace opdiff::test
