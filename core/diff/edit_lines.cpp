#include "core/diff/edit_lines.h"

#include <algorithm>

namespace opdiff {

Provenance EditLines::of(std::span<const NodePair> patch) const {
  const auto sideOf = [](NodePair pair) { return pair[kAfter] == kNone ? kBefore : kAfter; };
  const auto found = std::ranges::find_if(patch, [&](NodePair pair) {
    return diff_.module(sideOf(pair)).node(pair[sideOf(pair)]).origin.frame != kNoFrame;
  });
  const NodePair pair = found == patch.end() ? patch.front() : *found;
  const Side side = sideOf(pair);
  const Module& module = diff_.module(side);
  Provenance provenance = provenanceOf(module, pair[side]);
  const std::vector<FrameId> stack = shownStack(module, pair[side]);
  if (stack.size() < 2) return provenance;
  const auto own = std::ranges::find_if_not(stack, [&](FrameId id) {
    return unchangedSites(side).contains(Site(module.node(pair[side]).op, module.frames()[id].place()));
  });
  if (own != stack.end()) provenance.lead = own - stack.begin();
  return provenance;
}

const absl::flat_hash_set<EditLines::Site>& EditLines::unchangedSites(Side side) const {
  if (unchanged_[side]) return *unchanged_[side];
  const Module& module = diff_.module(side);
  absl::flat_hash_set<Site>& sites = unchanged_[side].emplace();
  absl::flat_hash_set<std::tuple<Symbol, FrameId, FrameId, GraphId>> seen;
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    const Node& node = module.node(id);
    if (diff_.status(side, id) != NodeStatus::kSame ||
        !seen.emplace(node.op, node.origin.frame, node.origin.forward, node.graph).second)
      continue;
    for (const FrameId frame : shownStack(module, id)) sites.emplace(node.op, module.frames()[frame].place());
  }
  return sites;
}

}  // namespace opdiff
