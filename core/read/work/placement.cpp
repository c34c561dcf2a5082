#include "core/read/work/placement.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <vector>

#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/read/work/tally.h"

namespace opdiff::work {
namespace {

std::string_view firstQuoted(std::string_view text) { return textAfter(text, "\"", "\"").value_or(""); }

// HLO's reader gives each frontend attribute a key of its own, where MLIR has one dictionary.
std::string_view frontendValue(const Attribute& attribute, std::string_view name) {
  const std::string_view key = attribute.key.view();
  const std::string_view value = attribute.value.view();
  if (key.starts_with("frontend_attributes.") && key.ends_with(name)) return value;
  const std::size_t at = key == "mhlo.frontend_attributes" ? value.find(name) : std::string_view::npos;
  return at == std::string_view::npos ? "" : firstQuoted(value.substr(at));
}

// Into how many different parts "{devices=[4,2]<=[8] last_tile_dim_replicate}" cuts a value.
std::int64_t tilesOf(std::string_view sharding) {
  constexpr std::string_view kLead = "devices=[";
  const std::size_t start = sharding.find(kLead);
  if (start == std::string_view::npos) return 1;
  const std::string_view rest = sharding.substr(start + kLead.size());
  std::vector<absl::string_view> sizes = absl::StrSplit(toAbsl(rest.substr(0, rest.find(']'))), ',');
  if (rest.find("last_tile_dim") != std::string_view::npos) sizes.pop_back();
  std::int64_t tiles = 1;
  for (const absl::string_view size : sizes) {
    if (std::int64_t count = 0; absl::SimpleAtoi(size, &count) && count > 0) tiles = saturatingProduct(tiles, count);
  }
  return tiles;
}

}  // namespace

Placement placementByAttributes(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  Placement placement{node.device.str()};
  if (node.needsDetail && node.detail == "MoveToHost") placement.memory = "host";
  for (const Attribute& attribute : module.attributes(id)) {
    const std::string_view value = attribute.value.view();
    if (attribute.key == "mhlo.memory_kind") placement.memory = firstQuoted(value);
    if (const std::string_view kind = frontendValue(attribute, "_xla_buffer_placement"); !kind.empty())
      placement.memory = kind;
    if (const std::string_view unit = frontendValue(attribute, "_xla_compute_type"); !unit.empty())
      placement.device = unit;
    if (attribute.facet == Facet::kSharding) placement.tiles = std::max(placement.tiles, tilesOf(value));
    // A tuple's sharding has one for each member.
    if (attribute.facet == Facet::kSharding && placement.device.empty() && std::ranges::count(value, '{') == 1) {
      if (const auto number = textAfter(value, "maximal device=", " }"))
        placement.device = "device " + std::string(*number);
    }
  }
  if (placement.memory == "device") placement.memory = {};
  return placement;
}

}  // namespace opdiff::work
