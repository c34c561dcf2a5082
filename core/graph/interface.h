// A program's arguments, and what its author calls them.
#pragma once

#include <string_view>

#include "core/graph/module.h"

namespace opdiff {

// A parameter of the entry.
inline bool isArgument(const Module& module, NodeId node) {
  return module.node(node).opClass == OpClass::kParameter && module.node(node).graph == module.entry();
}

// What the program itself called an argument or a result. Empty if the file does not say.
std::string_view givenNameOf(const Module& module, NodeId node);
// That, without quotes, or else what the node's own name has of its author's. Empty if a compiler made that up.
std::string_view valueNameOf(const Module& module, NodeId node);

// "opt" for "opt['m']['w']", and for "opt__m____w__".
std::string_view argumentTreeOf(std::string_view name);
// It lies in a tree such as "params" or "model".
bool isNamedAsWeight(const Module& module, NodeId argument);

// Whether it is a constant that the model's users may replace with a value of their own.
bool canBeFed(const Module& module, NodeId node);

}  // namespace opdiff
