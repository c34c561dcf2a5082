// Attributes whose value a file withholds only in part.
#pragma once

#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

// Whether two values differ whatever their withheld parts stand for. One of the two may be null.
bool knownPartsDiffer(Sided<const Module*> modules, Sided<const Attribute*> attributes);

}  // namespace opdiff
