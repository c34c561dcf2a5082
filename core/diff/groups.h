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
  // Those that chiefly do this, in the diff's order. Never empty.
  std::vector<const Rewrite*> rewrites;
};

// Whether the rewrites are too many to list without their groups.
bool standsInGroups(const Diff& diff);

// Those that say the most about a program come first. A node counts once. What only hands values on does not count,
// nor do the bodies of reducers. Each rewrite stands in one group.
std::vector<ChangeGroup> changeGroupsOf(const Diff& diff);

}  // namespace opdiff
