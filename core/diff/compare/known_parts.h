// Attributes whose value a file withholds only in part.
#pragma once

#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

// Whether two values differ whatever the "?" in their texts stand for. One of the two may be null.
bool knownPartsDiffer(Sided<const Attribute*> attributes);

}  // namespace opdiff
