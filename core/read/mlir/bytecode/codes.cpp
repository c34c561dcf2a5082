#include "core/read/mlir/bytecode/codes.h"

#include <array>

namespace opdiff::mlir {
namespace {

constexpr std::string_view kAccuracyModes = "DEFAULT HIGHEST TOLERANCE";
constexpr std::string_view kComparisonTypes = "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED";
constexpr std::string_view kDirections = "EQ NE GE GT LE LT";
constexpr std::string_view kDistributions = "INVALID UNIFORM NORMAL";
constexpr std::string_view kFftTypes = "FFT IFFT RFFT IRFFT";
constexpr std::string_view kPrecisions = "DEFAULT HIGH HIGHEST";
constexpr std::string_view kRngAlgorithms = "DEFAULT THREE_FRY PHILOX";
constexpr std::string_view kTransposes = "TRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT";

constexpr std::string_view kAccuracy = "result_accuracy F:atol F:rtol I:ulps A:mode";
constexpr std::string_view kAlias =
    "output_operand_alias L:output_tuple_indices I:operand_index L:operand_tuple_indices";
constexpr std::string_view kBounds = "type_extensions L:bounds";

}  // namespace

std::span<const Code<AttributeForm>> attributeCodes() {
  using enum AttributeForm;
  static constexpr auto kCodes = std::to_array<Code<AttributeForm>>({
      {"builtin", 0, kList},
      {"builtin", 1, kDictionary},
      {"builtin", 2, kString},
      {"builtin", 3, kTypedString},
      {"builtin", 4, kSymbol},
      {"builtin", 5, kNestedSymbol},
      {"builtin", 6, kType},
      {"builtin", 7, kUnit},
      {"builtin", 8, kNumber},
      {"builtin", 9, kNumber},
      {"builtin", 10, kLocation},
      {"builtin", 11, kLocation},
      {"builtin", 12, kLocation},
      {"builtin", 13, kLocation},
      {"builtin", 14, kLocation},
      {"builtin", 15, kLocation},
      {"builtin", 16, kResource},
      {"builtin", 17, kArray},
      {"builtin", 18, kTensor},
      {"builtin", 19, kStringTensor},
      {"builtin", 22, kLocation},
      {"vhlo", 1, kList},
      {"vhlo", 2, kEnumerator, "false true"},
      {"vhlo", 3, kEnumerator, kDirections},
      {"vhlo", 4, kEnumerator, kComparisonTypes},
      {"vhlo", 5, kEnumerator, "0 1 2 3 4"},
      {"vhlo", 6, kDictionary},
      {"vhlo", 7, kEnumerator, kFftTypes},
      {"vhlo", 8, kNumber},
      {"vhlo", 9, kNumber},
      {"vhlo", 10, kRecord, kAlias},
      {"vhlo", 11, kEnumerator, kPrecisions},
      {"vhlo", 12, kEnumerator, kRngAlgorithms},
      {"vhlo", 13, kEnumerator, kDistributions},
      {"vhlo", 14, kString},
      {"vhlo", 15, kTensor},
      {"vhlo", 16, kEnumerator, kTransposes},
      {"vhlo", 17, kType},
      {"vhlo", 18, kRecord, kBounds},
      {"vhlo", 19, kEnumerator, kAccuracyModes},
      {"vhlo", 20, kRecord, kAccuracy},
      {"vhlo", 21, kSubAxis},
      {"vhlo", 22, kRecord, "axis_ref A:name V:sub_axis_info"},
      {"vhlo", 23, kRecord, "replica_group_mesh_axes R:mesh A:axes"},
      {"vhlo", 24, kRecord, "mesh_axis A:name I:size"},
      {"vhlo", 25, kRecord, "mesh A:axes O:device_ids"},
      {"stablehlo", 1, kRecord, "channel_handle I:handle I:type"},
      {"stablehlo", 2, kEnumerator, kDirections},
      {"stablehlo", 3, kEnumerator, kComparisonTypes},
      {"stablehlo", 4, kRecord,
       "conv I:input_batch_dimension I:input_feature_dimension L:input_spatial_dimensions "
       "I:kernel_input_feature_dimension I:kernel_output_feature_dimension L:kernel_spatial_dimensions "
       "I:output_batch_dimension I:output_feature_dimension L:output_spatial_dimensions"},
      {"stablehlo", 5, kRecord,
       "dot L:lhs_batching_dimensions L:rhs_batching_dimensions L:lhs_contracting_dimensions "
       "L:rhs_contracting_dimensions"},
      {"stablehlo", 6, kEnumerator, kFftTypes},
      {"stablehlo", 7, kRecord,
       "gather L:offset_dims L:collapsed_slice_dims L:operand_batching_dims L:start_indices_batching_dims "
       "L:start_index_map I:index_vector_dim"},
      {"stablehlo", 7, kRecord, "gather L:offset_dims L:collapsed_slice_dims L:start_index_map I:index_vector_dim"},
      {"stablehlo", 8, kEnumerator, kPrecisions},
      {"stablehlo", 9, kEnumerator, kRngAlgorithms},
      {"stablehlo", 10, kEnumerator, kDistributions},
      {"stablehlo", 11, kRecord,
       "scatter L:update_window_dims L:inserted_window_dims L:input_batching_dims L:scatter_indices_batching_dims "
       "L:scatter_dims_to_operand_dims I:index_vector_dim"},
      {"stablehlo", 11, kRecord,
       "scatter L:update_window_dims L:inserted_window_dims L:scatter_dims_to_operand_dims I:index_vector_dim"},
      {"stablehlo", 12, kEnumerator, kTransposes},
      {"stablehlo", 13, kRecord, kBounds},
      {"stablehlo", 14, kRecord, kAlias},
      {"stablehlo", 15, kRecord,
       "dot_algorithm T:lhs_precision_type T:rhs_precision_type T:accumulation_type I:lhs_component_count "
       "I:rhs_component_count I:num_primitive_operations B:allow_imprecise_accumulation"},
      {"stablehlo", 16, kEnumerator, kAccuracyModes},
      {"stablehlo", 17, kRecord, kAccuracy},
      {"stablehlo", 18, kRecord, "replica_group_mesh_axes A:mesh M:axes"},
      {"stablehlo", 19, kSubAxis},
      {"stablehlo", 20, kRecord, "axis_ref S:name P:sub_axis_info"},
      {"stablehlo", 21, kRecord, "mesh_axis S:name I:size"},
      {"stablehlo", 22, kRecord, "mesh A:axes P:device_ids"},
      {"mhlo", 15, kEnumerator, "kLoop kInput kOutput kCustom"},
      {"chlo", 0, kEnumerator, kDirections},
      {"chlo", 1, kEnumerator, kComparisonTypes},
  });
  return kCodes;
}

std::span<const Code<TypeForm>> typeCodes() {
  using enum TypeForm;
  static constexpr auto kCodes = std::to_array<Code<TypeForm>>({
      {"builtin", 0, kInteger},
      {"builtin", 1, kNamed, "index"},
      {"builtin", 2, kFunction},
      {"builtin", 3, kNamed, "bf16"},
      {"builtin", 4, kNamed, "f16"},
      {"builtin", 5, kNamed, "f32"},
      {"builtin", 6, kNamed, "f64"},
      {"builtin", 7, kNamed, "f80"},
      {"builtin", 8, kNamed, "f128"},
      {"builtin", 9, kComplex},
      {"builtin", 10, kShaped, "memref SEA"},
      {"builtin", 11, kShaped, "memref ASEA"},
      {"builtin", 12, kNamed, "none"},
      {"builtin", 13, kShaped, "- SE"},
      {"builtin", 14, kShaped, "- ASE"},
      {"builtin", 15, kTuple},
      {"builtin", 16, kShaped, "memref E"},
      {"builtin", 17, kShaped, "memref AE"},
      {"builtin", 18, kShaped, "- E"},
      {"builtin", 19, kShaped, "vector SE"},
      {"builtin", 21, kNamed, "tf32"},
      {"builtin", 22, kNamed, "f8E5M2"},
      {"builtin", 23, kNamed, "f8E4M3"},
      {"builtin", 24, kNamed, "f8E4M3FN"},
      {"builtin", 25, kNamed, "f8E5M2FNUZ"},
      {"builtin", 26, kNamed, "f8E4M3FNUZ"},
      {"builtin", 27, kNamed, "f8E4M3B11FNUZ"},
      {"builtin", 28, kNamed, "f8E3M4"},
      {"builtin", 29, kNamed, "f4E2M1FN"},
      {"builtin", 30, kNamed, "f6E2M3FN"},
      {"builtin", 31, kNamed, "f6E3M2FN"},
      {"builtin", 32, kNamed, "f8E8M0FNU"},
      {"vhlo", 0, kNamed, "i1"},
      {"vhlo", 1, kComplex},
      {"vhlo", 2, kNamed, "bf16"},
      {"vhlo", 3, kNamed, "f16"},
      {"vhlo", 4, kNamed, "f32"},
      {"vhlo", 5, kNamed, "f64"},
      {"vhlo", 6, kNamed, "f8E4M3FN"},
      {"vhlo", 7, kNamed, "f8E5M2"},
      {"vhlo", 8, kFunction},
      {"vhlo", 9, kNamed, "index"},
      {"vhlo", 10, kNamed, "i4"},
      {"vhlo", 11, kNamed, "i8"},
      {"vhlo", 12, kNamed, "i16"},
      {"vhlo", 13, kNamed, "i32"},
      {"vhlo", 14, kNamed, "i64"},
      {"vhlo", 15, kNamed, "ui4"},
      {"vhlo", 16, kNamed, "ui8"},
      {"vhlo", 17, kNamed, "ui16"},
      {"vhlo", 18, kNamed, "ui32"},
      {"vhlo", 19, kNamed, "ui64"},
      {"vhlo", 20, kShaped, "- SE"},
      {"vhlo", 21, kShaped, "- ASE"},
      {"vhlo", 22, kToken},
      {"vhlo", 23, kTuple},
      {"vhlo", 24, kQuantized},
      {"vhlo", 25, kShaped, "- E"},
      {"vhlo", 26, kOpaque, "!shape.witness"},
      {"vhlo", 27, kNamed, "f8E4M3FNUZ"},
      {"vhlo", 28, kNamed, "f8E5M2FNUZ"},
      {"vhlo", 29, kNamed, "f8E4M3B11FNUZ"},
      {"vhlo", 30, kQuantizedPerAxis},
      {"vhlo", 31, kNamed, "i2"},
      {"vhlo", 32, kNamed, "ui2"},
      {"vhlo", 33, kNamed, "none"},
      {"vhlo", 34, kNamed, "tf32"},
      {"vhlo", 35, kNamed, "f8E4M3"},
      {"vhlo", 36, kNamed, "f8E3M4"},
      {"vhlo", 37, kNamed, "f4E2M1FN"},
      {"vhlo", 38, kNamed, "f6E2M3FN"},
      {"vhlo", 39, kNamed, "f6E3M2FN"},
      {"vhlo", 40, kNamed, "f8E8M0FNU"},
      {"vhlo", 41, kShaped, "memref SE"},
      {"vhlo", 42, kFuture},
      {"stablehlo", 0, kToken},
      {"stablehlo", 1, kFuture},
      {"quant", 4, kQuantized},
      {"quant", 5, kQuantizedPerAxis},
  });
  return kCodes;
}

}  // namespace opdiff::mlir
