#include "core/read/hlo/module_settings.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <span>

namespace opdiff::hlo {
namespace {

using Keys = std::span<const std::string_view>;

// The compile configuration, which protos leave out. Unlike the counts, these decide only where values are kept.
constexpr auto kPlacementKeys =
    std::to_array<std::string_view>({"alias_passthrough_params", "allow_spmd_sharding_propagation_to_output",
                                     "allow_spmd_sharding_propagation_to_parameters"});
constexpr std::array kCountKeys{kReplicaCount, kPartitionCount};

constexpr auto kKeysOnlyInProtos = std::to_array<std::string_view>(
    {"cross_program_prefetches", "device_assignment", "device_type", "dynamic_parameter_binding", "is_dynamic",
     "spmd_output_sharding", "spmd_parameters_shardings", "use_auto_spmd_partitioning"});

bool writesAny(const ModuleHeader& header, Keys keys) {
  return std::ranges::any_of(header.attributes,
                             [keys](const auto& each) { return std::ranges::find(keys, each.first) != keys.end(); });
}

bool hasMeshOfSeveral(const ModuleHeader& header) {
  static const RE2 kLongAxis(R"(#sdy\.mesh<\[[^\]]*=(?:[2-9]|1\d))");
  return std::ranges::any_of(header.attributes, [](const auto& each) {
    return each.first == "frontend_attributes" && RE2::PartialMatch(each.second, kLongAxis);
  });
}

// XLA prints a count unless it is 1. But it prints a module that it made from a proto without the configuration, which
// shows in the form of the text, or in instructions that need more devices. Text that people write has no entry layout.
bool givesCounts(const ModuleHeader& header, const DeviceUse& devices) {
  if (header.form == Form::kTranslation) return true;
  if (writesAny(header, kCountKeys) || writesAny(header, kPlacementKeys)) return true;
  return header.form == Form::kText && (!header.entryLayout || (!devices.namesSeveral() && !hasMeshOfSeveral(header)));
}

Gap missingCount(Form form) {
  const std::string cause = "a collective without listed members runs over replica_count or num_partitions devices, ";
  const char* advice = form == Form::kProto      ? "which this proto does not record"
                       : form == Form::kFragment ? "which only the HloModule line gives"
                                                 : "which this text was printed without";
  return {"device count", cause + advice + "; compare the compiled module's whole text, as in a dump"};
}

}  // namespace

std::vector<Attribute> unknownSettings(const ModuleHeader& header, const DeviceUse& devices, ModuleBuilder& builder) {
  std::vector<Attribute> unknown;
  const auto omit = [&](Keys keys) {
    for (const std::string_view key : keys) unknown.push_back({.key = builder.intern(key), .gap = GapId::kOmitted});
  };
  const bool isProto = header.form == Form::kProto;
  if (!isProto) omit(kKeysOnlyInProtos);
  // A header that writes one setting would have written the others, had they not been at their defaults.
  const bool writesSettings = writesAny(header, kPlacementKeys) || writesAny(header, kCountKeys);
  if (isProto || header.form == Form::kTranslation || !writesSettings) omit(kPlacementKeys);
  if (givesCounts(header, devices)) return unknown;
  for (const std::string_view key : kCountKeys) {
    const GapId gap = devices.dependsOn(key) ? builder.gap(missingCount(header.form)) : GapId::kOmitted;
    unknown.push_back({.key = builder.intern(key), .gap = gap});
  }
  return unknown;
}

}  // namespace opdiff::hlo
