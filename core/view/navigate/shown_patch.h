// What a picture must draw to show all of one instance of a rewrite.
#pragma once

#include <span>
#include <vector>

#include "core/view/view_options.h"
#include "core/view/viewed_modules.h"

namespace opdiff {

// A patch can be a whole model. Past this many, its nodes stay in their folds.
inline constexpr std::size_t kMostNodesRevealed = 1000;

struct ShownPatch {
  // In the patch's order, and never none.
  std::vector<NodePair> nodes;
  // Each stands for a large callee that came or went with it, which would shrink the rest past reading.
  std::vector<NodeRef> closedCallers;
};

// In time about linear in the size of the patch and its callees.
ShownPatch shownPatchOf(const ViewedModules& viewed, std::span<const NodePair> patch);

// Pictures of the patch by itself, each more compact than the last: whole, with its callees closed, and then ever more
// folded. They keep how `options` draws things.
std::vector<ViewOptions> isolationsOf(const ViewedModules& viewed, std::span<const NodePair> patch,
                                      const ViewOptions& options);

}  // namespace opdiff
