// The model as its author would tell it: one tree of named parts over all the graphs of both sides.
//
//   const Outline outline(viewed);
//   for (const PartId id : outline.part(kWholeModel).children) print(outline.part(id).title);
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/grouped.h"
#include "core/view/outline/telling_ops.h"
#include "core/view/viewed_modules.h"

namespace opdiff {

using PartId = std::uint32_t;
inline constexpr PartId kWholeModel = 0;

enum class PartKind : std::uint8_t {
  kModel,
  kInputs,
  kPhase,        // forward, backward or the optimiser
  kScope,        // a name scope, or a function
  kLoop,         // "scan × 6"
  kRepeat,       // several like siblings: "12 × block"
  kStretch,      // nodes without a scope, named by what they hold
  kOtherGraphs,  // what the entry never calls
  kDead,         // what nothing uses
};

// Whether parts of this kind lie outside the model's computation.
constexpr bool standsApart(PartKind kind) { return kind == PartKind::kInputs || kind >= PartKind::kOtherGraphs; }

// In the order in which a training step runs them.
enum class Phase : std::uint8_t { kNoPhase, kForward, kBackward, kOptimiser };

constexpr std::string_view nameOf(Phase phase) {
  constexpr std::array kNames{"", "forward", "backward", "optimiser"};
  return kNames[static_cast<std::size_t>(phase)];
}

struct Part {
  PartKind kind = PartKind::kScope;
  // Its own, or that of a part around it.
  Phase phase = Phase::kNoPhase;
  // Printable. No two siblings share one.
  std::string title;
  // Printable, of its telling ops: "7 dots, 7 all-gathers". May be empty.
  std::string contents;
  // The same of the side before, where `contents` is of the latest side that has the part.
  std::string contentsBefore;
  // The kinds of its ops, on either side.
  TellingOps kinds = 0;
  // It only joins neighbours, and is titled after the first and the last: "block_2 … block_9".
  bool isRange = false;
  // The same across rebuilds for one comparison.
  BoxKey key = 0;
  PartId parent = kNone;
  // As the data flows through them. Each node of a part that has children lies in one of them.
  std::vector<PartId> children;
  // Those on which it computes anything. A layer that was added may still share a constant with the side before.
  SideMask sides = 0;
  Sided<std::int64_t> writtenNodes{};
  // See countsAsChange. A changed pair counts once in a part that holds both.
  std::int64_t changes = 0;
  // How much there is to see in opening it, where the whole model has 1.
  double interest = 0;
};

// It is not the same, and is more than an argument that others, which came or went, have given another number, or an op
// that waits for such others.
bool countsAsChange(const ViewedModules& viewed, NodeRef ref);

class Outline {
 public:
  // In time linear in the modules' size.
  explicit Outline(const ViewedModules& viewed);

  // Each comes before those inside it, which follow it directly.
  std::span<const Part> parts() const { return parts_; }
  const Part& part(PartId id) const { return parts_[id]; }
  // Those of its children too. Each node of a module lies in one innermost part. Partners lie in the same one, unless
  // the node moved into or out of a loop.
  std::span<const NodeId> nodesOf(PartId id, Side side) const;
  // The innermost.
  PartId partOf(NodeRef ref) const { return partOf_[ref.side][ref.node]; }
  // Whether `inner` is `outer` or lies in it.
  bool holds(PartId outer, PartId inner) const { return inner >= outer && inner < ends_[outer]; }
  // The child of `outer` that holds `inner`, which must lie further in.
  PartId childTowards(PartId outer, PartId inner) const;
  // By part: whether it stands open in the most telling picture of at most `mostBoxes` boxes, frames included.
  // `shareOfCost` may say how much of the cost that matters lies in a part, from 0 to 1. The costliest then open first.
  std::vector<bool> openedWithin(std::size_t mostBoxes, const std::function<double(PartId)>& shareOfCost = {}) const;

 private:
  std::vector<Part> parts_;
  // By part: the first that does not lie in it.
  std::vector<PartId> ends_;
  Sided<std::vector<PartId>> partOf_;
  // By innermost part.
  Sided<Grouped<NodeId>> nodes_;
};

}  // namespace opdiff
