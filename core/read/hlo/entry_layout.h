// A module's entry_computation_layout: the shapes and layouts in which callers pass its parameters and get its result.
#pragma once

#include <string>
#include <vector>

#include "core/graph/type.h"

namespace opdiff::hlo {

struct Signature {
  std::vector<const Type*> parameters;
  const Type* result = nullptr;
};

// Of an array. One that is written without a layout has the row-major one.
std::string layoutOf(const Type& type);

// Where `declared` says something that the instructions do not: "parameter 1: f32[2,3]{0,1}; result 0: ...".
// The rest would only repeat each changed parameter, in a value that can be hundreds of kilobytes long.
std::string departures(const Signature& declared, const Signature& ofInstructions);

}  // namespace opdiff::hlo
