// Turns what the command line asks for by name into view options.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <vector>

#include "app/cli/picture_commands.h"
#include "core/view/subject.h"

namespace opdiff {

// Fails if `--graph` or `--focus` names nothing.
absl::StatusOr<ViewOptions> viewOptionsFor(const PictureFlags& flags, const Subject& subject);

// What captions call the files: their names, with as many of their folders as it takes to tell them apart.
Sided<std::string> captionNames(const Sided<std::string>& files);

}  // namespace opdiff
