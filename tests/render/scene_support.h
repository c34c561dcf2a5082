// Scenes laid out by the real Graphviz.
#pragma once

#include "render/scene/scene_builder.h"
#include "tests/core/view/view_support.h"

namespace opdiff::test {

Scene sceneOf(const View& view, Arrangement arrangement = Arrangement::kSideBySide);
Scene sceneOf(const View& view, LayoutWorker& worker);

// Of a bundled pair, such as "fusion".
ViewedModules sampleModules(const std::string& name);

// What would make the picture hard to read: boxes that overlap or stick out, edges through boxes, and edges
// that miss their own. Stubs count as they are drawn when selected.
Lines flawsOf(const Scene& scene);
void checkFlawless(const Scene& scene);

}  // namespace opdiff::test
