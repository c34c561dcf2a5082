// A large change in a few kinds, as one would tell what a compiler did: "2,315 fusions made", "49 copies added".
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/diff/diff.h"

namespace opdiff {

struct ChangeGroup {
  // Of nodes.
  std::int64_t count = 0;
  // It follows the count, and holds nothing from the files.
  std::string title;
  // Its commonest members: "dot → custom-call(__cublas$gemm) 175, …". May be empty.
  std::string detail;
  // Its title says little of what was done: "ops rewired".
  bool isVague = false;
  // Those that chiefly do this, in the diff's order. If none does, those of earlier groups that do it besides.
  std::vector<const Rewrite*> rewrites;
};

// Whether the rewrites are too many to list without their groups.
bool standsInGroups(const Diff& diff);

// Those that say the most about a program come first, and each rewrite stands in the first that it has nodes for. A
// node counts at most once. What a rewrite does besides, as a fusion moves and copies ops, does not count.
std::vector<ChangeGroup> changeGroupsOf(const Diff& diff);

}  // namespace opdiff
