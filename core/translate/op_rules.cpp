#include "core/translate/op_rules.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "core/base/text_map.h"
#include "core/read/hlo/entry_layout.h"
#include "core/read/hlo/opcodes.h"
#include "core/read/hlo/scanner.h"
#include "core/translate/attribute_rules.h"
#include "core/translate/constants.h"
#include "core/translate/custom_call.h"
#include "core/translate/formulas.h"

namespace opdiff::translate {
namespace {

using Added = std::optional<Value>;

// "1_2x3_4" for two lists of two, with these separators. Nothing if the lists differ in length.
std::optional<std::string> zipped(OpTranslation& op, std::initializer_list<const char*> keys, const char* within,
                                  const char* between) {
  std::vector<Numbers> rows;
  for (const char* key : keys) {
    const Numbers column = op.fields.takeNumbers(key).value_or(Numbers());
    if (key == *keys.begin()) rows.resize(column.size());
    if (column.size() != rows.size()) return std::nullopt;
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].push_back(column[i]);
  }
  return absl::StrJoin(rows, between,
                       [&](std::string* text, const Numbers& row) { *text += absl::StrJoin(row, within); });
}

Added addConstant(OpTranslation& op) {
  const std::optional<Attribute> value = op.fields.takeWhole("value");
  if (!value || !op.made.operands.empty()) return std::nullopt;
  op.made = writtenConstant(op.context.module, op.made.type, *value);
  return op.add();
}

Added addCompare(OpTranslation& op) {
  if (op.made.attribute("direction").empty() || op.made.operands.empty()) return std::nullopt;
  const std::optional<std::string_view> order = op.fields.take("compare_type");
  if (order && !hlo::isUsualOrder(*order, op.operandType(0).element.view())) op.set("type", std::string(*order));
  return op.add();
}

Added addSlice(OpTranslation& op) {
  const auto ranges = zipped(op, {"start_indices", "limit_indices", "strides"}, ":", "],[");
  if (!ranges) return std::nullopt;
  op.set("slice", ranges->empty() ? "{}" : "{[" + *ranges + "]}");
  return op.add();
}

Added addDynamicSlice(OpTranslation& op) {
  op.set("dynamic_slice_sizes", listText(op.fields.takeNumbers("slice_sizes").value_or(Numbers())));
  return op.add();
}

Added addPad(OpTranslation& op) {
  const auto padding = zipped(op, {"edge_padding_low", "edge_padding_high", "interior_padding"}, "_", "x");
  if (!padding) return std::nullopt;
  op.set("padding", *padding);
  return op.add();
}

// It puts new dimensions in front.
Added addLeadingBroadcast(OpTranslation& op) {
  const Numbers added = op.fields.takeNumbers("broadcast_sizes").value_or(Numbers());
  const std::optional<Numbers> sizes = dimensionsOf(*op.made.type);
  if (!sizes || std::ranges::mismatch(added, *sizes).in1 != added.end()) return std::nullopt;
  Numbers axes(sizes->size() - added.size());
  std::iota(axes.begin(), axes.end(), std::ssize(added));
  op.set("dimensions", listText(axes));
  return op.add();
}

std::int64_t rankOf(const Type& type) {
  return type.dimensions == "[]" ? 0 : std::ranges::count(type.dimensions.view(), ',') + 1;
}

Added addSort(OpTranslation& op) {
  if (op.made.operands.empty()) return std::nullopt;
  const std::int64_t axis = op.fields.takeNumber("dimension").value_or(-1);
  op.set("dimensions", listText({axis < 0 ? axis + rankOf(op.operandType(0)) : axis}));
  return op.add();
}

Added addTopK(OpTranslation& op) {
  if (op.made.attribute("is_stable").empty()) op.set("is_stable", "true");
  return op.add();
}

Added addMatrixProduct(OpTranslation& op) {
  if (op.made.operands.size() != 2) return std::nullopt;
  op.set("lhs_contracting_dims", listText({rankOf(op.operandType(0)) - 1}));
  op.set("rhs_contracting_dims", "{0}");
  return op.add();
}

// By the types of the operands and of the accumulator, and the number of products.
constexpr auto kDotAlgorithms = std::to_array<NameRow<std::string_view>>({
    {"f16,f16,f16,1", "dot_f16_f16_f16"},
    {"f16,f16,f32,1", "dot_f16_f16_f32"},
    {"bf16,bf16,bf16,1", "dot_bf16_bf16_bf16"},
    {"bf16,bf16,f32,1", "dot_bf16_bf16_f32"},
    {"bf16,bf16,f32,3", "dot_bf16_bf16_f32_x3"},
    {"bf16,bf16,f32,6", "dot_bf16_bf16_f32_x6"},
    {"bf16,bf16,f32,9", "dot_bf16_bf16_f32_x9"},
    {"tf32,tf32,f32,1", "dot_tf32_tf32_f32"},
    {"tf32,tf32,f32,3", "dot_tf32_tf32_f32_x3"},
    {"f32,f32,f32,1", "dot_f32_f32_f32"},
    {"f64,f64,f64,1", "dot_f64_f64_f64"},
});

Added addDot(OpTranslation& op) {
  Fields rest = op.fields;
  std::vector<std::string> parts;
  for (const char* key : {"lhs_precision_type", "rhs_precision_type", "accumulation_type", "num_primitive_operations"})
    parts.emplace_back(rest.take(key).value_or(""));
  const std::string_view* algorithm = findByName<kDotAlgorithms>(absl::StrJoin(parts, ","));
  if (algorithm != nullptr && rest.takeIf("lhs_component_count", "1") && rest.takeIf("rhs_component_count", "1")) {
    op.fields = rest;
    op.set("algorithm", std::string(*algorithm));
  }
  return op.add();
}

// `keys` are those of the two dilations.
void setWindow(OpTranslation& op, const Numbers& sizes, std::array<const char*, 2> keys) {
  std::string text = sizes.empty() ? "" : "size=" + absl::StrJoin(sizes, "x");
  for (const auto& [key, name] :
       {std::pair("window_strides", " stride="), {keys[0], " lhs_dilate="}, {keys[1], " rhs_dilate="}}) {
    if (const auto numbers = op.fields.takeNumbers(key)) absl::StrAppend(&text, name, absl::StrJoin(*numbers, "x"));
  }
  const Numbers padding = op.fields.takeNumbers("padding").value_or(Numbers());
  for (std::size_t i = 0; i < padding.size(); ++i)
    absl::StrAppend(&text, i == 0 ? " pad=" : i % 2 == 0 ? "x" : "_", padding[i]);
  if (const auto flags = op.fields.take("window_reversal")) {
    text += absl::StrReplaceAll(toAbsl(*flags),
                                {{"[", " rhs_reversal="}, {"]", ""}, {", ", "x"}, {"true", "1"}, {"false", "0"}});
  }
  op.set("window", "{" + text + "}");
}

Added addWindowed(OpTranslation& op) {
  if (op.made.operands.empty()) return std::nullopt;
  const Numbers sizes = op.fields.takeNumbers("window_dimensions").value_or(Numbers(rankOf(op.operandType(0)), 1));
  setWindow(op, sizes, {"base_dilations", "window_dilations"});
  return op.add();
}

// "b01f". Nothing unless each dimension has one label.
std::optional<std::string> takeLabels(OpTranslation& op, const std::string& array, const char* letters,
                                      std::array<const char*, 2> names) {
  constexpr std::size_t kMostSpatial = 10;
  Numbers places = op.fields.takeNumbers(array + "_spatial_dimensions").value_or(Numbers());
  if (places.size() > kMostSpatial) return std::nullopt;
  const std::string labels = std::string("0123456789", places.size()) + letters;
  for (const char* name : names)
    places.push_back(op.fields.takeNumber(absl::StrCat(array, "_", name, "_dimension")).value_or(0));
  std::string text;
  for (std::int64_t place = 0; place < std::ssize(places); ++place) {
    if (std::ranges::count(places, place) != 1) return std::nullopt;
    text += labels[std::ranges::find(places, place) - places.begin()];
  }
  return text;
}

Added addConvolution(OpTranslation& op) {
  const auto input = takeLabels(op, "input", "bf", {"batch", "feature"});
  const auto kernel = takeLabels(op, "kernel", "io", {"input_feature", "output_feature"});
  const auto output = takeLabels(op, "output", "bf", {"batch", "feature"});
  const auto kernelSizes = op.made.operands.size() == 2 ? dimensionsOf(op.operandType(1)) : std::nullopt;
  if (!input || !kernel || !output || !kernelSizes || kernelSizes->size() != kernel->size()) return std::nullopt;
  Numbers sizes(kernel->size() - 2);
  for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = (*kernelSizes)[kernel->find(static_cast<char>('0' + i))];
  setWindow(op, sizes, {"lhs_dilation", "rhs_dilation"});
  op.set("dim_labels", absl::StrCat(*input, "_", *kernel, "->", *output));
  return op.add();
}

// The shape is in the type.
Added addRng(OpTranslation& op) {
  if (op.made.operands.size() != 3) return std::nullopt;
  const std::optional<Numbers> sizes = dimensionsOf(*op.made.type);
  if (!sizes || (!sizes->empty() && integersOf(op.draft()[op.made.operands[2]]) != sizes)) return std::nullopt;
  op.dropOperands(2);
  return op.add();
}

Added addBarrier(OpTranslation& op) {
  if (op.made.operands.size() != 1) op.made.operands = {op.addHelper({"tuple", op.made.type, op.made.operands})};
  return op.add();
}

// HLO has no place for the type of a channel, and that between devices is the only one that a collective can have.
Added addCollective(OpTranslation& op) {
  op.fields.takeIf("channel_type", "1");
  return op.add();
}

// HLO's splits and joins along one dimension, so the blocks are moved to the other afterwards.
Added addAllToAll(OpTranslation& op) {
  const std::int64_t split = op.fields.takeNumber("split_dimension").value_or(-1);
  const std::int64_t joined = op.fields.takeNumber("concat_dimension").value_or(-1);
  const std::int64_t count = op.fields.takeNumber("split_count").value_or(0);
  std::optional<Numbers> sizes = op.made.operands.size() == 1 ? dimensionsOf(op.operandType(0)) : std::nullopt;
  const std::string_view groups = op.made.attribute("replica_groups");
  if (!sizes || std::min(split, joined) < 0 || std::max(split, joined) >= std::ssize(*sizes) || count <= 0 ||
      std::ssize(numbersIn(groups.substr(0, groups.find('}')))) != count) {
    return std::nullopt;
  }
  op.set("dimensions", listText({split}));
  if (split == joined) return addCollective(op);
  Draft& draft = op.draft();
  const Type* type = std::exchange(op.made.type, &op.operandType(0));
  // XLA needs it only for dynamic shapes, but always leaves it behind.
  if (auto unused = splatOf(draft.arrayType("s32", {1}), std::to_string(count))) {
    unused->isKept = true;
    draft.add(*std::move(unused));
  }
  const Value exchanged = *addCollective(op);
  (*sizes)[split] /= count;
  sizes->insert(sizes->begin() + split, count);
  const Value blocks = draft.add({"reshape", draft.arrayType(type->element.view(), *sizes), {exchanged}});
  Numbers order(sizes->size());
  std::iota(order.begin(), order.end(), 0);
  for (Numbers* list : {&order, &*sizes}) {
    const std::int64_t moved = (*list)[split];
    list->erase(list->begin() + split);
    list->insert(list->begin() + joined, moved);
  }
  const Type* turned = draft.arrayType(type->element.view(), *sizes);
  return draft.add({"reshape", type, {draft.add({"transpose", turned, {blocks}, {{"dimensions", listText(order)}}})}});
}

Added addComposite(OpTranslation& op) {
  const std::optional<std::string> name = op.fields.takeString("name");
  if (!name || op.made.callees.size() != 1) return std::nullopt;
  op.set("is_composite", "true");
  op.made.annotations.frontend = {
      {"composite.attributes", op.context.spelt(op.fields.take("composite_attributes").value_or("{}"))},
      {"composite.name", *name},
      {"composite.version", std::to_string(op.fields.takeNumber("version").value_or(0))}};
  return op.add();
}

Added addCall(OpTranslation& op) { return op.made.callees.size() == 1 ? Added(op.add()) : std::nullopt; }

// The operands but the last, which is a token, as one value.
void gatherSent(OpTranslation& op, bool isAlwaysTuple) {
  const Value token = op.made.operands.back();
  op.made.operands.pop_back();
  if (op.made.operands.size() != 1 || isAlwaysTuple)
    op.made.operands = {op.addHelper({"tuple", op.draft().tupleTypeOf(op.made.operands), op.made.operands})};
  op.made.operands.push_back(token);
}

// HLO gives (data, token) where StableHLO gives the data's members and the token.
const Type* receivedType(const OpTranslation& op, bool isAlwaysTuple) {
  const std::span<const Type* const> results = op.context.module.types(op.node);
  ModuleBuilder& builder = op.draft().builder();
  const Type* data =
      results.size() == 2 && !isAlwaysTuple ? results[0] : builder.tupleType(results.first(results.size() - 1));
  return builder.tupleType(std::array{data, results.back()});
}

Value flattenReceived(const OpTranslation& op, Value received, bool isAlwaysTuple) {
  const std::size_t count = op.context.module.types(op.node).size() - 1;
  if (count == 1 && !isAlwaysTuple) return received;
  std::vector<Value> results;
  results.reserve(count + 1);
  const Value data = count == 0 ? kNone : op.addResult(received, 0);
  for (std::size_t i = 0; i < count; ++i) results.push_back(op.addResult(data, i));
  results.push_back(op.addResult(received, 1));
  return count == 0 ? results[0]
                    : op.draft().add({.op = "results", .type = op.draft().tupleTypeOf(results), .operands = results});
}

Added addInfeed(OpTranslation& op) {
  if (op.context.module.types(op.node).empty()) return std::nullopt;
  op.made.type = receivedType(op, true);
  return flattenReceived(op, op.add(), true);
}

Added addOutfeed(OpTranslation& op) {
  if (op.made.operands.empty()) return std::nullopt;
  gatherSent(op, true);
  // With XLA's default layouts.
  std::vector<std::string> shapes;
  shapes.reserve(op.operandType(0).members.size());
  for (const Type* member : op.operandType(0).members)
    shapes.push_back(member->shape.str() + (rankOf(*member) == 0 ? "" : hlo::layoutOf(*member)));
  op.set("outfeed_shape", "(" + absl::StrJoin(shapes, ",") + ")");
  return op.add();
}

// A transfer starts, and then is waited for.
Added addTransfer(OpTranslation& op) {
  if (op.made.operands.empty() || op.context.module.types(op.node).empty()) return std::nullopt;
  const bool sends = op.made.op == "send";
  const bool isOfHost = op.made.attribute("is_host_transfer") == "true";
  op.fields.takeIf("channel_type", !isOfHost ? "1" : sends ? "2" : "3");
  if (sends) gatherSent(op, false);
  Instruction done{.op = op.made.op + "-done",
                   .type = sends ? op.made.type : receivedType(op, false),
                   .attributes = op.made.attributes,
                   .isKept = true};
  const Type* data = sends ? &op.operandType(0) : done.type->members[0];
  const Type* token = &op.operandType(op.made.operands.size() - 1);
  op.made.type = op.draft().builder().tupleType(std::array{data, op.draft().arrayType("u32", {}), token});
  done.operands = {op.add()};
  done.annotations.frontend = op.draft()[done.operands[0]].annotations.frontend;
  const Value result = op.draft().add(std::move(done));
  return sends ? result : flattenReceived(op, result, false);
}

struct OpRule {
  // If it is empty, the op's name with hyphens.
  std::string_view opcode;
  // Keys for takeAttribute, which it may have.
  std::string_view attributes;
  // For what those cannot do.
  Added (*add)(OpTranslation&) = nullptr;
};

constexpr auto kOpRules = std::to_array<NameRow<OpRule>>({
    {"abs add after_all and atan2 bitcast_convert ceil clamp complex convert copy count_leading_zeros divide floor "
     "imag "
     "is_finite maximum minimum multiply negate not or partition_id popcnt power real remainder replica_id reshape "
     "round_nearest_afz round_nearest_even select shift_left shift_right_arithmetic shift_right_logical sign subtract "
     "tuple xor add_dependency stochastic_convert",
     {}},
    {"cbrt cosine exponential exponential_minus_one log log_plus_one logistic rsqrt sine sqrt tan tanh "
     "acos acosh asin asinh atanh cosh erf sinh chlo.erf chlo.tan",
     {"", "result_accuracy"}},
    {"chlo.acos chlo.acosh chlo.asin chlo.asinh chlo.atan chlo.atanh chlo.cosh chlo.erfc chlo.sinh chlo.square",
     {.add = addFormula}},
    {"chlo.digamma chlo.erf_inv chlo.lgamma chlo.next_after", {.add = addFormula}},
    {"constant chlo.constant sdy.constant arith.constant", {.add = addConstant}},
    {"compare", {"", "comparison_direction", addCompare}},
    {"reduce_precision", {"", "exponent_bits mantissa_bits"}},

    {"broadcast_in_dim", {"broadcast", "broadcast_dimensions"}},
    {"broadcast", {.add = addLeadingBroadcast}},
    {"transpose", {"", "permutation"}},
    {"iota", {"", "iota_dimension"}},
    {"concatenate get_dimension_size set_dimension_size", {"", "dimension"}},
    {"map reduce reverse", {"", "dimensions"}},
    {"slice", {.add = addSlice}},
    {"dynamic_slice", {.add = addDynamicSlice}},
    {"dynamic_update_slice", {}},
    {"pad", {.add = addPad}},
    {"gather",
     {"",
      "offset_dims collapsed_slice_dims operand_batching_dims start_indices_batching_dims start_index_map "
      "index_vector_dim slice_sizes indices_are_sorted"}},
    {"scatter",
     {"",
      "update_window_dims inserted_window_dims input_batching_dims scatter_indices_batching_dims "
      "scatter_dims_to_operand_dims index_vector_dim indices_are_sorted unique_indices"}},
    {"sort", {"", "is_stable", addSort}},
    {"topk chlo.top_k", {"topk", "k largest is_stable", addTopK}},

    {"dot", {"", "precision_config", addMatrixProduct}},
    {"dot_general",
     {"dot",
      "lhs_batching_dimensions rhs_batching_dimensions lhs_contracting_dimensions rhs_contracting_dimensions "
      "precision_config",
      addDot}},
    {"convolution", {"", "feature_group_count batch_group_count precision_config", addConvolution}},
    {"reduce_window select_and_scatter", {.add = addWindowed}},
    {"batch_norm_grad batch_norm_inference batch_norm_training", {"", "epsilon feature_index"}},
    {"cholesky", {"", "lower"}},
    {"triangular_solve", {"", "left_side lower unit_diagonal transpose_a"}},
    {"fft", {"", "fft_type fft_length"}},
    {"rng", {"", "rng_distribution", addRng}},
    {"rng_bit_generator", {"", "rng_algorithm"}},

    {"get_tuple_element", {"", "index"}},
    {"optimization_barrier", {"opt-barrier", "", addBarrier}},
    {"func.call", {.add = addCall}},
    {"composite", {"call", "", addComposite}},
    {"case if", {"conditional"}},
    {"custom_call", {.add = addCustomCall}},
    {"sdy.sharding_constraint", {"custom-call", "", addShardingConstraint}},
    {"sdy.manual_computation", {"call", "", addManualComputation}},

    {"all_gather", {"", "all_gather_dim replica_groups channel_id use_global_device_ids", addCollective}},
    {"all_reduce", {"", "replica_groups channel_id use_global_device_ids", addCollective}},
    {"reduce_scatter", {"", "scatter_dimension replica_groups channel_id use_global_device_ids", addCollective}},
    {"all_to_all", {"", "replica_groups channel_id", addAllToAll}},
    {"collective_broadcast", {"", "replica_groups channel_id", addCollective}},
    {"collective_permute", {"", "source_target_pairs channel_id", addCollective}},
    {"create_token", {"after-all"}},
    {"infeed", {"", "infeed_config", addInfeed}},
    {"outfeed", {"", "outfeed_config", addOutfeed}},
    {"send recv", {"", "channel_id is_host_transfer", addTransfer}},
});

}  // namespace

bool isHloDialect(std::string_view op) {
  const std::string_view dialect = op.substr(0, op.find('.') + 1);
  return dialect == "stablehlo." || dialect == "mhlo." || dialect == "chlo." || dialect == "sdy.";
}

std::string_view ruleNameOf(std::string_view op) {
  const std::size_t dot = op.find('.');
  if (dot == std::string_view::npos) return {};
  return op.starts_with("stablehlo.") || op.starts_with("mhlo.") ? op.substr(dot + 1) : op;
}

std::optional<Value> addByRule(OpTranslation& op) {
  const std::string_view name = op.context.module.node(op.node).op.view();
  const OpRule* rule = findByName<kOpRules>(ruleNameOf(name));
  if (rule == nullptr) return std::nullopt;
  op.made.op = rule->opcode.empty() ? absl::StrReplaceAll(toAbsl(name.substr(name.find('.') + 1)), {{"_", "-"}})
                                    : std::string(rule->opcode);
  for (const absl::string_view key : absl::StrSplit(toAbsl(rule->attributes), ' ', absl::SkipEmpty()))
    takeAttribute(op, toStd(key));
  const hlo::OpcodeTraits traits = hlo::traitsOf(op.made.op);
  // A function may be drafted after its caller, so its block does not tell yet.
  const bool callsEffect =
      !op.context.module.callees(op.node).empty() && op.context.module.node(op.node).effect != Effect::kPure;
  op.made.isKept = traits.hasEffect || traits.opClass == OpClass::kCollective || name == "func.call" || callsEffect;
  return rule->add == nullptr ? op.add() : rule->add(op);
}

}  // namespace opdiff::translate
