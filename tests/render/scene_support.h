// Scenes laid out by the real Graphviz.
#pragma once

#include "render/scene/scene_builder.h"
#include "tests/core/view/view_support.h"

namespace opdiff::test {

Scene sceneOf(const View& view, Arrangement arrangement = Arrangement::kSideBySide);
Scene sceneOf(const View& view, LayoutWorker& worker);

// Of a bundled pair, such as "fusion".
Subject sampleSubject(const std::string& name);

// What would make the picture hard to read: boxes that overlap or stick out, and edges through boxes.
Lines flawsOf(const Scene& scene);

}  // namespace opdiff::test
