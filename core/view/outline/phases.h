// Tells a training step's forward pass, backward pass and optimiser apart.
#pragma once

#include <string_view>
#include <vector>

#include "core/view/outline/draft.h"
#include "core/view/outline/flow.h"

namespace opdiff {

// What one level of a scope says: "transpose(jvp(dense))", "gradient_tape", "adam".
Phase phaseOfLevel(std::string_view level);

// `phases` is by node, and holds what the scopes say. If the graph has a backward pass, each of its steps gets a phase
// from the steps around it. Otherwise none keeps one. `isUnnamed` marks the nodes that a compiler made.
void completePhases(const Flow& flow, GraphId graph, const std::vector<bool>& isUnnamed, std::vector<Phase>& phases);

}  // namespace opdiff
