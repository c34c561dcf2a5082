// Takes one graph out of a module that holds several, so that it can be one side of a comparison.
//
//   const Module second = extractModule(file, *file.findGraph("main#1"));
#pragma once

#include "core/graph/module.h"

namespace opdiff {

// A copy of `top` and of every graph that it calls, directly or not, in their old order. `top` may be any graph; it
// becomes the entry and is top-level. The copy may outlive `module`, and has none of its warnings.
Module extractModule(const Module& module, GraphId top);

}  // namespace opdiff
