#include <algorithm>
#include <array>

#include "tests/mutation/survey.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr auto kHarmlessInTensorFlow = std::to_array<Harmless>({
    {"Names that nothing refers to",
     "node.name, node_def.name, input_arg.name, control_output, control_ret.*, frame_name.*, debug_name.*, "
     "variable.name, children(words).*, named_tuple.name"},
    {"Notes of tracing, hints to the placer, and the devices of the process that traced",
     "experimental_debug_info.*, _class.*, _construction_context.*, _has_manual_control_dependencies.*, "
     "device_count.*, gpu_options.*, pluggable_device_options.*"},
    {"Who wrote the file, when, and in what wrapping",
     "versions.*, tensorflow_version, tensorflow_git_version, stripped_op_list.*, wall_time, step, file_version, "
     "source_metadata.*, value(loss).*, value.tag, value(trace).tensor.dtype, value(trace).tensor.tensor_shape, "
     "plugin_data.content, type_url, format"},
    {"What only serves to go on building the graph, or to write later checkpoints",
     "max_to_keep, keep_checkpoint_every_n_hours, saver_def.version, while_context.*, initializer_name, snapshot_name, "
     "initial_value_name, value.trainable, user_object.*, dependencies.*, checkpoint_objects.attr.value.*"},
    {"Types that TensorFlow infers again, or takes from elsewhere",
     "_output_shapes.*, _input_shapes.*, handle_data.*, arg_attr.*, input_signature.*, "
     "canonicalized_input_signature.*, "
     "tensor_spec.*, expression_type.*, model_topology.node(Const).attr.value.tensor.dtype"},
    {"A function's children repeat its traces and what they capture",
     "children(trace_0).*, children(capture_1).*, repeated_trace.*"},
    {"The trace holds this graph twice", "", "function_graphs.partition_graphs, post_optimization_graph"},
    {"A checkpoint's index leaves these empty", "meta block, padding"},
    {"A file need not record these", "",
     "_user_specified_name, saved_model_schema_version, meta_info_def, tags, stripped_default_attrs, "
     "tensor_info.dtype, "
     "tensor_info.tensor_shape.*"},
    {"Defaults", "",
     "grad_a=0, grad_b=0, transpose_a=0, transpose_b=0, client_terminated=0, is_constant=0, use_locking=1, "
     "validate_shape=1, parallel_iterations=10, leakyrelu_alpha=\\315\\314L>, int_val=\\000, quantization.min=0, "
     "config=, "
     "container=, executor_type=, shared_name=, tensor_shape=, string_val=, library=, experimental=, fullargspec="},
});

// A checkpoint's index ends in the places of its meta block and of its index block, padding, and 8 bytes of magic. In a
// small file, each number takes one or two bytes.
ByteNames indexParts(std::string_view file) {
  constexpr std::size_t kFooterBytes = 48;
  constexpr std::size_t kTrailerBytes = 5;
  ByteNames names(file.size(), "data");
  std::size_t at = file.size() - kFooterBytes;
  const auto number = [&](const char* name) {
    std::size_t value = static_cast<unsigned char>(file[at]);
    names[at++] = name;
    if (value < 128) return value;
    names[at] = name;
    return value - 128 + 128 * static_cast<std::size_t>(file[at++]);
  };
  const std::size_t start = number("meta block");
  std::fill_n(&names[start], number("meta block") + kTrailerBytes, "meta block");
  number("index block");
  number("index block");
  std::fill(&names[at], &names[file.size() - 8], "padding");
  return names;
}

TEST_CASE("no edit to a TensorFlow file passes as the same unless it is harmless") {
  Survey survey(kHarmlessInTensorFlow);
  survey.mutateFile("mutation/graph.pb", binaryProto("GraphDef"));
  survey.mutateFile("mutation/graph.pbtxt", textProto);
  survey.mutateFile("mutation/graph.json", json);
  survey.mutateFile("mutation/events", eventFile);
  survey.mutateFile("tf/containers/run_metadata.pb", binaryProto("RunMetadata"));
  survey.mutateFile("tf/containers/federated.pb", binaryProto("Computation"));
  survey.mutateInFolder("mutation/checkpoint", "model.meta", "model.meta", binaryProto("MetaGraph"));
  survey.mutateInFolder("mutation/checkpoint", "model.meta", "model.index", everyByte(indexParts));
  survey.mutateInFolder("mutation/checkpoint", "model.meta", "model.data-00000-of-00001", everyByte());
  survey.mutateInFolder("mutation/saved_model", ".", "saved_model.pb", binaryProto("SavedModel"));
  survey.mutateInFolder("mutation/saved_model", ".", "variables/variables.index", everyByte(indexParts));
  survey.mutateInFolder("mutation/saved_model", ".", "variables/variables.data-00000-of-00001", everyByte());
  survey.mutateInFolder("mutation/saved_model", ".", "assets/words.txt", everyByte());
  survey.mutateInFolder("tf/models/web", "model.json", "model.json", json);
  survey.mutateInFolder("tf/models/web", "model.json", "shard1.bin", everyByte());
  survey.mutateInFolder("tf/models/web", "model.json", "shard2.bin", everyByte());
  survey.finish();
}

}  // namespace
}  // namespace opdiff::test
