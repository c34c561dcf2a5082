// Who is who: the one-to-one pairs between two modules, each with the evidence that made it.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/diff/diff.h"
#include "core/diff/slots.h"

namespace opdiff {

using ModulePair = Sided<const Module*>;

class Matching {
 public:
  // The modules must outlive it.
  explicit Matching(const ModulePair& modules);
  // Of the same modules, without any pairs.
  Matching cleared() const { return {modules_, slots_}; }

  const ModulePair& modules() const { return modules_; }
  const Module& module(Side side) const { return *modules_[side]; }

  // Both nodes must be free.
  void pair(Sided<NodeId> nodes, Evidence evidence);
  void unpair(Sided<NodeId> nodes);

  NodeId partner(Side side, NodeId node) const { return partners_[side][node]; }
  bool isFree(Side side, NodeId node) const { return partner(side, node) == kNone; }
  bool areFree(Sided<NodeId> nodes) const { return isFree(kBefore, nodes[kBefore]) && isFree(kAfter, nodes[kAfter]); }
  std::size_t freeCount(Side side) const { return partners_[side].size() - pairCount_; }
  // The node must be paired.
  Evidence evidence(Side side, NodeId node) const { return evidence_[side == kBefore ? node : partner(side, node)]; }

  // In the order of the nodes before.
  std::vector<Sided<NodeId>> pairs() const;
  // The pairs that read, in one slot, two nodes that are each paired elsewhere.
  std::vector<Sided<NodeId>> rewiredPairs() const;

  // Makes partners of graphs that share pairs: the entries, the callees of partners, then those that share the most.
  // Call it once the nodes are paired.
  void partnerGraphs();
  GraphId graphPartner(Side side, GraphId graph) const { return graphPartners_[side][graph]; }

  const Slots& slots(Side side) const { return *slots_[side]; }
  // Two slots must be free, and their groups partners.
  void pairSlots(Sided<SlotId> slots);
  void pairSlotGroupsIfFree(Sided<SlotGroupId> groups);
  SlotId slotPartner(Side side, SlotId slot) const { return slotPartners_[side][slot]; }
  SlotGroupId slotGroupPartner(Side side, SlotGroupId group) const { return slotGroupPartners_[side][group]; }

  // What a free node was merged into or copied from, or kNone.
  NodeId counterpart(Side side, NodeId node) const { return counterparts_[side][node]; }
  void setCounterpart(Side side, NodeId node, NodeId other) { counterparts_[side][node] = other; }

  // The ops after that stand for what a call before ran.
  std::vector<NodeId> instanceOf(NodeId call) const {
    const auto found = instances_.find(call);
    return found == instances_.end() ? std::vector<NodeId>() : found->second;
  }
  void addToInstance(NodeId call, NodeId op) { instances_[call].push_back(op); }

  // A side holds integers for real numbers, or only one has narrow floats.
  bool isOfQuantisedModel() const { return isOfQuantisedModel_; }
  void markAsOfQuantisedModel() { isOfQuantisedModel_ = true; }

 private:
  Matching(const ModulePair& modules, Sided<std::shared_ptr<const Slots>> slots);

  void partnerIfFree(Sided<GraphId> graphs);

  ModulePair modules_;
  Sided<std::shared_ptr<const Slots>> slots_;
  Sided<std::vector<SlotId>> slotPartners_;
  Sided<std::vector<SlotGroupId>> slotGroupPartners_;
  Sided<std::vector<NodeId>> partners_;
  Sided<std::vector<NodeId>> counterparts_;
  Sided<std::vector<GraphId>> graphPartners_;
  absl::flat_hash_map<NodeId, std::vector<NodeId>> instances_;
  std::vector<Evidence> evidence_;  // by the node before
  std::size_t pairCount_ = 0;
  bool isOfQuantisedModel_ = false;
};

}  // namespace opdiff
