// What changed between two modules.
//
//   OPDIFF_ASSIGN_OR_RETURN(const std::shared_ptr<const Diff> diff, diffModules({before, after}, options));
//   if (diff->status(kBefore, node) == NodeStatus::kChanged) show(diff->changes(kBefore, node));
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/diff/forms.h"
#include "core/diff/options.h"
#include "core/diff/slots.h"
#include "core/diff/withheld.h"
#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

struct TensorChange;

enum class NodeStatus : std::uint8_t { kSame, kChanged, kRemoved, kAdded };
enum class Verdict : std::uint8_t {
  kIdentical,
  kEquivalent,  // only ignored differences
  kDifferent,
  kInconclusive,  // no difference was found, but an input withholds something that decides the result
};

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
  kSlotOrder,
};

// Why two nodes were paired, the surest first. docs/matching.md explains each.
enum class Evidence : std::uint8_t {
  kPinned,
  kName,
  kPosition,
  kUnique,
  kSurroundings,
  kOrigin,
  kNeighbours,
  kBridge,
  kLeftover,
  kPlace,
  kLocalSearch,  // "seam" in reports
  kIsomorphism,
};

// As the JSON report spells them.
std::string_view nameOf(NodeStatus status);
std::string_view nameOf(Verdict verdict);
std::string_view nameOf(ChangeKind kind);
std::string_view nameOf(Evidence evidence);

// One difference between two partners. Its pointers are valid while the Diff lives, and null where they do not apply.
struct Change {
  ChangeKind kind = ChangeKind::kAttr;
  std::string key;
  // Empty on a side that lacks it.
  Sided<std::string> values;
  // A member of a JSON value counts as kBackendConfig.
  Facet facet = Facet::kMeaning;
  // What `values` spell, if they are those of whole attributes or of types.
  Sided<const Attribute*> attributes{};
  Sided<const Type*> types{};
  // How the elements of a weight or a large constant differ.
  const TensorChange* tensor = nullptr;

  // The key, or else the kind's name.
  std::string label() const { return key.empty() ? std::string(nameOf(kind)) : key; }
  bool isRewiring() const {
    return kind == ChangeKind::kInputs || kind == ChangeKind::kControl || kind == ChangeKind::kOperandOrder;
  }
  bool operator==(const Change&) const = default;
};

// A difference between two graphs themselves: in an attribute, the root or the schedule.
struct GraphChange {
  Sided<GraphId> graphs;
  Change change;
};

struct Summary {
  std::int64_t same = 0;
  std::int64_t changed = 0;
  std::int64_t removed = 0;
  std::int64_t added = 0;
};

// A node as both sides have it; kNone on a side that lacks it.
using NodePair = Sided<NodeId>;

// The side after, unless that lacks it.
constexpr Side latestSide(NodePair pair) { return pair[kAfter] == kNone ? kBefore : kAfter; }

// `own` on this side and `other` on the other one.
template <typename Value>
constexpr Sided<Value> oriented(Side side, Value own, Value other) {
  return side == kBefore ? Sided<Value>{std::move(own), std::move(other)}
                         : Sided<Value>{std::move(other), std::move(own)};
}

enum class RewriteKind : std::uint8_t {
  kFused,
  kInlined,
  kMoved,
  kReplaced,
  kRemoved,
  kAdded,
  kRetyped,
  kAltered,  // in an attribute, the device or the callee
  kRewired,
};

// How much a rewrite tells, the most first.
enum class RewriteRank : std::uint8_t {
  kEdit,
  kValues,  // a new layer also gives the layers after it other random weights, and is the news
  // These two only follow from the rest, and rank alike.
  kRenumbering,
  kCheckpointing,
};

// Equal patches of change, told in one phrase.
struct Rewrite {
  std::string title;  // without the count
  // Each patch lists its nodes, its result first.
  std::vector<std::vector<NodePair>> patches;
  RewriteKind kind = RewriteKind::kReplaced;
  RewriteRank rank = RewriteRank::kEdit;
  // That of the first change in its first node, or null.
  const TensorChange* tensor = nullptr;
  // Its title names nodes that lie outside its patches.
  bool namesNeighbours = false;
  // It gave ops another precision or other scales; see quantisation.h.
  bool isQuantisation = false;

  // For those who may see its patches and nothing else.
  std::string discreetTitle() const { return namesNeighbours ? "rewired" : title; }
};

class Diff {
 public:
  // Made by diffModules.
  struct Parts;
  explicit Diff(std::unique_ptr<const Parts> parts);
  ~Diff();

  const Module& module(Side side) const;
  const DiffOptions& options() const;
  Verdict verdict() const;
  // Proved on the first call, which can take as long as the comparison did. Any thread may ask.
  Computes computes() const;
  // If they compute the same, though their nodes differ: in what. That is so whether or not it is ignored.
  const Forms& forms() const;
  // Why no proof was tried, as a printable phrase, or else empty.
  const std::string& obstacleToProof() const;
  // Whether there is such a claim to tell: the verdict alone does not say it.
  bool differsOnlyInForm() const;
  // Counts a pair once, and leaves out what isListed does.
  const Summary& summary() const;
  // How many pairs of nodes or graphs differ in an aspect that was ignored.
  std::int64_t ignored(Aspect aspect) const;
  // How many values could not be compared because a file omits or withholds them.
  std::int64_t uncompared() const;
  // What could hide a real edit, even if the options waive it.
  std::span<const Withheld> withheld() const;
  std::span<const GraphChange> graphChanges() const;
  // The weights and large constants that differ; see tensor_changes.h.
  const std::deque<TensorChange>& tensorChanges() const;

  // kNone if it has none. Partners may lie in graphs that are not partners: the node moved.
  NodeId partner(Side side, NodeId node) const;
  GraphId graphPartner(Side side, GraphId graph) const;
  // Nothing if it has no partner.
  std::optional<Evidence> matchedBy(Side side, NodeId node) const;
  const Slots& slots(Side side) const;
  SlotId slotPartner(Side side, SlotId slot) const;
  // Whether it was removed from or added to a loop, branch or call that both sides have.
  bool isSlotLone(Side side, SlotId slot) const;
  // For a node with no partner: the node of the other side that it was merged into or copied from. Else kNone.
  NodeId counterpart(Side side, NodeId node) const;

  // What the identity check does not look at, or what is ignored as form, is kSame, with or without a partner.
  NodeStatus status(Side side, NodeId node) const;
  // False for a synthetic node that is the same, for what the identity check does not look at, and for one without a
  // partner that is ignored as form.
  bool isListed(Side side, NodeId node) const;
  // Empty unless the node is changed. Both partners give the same list.
  std::span<const Change> changes(Side side, NodeId node) const;
  // The first of that kind, or null.
  const Change* findChange(Side side, NodeId node, ChangeKind kind) const;
  // Whether the other side lacks this edge: an end is unpaired, or its consumer was rewired here.
  bool isEdgeChanged(Side side, EdgeId edge) const;
  // How many of this side's nodes in the graph are not the same.
  std::int64_t changesIn(Side side, GraphId graph) const;
  // The same, with those of every graph that it calls, directly or not.
  std::int64_t changesInside(Side side, GraphId graph) const;

  // By rank, and then the most frequent first, where what only follows (causes.h) counts towards its cause.
  // Every node that is not the same lies in one patch.
  std::span<const Rewrite> rewrites() const { return rewrites_; }

  // For the stages that make one Diff from another.
  const Parts& parts() const { return *parts_; }

 private:
  std::unique_ptr<const Parts> parts_;
  std::vector<Rewrite> rewrites_;
};

enum class Ranking : std::uint8_t {
  kCount,
  kNodes,  // by how many they take in, but what only follows from the rest last
};

std::vector<const Rewrite*> rankedRewrites(const Diff& diff, Ranking ranking);

// In all its patches, a pair counting once.
std::int64_t nodeCount(const Rewrite& rewrite);

// Fails if the modules are of different families, if an option holds a bad pattern or names no node, or with kCancelled
// soon after `stop` is requested.
absl::StatusOr<std::shared_ptr<const Diff>> diffModules(const Sided<std::shared_ptr<const Module>>& modules,
                                                        const DiffOptions& options, const std::stop_token& stop = {});

}  // namespace opdiff
