// Which source line a change is put down to. If a helper on line 11 also made ops that stayed the same, and its caller
// on line 36 did not, then line 36 was edited.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <span>

#include "core/diff/diff.h"
#include "core/graph/provenance.h"

namespace opdiff {

// Not for several threads at once.
class EditLines {
 public:
  explicit EditLines(const Diff& diff) : diff_(diff) {}

  // That of the first of these nodes that has a line of its own, or else of the first.
  Provenance of(std::span<const NodePair> patch) const;

 private:
  // An op, and a place in the source that is on the stack of such a node.
  using Site = std::pair<Symbol, Hash>;

  const absl::flat_hash_set<Site>& unchangedSites(Side side) const;

  const Diff& diff_;
  mutable Sided<std::optional<absl::flat_hash_set<Site>>> unchanged_;
};

}  // namespace opdiff
