// Names a patch the way an engineer would. Patches that did the same thing get the same title.
#pragma once

#include <string>

#include "core/diff/rewrites/patches.h"

namespace opdiff {

// Ends the title of a parameter or tuple element that only has another number.
inline constexpr const char* kRenumbered = " renumbered";

inline constexpr const char* kCheckpointingChanged = "saving and restoring changed";

struct Title {
  RewriteKind kind = RewriteKind::kReplaced;
  std::string text;
  // The text is about a pair's attribute, and reads better after the op if all its patches share one.
  bool wantsOp = false;
};

Title titleOf(const Diff& diff, const Patch& patch);

// For a pair that changed in place: by its most telling change.
Title editTitle(const Diff& diff, NodePair pair);

// ", and padding changed", if a node in the patch kept its op but not its meaning. Else empty.
std::string hiddenEditText(const Diff& diff, const Patch& patch);

}  // namespace opdiff
