// Which of a module's numbers may be renumbered together without changing what it computes.
//
// A *slot* is one value's way across a border: a loop's third operand, with the third parameter of its body and of its
// condition, the body's third result and the loop's third result, or with the third member of every tuple that
// carries these. The slots of one border are a *group*. A group is listed only if every use of its numbers is known,
// so no group has an entry's parameters, or a tuple that a custom call takes. If a loop stacks results besides those
// that it carries, these are the last slots of its group, and have no operand and no parameter.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/grouped.h"
#include "core/graph/module.h"

namespace opdiff {

using SlotId = std::uint32_t;
using SlotGroupId = std::uint32_t;

struct SlotGroup {
  // Its slots are numbered from this one.
  SlotId first = 0;
  std::uint32_t size = 0;
  // The first loop, branch, call or barrier whose slots these are, or else a tuple.
  NodeId owner = kNone;
  // They are the values that a region captures, which no file puts in any order.
  bool isUnwritten = false;
};

class Slots {
 public:
  // The module must outlive it.
  explicit Slots(const Module& module);

  std::span<const SlotGroup> groups() const { return groups_; }
  std::size_t count() const { return groupOfSlot_.size(); }
  SlotGroupId groupOf(SlotId slot) const { return groupOfSlot_[slot]; }
  std::uint32_t indexOf(SlotId slot) const { return slot - groups_[groupOf(slot)].first; }

  // The groups that number a node's last own operands, its ports, and the members of its tuple. Each may be kNone.
  SlotGroupId ofOperands(NodeId node) const { return nodes_.empty() ? kNone : nodes_[node].operands; }
  SlotGroupId ofPorts(NodeId node) const { return nodes_.empty() ? kNone : nodes_[node].ports; }
  SlotGroupId ofMembers(NodeId node) const { return nodes_.empty() ? kNone : nodes_[node].members; }
  // The operands that `ofOperands` numbers.
  std::span<const Edge> operandsIn(NodeId node) const;

  // The slot that a parameter, a result or a tuple's element stands for. These all may give kNone.
  SlotId slotOf(NodeId node) const { return nodes_.empty() ? kNone : nodes_[node].slot; }
  // The slot that an edge feeds, and the one that it reads.
  SlotId fedBy(const Edge& edge) const;
  SlotId readBy(const Edge& edge) const;
  // The edges that feed a slot.
  std::span<const EdgeId> feeders(SlotId slot) const { return feeders_[slot]; }
  // Of the first value that feeds it. Null if that is unknown.
  const Type* typeOf(SlotId slot) const;

 private:
  friend class SlotFinder;

  struct OfNode {
    SlotGroupId operands = kNone;
    SlotGroupId ports = kNone;
    SlotGroupId members = kNone;
    SlotId slot = kNone;
    std::uint32_t firstOperand = 0;
    std::uint32_t operandCount = 0;
  };

  const Module& module_;
  // Empty if there are no groups.
  std::vector<OfNode> nodes_;
  std::vector<SlotGroup> groups_;
  std::vector<SlotGroupId> groupOfSlot_;
  Grouped<EdgeId> feeders_;
};

}  // namespace opdiff
