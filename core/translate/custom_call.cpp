#include "core/translate/custom_call.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/read/hlo/scanner.h"

namespace opdiff::translate {
namespace {

constexpr std::int64_t kTypedFfi = 4;
constexpr auto kApiVersions = std::to_array<const char*>(
    {"UNSPECIFIED", "ORIGINAL", "STATUS_RETURNING", "STATUS_RETURNING_UNIFIED", "TYPED_FFI"});

void takeBackendConfig(OpTranslation& op) {
  std::int64_t version = 1;
  for (std::int64_t each = 0; each < std::ssize(kApiVersions); ++each) {
    if (op.fields.takeIf("api_version", std::to_string(each))) version = each;
  }
  std::optional<std::string_view> config = op.fields.take("backend_config");
  // JAX writes a typed call's dictionary beside an empty string, which older versions of StableHLO can carry.
  if (!config && (version == 1 || version == kTypedFfi)) {
    config = op.fields.take("mhlo.backend_config");
    if (config) version = kTypedFfi;
  }
  if (config || version == kTypedFfi) op.set("backend_config", hlo::inQuotes(op.context.spelt(config.value_or("{}"))));
  op.set("api_version", absl::StrCat("API_VERSION_", kApiVersions[version]));
}

// Takes the attribute only if it has a layout for each of `types`, and then gives them those.
bool takeLayouts(OpTranslation& op, std::string_view key, std::vector<const Type*>& types) {
  const auto layouts = itemsIn(op.fields.peek(key).value_or(types.empty() ? "[]" : ""));
  if (!layouts || layouts->size() != types.size()) return false;
  if (std::ranges::any_of(types, &Type::isTuple)) return false;
  for (std::size_t i = 0; i < types.size(); ++i) {
    types[i] = op.draft().builder().arrayType(types[i]->element.view(), types[i]->dimensions.view(),
                                              listText(numbersIn((*layouts)[i])), types[i]->bytes);
  }
  op.fields.take(key);
  return true;
}

void takeAllLayouts(OpTranslation& op) {
  if (!op.fields.peek("operand_layouts") && !op.fields.peek("result_layouts")) return;
  std::vector<const Type*> operands;
  operands.reserve(op.made.operands.size());
  for (std::size_t i = 0; i < op.made.operands.size(); ++i) operands.push_back(&op.operandType(i));
  if (takeLayouts(op, "operand_layouts", operands)) {
    const auto append = [](std::string* text, const Type* type) { *text += type->text.view(); };
    op.set("operand_layout_constraints", "{" + absl::StrJoin(operands, ",", append) + "}");
  }
  const Type*& type = op.made.type;
  std::vector<const Type*> results = type->isTuple ? type->members : std::vector{type};
  if (takeLayouts(op, "result_layouts", results))
    type = type->isTuple ? op.draft().builder().tupleType(results) : results[0];
}

void takeAliases(OpTranslation& op) {
  const auto aliases = itemsIn(op.fields.peek("output_operand_aliases").value_or(""));
  if (!aliases) return;
  std::vector<std::string> entries;
  for (const std::string_view alias : *aliases) {
    const std::optional<TextFields> members = membersIn(alias);
    if (!members) return;
    Numbers output;
    Numbers operand{0};
    Numbers member;
    for (const auto& [key, value] : *members) {
      Numbers* field = key == "output_tuple_indices"    ? &output
                       : key == "operand_index"         ? &operand
                       : key == "operand_tuple_indices" ? &member
                                                        : nullptr;
      if (field == nullptr) return;
      *field = numbersIn(value);
    }
    entries.push_back(absl::StrCat(listText(output), ":(", absl::StrJoin(operand, ","), ",", listText(member), ")"));
  }
  op.fields.take("output_operand_aliases");
  op.set("output_to_operand_aliasing", "{" + absl::StrJoin(entries, ",") + "}");
}

// Where the backend has no approximation, XLA sorts everything and keeps the first few. Nothing for any other.
std::optional<Value> addExactTopK(OpTranslation& op) {
  Fields config;
  for (const auto& [key, value] : membersIn(op.fields.peek("mhlo.backend_config").value_or("")).value_or(TextFields()))
    config.add(op.draft().builder().attribute(key, value));
  const std::optional<std::int64_t> axis = config.takeNumber("reduction_dim");
  const std::optional<std::int64_t> count = config.takeNumber("top_k");
  const std::vector<const Type*> results = op.made.type->members;
  // The recall that is asked for does not matter, as sorting finds all.
  if (!axis || !count || !config.takeIf("is_fallback", "true") || !config.takeIf("aggregate_to_topk", "true") ||
      !config.take("recall_target") || !config.takeIf("reduction_input_size_override", "-1") ||
      !config.takeRest().empty() || results.size() < 2 || op.made.operands.size() != 2 * results.size()) {
    return std::nullopt;
  }
  op.fields.take("mhlo.backend_config");
  const Type* type = op.made.type;
  op.made.op = "sort";
  op.dropOperands(results.size());
  op.made.type = op.draft().tupleTypeOf(op.made.operands);
  op.set("dimensions", listText({*axis}));
  const Value sorted = op.add();
  std::vector<Value> firsts;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Value all = op.addResult(sorted, i);
    std::vector<std::string> ranges;
    for (const std::int64_t size : numbersIn(op.draft()[all].type->dimensions.view()))
      ranges.push_back(absl::StrCat("[0:", std::ssize(ranges) == *axis ? *count : size, "]"));
    firsts.push_back(op.draft().add({"slice", results[i], {all}, {{"slice", "{" + absl::StrJoin(ranges, ",") + "}"}}}));
  }
  return op.draft().add({"tuple", type, firsts});
}

// A tuple unless there is one.
const Type* typeOfAll(const Draft& draft, const std::vector<Value>& values) {
  return values.size() == 1 ? draft[values[0]].type : draft.tupleTypeOf(values);
}

std::vector<Value> resultsOf(const OpTranslation& op, Value value, std::size_t count) {
  if (count == 1) return {value};
  std::vector<Value> results;
  results.reserve(count);
  for (std::size_t i = 0; i < count; ++i) results.push_back(op.addResult(value, i));
  return results;
}

}  // namespace

std::optional<Value> addCustomCall(OpTranslation& op) {
  const std::optional<std::string> target = op.fields.takeString("call_target_name");
  if (!target) return std::nullopt;
  if (const std::optional<Value> sorted = *target == "ApproxTopK" ? addExactTopK(op) : std::nullopt) return sorted;
  op.set("custom_call_target", hlo::inQuotes(*target));
  op.made.isKept = op.fields.takeIf("has_side_effect", "true");
  if (op.made.isKept) op.set("custom_call_has_side_effect", "true");
  takeBackendConfig(op);
  takeAllLayouts(op);
  takeAliases(op);
  return op.add();
}

std::optional<Value> addShardingConstraint(OpTranslation& op) {
  const std::optional<std::string_view> sharding = op.fields.take("sharding");
  if (!sharding) return std::nullopt;
  op.fields.add(op.draft().builder().attribute("sdy.sharding", "[" + std::string(*sharding) + "]", Facet::kSharding));
  op.set("custom_call_target", "Sharding");
  return op.add();
}

std::optional<Value> addManualComputation(OpTranslation& op) {
  if (op.made.callees.size() != 1) return std::nullopt;
  Draft& draft = op.draft();
  const Block& body = draft.block(op.made.callees[0]);
  const Type* type = op.made.type;
  const auto frontend = [&, axes = op.fields.take("manual_axes").value_or("{}")](const std::string& key) {
    return TextFields{{"xla.sdy." + key, op.context.spelt(op.fields.take(key).value_or("[]"))},
                      {"xla.sdy.manual_axes", op.context.spelt(axes)}};
  };
  const TextFields in = frontend("in_shardings");
  const TextFields out = frontend("out_shardings");
  if (body.arguments.size() != op.made.operands.size() ||
      body.results.size() != op.context.module.types(op.node).size())
    return std::nullopt;
  if (!body.arguments.empty()) {
    const Value local =
        draft.add(shardyMarker("GlobalToLocalShape", typeOfAll(draft, body.arguments), op.made.operands, in));
    op.made.operands = resultsOf(op, local, body.arguments.size());
  }
  op.made.type = typeOfAll(draft, body.results);
  op.made.annotations.frontend.emplace_back("inlineable", "false");
  op.made.isKept = true;
  const Value call = op.add();
  if (body.results.empty()) return call;
  return draft.add(shardyMarker("LocalToGlobalShape", type, resultsOf(op, call, body.results.size()), out));
}

Instruction shardyMarker(std::string_view target, const Type* type, std::vector<Value> operands, TextFields frontend) {
  return {.op = "custom-call",
          .type = type,
          .operands = std::move(operands),
          .attributes = {{"custom_call_target", hlo::inQuotes("xla.sdy." + std::string(target))},
                         {"custom_call_has_side_effect", "true"}},
          .annotations = {.frontend = std::move(frontend)},
          .isKept = true};
}

}  // namespace opdiff::translate
