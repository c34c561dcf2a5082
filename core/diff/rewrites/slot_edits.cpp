#include "core/diff/rewrites/slot_edits.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestSourceName = 32;

constexpr Action kSlotGained{"$0 gained $1"};
constexpr Action kSlotLost{"$0 lost $1"};
constexpr Action kFeeds{.wording = "$0 now feeds $1, in place of $2", .namesNeighbours = true};

NodeId ownerOf(const Diff& diff, Side side, SlotId slot) {
  return diff.slots(side).groups()[diff.slots(side).groupOf(slot)].owner;
}

// A fusion's operands follow from what was fused, and a region's captures from what it uses.
bool isWrittenByHand(const Diff& diff, Side side, SlotId slot) {
  const NodeId owner = ownerOf(diff, side, slot);
  return !diff.slots(side).groups()[diff.slots(side).groupOf(slot)].isUnwritten &&
         !diff.module(side).callees(owner).empty() && diff.module(side).node(owner).opClass != OpClass::kFusion &&
         diff.partner(side, owner) != kNone;
}

class SlotMerger {
 public:
  SlotMerger(const Diff& diff, std::vector<Patch>& patches) : diff_(diff), patches_(patches), count_(patches.size()) {}

  void run() {
    for (std::size_t index = 0; index < count_; ++index) {
      const PatchKind kind = patches_[index].kind;
      if (kind != PatchKind::kReplacement && kind != PatchKind::kEdit) continue;
      for (const Side side : kSides) {
        const SlotId slot = loneSlotBehind(side, patches_[index]);
        if (slot != kNone) moveInto(side, slot, index);
      }
    }
    std::erase_if(patches_, [](const Patch& patch) { return patch.nodes.empty(); });
  }

 private:
  bool isLone(Side side, SlotId slot) const {
    return slot != kNone && diff_.isSlotLone(side, slot) && isWrittenByHand(diff_, side, slot);
  }

  SlotId firstLoneIn(Side side, SlotGroupId group) {
    if (group == kNone) return kNone;
    const auto [found, isNew] = firstLone_.try_emplace({side, group}, kNone);
    const SlotGroup& slots = diff_.slots(side).groups()[group];
    for (SlotId slot = slots.first + slots.size; isNew && slot-- > slots.first;) {
      if (isLone(side, slot)) found->second = slot;
    }
    return found->second;
  }

  // The one that a node without a partner stands for, reads or feeds.
  SlotId loneSlotAt(Side side, NodeId node) const {
    const Slots& slots = diff_.slots(side);
    const Module& module = diff_.module(side);
    if (isLone(side, slots.slotOf(node))) return slots.slotOf(node);
    for (const Edge& edge : module.dataInputs(node)) {
      if (isLone(side, slots.readBy(edge))) return slots.readBy(edge);
    }
    for (const EdgeId output : module.outputs(node)) {
      if (isLone(side, slots.fedBy(module.edge(output)))) return slots.fedBy(module.edge(output));
    }
    return kNone;
  }

  // The one that is all that has changed in a pair.
  SlotId loneSlotIn(Side side, NodeId node) {
    const auto isOneSided = [](const Change& change) {
      return (change.kind == ChangeKind::kInputs || change.kind == ChangeKind::kType) &&
             (change.values[kBefore].empty() || change.values[kAfter].empty());
    };
    if (!std::ranges::all_of(diff_.changes(side, node), isOneSided)) return kNone;
    const Slots& slots = diff_.slots(side);
    return std::min({firstLoneIn(side, slots.ofOperands(node)), firstLoneIn(side, slots.ofPorts(node)),
                     firstLoneIn(side, slots.ofMembers(node))});
  }

  // A patch that also replaces something has its own story, and so has one that brings a weight.
  SlotId loneSlotBehind(Side side, const Patch& patch) {
    SlotId slot = kNone;
    for (const NodePair& pair : patch.nodes) {
      if (pair[side] == kNone || diff_.module(side).node(pair[side]).captured != kNone) return kNone;
      if (slot == kNone)
        slot = pair[otherSide(side)] == kNone ? loneSlotAt(side, pair[side]) : loneSlotIn(side, pair[side]);
    }
    return slot;
  }

  void moveInto(Side side, SlotId slot, std::size_t index) {
    const auto [found, isNew] = merged_.try_emplace({side, slot}, patches_.size());
    if (isNew) patches_.push_back({.kind = PatchKind::kSlot, .side = side, .slot = slot});
    std::vector<NodePair>& nodes = patches_[found->second].nodes;
    for (const NodePair& pair : std::exchange(patches_[index].nodes, {})) {
      nodes.push_back(pair);
      if (pair[side] == ownerOf(diff_, side, slot)) std::swap(nodes.front(), nodes.back());
    }
  }

  const Diff& diff_;
  std::vector<Patch>& patches_;
  std::size_t count_;
  absl::flat_hash_map<std::pair<Side, SlotGroupId>, SlotId> firstLone_;
  absl::flat_hash_map<std::pair<Side, SlotId>, std::size_t> merged_;
};

bool isLoop(const Module& module, NodeId node) {
  return std::ranges::count(module.callees(node), Binding::kLoopBody, &Callee::binding) > 0;
}

std::string kindOfSlot(const Diff& diff, Side side, SlotId slot) {
  const Module& module = diff.module(side);
  const NodeId owner = ownerOf(diff, side, slot);
  const Slots& slots = diff.slots(side);
  if (isLoop(module, owner)) {
    const bool isStacked = module.callees(owner).size() == 1 && slots.indexOf(slot) >= slots.operandsIn(owner).size();
    return isStacked ? "stacked result" : "carry";
  }
  const SlotGroupId group = slots.groupOf(slot);
  return group == slots.ofPorts(owner) || group == slots.ofMembers(owner) ? "result" : "argument";
}

// Without its dialect, since these titles are long.
std::string shortOp(const Node& node) { return std::string(node.op.view().substr(node.op.view().rfind('.') + 1)); }

std::string nodeText(const Node& node) {
  if (node.opClass == OpClass::kParameter && !node.detail.empty())
    return shortened(node.detail.view(), kLongestSourceName);
  const std::string name = shortened(node.name.view(), kLongestSourceName);
  return node.isNameless && node.opClass != OpClass::kParameter ? shortOp(node) + " " + name : name;
}

// "while carry 2", and " (w)" if the program's input of that name goes into it.
std::string slotText(const Diff& diff, SlotId slot, bool namesInput) {
  const Module& module = diff.module(kAfter);
  std::string text = shortOp(module.node(ownerOf(diff, kAfter, slot))) + " " + kindOfSlot(diff, kAfter, slot) + " " +
                     std::to_string(diff.slots(kAfter).indexOf(slot));
  for (const EdgeId feeder : diff.slots(kAfter).feeders(slot)) {
    const Node& source = module.node(module.edge(feeder).producer);
    if (namesInput && source.opClass == OpClass::kParameter && source.graph == module.entry())
      return text + " (" + nodeText(source) + ")";
  }
  return text;
}

SlotId slotReadBy(const Diff& diff, Side side, const Edge& edge) {
  const SlotId port = diff.slots(side).readBy(edge);
  const SlotId slot = port == kNone ? diff.slots(side).slotOf(edge.producer) : port;
  return slot != kNone && isWrittenByHand(diff, side, slot) ? slot : kNone;
}

// An edge before goes by what its source is called now.
std::string sourceText(const Diff& diff, Side side, const Edge& edge) {
  SlotId slot = slotReadBy(diff, side, edge);
  if (slot != kNone && side == kBefore) slot = diff.slotPartner(kBefore, slot);
  if (slot != kNone) return slotText(diff, slot, /*namesInput=*/true);
  return nodeText(diff.module(kAfter).node(side == kAfter ? edge.producer : diff.partner(kBefore, edge.producer)));
}

// The edge before that was in the place of this one.
const Edge* formerEdge(const Diff& diff, NodeId consumer, const Edge& edge) {
  const SlotId slot = diff.slots(kAfter).fedBy(edge);
  const SlotId old = slot == kNone ? kNone : diff.slotPartner(kAfter, slot);
  const std::span<const Edge> edges =
      slot == kNone ? diff.module(kBefore).dataInputs(consumer) : diff.slots(kBefore).operandsIn(consumer);
  const std::size_t index = slot == kNone ? edge.slot : old == kNone ? kNone : diff.slots(kBefore).indexOf(old);
  const bool isChanged = index < edges.size() && diff.isEdgeChanged(kBefore, diff.module(kBefore).idOf(edges[index]));
  return isChanged && diff.partner(kBefore, edges[index].producer) != kNone ? &edges[index] : nullptr;
}

std::optional<RewriteKey> crossedElementKey(const Diff& diff, NodePair pair) {
  const Sided<SlotId> slots{diff.slots(kBefore).slotOf(pair[kBefore]), diff.slots(kAfter).slotOf(pair[kAfter])};
  const SlotId expected = slots[kBefore] == kNone ? kNone : diff.slotPartner(kBefore, slots[kBefore]);
  if (expected == kNone || slots[kAfter] == kNone || expected == slots[kAfter] ||
      !isWrittenByHand(diff, kAfter, slots[kAfter]))
    return std::nullopt;
  const Module& module = diff.module(kAfter);
  if (module.node(pair[kAfter]).opClass == OpClass::kResult && !module.dataInputs(pair[kAfter]).empty())
    return RewriteKey{
        &kFeeds,
        {sourceText(diff, kAfter, module.dataInputs(pair[kAfter])[0]),
         slotText(diff, slots[kAfter], /*namesInput=*/true), slotText(diff, expected, /*namesInput=*/true)}};
  const std::span<const EdgeId> outputs = module.outputs(pair[kAfter]);
  const NodeId user = outputs.empty() ? pair[kAfter] : module.edge(outputs[0]).consumer;
  return RewriteKey{&kFeeds,
                    {slotText(diff, slots[kAfter], /*namesInput=*/true), nodeText(module.node(user)),
                     slotText(diff, expected, /*namesInput=*/true)}};
}

}  // namespace

void mergeSlotPatches(const Diff& diff, std::vector<Patch>& patches) {
  if (diff.slots(kBefore).count() > 0 && diff.slots(kAfter).count() > 0) SlotMerger(diff, patches).run();
}

RewriteKey loneSlotKey(const Diff& diff, const Patch& patch) {
  const std::string kind = kindOfSlot(diff, patch.side, patch.slot);
  const Type* type = diff.slots(patch.side).typeOf(patch.slot);
  return {patch.side == kAfter ? &kSlotGained : &kSlotLost,
          {shortOp(diff.module(patch.side).node(ownerOf(diff, patch.side, patch.slot))),
           (kind.starts_with('a') ? "an " : "a ") + kind +
               (type == nullptr || type->isTuple ? "" : " (" + type->shape.str() + ")")}};
}

std::optional<RewriteKey> crossedSlotsKey(const Diff& diff, NodePair pair) {
  if (std::optional<RewriteKey> key = crossedElementKey(diff, pair)) return key;
  const Module& module = diff.module(kAfter);
  const bool isResult = module.node(pair[kAfter]).opClass == OpClass::kResult;
  std::optional<RewriteKey> key;
  for (const Edge& edge : module.dataInputs(pair[kAfter])) {
    if (!diff.isEdgeChanged(kAfter, module.idOf(edge)) || diff.partner(kAfter, edge.producer) == kNone) continue;
    const Edge* former = formerEdge(diff, pair[kBefore], edge);
    if (former == nullptr) continue;
    SlotId fed = isResult ? diff.slots(kAfter).slotOf(pair[kAfter]) : diff.slots(kAfter).fedBy(edge);
    if (fed != kNone && !isWrittenByHand(diff, kAfter, fed)) fed = kNone;
    const auto isGiven = [&](Side side, const Edge& each) {
      const Node& source = diff.module(side).node(each.producer);
      // No picture shows the edges of terms.
      return diff.module(side).graph(0).isUnfolded || slotReadBy(diff, side, each) != kNone ||
             (source.opClass == OpClass::kParameter && source.graph == diff.module(side).entry());
    };
    if (fed == kNone && !(isGiven(kAfter, edge) && isGiven(kBefore, *former))) continue;
    const std::string target =
        fed == kNone ? nodeText(module.node(pair[kAfter])) : slotText(diff, fed, /*namesInput=*/false);
    if (!key) {
      key = {&kFeeds, {sourceText(diff, kAfter, edge), target, sourceText(diff, kBefore, *former)}};
    } else {
      key->also = key->also.empty() && sourceText(diff, kAfter, edge) == key->terms[2] ? "vice versa" : "more";
    }
  }
  return key;
}

}  // namespace opdiff
