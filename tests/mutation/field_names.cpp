#include "tests/mutation/field_names.h"

#include <absl/strings/str_split.h>

#include <map>
#include <utility>
#include <vector>

namespace opdiff::test {
namespace {

// A type in capitals, then its fields as NUMBER:NAME or NUMBER:NAME:TYPE.
constexpr const char* kTypes = R"(
GraphDef 1:node:Node 2:library:Library 4:versions 5:debug_info
Node 1:name 2:op 3:input 4:device 5:attr:Attr 6:experimental_debug_info 7:experimental_type
Attr 1:key 2:value:Value
Value 1:list:List 2:s:Config 3:i 4:f 5:b 6:type 7:shape:Shape 8:tensor:Tensor 10:func
List 2:s 3:i 6:type 7:shape:Shape
Shape 2:dim 3:unknown_rank
Tensor 1:dtype 2:tensor_shape:Shape 4:tensor_content 5:float_val 7:int_val 8:string_val
Library 1:function:Function
Function 1:signature:Signature 3:node_def:Node 4:ret:Entry 5:attr:Attr 6:control_ret:Entry 7:arg_attr:ArgAttr
  8:resource_arg_unique_id
Signature 1:name 2:input_arg:Argument 3:output_arg:Argument 20:control_output
Argument 1:name 3:type 7:handle_data 17:experimental_full_type
ArgAttr 1:key 2:value:Attrs
Attrs 1:attr:Attr
Entry 1:key 2:value
Config 1:device_count 6:gpu_options 16:experimental 18:pluggable_device_options

OnnxModel 1:ir_version 2:producer_name 3:producer_version 4:domain 5:model_version 6:doc_string 7:graph:OnnxGraph
  8:opset_import:OnnxOpset 14:metadata_props:Entry 20:training_info 25:functions:OnnxFunction 26:configuration
OnnxOpset 1:domain 2:version
OnnxFunction 1:name 4:input 5:output 6:attribute 7:node:OnnxNode 8:doc_string 9:opset_import:OnnxOpset 10:domain
  11:attribute_proto:OnnxAttribute 13:overload
OnnxGraph 1:node:OnnxNode 2:name 5:initializer:OnnxTensor 10:doc_string 11:input:OnnxValue 12:output:OnnxValue
  13:value_info:OnnxValue 14:quantization_annotation 15:sparse_initializer:OnnxSparse 16:metadata_props:Entry
OnnxNode 1:input 2:output 3:name 4:op_type 5:attribute:OnnxAttribute 6:doc_string 7:domain 8:overload
  9:metadata_props:Entry 10:device_configurations
OnnxAttribute 1:name 2:f 3:i 4:s 5:t:OnnxTensor 6:g:OnnxGraph 7:floats 8:ints 9:strings 10:tensors:OnnxTensor
  11:graphs:OnnxGraph 13:doc_string 14:tp:OnnxType 15:type_protos:OnnxType 20:type 21:ref_attr_name
  22:sparse_tensor:OnnxSparse 23:sparse_tensors:OnnxSparse
OnnxTensor 1:dims 2:data_type 4:float_data 5:int32_data 6:string_data 7:int64_data 8:name 9:raw_data 10:double_data
  11:uint64_data 12:doc_string 13:external_data:Entry 14:data_location
OnnxSparse 1:values:OnnxTensor 2:indices:OnnxTensor 3:dims
OnnxValue 1:name 2:type:OnnxType
OnnxType 1:tensor_type:OnnxArray 4:sequence_type:OnnxHolder 5:map_type:OnnxMap 7:opaque_type
  8:sparse_tensor_type:OnnxArray 9:optional_type:OnnxHolder
OnnxArray 1:elem_type 2:shape:OnnxShape
OnnxHolder 1:elem_type:OnnxType
OnnxMap 1:key_type 2:value_type:OnnxType
OnnxShape 1:dim:OnnxDimension
OnnxDimension 1:dim_value 2:dim_param

SavedModel 1:saved_model_schema_version 2:meta_graphs:MetaGraph
MetaGraph 1:meta_info_def:MetaInfo 2:graph_def:GraphDef 3:saver_def:Saver 4:collection_def:CollectionEntry
  5:signature_def:SignatureEntry 6:asset_file_def:Asset 7:object_graph_def:Objects
MetaInfo 2:stripped_op_list 4:tags 5:tensorflow_version 6:tensorflow_git_version 7:stripped_default_attrs
Saver 1:filename_tensor_name 2:save_tensor_name 3:restore_op_name 4:max_to_keep 5:sharded
  6:keep_checkpoint_every_n_hours 7:version
CollectionEntry 1:key 2:value:Collection
Collection 2:bytes_list:Variables
Variables 1:value:VariableDef
VariableDef 1:variable_name 2:initializer_name 3:snapshot_name 6:initial_value_name 7:trainable
SignatureEntry 1:key 2:value:SignatureDef
SignatureDef 1:inputs:TensorEntry 2:outputs:TensorEntry 3:method_name
TensorEntry 1:key 2:tensor_info:TensorInfo
TensorInfo 1:name 2:dtype 3:tensor_shape:Shape
Asset 1:tensor_info:TensorInfo 2:filename
Objects 1:nodes:Object 2:concrete_functions:ConcreteEntry
Object 1:children:Child 4:user_object 5:asset 6:function:SavedFunction 7:variable:Variable 8:bare_concrete_function:Bare
  11:saveable_objects 15:dependencies
Child 1:node_id 2:local_name
SavedFunction 1:concrete_functions 2:function_spec:Spec
Bare 1:concrete_function_name 2:argument_keywords 3:allowed_positional_arguments 4:function_spec:Spec
Spec 1:fullargspec:Structure 5:input_signature
Variable 1:dtype 2:shape 3:trainable 4:synchronization 5:aggregation 6:name
ConcreteEntry 1:key 2:value:Concrete
Concrete 2:bound_inputs 3:canonicalized_input_signature 4:output_signature:Structure
Structure 33:tensor_spec 53:dict:Items 54:named_tuple:NamedTuple
Items 1:fields:Pair
NamedTuple 1:name 2:values:Pair
Pair 1:key 2:value:Structure

Event 1:wall_time 2:step 3:file_version 4:graph_def:GraphDef 5:summary:Summary 9:meta_graph_def:MetaGraph
  10:source_metadata
Summary 1:value:SummaryValue
SummaryValue 1:tag 8:tensor:SummaryTensor 9:metadata:SummaryMetadata
SummaryMetadata 1:plugin_data:Plugin
Plugin 1:plugin_name 2:content
SummaryTensor 1:dtype 2:tensor_shape 4:tensor_content 8:string_val:RunMetadata
RunMetadata 1:step_stats 2:cost_graph 3:partition_graphs:GraphDef 4:function_graphs:FunctionGraphs
FunctionGraphs 1:partition_graphs:GraphDef 2:pre_optimization_graph:GraphDef 3:post_optimization_graph:GraphDef

Computation 1:expression_type:Type 2:tensorflow:Leaf 3:intrinsic 4:lambda:Lambda 5:block:Block 6:reference 7:call:Call 8:struct:Struct
Type 1:function:FunctionType
FunctionType 1:parameter 2:result
Leaf 1:graph_def:Any 2:parameter 3:result
Any 1:type_url 2:value:GraphDef
Lambda 1:parameter_name 2:result:Computation
Block 1:local:Named 2:result:Computation
Call 1:function:Computation 2:argument:Computation
Struct 1:element:Named
Named 1:name 2:value:Computation

HloProto 1:hlo_module:HloModule 3:buffer_assignment
HloModule 1:name 2:entry_computation_name 3:computations:HloComputation 4:host_program_shape:ProgramShape 5:id
  6:entry_computation_id 7:schedule:Schedule 8:input_output_alias 11:is_dynamic 17:stack_frame_index 18:buffer_donor
  19:frontend_attributes
Schedule 1:sequences:SequenceEntry
SequenceEntry 1:computation 2:value:Sequence
Sequence 1:instruction_ids
HloComputation 1:name 2:instructions:Instruction 4:program_shape:ProgramShape 5:id 6:root_id 7:is_fusion_computation 8:execution_thread
ProgramShape 1:parameters:HloShape 2:result:HloShape 3:parameter_names
Instruction 1:name 2:opcode 3:shape:HloShape 7:metadata:Metadata 8:literal:Literal 14:dimensions 26:channel_id 35:id
  36:operand_ids 37:control_predecessor_ids 38:called_computation_ids 40:sharding:Sharding 43:backend_config 50:feature_group_count
  51:precision_config 56:constrain_layout 57:operand_shapes_with_layout:HloShape 58:batch_group_count 72:comparison_type
  87:collective_device_list
  68:frontend_attributes 82:statistics_viz
Metadata 1:op_type 2:op_name
Sharding 1:type 2:tile_shape 7:metadata
Literal 1:shape:HloShape 10:tuple_literals:Literal
HloShape 2:element_type 3:dimensions 4:tuple_shapes:HloShape 5:layout:Layout 6:is_dynamic_dimension
Layout 1:minor_to_major 6:tiles 16:tail_padding_alignment_in_elements
)";

using Names = std::map<std::pair<std::string, std::uint64_t>, FieldName>;

Names parseTypes() {
  Names names;
  std::string type;
  for (const absl::string_view word : absl::StrSplit(kTypes, absl::ByAnyChar(" \n"), absl::SkipEmpty())) {
    const std::vector<std::string> parts = absl::StrSplit(word, ':');
    if (parts.size() == 1) {
      type = parts[0];
    } else {
      names[{type, std::stoul(parts[0])}] = {parts[1], parts.size() > 2 ? parts[2] : ""};
    }
  }
  return names;
}

}  // namespace

FieldName nameOfField(const std::string& type, std::uint64_t number) {
  static const Names kNames = parseTypes();
  const auto found = kNames.find({type, number});
  return found == kNames.end() ? FieldName{std::to_string(number), ""} : found->second;
}

}  // namespace opdiff::test
