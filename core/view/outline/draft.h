// An outline in the making: a tree of names that both sides place their nodes in, and that is then reshaped.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/view/outline/outline.h"
#include "core/view/outline/telling_ops.h"

namespace opdiff {

using DraftId = std::uint32_t;

// What some nodes come to.
struct Census {
  struct OfSide {
    std::int64_t nodes = 0;
    std::int64_t written = 0;
    std::int64_t computing = 0;
    // Of its last step and its first weighty op; see Flow::depths. 0 if it has none.
    float lastDepth = 0;
    float weightyDepth = 0;
    OpTally ops{};
    // Not 0 if it holds just one end of an edge that runs back to an earlier block: the ends' marks cancel.
    std::int64_t backEdgeMarks = 0;
    // It is a block that this side lacks, though a few light ops have their partners in it. Sums do not inherit this.
    bool isLacking = false;

    // Where it stands in the flow. A compiler moves and merges light ops, but the weighty ones stay in line.
    float depth() const { return weightyDepth > 0 ? weightyDepth : lastDepth; }
  };

  void add(const Census& other);
  // Those on which it computes anything. A constant that it shares with others does not count.
  SideMask sides() const;
  const OfSide& latest() const { return ofSide[latestSide(sides())]; }
  std::int64_t size() const { return std::max(ofSide[kBefore].computing, ofSide[kAfter].computing); }
  bool isEmpty() const { return ofSide[kBefore].nodes + ofSide[kAfter].nodes == 0; }

  Sided<OfSide> ofSide;
  std::int64_t changes = 0;
};

// It is so little that it says nothing on its own.
bool isStray(const Census& census);

// The name of a loop's own node, with its counter and its condition.
inline constexpr std::string_view kLoopState = "loop state";

struct Draft {
  PartKind kind = PartKind::kScope;
  // Empty for a stretch or a repeat that is to be named by what it holds.
  std::string name;
  DraftId parent = kNone;
  std::uint32_t depth = 0;
  // Its own, or that of a part around it.
  Phase phase = Phase::kNoPhase;
  // It is named after a function, where the innermost of a chain says the most.
  bool isFunction = false;
  // It joins neighbours that have nothing else in common, and is named after the first and the last.
  bool isRange = false;
  // It was cut from a long stretch, and its id gives its order.
  bool isPiece = false;
  bool holdsLoop = false;
  // For a repeat that is all of a scope: that one's name.
  std::string prefix;
  std::vector<DraftId> children;
  // For a loop: how often it turns. For a repeat: how many blocks it has. Negative if unknown.
  Sided<std::int64_t> counts{-1, -1};
  // Where the nodes that were placed here have gone, or kNone.
  DraftId heir = kNone;
  // Of the nodes that lie directly in it, and of all.
  Census own;
  Census whole;
};

// Whether stray nodes from outside may join the part. In a loop, an op would seem to run on every turn.
bool mayTakeIn(const Draft& part, const Census& strays);

class DraftTree {
 public:
  DraftTree() { drafts_.push_back(std::make_unique<Draft>(Draft{.kind = PartKind::kModel})); }

  std::size_t size() const { return drafts_.size(); }
  // References stay valid as the tree grows.
  Draft& operator[](DraftId id) { return *drafts_[id]; }
  const Draft& operator[](DraftId id) const { return *drafts_[id]; }

  // The child of this kind and name, which is added if it is new. `ordinal` tells namesakes apart.
  DraftId childOf(DraftId parent, PartKind kind, std::string_view name, std::uint64_t ordinal = 0);
  // Its id is above all others.
  DraftId add(DraftId parent, PartKind kind, std::string name);
  // The child of `outer` that is or holds `inner`, or kNone. Only until the tree is reshaped.
  DraftId childTowards(DraftId outer, DraftId inner) const;
  // It takes over the nodes of all that lies in it. Its census must be whole.
  void flatten(DraftId id);

 private:
  std::vector<std::unique_ptr<Draft>> drafts_;
  absl::flat_hash_map<std::pair<DraftId, Hash>, DraftId> byName_;
};

// What like siblings' names share: "block" for "block_12" and "block3a".
std::string familyOf(std::string_view name);

}  // namespace opdiff
