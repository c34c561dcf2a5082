// What the structural matcher knows of one module before any node is paired: its links, and hashes of each node and of
// what lies around it. No hash depends on a name or on the order of the file.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/diff/match/links.h"
#include "core/diff/rules.h"

namespace opdiff {

// What two nodes with one op have in common, from most to least.
enum Likeness : std::uint8_t {
  kExact,
  kButLayout,
  kButElementType,  // nor layout
  kButPosition,     // nor either of those: a parameter's number or a tuple element's index may differ
  kSameDimensions,
  kSameAttributes,
  kSameOp,
};

// Collisions cost accuracy and never hide a change, so half a hash will do.
using Label = std::uint32_t;

// Hashes of the labels within some steps of each node.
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

 private:
  std::array<std::vector<std::vector<Label>>, 2> hashes_;
};

class Profile {
 public:
  // The module must outlive it. What `rules` ignores is left out of the labels.
  Profile(const Module& module, const Rules& rules);

  const Module& module() const { return module_; }
  const Links& links() const { return links_; }

  Label label(Likeness likeness, NodeId node) const { return labels_[likeness][node]; }
  // Of the operands' dimensions; 0 if any are unknown.
  Label operandShapes(NodeId node) const;
  // A trivial reducer is an attribute of its caller. It follows the caller's pair and must not decide it.
  bool onlyFollows(NodeId node) const { return !module_.graph(module_.node(node).graph).shorthand.empty(); }
  // Over kButLayout labels.
  const Neighbourhoods& strict() const { return strict_; }
  // Over kButPosition labels.
  const Neighbourhoods& loose() const { return loose_; }
  // Of everything that the node reaches in one direction. Upwards, that is the expression that it computes.
  Label reach(Direction direction, NodeId node) const { return reaches_[direction][node]; }

 private:
  void labelNode(NodeId id, const Rules& rules);
  void hashReaches();

  const Module& module_;
  Links links_;
  std::array<std::vector<Label>, kSameOp + 1> labels_;
  Neighbourhoods strict_;
  Neighbourhoods loose_;
  std::array<std::vector<Label>, 2> reaches_;
};

using ProfilePair = std::array<const Profile*, 2>;

}  // namespace opdiff
