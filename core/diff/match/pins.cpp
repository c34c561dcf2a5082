#include "core/diff/match/pins.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/diff/node_names.h"

namespace opdiff {
namespace {

// No node may be among the `taken`.
absl::StatusOr<Sided<NodeId>> findPin(const ModulePair& modules, const std::string& flag, const Sided<std::string>& pin,
                                      std::span<const Sided<NodeId>> taken) {
  const auto refuse = [&](const std::string& why) {
    return absl::InvalidArgumentError(printable(flag + " " + pin[kBefore] + "=" + pin[kAfter] + ": " + why));
  };
  Sided<NodeId> nodes{};
  for (const Side side : kSides) {
    const std::string file = side == kBefore ? "the first file" : "the second file";
    const std::vector<NodeId> named = nodesNamed(*modules[side], pin[side]);
    if (named.empty())
      return refuse(file + " has no node named " + pin[side] + "; `diff --json --all` lists the names");
    if (named.size() > 1) {
      const Node& node = modules[side]->node(named[1]);
      return refuse(file + " has several nodes named " + pin[side] + "; add the graph, as in " +
                    modules[side]->graph(node.graph).name.str() + ":" + node.name.str());
    }
    nodes[side] = named.front();
    if (std::ranges::any_of(taken, [&](Sided<NodeId> other) { return other[side] == nodes[side]; }))
      return refuse(pin[side] + " is pinned twice; a node can have one partner");
  }
  return nodes;
}

}  // namespace

absl::StatusOr<Pins> findPins(const ModulePair& modules, const DiffOptions& options) {
  Pins pins;
  for (const Sided<std::string>& pin : options.pinned) {
    OPDIFF_ASSIGN_OR_RETURN(const Sided<NodeId> nodes, findPin(modules, "--pair", pin, pins.pinned));
    pins.pinned.push_back(nodes);
  }
  for (const Sided<std::string>& pin : options.broken) {
    OPDIFF_ASSIGN_OR_RETURN(const Sided<NodeId> nodes, findPin(modules, "--unpair", pin, {}));
    pins.broken.push_back(nodes);
  }
  return pins;
}

}  // namespace opdiff
