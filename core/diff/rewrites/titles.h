// Says what a patch did, the way an engineer would.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/diff/rewrites/patches.h"

namespace opdiff {

// A kind of thing that a patch can do. Each is a constant, known by its address and not by its wording.
struct Action {
  // $0, $1 and $2 stand for a key's terms.
  const char* wording = "";
  // It happens to a pair, and reads better after the op if all the patches share one.
  bool wantsOp = false;
  RewriteRank rank = RewriteRank::kEdit;
  // See Rewrite.
  bool namesNeighbours = false;
};

// Patches with equal keys are one rewrite.
struct RewriteKey {
  const Action* action = nullptr;
  // Ops, places, attributes and values, cut as short as a title shows them.
  std::array<std::string, 3> terms;
  // What else happened, or empty.
  std::string also;

  bool operator==(const RewriteKey&) const = default;
};

struct Description {
  RewriteKind kind = RewriteKind::kReplaced;
  RewriteKey key;
};

Description describePatch(const Diff& diff, const Patch& patch);

// For a pair of terms that differ only in their frames or in the effects that they follow: "rng left a loop".
std::optional<RewriteKey> constraintKey(const Diff& diff, NodePair pair);

// For a pair that changed in place: by its most telling change, and then the others.
Description describeEdit(const Diff& diff, NodePair pair);

}  // namespace opdiff
