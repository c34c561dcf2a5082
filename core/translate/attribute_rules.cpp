#include "core/translate/attribute_rules.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "core/base/text_map.h"
#include "core/read/hlo/opcodes.h"
#include "core/read/hlo/scanner.h"

namespace opdiff::translate {
namespace {

// A value as HLO prints it, or nothing if it is not of the attribute's kind.
using Respelling = std::optional<std::string> (*)(std::string_view);

std::optional<std::string> asList(std::string_view text) {
  if (!text.starts_with('[') || text.find_first_not_of("[]-0123456789, ") != std::string_view::npos)
    return std::nullopt;
  // Groups of unequal sizes are filled up with -1.
  const bool isNested = text.starts_with("[[");
  return absl::StrReplaceAll(toAbsl(text), {{"[", "{"}, {"]", "}"}, {", -1", isNested ? "" : ",-1"}});
}

std::optional<std::string> asNumber(std::string_view text) {
  text = text.substr(0, text.find(" : "));
  return !text.empty() && text.find_first_not_of("+-.e0123456789") == std::string_view::npos
             ? std::optional(std::string(text))
             : std::nullopt;
}

std::optional<std::string> asAxis(std::string_view text) {
  return asNumber(text) ? "{" + *asNumber(text) + "}" : asList(text);
}

std::optional<std::string> asWord(std::string_view text) {
  const bool isWord =
      !text.empty() && std::ranges::all_of(text, [](char c) { return absl::ascii_isalpha(c) || c == '_'; });
  return isWord ? std::optional(std::string(text)) : std::nullopt;
}

std::optional<std::string> asDirection(std::string_view text) {
  const bool isKnown = text == "EQ" || text == "NE" || hlo::lawOfComparison(text) != Law::kNothing;
  return isKnown ? asWord(text) : std::nullopt;
}

std::optional<std::string> asRngName(std::string_view text) {
  return asWord(text) ? "rng_" + *asWord(text) : asWord(text);
}

std::optional<std::string> asString(std::string_view text) {
  return stringIn(text) ? hlo::inQuotes(*stringIn(text)) : stringIn(text);
}

std::optional<std::string> asPrecisions(std::string_view text) {
  return itemsIn(text) ? std::optional(absl::StrReplaceAll(toAbsl(text), {{"[", "{"}, {"]", "}"}})) : std::nullopt;
}

std::optional<std::string> asAccuracy(std::string_view text) {
  return text == "result_accuracy<mode = HIGHEST>" ? std::optional("{mode=highest}") : std::nullopt;
}

struct AttributeRule {
  Respelling respell = nullptr;
  // HLO's key, if it is another.
  std::string_view key;
  // The value that the MLIR reader leaves out as the default, if HLO writes it.
  std::string_view absent;
};

constexpr auto kAttributeRules = std::to_array<NameRow<AttributeRule>>({
    {"collapsed_slice_dims dimensions fft_length input_batching_dims inserted_window_dims offset_dims "
     "operand_batching_dims replica_groups scatter_dims_to_operand_dims scatter_indices_batching_dims slice_sizes "
     "source_target_pairs start_index_map start_indices_batching_dims update_window_dims",
     {asList}},
    {"broadcast_dimensions permutation", {asList, "dimensions"}},
    {"all_gather_dim dimension scatter_dimension", {asAxis, "dimensions"}},
    {"lhs_batching_dimensions", {asList, "lhs_batch_dims"}},
    {"rhs_batching_dimensions", {asList, "rhs_batch_dims"}},
    {"lhs_contracting_dimensions", {asList, "lhs_contracting_dims"}},
    {"rhs_contracting_dimensions", {asList, "rhs_contracting_dims"}},
    {"batch_group_count channel_id epsilon exponent_bits feature_group_count feature_index index iota_dimension k "
     "mantissa_bits",
     {asNumber}},
    {"index_vector_dim", {asNumber, "", "0"}},
    {"fft_type indices_are_sorted is_host_transfer is_stable largest left_side lower transpose_a unique_indices "
     "unit_diagonal use_global_device_ids",
     {asWord}},
    {"comparison_direction", {asDirection, "direction"}},
    {"rng_algorithm", {asRngName, "algorithm"}},
    {"rng_distribution", {asRngName, "distribution"}},
    {"infeed_config outfeed_config", {asString}},
    {"precision_config", {asPrecisions, "operand_precision"}},
    {"result_accuracy", {asAccuracy}},
});

}  // namespace

void takeAttribute(OpTranslation& op, std::string_view key) {
  const AttributeRule& rule = *findByName<kAttributeRules>(key);
  const std::optional<std::string> text = rule.respell(op.fields.peek(key).value_or(rule.absent));
  if (!text) return;
  op.fields.take(key);
  op.set(std::string(rule.key.empty() ? key : rule.key), *text);
}

}  // namespace opdiff::translate
