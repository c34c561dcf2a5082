// Where the parts of the model lie in a scene that draws their nodes one by one.
#pragma once

#include <vector>

#include "render/scene/scene.h"

namespace opdiff {

// The largest first, and a part before those in it. None unless the modules have their outline, and none for a part
// that has a box of its own or only a node or two on show.
std::vector<SceneScope> placeScopes(const Scene& scene);

}  // namespace opdiff
