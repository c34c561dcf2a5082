// Which source line a change is put down to. If a helper on line 11 also made ops that stayed the same, and its caller
// on line 36 made fewer such, then line 36 was edited.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <span>

#include "core/diff/diff.h"
#include "core/graph/provenance.h"

namespace opdiff {

// Not for several threads at once.
class EditLines {
 public:
  explicit EditLines(const Diff& diff) : diff_(diff) {}

  // That of the first of these nodes that has a line of its own, on the side after if any has, or else of the first.
  // Users that were only rewired to the others are passed over.
  Provenance of(std::span<const NodePair> patch) const;

 private:
  // By the Frame::place that made an op and any place: how many such ops stayed the same and have that on their stacks.
  using Unchanged = absl::flat_hash_map<std::pair<Hash, Hash>, std::int64_t>;

  // The result lasts until the next call.
  const Unchanged& unchangedOn(Side side, Symbol op) const;
  // An index into the shown stack of the node's lender.
  std::size_t leadOf(Side side, NodeId node) const;
  // Whether no pair has this line of the side before on both sides.
  bool isGone(std::string_view location) const;

  const Diff& diff_;
  mutable Sided<absl::flat_hash_map<Symbol, Unchanged>> unchanged_;
  mutable std::optional<absl::flat_hash_set<std::string_view>> keptLines_;
};

}  // namespace opdiff
