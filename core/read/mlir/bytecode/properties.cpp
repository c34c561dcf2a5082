#include "core/read/mlir/bytecode/properties.h"

#include <algorithm>
#include <array>

#include "core/read/mlir/bytecode/container.h"
#include "core/read/mlir/ops.h"

namespace opdiff::mlir {
namespace {

struct Row {
  std::string_view dialect;
  // Both are separated by spaces. An optional property ends in a question mark, and segment sizes in a star
  // and their number.
  std::string_view ops;
  std::string_view properties;
};

// An op has several rows where its properties changed between releases. Their number tells which.
constexpr auto kRows = std::to_array<Row>({
    {"builtin", "module", "sym_name? sym_visibility?"},
    {"func", "func", "arg_attrs? function_type res_attrs? sym_name sym_visibility?"},
    {"func", "func", "arg_attrs? function_type no_inline? res_attrs? sym_name sym_visibility?"},
    {"func", "call", "callee"},
    {"func", "call", "callee no_inline?"},
    {"func", "call", "arg_attrs? callee res_attrs?"},
    {"func", "call", "arg_attrs? callee no_inline? res_attrs?"},
    {"func", "constant", "value"},
    {"arith", "constant", "value"},
    {"stablehlo", "all_gather", "all_gather_dim channel_handle? replica_groups use_global_device_ids?"},
    {"stablehlo", "all_reduce", "channel_handle? replica_groups use_global_device_ids?"},
    {"stablehlo", "all_to_all", "channel_handle? concat_dimension replica_groups split_count split_dimension"},
    {"stablehlo", "batch_norm_grad batch_norm_inference batch_norm_training", "epsilon feature_index"},
    {"stablehlo", "broadcast", "broadcast_sizes"},
    {"stablehlo", "broadcast_in_dim", "broadcast_dimensions"},
    {"stablehlo", "cbrt cosine exponential exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan tanh",
     "result_accuracy?"},
    {"stablehlo", "cholesky", "lower?"},
    {"stablehlo", "collective_broadcast", "channel_handle? replica_groups"},
    {"stablehlo", "collective_broadcast", "channel_handle? has_dynamic_root? replica_groups"},
    {"stablehlo", "collective_permute", "channel_handle? source_target_pairs"},
    {"stablehlo", "collective_reduce", "channel_handle? has_dynamic_root? replica_groups use_global_device_ids?"},
    {"stablehlo", "compare", "compare_type? comparison_direction"},
    {"stablehlo", "composite", "composite_attributes? decomposition name version?"},
    {"stablehlo", "concatenate get_dimension_size set_dimension_size", "dimension"},
    {"stablehlo", "constant", "value"},
    {"stablehlo", "convolution dynamic_conv",
     "batch_group_count dimension_numbers feature_group_count lhs_dilation? padding? precision_config? rhs_dilation? "
     "window_reversal? window_strides?"},
    {"stablehlo", "cross-replica-sum", "replica_groups"},
    {"stablehlo", "custom_call",
     "api_version? backend_config? call_target_name called_computations? has_side_effect? operand_layouts? "
     "output_operand_aliases? result_layouts?"},
    {"stablehlo", "custom_call",
     "api_version? backend_config? call_target_name called_computations? has_side_effect? operand_layouts? "
     "output_operand_aliases? result_layouts? result_tilings?"},
    {"stablehlo", "dot", "precision_config?"},
    {"stablehlo", "dot_general", "dot_dimension_numbers precision_config?"},
    {"stablehlo", "dot_general", "algorithm? dot_dimension_numbers precision_config?"},
    {"stablehlo", "dynamic_broadcast_in_dim",
     "broadcast_dimensions known_expanding_dimensions? known_nonexpanding_dimensions?"},
    {"stablehlo", "dynamic_conv",
     "batch_group_count dimension_numbers feature_group_count lhs_dilation? precision_config? rhs_dilation? "
     "window_reversal? window_strides?"},
    {"stablehlo", "dynamic_gather", "dimension_numbers indices_are_sorted?"},
    {"stablehlo", "dynamic_iota iota", "iota_dimension"},
    {"stablehlo", "dynamic_slice", "slice_sizes"},
    {"stablehlo", "einsum unary_einsum", "einsum_config"},
    {"stablehlo", "fft", "fft_length fft_type"},
    {"stablehlo", "gather", "dimension_numbers indices_are_sorted? slice_sizes"},
    {"stablehlo", "get_tuple_element", "index"},
    {"stablehlo", "infeed", "infeed_config? layout?"},
    {"stablehlo", "map reduce reverse", "dimensions"},
    {"stablehlo", "outfeed", "outfeed_config?"},
    {"stablehlo", "pad", "edge_padding_high edge_padding_low interior_padding"},
    {"stablehlo", "recv send", "channel_handle is_host_transfer?"},
    {"stablehlo", "recv send", "channel_handle is_host_transfer? source_target_pairs?"},
    {"stablehlo", "reduce_precision", "exponent_bits mantissa_bits"},
    {"stablehlo", "reduce_scatter", "channel_handle? replica_groups scatter_dimension use_global_device_ids?"},
    {"stablehlo", "reduce_window", "base_dilations? padding? window_dilations? window_dimensions window_strides?"},
    {"stablehlo", "rng", "rng_distribution"},
    {"stablehlo", "rng_bit_generator", "rng_algorithm"},
    {"stablehlo", "scatter", "indices_are_sorted? scatter_dimension_numbers unique_indices?"},
    {"stablehlo", "select_and_scatter", "padding? window_dimensions? window_strides?"},
    {"stablehlo", "slice", "limit_indices start_indices strides"},
    {"stablehlo", "sort", "dimension? is_stable?"},
    {"stablehlo", "torch_index_select", "batch_dims dim"},
    {"stablehlo", "transpose", "permutation"},
    {"stablehlo", "triangular_solve", "left_side lower transpose_a unit_diagonal"},
    // MHLO's other ops have StableHLO's properties.
    {"mhlo", "all_to_all", "channel_handle? concat_dimension? replica_groups split_count? split_dimension?"},
    {"mhlo", "copy", "cross_program_prefetch_index?"},
    {"mhlo", "custom_call",
     "api_version? backend_config? call_target_name called_computations? custom_call_schedule? has_side_effect? "
     "operand_layouts? output_operand_aliases? result_layouts?"},
    {"mhlo", "fusion", "fusion_kind? output_operand_aliases?"},
    {"mhlo", "topk", "k largest?"},
    {"mhlo", "topk", "is_stable? k largest?"},
    {"mhlo", "xla.rng_get_and_update_state", "delta"},
    {"chlo",
     "broadcast_add broadcast_and broadcast_atan2 broadcast_complex broadcast_divide broadcast_maximum "
     "broadcast_minimum broadcast_multiply broadcast_next_after broadcast_or broadcast_polygamma broadcast_power "
     "broadcast_remainder broadcast_shift_left broadcast_shift_right_arithmetic broadcast_shift_right_logical "
     "broadcast_subtract broadcast_xor broadcast_zeta",
     "broadcast_dimensions?"},
    {"chlo", "broadcast_compare", "broadcast_dimensions? compare_type? comparison_direction"},
    {"chlo", "constant constant_like", "value"},
    {"chlo", "ragged_dot", "precision_config? ragged_dot_dimension_numbers"},
    {"chlo", "scan", "dimension is_associative? is_reverse? operandSegmentSizes*2 resultSegmentSizes*2"},
    {"chlo", "scan", "dimension is_associative? is_reverse? scan_dim_size? operandSegmentSizes*2 resultSegmentSizes*2"},
    {"chlo", "top_k", "k"},
    {"chlo", "top_k", "is_stable? k"},
    {"sdy", "all_gather", "gathering_axes out_sharding"},
    {"sdy", "all_reduce", "out_sharding reduction_axes"},
    {"sdy", "all_reduce", "out_sharding reduction_axes reduction_op?"},
    {"sdy", "all_slice", "out_sharding slicing_axes"},
    {"sdy", "all_to_all", "out_sharding params"},
    {"sdy", "collective_permute", "out_sharding"},
    {"sdy", "constant", "value"},
    {"sdy", "data_flow_edge", "sharding?"},
    {"sdy", "manual_computation", "in_shardings manual_axes out_shardings"},
    {"sdy", "mesh", "mesh sym_name"},
    {"sdy", "named_computation", "in_shardings? name out_shardings?"},
    {"sdy", "propagation_barrier", "allowed_direction"},
    {"sdy", "reduce_scatter", "out_sharding reduce_scatter_axes"},
    {"sdy", "reduce_scatter", "out_sharding reduce_scatter_axes reduction_op?"},
    {"sdy", "replicated_to_unreduced sharded_to_unreduced", "axes out_sharding"},
    {"sdy", "reshard sharding_constraint", "sharding"},
    {"sdy", "sharding_group", "group_id"},
    {"vhlo", "all_gather_v1 all_gather_v2", "all_gather_dim channel_id replica_groups use_global_device_ids"},
    {"vhlo", "all_reduce_v1 all_reduce_v2", "channel_id replica_groups use_global_device_ids"},
    {"vhlo", "all_to_all_v1 all_to_all_v2", "channel_id concat_dimension replica_groups split_count split_dimension"},
    {"vhlo", "batch_norm_grad_v1 batch_norm_inference_v1 batch_norm_training_v1", "epsilon feature_index"},
    {"vhlo", "broadcast_in_dim_v1", "broadcast_dimensions"},
    {"vhlo", "broadcast_v1", "broadcast_sizes"},
    {"vhlo", "call_v1", "callee"},
    {"vhlo",
     "cbrt_v2 cosine_v2 exponential_minus_one_v2 exponential_v2 log_plus_one_v2 log_v2 logistic_v2 rsqrt_v2 sine_v2 "
     "sqrt_v2 tan_v2 tanh_v2",
     "result_accuracy"},
    {"vhlo", "cholesky_v1", "lower"},
    {"vhlo", "collective_broadcast_v1", "channel_id replica_groups"},
    {"vhlo", "collective_broadcast_v2", "channel_id has_dynamic_root replica_groups"},
    {"vhlo", "collective_permute_v1", "channel_id source_target_pairs"},
    {"vhlo", "collective_reduce_v1", "channel_id has_dynamic_root replica_groups use_global_device_ids"},
    {"vhlo", "compare_v1", "compare_type comparison_direction"},
    {"vhlo", "composite_v1 composite_v2", "composite_attributes decomposition name version"},
    {"vhlo", "concatenate_v1 get_dimension_size_v1 set_dimension_size_v1", "dimension"},
    {"vhlo", "constant_v1", "value"},
    {"vhlo", "convolution_v1 dynamic_conv_v1",
     "batch_group_count feature_group_count input_batch_dimension input_feature_dimension input_spatial_dimensions "
     "kernel_input_feature_dimension kernel_output_feature_dimension kernel_spatial_dimensions lhs_dilation "
     "output_batch_dimension output_feature_dimension output_spatial_dimensions padding precision_config rhs_dilation "
     "window_reversal window_strides"},
    {"vhlo", "cross-replica-sum_v1", "replica_groups"},
    {"vhlo", "custom_call_v1",
     "api_version backend_config call_target_name called_computations has_side_effect operand_layouts "
     "output_operand_aliases result_layouts"},
    {"vhlo", "custom_call_v2",
     "api_version backend_config call_target_name called_computations has_side_effect operand_layouts "
     "output_operand_aliases result_layouts result_tilings"},
    {"vhlo", "dot_general_v1",
     "lhs_batching_dimensions lhs_contracting_dimensions precision_config rhs_batching_dimensions "
     "rhs_contracting_dimensions"},
    {"vhlo", "dot_general_v2",
     "accumulation_type allow_imprecise_accumulation lhs_batching_dimensions lhs_component_count "
     "lhs_contracting_dimensions lhs_precision_type num_primitive_operations precision_config rhs_batching_dimensions "
     "rhs_component_count rhs_contracting_dimensions rhs_precision_type"},
    {"vhlo", "dot_v1", "precision_config"},
    {"vhlo", "dynamic_broadcast_in_dim_v1",
     "broadcast_dimensions known_expanding_dimensions known_nonexpanding_dimensions"},
    {"vhlo", "dynamic_conv_v2",
     "batch_group_count feature_group_count input_batch_dimension input_feature_dimension input_spatial_dimensions "
     "kernel_input_feature_dimension kernel_output_feature_dimension kernel_spatial_dimensions lhs_dilation "
     "output_batch_dimension output_feature_dimension output_spatial_dimensions precision_config rhs_dilation "
     "window_reversal window_strides"},
    {"vhlo", "dynamic_gather_v1",
     "collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims start_index_map"},
    {"vhlo", "dynamic_gather_v2",
     "collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims operand_batching_dims start_index_map "
     "start_indices_batching_dims"},
    {"vhlo", "dynamic_iota_v1 iota_v1", "iota_dimension"},
    {"vhlo", "dynamic_slice_v1", "slice_sizes"},
    {"vhlo", "einsum_v1 unary_einsum_v1", "einsum_config"},
    {"vhlo", "fft_v1", "fft_length fft_type"},
    {"vhlo", "func_v1", "arg_attrs function_type res_attrs sym_name sym_visibility"},
    {"vhlo", "gather_v1",
     "collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims slice_sizes start_index_map"},
    {"vhlo", "gather_v2",
     "collapsed_slice_dims index_vector_dim indices_are_sorted offset_dims operand_batching_dims slice_sizes "
     "start_index_map start_indices_batching_dims"},
    {"vhlo", "get_tuple_element_v1", "index"},
    {"vhlo", "infeed_v1", "infeed_config layout"},
    {"vhlo", "map_v1 reduce_v1 reverse_v1", "dimensions"},
    {"vhlo", "outfeed_v1", "outfeed_config"},
    {"vhlo", "pad_v1", "edge_padding_high edge_padding_low interior_padding"},
    {"vhlo", "recv_v1 send_v1", "channel_id channel_type is_host_transfer"},
    {"vhlo", "recv_v2 send_v2", "channel_id channel_type is_host_transfer source_target_pairs"},
    {"vhlo", "reduce_precision_v1", "exponent_bits mantissa_bits"},
    {"vhlo", "reduce_scatter_v1", "channel_id replica_groups scatter_dimension use_global_device_ids"},
    {"vhlo", "reduce_window_v1", "base_dilations padding window_dilations window_dimensions window_strides"},
    {"vhlo", "rng_bit_generator_v1", "rng_algorithm"},
    {"vhlo", "rng_v1", "rng_distribution"},
    {"vhlo", "scatter_v1",
     "index_vector_dim indices_are_sorted inserted_window_dims scatter_dims_to_operand_dims unique_indices "
     "update_window_dims"},
    {"vhlo", "scatter_v2",
     "index_vector_dim indices_are_sorted input_batching_dims inserted_window_dims scatter_dims_to_operand_dims "
     "scatter_indices_batching_dims unique_indices update_window_dims"},
    {"vhlo", "select_and_scatter_v1", "padding window_dimensions window_strides"},
    {"vhlo", "slice_v1", "limit_indices start_indices strides"},
    {"vhlo", "sort_v1", "dimension is_stable"},
    {"vhlo", "torch_index_select_v1", "batch_dims dim"},
    {"vhlo", "transpose_v1", "permutation"},
    {"vhlo", "triangular_solve_v1", "left_side lower transpose_a unit_diagonal"},
});

bool lists(std::string_view words, std::string_view wanted) {
  while (!words.empty()) {
    if (takeWord(words) == wanted) return true;
  }
  return false;
}

}  // namespace

std::vector<PropertyList> propertyListsOf(std::string_view dialect, std::string_view op,
                                          std::uint64_t containerVersion) {
  const auto isOwn = [&](const Row& row) { return row.dialect == dialect && lists(row.ops, op); };
  if (dialect == "mhlo" && std::ranges::none_of(kRows, isOwn)) dialect = "stablehlo";
  std::vector<PropertyList> found;
  for (const Row& row : kRows) {
    if (!isOwn(row)) continue;
    PropertyList& list = found.emplace_back();
    for (std::string_view words = row.properties; !words.empty();) {
      const std::string_view word = takeWord(words);
      const bool hasSegments = word.find('*') != std::string_view::npos && containerVersion >= kNativeSegments;
      list.push_back(
          {word.substr(0, word.find_first_of("?*")), word.ends_with('?'), hasSegments ? word.back() - '0' : 0});
    }
    if (containerVersion < kNativeSegments) std::ranges::sort(list, {}, &Property::key);
  }
  return found;
}

}  // namespace opdiff::mlir
