// The command line that shows what the window shows.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "app/state/document/loaded_graphs.h"
#include "app/state/view/view_state.h"

namespace opdiff {

// The arguments after `opdiff`. What `state` has open must be told by keys. Fails if a side has no file of its own.
absl::StatusOr<std::vector<std::string>> argumentsFor(const LoadedGraphs& loaded, const ViewState& state,
                                                      Palette palette);

// Joined and quoted for a POSIX shell.
std::string shellText(const std::vector<std::string>& words);

// How --pair and --unpair name a node: with its graph only where that is needed.
std::string pairName(const ViewedModules& viewed, NodeRef ref);

}  // namespace opdiff
