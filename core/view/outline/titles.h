// The words for the parts of a shaped tree.
#pragma once

#include <span>
#include <string>

#include "core/view/outline/draft.h"

namespace opdiff {

// "attention", "scan × 6", "12 → 13 × block", "block_1 … block_11". Siblings may still share one.
std::string titleOfDraft(const DraftTree& tree, DraftId id);
// "7 dots, 7 all-gathers", or "each 7 dots" for blocks that are alike.
std::string contentsOfDraft(const DraftTree& tree, DraftId id, Side side);

// "inputs x, y", or "5 inputs" if their names are only numbers.
std::string titleOfInputs(const Module& module, std::span<const NodeId> inputs);
// "f32[4,8], 4 × s32[4]"
std::string shapesOfInputs(const Module& module, std::span<const NodeId> inputs);

// Numbers those that are equal: "dense (1)", "dense (2)".
void tellApart(std::span<std::string* const> titles);

}  // namespace opdiff
