#include "core/read/mlir/pretty_syntax.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>

namespace opdiff::mlir {
namespace {

using enum Spelling;

struct ClauseRow {
  // Separated by spaces. An HLO op goes by its mnemonic, any other by its full name.
  std::string_view ops;
  // A digit stands for a place among the attributes without a keyword.
  std::string_view keyword;
  Clause clause;
};

constexpr auto kClauseRows = std::to_array<ClauseRow>({
    {"broadcast", "sizes", {"broadcast_sizes"}},
    {"broadcast_in_dim dynamic_broadcast_in_dim", "dims", {"broadcast_dimensions"}},
    {"compare", "0", {"comparison_direction"}},
    {"compare", "1", {"compare_type"}},
    {"composite", "0", {"name"}},
    {"concatenate get_dimension_size set_dimension_size", "dim", {"dimension"}},
    {"constant arith.constant sdy.constant", "0", {"value", kConstant}},
    {"convolution", "dim_numbers", {"dimension_numbers", kConvolution}},
    {"convolution", "window", {"", kWindow}},
    {"convolution", "stride", {"window_strides"}},
    {"convolution", "pad", {"padding"}},
    {"convolution", "lhs_dilate", {"lhs_dilation"}},
    {"convolution", "rhs_dilate", {"rhs_dilation"}},
    {"convolution", "reverse", {"window_reversal"}},
    {"custom_call", "0", {"call_target_name", kString}},
    {"dot dot_general", "precision", {"precision_config"}},
    {"dot_general", "algorithm", {"algorithm", kRecord}},
    {"dot_general", "batching_dims", {"batching_dimensions", kPair}},
    {"dot_general", "contracting_dims", {"contracting_dimensions", kPair}},
    {"dynamic_slice", "sizes", {"slice_sizes"}},
    {"einsum unary_einsum", "config", {"einsum_config"}},
    {"fft", "length", {"fft_length"}},
    {"fft", "type", {"fft_type"}},
    {"get_tuple_element", "0", {"index", kBracketed}},
    {"iota dynamic_iota", "dim", {"iota_dimension"}},
    {"pad", "high", {"edge_padding_high"}},
    {"pad", "interior", {"interior_padding"}},
    {"pad", "low", {"edge_padding_low"}},
    {"reduce_precision", "format", {"", kFloatFormat}},
    {"reverse", "dims", {"dimensions"}},
    {"rng", "distribution", {"rng_distribution"}},
    {"rng_bit_generator", "algorithm", {"rng_algorithm"}},
    {"scan", "inits", {"operandSegmentSizes", kSegment}},
    {"slice", "0", {"", kRanges}},
    {"transpose", "dims", {"permutation"}},
    {"func.call", "0", {"callee"}},
    {"func.constant", "0", {"value"}},
    {"sdy.all_gather", "0", {"gathering_axes", kVerbatim}},
    {"sdy.all_reduce", "0", {"reduction_axes", kVerbatim}},
    {"sdy.all_reduce sdy.reduce_scatter", "max", {"reduction_op", kKeyword}},
    {"sdy.all_reduce sdy.reduce_scatter", "min", {"reduction_op", kKeyword}},
    {"sdy.all_reduce sdy.reduce_scatter", "sum", {"reduction_op", kKeyword}},
    {"sdy.all_slice", "0", {"slicing_axes", kVerbatim}},
    {"sdy.all_to_all", "0", {"params", kVerbatim}},
    {"sdy.reduce_scatter", "0", {"reduce_scatter_axes", kVerbatim}},
    {"sdy.replicated_to_unreduced sdy.sharded_to_unreduced", "0", {"axes", kVerbatim}},
    {"sdy.manual_computation", "manual_axes", {"manual_axes", kVerbatim}},
    {"sdy.manual_computation sdy.named_computation", "in_shardings", {"in_shardings", kVerbatim}},
    {"sdy.manual_computation sdy.named_computation", "out_shardings", {"out_shardings", kVerbatim}},
    {"sdy.mesh", "0", {"sym_name", kString}},
    {"sdy.mesh", "1", {"mesh", kVerbatim}},
    {"sdy.named_computation", "0", {"name", kBracketed}},
    {"sdy.reshard sdy.sharding_constraint", "0", {"sharding", kVerbatim}},
    {"tf_executor.Enter", "frame", {"frame_name"}},
    {"tf_executor.Enter", "parallel_iterations", {"parallel_iterations"}},
    {"tf_executor._SwitchN", "of", {"num_outs"}},
});

constexpr auto kKnownDialects = std::to_array<std::string_view>({"builtin", "cf", "func", "sdy", "tf_executor"});
constexpr auto kConnectives =
    std::to_array<std::string_view>({"across", "applies", "attributes", "cond", "do", "else", "init", "reducer"});

}  // namespace

const Clause* findClause(const OpName& op, std::string_view keyword) {
  static const auto kClauses = [] {
    absl::flat_hash_map<std::pair<std::string_view, std::string_view>, Clause> clauses;
    for (const ClauseRow& row : kClauseRows) {
      for (std::string_view ops = row.ops; !ops.empty();) clauses[{takeWord(ops), row.keyword}] = row.clause;
    }
    return clauses;
  }();
  const auto found = kClauses.find(std::pair(op.isHlo ? op.mnemonic() : std::string_view(op.full), keyword));
  return found == kClauses.end() ? nullptr : &found->second;
}

const Clause* findPositional(const OpName& op, std::size_t index) {
  return index < 2 ? findClause(op, index == 0 ? "0" : "1") : nullptr;
}

bool hasKnownSyntax(const OpName& op) { return op.isHlo || std::ranges::count(kKnownDialects, op.dialect()) > 0; }

bool isConnective(std::string_view word) { return std::ranges::count(kConnectives, word) > 0; }

}  // namespace opdiff::mlir
