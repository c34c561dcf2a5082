// Turns what the command line asks for by name into a view state.
#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "app/cli/picture_commands.h"
#include "app/state/view/view_state.h"
#include "core/view/viewed_modules.h"

namespace opdiff {

// Fails if a flag names a graph or node that is not there.
absl::StatusOr<ViewState> viewStateFor(const PictureFlags& flags, const ViewedModules& viewed);

// Whether they say what a picture is to show, and not only how it looks.
bool asksForGraph(const PictureFlags& flags);

// What captions call the files: their names, with as many of their folders as it takes to tell them apart.
Sided<std::string> captionNames(const Sided<std::string>& files);

}  // namespace opdiff
