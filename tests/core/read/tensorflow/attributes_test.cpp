// Attribute values, defaults and result types.
#include <sstream>
#include <string>

#include "core/read/tensorflow/op_table.h"
#include "core/read/tensorflow/op_traits.h"
#include "tests/core/read/reading.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

std::shared_ptr<const Module> nodeWith(const std::string& op, const std::string& key, const std::string& value) {
  return readContents("node { name: 'n' op: '" + op + "' attr { key: '" + key + "' value { " + value + " } } }");
}

std::string textOf(const std::string& value) {
  return nodeWith("Acme", "k", value)->findAttribute(0, "k")->value.str();
}

TEST_CASE("every kind of attribute has one readable text") {
  CHECK(textOf("s: 'SAME'") == "\"SAME\"");
  CHECK(textOf(R"(s: 'a"\\\n\377')") == R"("a\"\\\n\xff")");
  CHECK(textOf("i: -3") == "-3");
  CHECK(textOf("f: 0.100000001") == "0.1");
  CHECK(textOf("b: false") == "false");
  CHECK(textOf("type: DT_BFLOAT16") == "bf16");
  CHECK(textOf("type: DT_INT32_REF") == "s32_ref");
  CHECK(textOf("type: 77") == "type#77");
  CHECK(textOf("shape { dim { size: -1 } dim { } }") == "[?,0]");
  CHECK(textOf("shape { unknown_rank: true }") == "?");
  CHECK(textOf("list { i: [1, 2, 2, 1] }") == "[1,2,2,1]");
  CHECK(textOf("list { }") == "[]");
  CHECK(textOf("list { shape { } }") == "[[]]");
  CHECK(textOf("placeholder: 'T'") == "$T");
  CHECK(textOf("func { name: 'g' attr { key: 'b' value { i: 1 } } attr { key: 'a' value { b: true } } }") ==
        "@g(a=true,b=1) {?}");
  CHECK(textOf("") == "unset");
}

TEST_CASE("the last of two attributes with one key counts") {
  const auto module = readContents(R"(node { name: "n" op: "Acme"
    attr { key: "b" value { i: 1 } } attr { key: "a" value { i: 2 } } attr { key: "b" value { i: 3 } } })");
  CHECK(attributesOf(*module, 0) == Texts{"a=2", "b=3"});
}

TEST_CASE("a long string is short to show and still compared whole") {
  const std::string padding(5000, 'a');
  CHECK(textOf("s: '" + padding + "x'").starts_with('"' + std::string(39, 'a') + "…\" 5,001 bytes, hash "));
  CHECK(textOf("s: '" + padding + "x'") != textOf("s: '" + padding + "y'"));
}

TEST_CASE("a data type from a newer TensorFlow is kept") {
  const auto module = nodeWith("Acme", "k", "type: DT_NOVEL");
  CHECK(warningsOf(*module) == Texts{"line 1: the unknown type DT_NOVEL is shown as " + textOf("type: DT_NOVEL")});
  CHECK(textOf("type: DT_NOVEL") != textOf("type: DT_OTHER"));
}

TEST_CASE("tensors are described by value") {
  const auto module = readData(GENERATE("tf/constants.pb", "tf/constants.pbtxt"));
  const auto valueOf = [&](std::string_view name) {
    return module->findAttribute(nodeNamed(*module, name), "value")->value.str();
  };
  CHECK(valueOf("splat_as_content") == "f32[4] all 1.5");
  CHECK(valueOf("splat_as_one_value") == "f32[4] all 1.5");
  CHECK(valueOf("tail_as_content") == "f32[4] {1, 2, 2, 2}");
  CHECK(valueOf("tail_as_two_values") == "f32[4] {1, 2, 2, 2}");
  CHECK(valueOf("half_scalar") == "f16[] 1.5");
  CHECK(valueOf("bfloat16_scalar") == "bf16[] 1.5");
  CHECK(valueOf("int8_scalar") == "s8[] -3");
  CHECK(valueOf("uint64_scalar") == "u64[] 9223372036854775809");
  CHECK(valueOf("complex_scalar") == "c64[] (1, 2)");
  CHECK(valueOf("bools") == "pred[2] {true, false}");
  CHECK(valueOf("strings") == R"(string[2] {"a\x00\xff", "é\"\n"})");
  CHECK(valueOf("nan") == "f32[] nan");
  CHECK(valueOf("empty") == "f32[0,3] {}");

  const NodeId splat = nodeNamed(*module, "splat_as_content");
  CHECK(module->findAttribute(splat, "value")->facet == Facet::kConstant);
  CHECK(module->node(splat).detail == "1.5");
  CHECK(module->types(splat)[0]->bytes == 16);
}

TEST_CASE("unusual encodings of tensors") {
  const auto pair = [](const std::string& fields) {
    return textOf("tensor { tensor_shape { dim { size: 2 } } " + fields + " }");
  };
  CHECK(pair("dtype: DT_FLOAT") == "f32[2] all 0");
  CHECK(pair("dtype: DT_QUINT8 int_val: [200, 1]") == "quint8[2] {200, 1}");
  CHECK(pair(R"(dtype: DT_STRING tensor_content: '\001\002abc')") == R"(string[2] {"a", "bc"})");
  CHECK(pair("dtype: DT_INT64 uint64_val: [1, 2]") == "s64[2] all 0");
  CHECK(pair("dtype: DT_VARIANT variant_val { metadata: 'a' }") !=
        pair("dtype: DT_VARIANT variant_val { metadata: 'b' }"));
}

TEST_CASE("a default reads the same whether or not it is written") {
  const auto written = nodeWith("FusedBatchNormV3", "epsilon", "f: 0.0001");
  CHECK(attributesOf(*written, 0) ==
        Texts{"data_format=\"NHWC\"", "epsilon=1e-04", "exponential_avg_factor=1", "is_training=true"});
  CHECK(written->findAttribute(0, "epsilon")->isDefault);
  CHECK(written->findAttribute(0, "is_training")->isDefault);
  CHECK_FALSE(nodeWith("FusedBatchNormV3", "epsilon", "f: 0.001")->findAttribute(0, "epsilon")->isDefault);
  CHECK(nodeWith("Conv2D", "dilations", "list { i: [1, 1, 1, 1] }")->findAttribute(0, "dilations")->isDefault);
  CHECK(nodeWith("PrintV2", "end", "s: '\\n'")->findAttribute(0, "end")->isDefault);
}

TEST_CASE("every op in the table can be found") {
  std::istringstream lines(contentsOf(sourcePath("resources/tensorflow-ops.tsv")));
  int found = 0;
  for (std::string line; std::getline(lines, line);)
    found += tf::findStandardOp(line.substr(0, line.find('\t'))).has_value() && !line.starts_with('#');
  CHECK(found == 1760);
  CHECK_FALSE(tf::findStandardOp("Conv2").has_value());
  CHECK_FALSE(tf::findStandardOp("").has_value());
}

TEST_CASE("result types come from the op table and from the shapes that a file gives") {
  CHECK(typesOf(*nodeWith("TopKV2", "T", "type: DT_HALF"), 0) == Texts{"f16", "s32"});
  CHECK(typesOf(*nodeWith("Unpack", "num", "i: 2"), 0) == Texts{"?", "?"});
  CHECK(typesOf(*nodeWith("Unpack", "num", "i: 2000000000"), 0).empty());
  CHECK(typesOf(*nodeWith("Acme", "_output_shapes", "list { shape { dim { size: 3 } } }"), 0) == Texts{"?[3]"});
  // Without versions, this is a graph from the time when an empty shape meant an unknown one.
  CHECK(typesOf(*nodeWith("Placeholder", "shape", "shape { }"), 0) == Texts{"?"});

  const auto plain = readData("tf/graphdef.pb");
  const auto shaped = readData("tf/graphdef_output_shapes.pb");
  CHECK(typesOf(*plain, nodeNamed(*plain, "features")) == Texts{"f32[?,4]"});
  CHECK(typesOf(*plain, nodeNamed(*plain, "hidden/Relu")) == Texts{"f32"});
  CHECK(typesOf(*shaped, nodeNamed(*shaped, "hidden/Relu")) == Texts{"f32[?,5]"});
}

TEST_CASE("bookkeeping is metadata, and attributes that steer compilation are not") {
  for (const char* key : {"_class", "_output_shapes", "_grappler_do_not_remove", "_user_specified_name"}) {
    CHECK(nodeWith("Acme", key, "s: 'a'")->findAttribute(0, key)->facet == Facet::kMetadata);
  }
  CHECK(nodeWith("PartitionedCall", "_noinline", "b: true")->findAttribute(0, "_noinline")->facet == Facet::kMeaning);
  const auto module = readContents(R"(node { name: "n" op: "NoOp"
    experimental_type { type_id: TFT_PRODUCT args { type_id: TFT_TENSOR args { type_id: TFT_FLOAT } } } })");
  CHECK(attributesOf(*module, 0) == Texts{"experimental_type=product<tensor<float>>"});
  CHECK(module->attributes(0)[0].facet == Facet::kMetadata);
}

TEST_CASE("a function's stem drops counters and keeps layer numbers") {
  CHECK(tf::functionStem("while_body_110") == "while_body");
  CHECK(tf::functionStem("__inference_dense_1_layer_call_fn_52") == "__inference_dense_1_layer_call_fn");
  CHECK(tf::functionStem("cond_true_7_grad_90") == "cond_true_grad");
  CHECK(tf::functionStem("f_3_specialized_for_call_at_g_12") == "f_specialized_for_call_at_g");
}

}  // namespace
}  // namespace opdiff::test
