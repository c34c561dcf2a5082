#include "core/diff/edit_lines.h"

#include <algorithm>

namespace opdiff {
namespace {

// A constant has no line, so its edit shows in the ops that read it.
bool readsEditedConstant(const Diff& diff, Side side, NodeId node) {
  const Module& module = diff.module(side);
  return std::ranges::any_of(module.dataInputs(node), [&](const Edge& edge) {
    const bool isAdapted =
        module.node(edge.producer).opClass == OpClass::kAdapter && !module.dataInputs(edge.producer).empty();
    const NodeId source = isAdapted ? module.dataInputs(edge.producer).front().producer : edge.producer;
    return module.node(source).opClass == OpClass::kConstant && diff.status(side, source) != NodeStatus::kSame;
  });
}

// Otherwise the depths of their stacks do not correspond.
bool sharesFunction(const Diff& diff, NodePair pair) {
  const auto functionOn = [&](Side side) {
    return diff.module(side).frames()[ownFrame(diff.module(side), pair[side])].function.view();
  };
  return functionOn(kBefore) == functionOn(kAfter);
}

// JAX gives a function's constants the stack of its call, so the op that reads one tells its line. Else the node
// itself.
NodeId tellerOf(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  if (node.opClass != OpClass::kConstant || node.origin.frame == kNoFrame || module.outputs(id).empty()) return id;
  const bool hasStackOfCall = std::ranges::any_of(
      module.callers(node.graph), [&](NodeId caller) { return module.node(caller).origin.frame == node.origin.frame; });
  const NodeId user = module.edge(module.outputs(id).front()).consumer;
  return hasStackOfCall && module.node(user).origin.frame != kNoFrame ? user : id;
}

}  // namespace

Provenance EditLines::of(std::span<const NodePair> patch) const {
  const auto withLineOn = [&](Side side) {
    return std::ranges::find_if(patch, [&](NodePair pair) {
      const bool isOnlyRewired = pair != patch.front() && pair[kBefore] != kNone && pair[kAfter] != kNone &&
                                 std::ranges::all_of(diff_.changes(kBefore, pair[kBefore]), &Change::isRewiring);
      return pair[side] != kNone && !isOnlyRewired && diff_.module(side).node(pair[side]).origin.frame != kNoFrame;
    });
  };
  Side side = withLineOn(kAfter) != patch.end() ? kAfter : kBefore;
  const auto found = withLineOn(side);
  const NodePair pair = found == patch.end() ? patch.front() : *found;
  if (found == patch.end() && pair[kAfter] != kNone) side = kAfter;
  const NodeId teller = tellerOf(diff_.module(side), pair[side]);
  Provenance provenance = provenanceOf(diff_.module(side), teller);
  if (provenance.stack.empty()) return provenance;
  if (provenance.stack.size() > 1 && teller == pair[side]) {
    provenance.lead = leadOf(side, pair[side]);
    // A new op has no like on its own side.
    if (side == kAfter && diff_.findChange(side, pair[side], ChangeKind::kOp) != nullptr && sharesFunction(diff_, pair))
      provenance.lead =
          std::min(std::max(provenance.lead, leadOf(kBefore, pair[kBefore])), provenance.stack.size() - 1);
  }
  provenance.isOld = side == kBefore && isGone(provenance.location());
  return provenance;
}

std::size_t EditLines::leadOf(Side side, NodeId node) const {
  const Module& module = diff_.module(side);
  const NodeId owner = lenderOf(module, node);
  if (owner == kNone) return 0;
  const Unchanged& unchanged = unchangedOn(side, module.node(owner).op);
  const std::vector<FrameId> stack = shownStack(module, owner);
  const auto likesAt = [&](FrameId id) {
    const auto found = unchanged.find(std::pair(module.frames()[stack.front()].place, module.frames()[id].place));
    return found == unchanged.end() ? 0 : found->second;
  };
  return std::ranges::min_element(stack, {}, likesAt) - stack.begin();
}

const EditLines::Unchanged& EditLines::unchangedOn(Side side, Symbol op) const {
  const auto [known, isNew] = unchanged_[side].try_emplace(op);
  Unchanged& counts = known->second;
  if (!isNew) return counts;
  const Module& module = diff_.module(side);
  // Nodes that agree in these have one shown stack. Each has an example and a count.
  absl::flat_hash_map<std::tuple<FrameId, FrameId, GraphId>, std::pair<NodeId, std::int64_t>> kinds;
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    const Node& node = module.node(id);
    if (node.op != op || node.origin.frame == kNoFrame || diff_.status(side, id) != NodeStatus::kSame ||
        readsEditedConstant(diff_, side, id))
      continue;
    ++kinds.try_emplace({node.origin.frame, node.origin.forward, node.graph}, id, 0).first->second.second;
  }
  for (const auto& [kind, nodes] : kinds) {
    const std::vector<FrameId> stack = shownStack(module, nodes.first);
    for (const FrameId frame : stack)
      counts[{module.frames()[stack.front()].place, module.frames()[frame].place}] += nodes.second;
  }
  return counts;
}

bool EditLines::isGone(std::string_view location) const {
  const Module& before = diff_.module(kBefore);
  const Module& after = diff_.module(kAfter);
  if (after.frames().empty()) return false;
  if (keptLines_) return !keptLines_->contains(location);
  absl::flat_hash_set<std::string_view>& kept = keptLines_.emplace();
  absl::flat_hash_set<std::pair<FrameId, FrameId>> seen;
  for (NodeId node = 0; node < before.nodes().size(); ++node) {
    const NodeId partner = diff_.partner(kBefore, node);
    if (partner == kNone) continue;
    FrameId old = before.node(node).origin.frame;
    FrameId now = after.node(partner).origin.frame;
    for (; old != kNoFrame && now != kNoFrame && seen.emplace(old, now).second;
         old = before.frames()[old].caller, now = after.frames()[now].caller) {
      if (before.frames()[old].line == after.frames()[now].line) kept.insert(before.frames()[old].location.view());
    }
  }
  return !kept.contains(location);
}

}  // namespace opdiff
