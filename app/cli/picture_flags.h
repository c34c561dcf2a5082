// The flags that say what a picture shows, for `export` and the window.
#pragma once

#include "app/cli/picture_commands.h"

namespace CLI {
class App;
}

namespace opdiff {

void addPictureFlags(CLI::App& app, PictureFlags& flags);

}  // namespace opdiff
