// Attributes whose value a file withholds, in whole or in part.
#pragma once

#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

// Whether an edit could hide in it. An unknown attribute with no text is only a setting that the encoding cannot hold.
bool isWithheld(const Attribute& attribute);

// Whether two values differ whatever the "?" in their texts stand for. One of the two may be null.
bool knownPartsDiffer(Sided<const Attribute*> attributes);

}  // namespace opdiff
