// A node in one line, for files that have no text of their own.
#pragma once

#include <string>

#include "core/graph/module.h"

namespace opdiff {

// "sum = f32[8] AddV2(a, split:1, ^check), T=float, body=@loop". Attributes at their defaults are left out.
std::string nodeText(const Module& module, NodeId id);

}  // namespace opdiff
