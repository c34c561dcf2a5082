#include "core/read/hlo/attributes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/base/text_map.h"
#include "core/graph/element_type.h"
#include "core/read/hlo/backend_config.h"
#include "core/read/hlo/device_lists.h"
#include "core/read/hlo/scanner.h"

namespace opdiff::hlo {
namespace {

constexpr std::string_view kBackendConfig = "backend_config";
constexpr std::string_view kFrontendAttributes = "frontend_attributes";

// Bytes that are not plain text stay in quotes, with escapes.
std::string readable(std::string_view bytes) {
  return printable(bytes) == bytes ? std::string(bytes) : inQuotes(bytes);
}

std::string stringForm(std::string_view text) { return readable(unquoted(text)); }

std::string lowerCaseForm(std::string_view text) { return absl::AsciiStrToLower(compacted(text)); }

std::string upperCaseForm(std::string_view text) { return absl::AsciiStrToUpper(compacted(text)); }

// For the values whose names in a proto have a prefix that text leaves out.
std::string unprefixedForm(std::string_view text) {
  return absl::StrReplaceAll(lowerCaseForm(text), {{"alg_", ""}, {"convolution_kind_", ""}, {"tri_state_", ""}});
}

std::string floatForm(std::string_view text) {
  const ElementType& f32 = *findElementType("f32");
  std::string bytes;
  return appendNumber(f32, text, bytes) ? elementText(f32, bytes) : std::string(text);
}

// As XLA prints a float in an attribute.
std::string inSixDigits(std::string_view text) {
  double number = 0;
  return absl::SimpleAtod(toAbsl(text), &number) ? absl::StrFormat("%.6g", number) : std::string(text);
}

std::string inAllDigits(std::string_view text) {
  const ElementType& f64 = *findElementType("f64");
  std::string bytes;
  return appendNumber(f64, text, bytes) ? elementText(f64, bytes) : std::string(text);
}

// {tolerance={atol=1e-05,rtol=0,ulps=2}}
template <std::string (*NumberForm)(std::string_view)>
std::string accuracyForm(std::string_view text) {
  static const RE2 kTolerance(R"(\{tolerance=\{atol=([^, ]+)[, ]rtol=([^, ]+)[, ]ulps=(\d+)\}\})");
  std::string accuracy = lowerCaseForm(text);
  std::string absolute;
  std::string relative;
  std::string ulps;
  if (!RE2::FullMatch(accuracy, kTolerance, &absolute, &relative, &ulps)) {
    return accuracy == "{mode=default}" ? "{}" : accuracy;
  }
  return absl::StrFormat("{tolerance={atol=%s,rtol=%s,ulps=%s}}", NumberForm(absolute), NumberForm(relative), ulps);
}

// It is a float first, as it is in XLA.
std::string epsilonForm(std::string_view text) {
  float number = 0;
  return absl::SimpleAtof(toAbsl(text), &number) ? absl::StrFormat("%.6g", number) : std::string(text);
}

bool allItemsAre(absl::string_view list, absl::string_view separators, absl::string_view item) {
  return std::ranges::all_of(
      std::vector<absl::string_view>(absl::StrSplit(list, absl::ByAnyChar(separators), absl::SkipEmpty())),
      [&](absl::string_view found) { return found == item; });
}

std::string precisionForm(std::string_view text) {
  const std::string list = lowerCaseForm(text);
  return allItemsAre(list, "{,}", "default") ? "" : list;
}

// Leaves out the third part of each item, where that is `plain`.
std::string withoutPlainThirds(std::string_view text, char between, char within, std::string_view plain) {
  std::vector<std::string> items = absl::StrSplit(compacted(text), between);
  const std::string third = within + std::string(plain);
  for (std::string& item : items) {
    const std::size_t last = item.rfind(within);
    if (std::ranges::count(item, within) != 2) continue;
    const std::size_t end = std::min(item.find(']', last), item.size());
    if (item.compare(last, end - last, third) == 0) item.erase(last, end - last);
  }
  return absl::StrJoin(items, std::string(1, between));
}

std::string sliceForm(std::string_view text) { return withoutPlainThirds(text, ',', ':', "1"); }

std::string paddingForm(std::string_view text) { return withoutPlainThirds(text, 'x', '_', "0"); }

std::string windowForm(std::string_view text) {
  struct Field {
    std::string_view key;
    absl::string_view plain;
  };
  static constexpr auto kFields = std::to_array<Field>(
      {{"size", ""}, {"stride", "1"}, {"pad", "0_0"}, {"lhs_dilate", "1"}, {"rhs_dilate", "1"}, {"rhs_reversal", "0"}});
  const auto fieldOf = [](std::string_view item) {
    return std::ranges::find(kFields, item.substr(0, item.find('=')), &Field::key);
  };
  std::vector<std::string> items = absl::StrSplit(compacted(text), absl::ByAnyChar("{ }"), absl::SkipEmpty());
  std::erase_if(items, [&](const std::string& item) {
    return fieldOf(item) != kFields.end() && allItemsAre(item.substr(item.find('=') + 1), "x", fieldOf(item)->plain);
  });
  std::ranges::stable_sort(items, {}, fieldOf);
  return "{" + absl::StrJoin(items, " ") + "}";
}

// Without the notes on where each sharding came from.
std::string shardingForm(std::string_view text) {
  constexpr std::string_view kNote = "metadata=";
  const std::string whole = compacted(text);
  std::string kept;
  std::string_view rest = whole;
  for (std::size_t note = 0; (note = rest.find(kNote)) != std::string_view::npos;) {
    kept += rest.substr(0, note);
    if (kept.ends_with(' ') || kept.ends_with(',')) kept.pop_back();
    rest.remove_prefix(note + kNote.size());
    rest.remove_prefix(Scanner(rest).group().size());
  }
  return withCanonicalTilings(absl::StrReplaceAll(
      kept.append(rest), {{"single_device[", "maximal_mesh["}, {"unreduced=sum{", "unreduced={"}, {"=sum}", "}"}}));
}

// A proto does not tell of unlabelled dimensions after the last label.
std::string labelsForm(std::string_view text) {
  static const RE2 kTrailing(R"(\?+(_|->|$))");
  std::string labels = compacted(text);
  RE2::GlobalReplace(&labels, kTrailing, R"(\1)");
  return labels;
}

std::string groupsForm(std::string_view text) { return canonicalGroups(compacted(text)); }

// A proto has one flat list, which the operands' ranks divide.
std::string sliceSizesForm(std::string_view text) {
  return absl::StrReplaceAll(compacted(text), {{"{{", "{"}, {"},{", ","}, {"}}", "}"}});
}

// The operand with the indices is named only by newer versions.
std::string sparsityForm(std::string_view text) {
  return absl::StrReplaceAll(absl::StrReplaceAll(compacted(text), {{",", " "}}), {{" idx=0}", "}"}});
}

// "L.1@2:4_R.0@2:4", which a proto has as a list.
std::string dotSparsityForm(std::string_view text) {
  return absl::StrReplaceAll(compacted(text), {{"{", ""}, {"}", ""}, {",", "_"}});
}

// The order of the entries has no meaning, and may-alias is what an entry without a kind means.
std::string aliasForm(std::string_view text) {
  std::string whole = absl::StrReplaceAll(compacted(text), {{",may-alias", ""}});
  Scanner scanner(whole);
  std::vector<std::string> entries;
  scanner.expect('{');
  while (!scanner.atEnd() && !scanner.take('}')) {
    entries.emplace_back(scanner.value());
    scanner.take(',');
  }
  if (scanner.failure() || !scanner.atEnd()) return whole;
  std::ranges::sort(entries, {},
                    [](const std::string& entry) { return std::pair(entry.size(), std::string_view(entry)); });
  return "{" + absl::StrJoin(entries, ", ") + "}";
}

struct Rule {
  std::string (*form)(std::string_view) = compacted;
  // The canonical text that means the same as leaving the attribute out.
  std::string_view absent;
  Facet facet = Facet::kMeaning;
  bool isDetail = false;
  // For a value whose floats XLA's text rounds, as `form` then does: the same with all their digits.
  std::string (*exactForm)(std::string_view) = nullptr;
};

constexpr auto kRules = std::to_array<NameRow<Rule>>({
    {"index parameter_number", {.facet = Facet::kPosition}},
    {"channel_id", {.facet = Facet::kIdentifier}},
    {"direction kind", {.isDetail = true}},
    {"fft_type", {.form = upperCaseForm, .isDetail = true}},
    {"custom_call_target", {.form = stringForm, .isDetail = true}},
    {"algorithm convolution_kind", {unprefixedForm, "unset"}},
    {"api_version", {upperCaseForm, "API_VERSION_ORIGINAL"}},
    {"async_execution_thread execution_thread", {stringForm, "main"}},
    {"batch_group_count feature_group_count num_partitions replica_count", {.absent = "1"}},
    {"buffer_donor input_output_alias", {aliasForm, "{}", Facet::kDonation}},
    {"device_assignment", {.facet = Facet::kDevice}},
    {"dim_labels", {labelsForm}},
    {"distribution", {lowerCaseForm}},
    {"epsilon", {.form = epsilonForm, .exactForm = floatForm}},
    {"inferred_dimension", {.absent = "-1"}},
    {"infeed_config outfeed_config", {stringForm}},
    {"is_associative", {unprefixedForm, "false"}},
    {"is_scheduled", {.absent = "false", .facet = Facet::kSchedule}},
    {"largest", {.absent = "true"}},
    {"layout operand_layout_constraints", {.facet = Facet::kLayout}},
    {"operand_precision", {precisionForm}},
    {"debug_attributes origin origin_recovery_table statistics unknown_zeros", {.facet = Facet::kMetadata}},
    {"output_to_operand_aliasing", {aliasForm, "{}"}},
    {"padding", {paddingForm}},
    {"replica_groups", {groupsForm, "{}"}},
    {"result_accuracy", {.form = accuracyForm<inSixDigits>, .absent = "{}", .exactForm = accuracyForm<inAllDigits>}},
    {"schedule", {upperCaseForm, "SCHEDULE_NONE", Facet::kSchedule}},
    {"sharding spmd_output_sharding spmd_parameters_shardings", {shardingForm, "", Facet::kSharding}},
    {"slice", {sliceForm, "{}"}},
    {"slice_sizes", {sliceSizesForm, "{}"}},
    {"sparsity", {dotSparsityForm}},
    {"sparsity_config", {sparsityForm, "{}"}},
    {"transpose_a", {upperCaseForm, "NO_TRANSPOSE"}},
    {"window", {windowForm, "{}"}},
    {"block_scaling_config collapsed_slice_dims dimensions dynamic_parameter_binding dynamic_slice_sizes fft_length "
     "input_batching_dims inserted_window_dims lhs_batch_dims lhs_contracting_dims lhs_ragged_dims offset_dims "
     "operand_batching_dims parameter_replication rhs_batch_dims rhs_contracting_dims rhs_group_dims "
     "scatter_dims_to_operand_dims scatter_indices_batching_dims source_target_pairs start_index_map "
     "start_indices_batching_dims update_window_dims",
     {.absent = "{}"}},
    {"alias_passthrough_params constrain_layout custom_call_has_side_effect has_dynamic_root indices_are_sorted "
     "is_composite is_host_transfer is_reverse is_stable left_side lower unique_indices unit_diagonal "
     "use_global_device_ids",
     {.absent = "false"}},
});

// The default of an unknown attribute is unknown too, so it is always kept.
Rule ruleFor(std::string_view key) {
  // A part of an attribute counts as that does.
  if (const std::size_t dot = key.find('.'); dot != std::string_view::npos) {
    return {.facet = ruleFor(key.substr(0, dot)).facet};
  }
  if (key == kBackendConfig) return {.facet = Facet::kBackendConfig};
  const Rule* found = findByName<kRules>(key);
  return found == nullptr ? Rule() : *found;
}

// Dots outside strings, or a string of nothing else.
bool isElided(std::string_view text) {
  if (text == R"("...")") return true;
  if (text.find("...") == std::string_view::npos) return false;
  for (Scanner scanner(text); !scanner.atEnd();) {
    if (text.substr(scanner.offset()).starts_with("...")) return true;
    if (scanner.peek() == '"') {
      scanner.group();
    } else {
      scanner.take(scanner.peek());
    }
  }
  return false;
}

Attribute elidedAttribute(ModuleBuilder& builder, std::string_view key, std::string_view text) {
  const Facet facet = ruleFor(key).facet;
  const Gap elided{"attribute", "the text has dots in place of its value; compare the whole text, as XLA printed it"};
  const GapId gap = facet == Facet::kMetadata ? GapId::kOmitted : builder.gap(elided);
  return builder.attribute(key, compacted(text), facet, gap);
}

CanonicalAttribute backendConfig(ModuleBuilder& builder, const std::string& bytes) {
  if (bytes.empty()) return {};
  const std::optional<JsonConfig> json = parseJsonConfig(bytes);
  if (!json) return {{builder.attribute(kBackendConfig, readable(bytes), Facet::kBackendConfig)}};
  CanonicalAttribute canonical{.tripCount = json->tripCount};
  // It is one of its loop's slots, and is renumbered with them.
  static const RE2 kInduction(R"re(("known_induction_variable":\{)"tuple_index":"(\d+)"\})re");
  std::string text = json->sortedText;
  if (std::string index; RE2::PartialMatch(text, kInduction, nullptr, &index)) {
    RE2::Replace(&text, kInduction, R"(\1})");
    canonical.attributes.push_back(
        builder.attribute("backend_config.known_induction_variable.tuple_index", index, Facet::kBackendConfig));
    canonical.attributes.back().isSpelling = true;
  }
  canonical.attributes.push_back(builder.attribute(kBackendConfig, text, Facet::kBackendConfig));
  canonical.attributes.back().isJson = true;
  return canonical;
}

std::vector<Attribute> frontendAttributes(ModuleBuilder& builder, std::string_view text) {
  std::vector<Attribute> attributes;
  Scanner scanner(text);
  scanner.expect('{');
  while (!scanner.atEnd() && !scanner.take('}')) {
    const std::string name = unquoted(scanner.peek() == '"' ? scanner.group() : scanner.name());
    scanner.expect('=');
    const Facet facet = name.starts_with("xla.sdy.") ? Facet::kSharding : Facet::kMeaning;
    attributes.push_back(builder.attribute("frontend_attributes." + name, stringForm(scanner.value()), facet));
    scanner.take(',');
  }
  if (scanner.failure() || !scanner.atEnd()) return {builder.attribute(kFrontendAttributes, compacted(text))};
  return attributes;
}

CanonicalAttribute canonicalAttribute(ModuleBuilder& builder, std::string_view key, std::string_view text) {
  if (isElided(text)) return {{elidedAttribute(builder, key, text)}};
  if (key == kBackendConfig) return backendConfig(builder, unquoted(text));
  if (key == kFrontendAttributes) return {frontendAttributes(builder, text)};
  const Rule rule = ruleFor(key);
  const std::string value = rule.form(text);
  if (value == rule.absent) return {};
  const Attribute attribute = builder.attribute(key, value, rule.facet);
  CanonicalAttribute canonical{{attribute}, rule.isDetail ? attribute.value : Symbol()};
  if (rule.exactForm != nullptr && value.find_first_of("123456789") != std::string::npos) {
    const Attribute exact = builder.attribute(std::string(key) + ".exact", rule.exactForm(text), rule.facet);
    if (exact.value == rule.exactForm(value)) {
      canonical.roundedKey = exact.key;
    } else {
      canonical.attributes.push_back(exact);
      canonical.written = builder.attribute(std::string(key) + ".written", exact.value.view(), rule.facet);
    }
  }
  return canonical;
}

}  // namespace

const CanonicalAttribute& AttributeCanon::canonical(std::string_view key, std::string_view text) {
  lookupKey_.assign(key).append(1, '=').append(text);
  const auto [found, isNew] = known_.try_emplace(lookupKey_);
  if (isNew) found->second = canonicalAttribute(builder_, key, text);
  return found->second;
}

}  // namespace opdiff::hlo
