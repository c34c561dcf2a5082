// What changed between two modules.
//
//   OPDIFF_ASSIGN_OR_RETURN(const std::shared_ptr<const Diff> diff, diffModules({before, after}, options));
//   if (diff->status(kBefore, node) == NodeStatus::kChanged) show(diff->changes(kBefore, node));
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/diff/options.h"
#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

enum class NodeStatus : std::uint8_t { kSame, kChanged, kRemoved, kAdded };
enum class Verdict : std::uint8_t { kIdentical, kEquivalent, kDifferent };

enum class ChangeKind : std::uint8_t {
  kOp,
  kType,
  kAttr,
  kDevice,
  kInputs,
  kControl,
  kCallee,
  kMoved,
  // Noise, a change only when it is kept.
  kNames,
  kOrder,
  kMetadata,
  kOperandOrder,
};

// As the JSON report spells them.
std::string_view nameOf(NodeStatus status);
std::string_view nameOf(Verdict verdict);
std::string_view nameOf(ChangeKind kind);

// One difference between two partners. A value is empty on a side that lacks it.
struct Change {
  ChangeKind kind = ChangeKind::kAttr;
  std::string key;
  Sided<std::string> values;
};

struct Summary {
  std::int64_t same = 0;
  std::int64_t changed = 0;
  std::int64_t removed = 0;
  std::int64_t added = 0;
};

// A node as both sides have it; kNone on a side that lacks it.
using NodePair = Sided<NodeId>;

// Equal patches of change, told in one phrase.
struct Rewrite {
  std::string title;  // without the count
  // Each patch lists its nodes, its result first.
  std::vector<std::vector<NodePair>> patches;
};

class Diff {
 public:
  const Module& module(Side side) const;
  Verdict verdict() const;
  const Summary& summary() const;

  // kNone if it has none. Partners may lie in graphs that are not partners: the node moved.
  NodeId partner(Side side, NodeId node) const;
  GraphId graphPartner(Side side, GraphId graph) const;
  // The evidence that paired it, such as "name"; empty if it has no partner.
  std::string_view matchedBy(Side side, NodeId node) const;

  NodeStatus status(Side side, NodeId node) const;
  // Empty unless the node is changed. Both partners give the same list.
  std::span<const Change> changes(Side side, NodeId node) const;
  // Whether the other side lacks this edge: an end is unpaired, or its consumer was rewired here.
  bool isEdgeChanged(Side side, EdgeId edge) const;
  // How many of this side's nodes in the graph are not the same.
  std::int64_t changesIn(Side side, GraphId graph) const;
  // The same, with those of every graph that it calls, directly or not.
  std::int64_t changesInside(Side side, GraphId graph) const;

  // Most frequent first. Every node that is not the same lies in one patch.
  std::span<const Rewrite> rewrites() const;
};

// Fails if the modules are of different families, or with kCancelled soon after `stop` is requested.
absl::StatusOr<std::shared_ptr<const Diff>> diffModules(const Sided<std::shared_ptr<const Module>>& modules,
                                                        const DiffOptions& options, const std::stop_token& stop = {});

}  // namespace opdiff
