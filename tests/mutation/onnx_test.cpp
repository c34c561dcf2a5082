#include <array>

#include "tests/mutation/survey.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr auto kHarmlessInOnnx = std::to_array<Harmless>({
    {"Who wrote the file, and notes for people",
     "ir_version, producer_name, producer_version, model_version, domain=d, doc_string, metadata_props.*"},
    {"Names that nothing refers to",
     "node.name, graph.name, g.name, graphs.name, t.name, dim_param, sparse_tensor.values.name, "
     "sparse_tensors.values.name"},
    {"Types that follow from the rest", "value_info.*"},
    {"A type that is missing is no change", "", "input.type.*, output.type.*"},
    {"Defaults: the domain, one element, and the start and size of the data", "offset.key, length.key, length.value",
     "domain=, values.dims=1, indices.dims=1, offset=0, length=8"},
    {"An attribute's kind shows in the field that holds its value", "attribute.type, attribute_proto.type"},
});

TEST_CASE("no edit to an ONNX model or its external data passes as the same unless it is harmless") {
  Survey survey(kHarmlessInOnnx);
  survey.mutateInFolder("mutation/onnx", "model.onnx", "model.onnx", binaryProto("OnnxModel"));
  survey.mutateInFolder("mutation/onnx", "model.textproto", "model.textproto", textProto);
  survey.mutateInFolder("mutation/onnx", "model.json", "model.json", json);
  survey.mutateInFolder("mutation/onnx", "model.onnx", "weights.data", everyByte());
  survey.finish();
}

}  // namespace
}  // namespace opdiff::test
