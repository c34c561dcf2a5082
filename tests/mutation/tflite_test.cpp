#include <algorithm>
#include <array>
#include <set>

#include "tests/mutation/flatbuffer_parts.h"
#include "tests/mutation/survey.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// The tables of options are those in the samples.
const FlatbufferTables kLiteTables{
    {"Model",
     "version:4 operator_codes:[Code subgraphs:[Subgraph description:text buffers:#Buffer metadata_buffer:[4 "
     "metadata:[Metadata signature_defs:[Signature"},
    {"Code", "deprecated_builtin_code:1 custom_code:text version:4 builtin_code:4"},
    {"Subgraph", "tensors:[Tensor inputs:[4 outputs:[4 operators:[Operator name:text debug_metadata_index:4"},
    {"Buffer", "data:[1 offset:8 size:8"},
    {"Metadata", "name:text buffer:4"},
    {"Signature", "inputs:[Named outputs:[Named signature_key:text retired:text subgraph_index:4"},
    {"Named", "name:text tensor_index:4"},
    {"Tensor",
     "shape:[4 type:1 buffer:4 name:text quantization:Quantization is_variable:1 sparsity:Sparsity "
     "shape_signature:[4 has_rank:1 variant_tensors:[Variant"},
    {"Variant", "shape:[4 type:1 has_rank:1"},
    {"Quantization", "min:[4 max:[4 scale:[4 zero_point:[8 details_type:1 details:?Details quantized_dimension:4"},
    {"Sparsity", "traversal_order:[4 block_map:[4 dim_metadata:[Dimension"},
    {"Dimension", "format:1 dense_size:4 segments_type:1 segments:?Indices indices_type:1 indices:?Indices"},
    {"Indices3", "values:[1"},
    {"Operator",
     "opcode_index:4 inputs:[4 outputs:[4 options_type:1 options:?Options custom_options:[1 "
     "custom_options_format:1 mutating_variable_inputs:[1 intermediates:[4 large_offset:8 large_size:8 "
     "options_2_type:1 options_2:?Second debug_metadata_index:4"},
    {"Options1", "padding:1 stride_w:4 stride_h:4 activation:1 dilation_w:4 dilation_h:4 bias_type:1"},
    {"Options5", "padding:1 stride_w:4 stride_h:4 filter_width:4 filter_height:4 activation:1"},
    {"Options8", "activation:1 weights_format:1 keep_num_dims:1 asymmetric_quantize_inputs:1 bias_type:1"},
    {"Options9", "beta:4"},
    {"Options11", "activation:1 pot_scale_int16:1"},
    {"Options21", "activation:1"},
    {"Options23", "axis:4 batch_dims:4"},
    {"Options27", "keep_dims:1"},
    {"Options28", "activation:1 pot_scale_int16:1"},
    {"Options92", "then:4 else:4"},
    {"Options93", "cond:4 body:4"},
    {"Options103", "init:4"},
    {"Options111", "container:text shared_name:text"},
};

constexpr auto kHarmlessInLite = std::to_array<Harmless>({
    {"Names that nothing refers to, and notes on the model",
     "tensors.name.*, subgraphs.name.*, description.*, metadata.*, metadata's buffer.*"},
    {"An op's version follows from its options, and its lesser code is passed over",
     "operator_codes.version, operator_codes.builtin_code, operator_codes.deprecated_builtin_code"},
    {"An empty buffer is like any other, and a shape need not be said to be one", "tensors.empty_buffer, has_rank"},
    {"The converter blanks the inputs and the debug data of a TensorFlow node", "Flex op's empty field"},
    {"A table of options that holds only zeros is like none", "options_type", "options"},
    {"A file need not record the names of its inputs and outputs", "",
     "signature_defs, signature_defs.last, signature_defs.inputs, signature_defs.inputs.last, signature_defs.outputs, "
     "signature_defs.outputs.last"},
    {"Defaults: no buffer, no scales, zero points of 0, an omitted last input", "",
     "tensors.buffer, tensors.quantization, zero_point.last, operators.inputs.last"},
});

// Tells weights from metadata, which the file keeps in one list of buffers.
void mutateLite(std::string_view file, Random& random, const Visit& visit) {
  ByteNames names = flatbufferParts(file, kLiteTables, "Model", "model", [](const Mutation&) {});
  // The samples have few enough buffers for one byte.
  const auto dataAt = [&](std::size_t at) { return "model.buffers(" + std::to_string(file[at]) + ").data"; };
  std::set<std::string> notes;
  std::string masks(file.size(), '\xff');
  for (std::size_t at = 0; at < file.size(); ++at) {
    if (names[at] == "model.metadata.buffer" && file[at] != 0) notes.insert(dataAt(at));
    if (names[at].ends_with(".tensors.buffer") && file[at] != 0 && std::ranges::count(names, dataAt(at)) == 0)
      std::fill_n(&names[at], 4, "tensors.empty_buffer");
    // A FlexBuffer's zeros mostly end its strings, and the low bits of a type are a width that may go unused.
    if (names[at].ends_with(".custom_options")) masks[at] = '\xfc';
    if (names[at].ends_with(".custom_options") && file[at] == 0) names[at].clear();
    // The tags of a NodeDef's input and debug data, before a length of 0.
    if (names[at].ends_with(".custom_options") && (file[at] == '\x1a' || file[at] == '\x32') && file[at + 1] == 0)
      names[at] = "Flex op's empty field";
  }
  const Visit renaming = [&](Mutation mutation) {
    const std::size_t end = mutation.field.find(").data");
    if (end != std::string::npos && notes.contains(mutation.field.substr(0, end) + ").data"))
      mutation.field = "metadata's buffer";
    visit(mutation);
  };
  flatbufferParts(file, kLiteTables, "Model", "model", renaming);
  everyByte([&](std::string_view) { return names; }, masks)(file, random, renaming);
}

TEST_CASE("no edit to a TensorFlow Lite model passes as the same unless it is harmless") {
  Survey survey(kHarmlessInLite);
  for (const std::string name : {"conv.int8", "custom.before", "flex.before", "resource_variable", "signatures.after",
                                 "sparse", "strings", "while_if.before"})
    survey.mutateFile("tflite/" + name + ".tflite", mutateLite);
  survey.finish();
}

}  // namespace
}  // namespace opdiff::test
