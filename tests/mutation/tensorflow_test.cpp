#include <algorithm>
#include <array>

#include "tests/mutation/survey.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr auto kHarmlessInTensorFlow = std::to_array<Harmless>({
    // Names.
    {R"re(^\w+ .*(node|node_def)\([^)]*\)\.name = )re", "nothing refers to this node, or an input would dangle"},
    {R"re(^\w+ .*function\.signature\.(input_arg\.name|control_output) = )re",
     "an argument goes by its position, and a control output by its entry in control_ret"},
    {R"re(^\w+ .*function\.control_ret\.[^ ]*\.key = )re", "the name of a control output; its node counts"},
    {R"re(^drop .*\.attr\._user_specified_name = )re", "a file need not record its arguments' names"},
    {R"re(^\w+ .*function\.arg_attr(\.\d+)?(\.value)?(\.attr|\.key|\.attr\._(output_shapes|user_specified_name)\S*)? = )re",
     "the names and shapes of a called function's arguments follow from its callers"},

    // Notes.
    {R"re(^\w+ .*\.(experimental_debug_info|attr\._(class|construction_context|has_manual_control_dependencies))\b)re",
     "notes of tracing, and hints to the placer"},
    {R"re(^drop .*function\.attr = a0VhZ2VyUnVudGltZQ==)re",
     "_construction_context in JSON, as a function's only attribute"},
    {R"re(^\w+ .*\.attr\.frame_name\b)re", "the name of a loop with one Enter"},
    {R"re(^\w+ .*\.config_proto\.(value\.)?s\.(1|6|18)\b|^drop .*\.config_proto\.(value\.)?s\.16 = ( in .*)?$)re",
     "device_count, the options of GPUs and other devices, and empty experimental options"},
    {R"re(^\w+ ([^ ]*\.)?versions\b)re", "versions past 21 change no op's meaning"},
    {R"re(^\w+ .*\(VarHandleOp\)\.attr\.debug_name\b)re", "it is only shown in errors"},
    {R"re(^\w+ .*\.function\.(attr\._input_shapes|signature\.input_arg\.handle_data)\b)re",
     "they follow from the callers"},
    {R"re(^drop .*\.attr\._output_shapes\b|^change .*\((Const|Placeholder|VariableV2)\)\.attr\._output_shapes\.value\.|^change .*\._output_shapes\.\S*unknown_rank)re",
     "inferred shapes may be left out, and these ops declare their own"},

    // One value in two spellings.
    {R"re(^drop .*\.attr\.(grad_a|grad_b|transpose_a|transpose_b|client_terminated|is_constant) = (0|false)\b)re",
     "the op's default"},
    {R"re(^drop .*\.attr\.((use_locking|validate_shape) = 1|parallel_iterations = 10|leakyrelu_alpha = \\315\\314L>))re",
     "the op's default"},
    {R"re(^drop .*\.(attr\.(config|container|executor_type|shared_name)|tensor_shape|string_val|library) = ( in .*)?$)re",
     "empty is the default"},
    {R"re(^change .*\(MatMul\)\.attr\.(grad|transpose)_a\.key = \w+ → (grad|transpose)_b$)re",
     "a default is dropped, and its sibling is written twice"},
    {R"re(^drop \S*\.(int_val = \\000|quantization\.min = 0) in )re", "zero is the default"},
    {R"re(^change .*\.dim\.(1|size) = -1 → -2$)re", "every negative size is an unknown one"},

    // Event files.
    {R"re(^\w+ (wall_time|step|file_version|source_metadata)\b)re", "when and by what an event was written"},
    {R"re(^\w+ summary(\.value)?( = loss|\.tensor = 1 |\.(tag|tensor\.(dtype|tensor_shape|tensor_content)|metadata\.plugin_data\.content)\b))re",
     "a scalar, and the wrapping of a trace"},
    {R"re(^drop summary\..*\.(partition_graphs|post_optimization_graph) = x _Arg)re",
     "the trace holds this graph twice"},

    // Federated computations.
    {R"re(^drop (lambda[^ ]*\.)?type\b|^change (type\.function\.result|lambda\.result\.type|lambda[^ ]*\.(call\.function|call\.argument|element\.value)\.type)\b)re",
     "an expression's type may be left out, and these repeat the types of calls and of the parameter"},
    {R"re(^\w+ .*\.graph_def\.type_url = )re", "it can only be a GraphDef"},

    // MetaGraphs.
    {R"re(^\w+ (meta_graphs\.)?meta_info_def( = |\.(stripped_op_list|tensorflow_version|tensorflow_git_version)\b))re",
     "the writer's version, and copies of the definitions of TensorFlow's own ops"},
    {R"re(^\w+ (meta_graphs\.)?saver_def\.(max_to_keep|keep_checkpoint_every_n_hours|version) = )re",
     "how later checkpoints are kept"},
    {R"re(^\w+ collection_def\.(while_context\b|\w*variables\.value\.bytes_list\.value\.((initializer|snapshot|initial_value)_name|trainable)))re",
     "what Python needs to go on building the graph"},

    // SavedModels.
    {R"re(^drop (saved_model_schema_version|meta_graphs\.meta_info_def\.tags) = |^\w+ \S*\.stripped_default_attrs = )re",
     "a file need not record these, and defaults are filled in either way"},
    {R"re(^\w+ \S*\.(signature_def\.\S*\.value\.(dtype|tensor_shape)|nodes\.variable\.(dtype|shape|name))\b)re",
     "they repeat the type or the name of a node"},
    {R"re(^\w+ \S*\.nodes\.(user_object|dependencies)\b)re",
     "the Python class of a container, and the order of loading"},
    {R"re(^\w+ \S*\.nodes\.(children\((trace_0|capture_1)\)|bare_concrete_function\(__inference_<lambda>_\d+\)))re",
     "a function's children repeat its traces and what they capture"},
    {R"re(^\w+ \S*\.nodes\.children\(words\))re", "a name for an asset, which its users capture by number"},
    {R"re(^\w+ \S*\.fullargspec\.named_tuple\.(name = |values\.(args|varargs|varkw|defaults|kwonly\w+|annotations)(\.key = |\S* =  )))re",
     "the parts of a Python signature that are None or empty"},
    {R"re(^\w+ \S*(\.function_spec\.input_signature|\.output_signature\.\S*\.tensor_spec\.|\.canonicalized_input_signature\S*\.33\.1 |wrapper\S*\.canonicalized_input_signature))re",
     "they repeat the types and the keywords of a trace's arguments and results"},
    {R"re(^\w+ meta_graphs\.graph_def\.node\(Const\)\.attr\.value(\S* = [^=]*VARIABLE_VALUE|\.value\.tensor\.(dtype = 7|string_val\.1)\b))re",
     "the list of objects that the saver would write into a later checkpoint"},

    // TensorFlow.js.
    {R"re(^\w+ (format|model_topology\.node\(Const\)\.attr\.value\.tensor\.dtype) = )re",
     "the topology tells the format, and the manifest a weight's type"},

    // Weights.
    {R"re(^flip (meta block|padding), .*\.index$)re", "a checkpoint leaves this block empty"},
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
