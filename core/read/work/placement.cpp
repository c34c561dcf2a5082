#include "core/read/work/placement.h"

#include <algorithm>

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
