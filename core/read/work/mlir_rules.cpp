#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "core/base/text_map.h"
#include "core/read/work/convolution.h"
#include "core/read/work/einsum.h"
#include "core/read/work/idle_ops.h"
#include "core/read/work/library_calls.h"
#include "core/read/work/op_kinds.h"
#include "core/read/work/placement.h"
#include "core/read/work/rules.h"
#include "core/read/work/tensorflow_ops.h"
#include "core/read/work/value_names.h"
#include "core/read/work/xla_ops.h"

namespace opdiff::work {
namespace {

void countDotGeneral(Tally& op) {
  op.accessAll();
  op.work.flops = dotFlops(op, op.integers("lhs_contracting_dimensions"));
}

void countMatrixProduct(Tally& op) {
  op.accessAll();
  op.work.flops = dotFlops(op, {std::ssize(op.sizes(op.operand(0))) - 1});
}

void countMlirRaggedDot(Tally& op) {
  op.accessAll();
  const std::string_view numbers = op.text("ragged_dot_dimension_numbers");
  if (numbers.empty()) op.unknown();
  Integers bound;
  for (const char* key : {"rhs_batching_dimensions", "rhs_contracting_dimensions", "rhs_group_dimensions"})
    std::ranges::copy(op.parsed(textAfter(numbers, key, "]").value_or("")), std::back_inserter(bound));
  op.work.flops = raggedDotFlops(op, bound);
}

void countMlirConvolution(Tally& op) {
  op.accessAll();
  const Integers input = op.sizes(op.operand(0));
  const Integers kernel = op.sizes(op.operand(1));
  const Integers output = op.sizes(op.result());
  const Integers inputAxes = op.integers("input_spatial_dimensions");
  const Integers kernelAxes = op.integers("kernel_spatial_dimensions");
  const Integers outputAxes = op.integers("output_spatial_dimensions");
  const Integers strides = op.integers("window_strides");
  const Integers padding = op.integers("padding");
  const Integers inputDilations = op.integers("lhs_dilation");
  const Integers kernelDilations = op.integers("rhs_dilation");
  std::vector<SpatialAxis> axes;
  axes.reserve(inputAxes.size());
  for (std::int64_t i = 0; i < std::ssize(inputAxes); ++i) {
    axes.push_back({op.at(input, inputAxes[i]), op.at(kernel, op.at(kernelAxes, i)),
                    op.at(output, op.at(outputAxes, i)), itemOr(op, strides, i, 1), itemOr(op, padding, 2 * i, 0),
                    itemOr(op, inputDilations, i, 1), itemOr(op, kernelDilations, i, 1)});
  }
  const auto along = [&](const Integers& sizes, std::string_view key) {
    return op.at(sizes, itemOr(op, op.integers(key), 0, 0));
  };
  const std::int64_t products =
      product({along(output, "output_batch_dimension"), along(output, "output_feature_dimension"),
               along(kernel, "kernel_input_feature_dimension")});
  op.work.flops = axes.size() + 2 == input.size() ? convolutionFlops(op, products, axes) : op.unknown();
}

void countMlirReduceWindow(Tally& op) {
  countReduceWindow(op, op.integers("window_dimensions"), op.integers("padding"));
}

void countMlirSelectAndScatter(Tally& op) { countSelectAndScatter(op, op.integers("window_dimensions")); }
void countMlirEinsum(Tally& op) { countEinsum(op, op.text("einsum_config")); }

void countMlirCustomCall(Tally& op) {
  countCustomCall(op, textAfter(op.text("call_target_name"), "\"", "\"").value_or(""));
}

// What XLA makes of a function that it spells out in plainer ops, for one element.
struct Expansion {
  int flops = 0;
  int transcendentals = 0;
  // Those that a float of 16 bits or fewer adds, to be computed as an f32.
  int conversions = 0;
  // Those that an f64 adds, for its longer polynomials.
  int moreTerms = 0;
  int complexFlops = 0;
  int complexTranscendentals = 0;
};

constexpr auto kExpansions = std::to_array<NameRow<Expansion>>({
    {"chlo.acos", {3, 2, 0, 0, 105, 9}},
    {"chlo.acosh", {7, 4, 0, 0, 105, 9}},
    {"chlo.asin", {5, 2, 0, 0, 105, 9}},
    {"chlo.asinh", {11, 3, 0, 0, 104, 9}},
    {"chlo.atan", {0, 1, 0, 0, 47, 2}},
    {"chlo.atanh", {6, 2, 0, 0, 45, 2}},
    {"chlo.bessel_i1e", {83, 1, 2, 90}},
    {"chlo.conj", {0, 0, 0, 0, 4, 0}},
    {"chlo.cosh", {3, 2, 2, 0, 95, 12}},
    {"chlo.digamma", {73, 3, 2}},
    {"chlo.erf_inv", {37, 2, 2, 63}},
    {"chlo.erfc", {62, 1, 2, 28}},
    {"chlo.is_inf", {2}},
    {"chlo.is_neg_inf chlo.is_pos_inf", {1}},
    {"chlo.lgamma", {53, 4, 2}},
    {"chlo.next_after", {24}},
    {"chlo.polygamma", {260, 19, 3}},
    {"chlo.sinh", {10, 3, 2, 0, 95, 12}},
    {"chlo.square", {1, 0, 0, 0, 14, 0}},
    {"chlo.zeta", {121, 11, 3}},
});

void countExpansion(Tally& op) {
  const Expansion& each = *findByName<kExpansions>(op.node().op.view());
  const std::string_view element = op.operand(0) == nullptr ? "" : op.operand(0)->element.view();
  if (element.starts_with('c')) return countPerElement(op, each.complexFlops, each.complexTranscendentals);
  const int more = element == "f64" ? each.moreTerms : element == "f32" ? 0 : each.conversions;
  countPerElement(op, each.flops + more, each.transcendentals);
}

// An op of StableHLO, MHLO or CHLO goes by its mnemonic, any other by its full name.
constexpr auto kMlirOnlyRules = std::to_array<NameRow<OpRule>>({
    {"dot_general", {countDotGeneral}},
    {"dot", {countMatrixProduct}},
    {"ragged_dot", {countMlirRaggedDot}},
    {"einsum unary_einsum", {countMlirEinsum}},
    {"convolution", {countMlirConvolution}},
    {"reduce_window", {countMlirReduceWindow}},
    {"select_and_scatter", {countMlirSelectAndScatter}},
    {"custom_call", {countMlirCustomCall}},
    {"top_k", {countUnknownArithmetic}},
    {"dynamic_gather real_dynamic_slice torch_index_select", {countSlice}},
    {"broadcast_in_dim dynamic_broadcast_in_dim dynamic_iota dynamic_pad optimization_barrier", {countMove}},
    {"composite func.call sdy.manual_computation sdy.named_computation tf_executor.graph tf_executor.island",
     {countCall}},
    {"async_start", {countCall, {.startsAsync = true}}},
    {"async_update", {countMove, {.startsAsync = true, .endsAsync = true}}},
    {"async_done", {countMove, {.endsAsync = true}}},
    {"sdy.all_gather sdy.all_to_all sdy.collective_permute sdy.reduce_scatter", {countCollective}},
    {"sdy.all_reduce", {countAllReduce}},
    {"case constant_like create_token if builtin.unrealized_conversion_cast sdy.all_slice sdy.data_flow_edge sdy.mesh "
     "sdy.propagation_barrier sdy.reshard sdy.sharding_constraint sdy.sharding_group",
     {countNothing}},
});

const OpRule* findHloDialectRule(std::string_view mnemonic) {
  if (const OpRule* own = findByName<kMlirOnlyRules>(mnemonic)) return own;
  // CHLO's binary ops broadcast their operands themselves.
  constexpr std::string_view kBroadcasting = "broadcast_";
  std::string opcode(mnemonic.substr(mnemonic.starts_with(kBroadcasting) ? kBroadcasting.size() : 0));
  std::ranges::replace(opcode, '_', '-');
  return findXlaRule(opcode);
}

const OpRule* findMlirRule(const Node& node) {
  static constexpr OpRule kNoWork{countNothing};
  static constexpr OpRule kExpanded{countExpansion, {.isElementwise = true}};
  if (node.synthetic || node.isTerminator || node.opClass == OpClass::kConstant) return &kNoWork;
  const std::string_view name = node.op.view();
  const std::string_view dialect = name.substr(0, name.find('.'));
  if (dialect == name) return nullptr;
  const std::string_view mnemonic = name.substr(dialect.size() + 1);
  if (dialect == "chlo" && findByName<kExpansions>(name) != nullptr) return &kExpanded;
  if (dialect == "stablehlo" || dialect == "mhlo" || dialect == "chlo") return findHloDialectRule(mnemonic);
  if (const OpRule* own = findByName<kMlirOnlyRules>(name)) return own;
  return dialect == "tf" || dialect == "tf_executor" ? findTensorFlowRule(mnemonic) : nullptr;
}

OpWork mlirWork(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  const OpRule* rule = findMlirRule(node);
  const bool mayBeDropped = habitsBy(rule).isElementwise && node.op.view().starts_with("stablehlo.");
  return mayBeDropped && isIdle(module, id) ? OpWork{} : workBy(rule, module, id);
}

OpHabits mlirHabits(const Module& module, NodeId node) { return habitsBy(findMlirRule(module.node(node))); }

std::vector<Donation> mlirDonations(const Module& module) {
  std::vector<Donation> donations;
  for (const NodeId parameter : module.graph(module.entry()).parameters) {
    const auto donates = [](const Attribute& each) { return each.facet == Facet::kDonation && each.value != "false"; };
    if (std::ranges::none_of(module.attributes(parameter), donates)) continue;
    const Type* type = module.typeOf({parameter});
    donations.push_back({parameter, type == nullptr ? 0 : type->bytes.value_or(0)});
  }
  return donations;
}

}  // namespace

const CostRules kMlirRules{
    mlirWork, mlirHabits, mlirDonations, mlirKind, placementByAttributes, authoredNameOfCompiled};

}  // namespace opdiff::work
