// What the structural matcher knows of one module before any node is paired: its links, and hashes of each node and of
// what lies around it. No hash depends on a name or on the order of the file.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/base/fetch_ahead.h"
#include "core/diff/match/links.h"
#include "core/diff/rules.h"
#include "core/graph/side.h"

namespace opdiff {

// What two nodes with one op have in common, from most to least.
enum LabelLevel : std::uint8_t {
  kExact,
  kIgnoringLayout,
  kIgnoringElementType,  // nor layout
  kIgnoringPosition,     // nor either of those: a parameter's number or a tuple element's index may differ
  kSameDimensions,
  kSameAttributes,
  kSameOp,
};

// Collisions cost accuracy and never hide a change, so half a hash will do.
using Label = std::uint32_t;

// Weisfeiler-Lehman hashes: of the labels within some steps of each node.
class Neighbourhoods {
 public:
  Neighbourhoods() = default;
  // Whatever uses the module counts as one more user of its `results`.
  Neighbourhoods(const Links& links, std::span<const NodeId> results, const std::vector<Label>& labels, int radius);

  int radius() const { return static_cast<int>(hashes_[kUp].size()); }
  // `radius` is at least 1.
  Label oneWay(Direction direction, int radius, NodeId node) const { return hashes_[direction][radius - 1][node]; }
  Hash bothWays(int radius, NodeId node) const {
    return Hash{oneWay(kUp, radius, node)} << 32U | oneWay(kDown, radius, node);
  }
  // A hint that bothWays will be asked.
  void fetch(int radius, NodeId node) const {
    for (const Direction direction : kDirections) fetchAhead(&hashes_[direction][radius - 1][node]);
  }

 private:
  std::array<std::vector<std::vector<Label>>, 2> hashes_;
};

// By level. They leave out what `rules` ignores, and the numbers of slots.
std::array<Hash, kSameOp + 1> labelsOf(const Module& module, const Slots& slots, const Rules& rules, NodeId id);

class NodeFeatures {
 public:
  // The module must outlive it.
  NodeFeatures(const Module& module, const Slots& slots, const Rules& rules);

  const Module& module() const { return module_; }
  const Links& links() const { return links_; }

  Label label(LabelLevel level, NodeId node) const { return labels_[level][node]; }
  // Of the operands' dimensions; 0 if any are unknown.
  Label operandShapes(NodeId node) const;
  // A trivial reducer is an attribute of its caller. It follows the caller's pair and must not decide it.
  bool isInTrivialReducer(NodeId node) const { return !module_.graph(module_.node(node).graph).shorthand.empty(); }
  bool isInReducer(NodeId node) const { return isReducer_[module_.node(node).graph]; }
  // Over kIgnoringLayout labels.
  const Neighbourhoods& strict() const { return strict_; }
  // Over kIgnoringPosition labels.
  const Neighbourhoods& loose() const { return loose_; }
  // A hash of its fan-in or fan-out cone: all that it reaches in one direction. Upwards, that is the expression that it
  // computes.
  Label cone(Direction direction, NodeId node) const { return cones_[direction][node]; }

 private:
  void hashCones();

  const Module& module_;
  Links links_;
  std::vector<bool> isReducer_;
  std::array<std::vector<Label>, kSameOp + 1> labels_;
  Neighbourhoods strict_;
  Neighbourhoods loose_;
  std::array<std::vector<Label>, 2> cones_;
};

using FeaturePair = std::array<const NodeFeatures*, 2>;

// A reducer's body pairs only with another's, or with a graph that nothing runs any more.
inline bool crossesReducer(const FeaturePair& features, Sided<NodeId> nodes) {
  const Side side = features[kBefore]->isInReducer(nodes[kBefore]) ? kAfter : kBefore;
  if (!features[otherSide(side)]->isInReducer(nodes[otherSide(side)]) || features[side]->isInReducer(nodes[side]))
    return false;
  const Module& module = features[side]->module();
  const GraphId graph = module.node(nodes[side]).graph;
  return module.graph(graph).kind == GraphKind::kTopLevel || !module.callers(graph).empty();
}

// The same with the sides swapped.
inline std::uint64_t tieBreakOf(const FeaturePair& features, Sided<NodeId> nodes) {
  return std::uint64_t{features[kBefore]->links().tieBreak(nodes[kBefore])} +
         features[kAfter]->links().tieBreak(nodes[kAfter]);
}

}  // namespace opdiff
