// The ops that say nothing about what a block of nodes computes.
#pragma once

#include "core/graph/module.h"

namespace opdiff {

// It hands a value to the ops that compute.
inline bool onlySupplies(const Node& node) {
  using enum OpClass;
  return node.opClass == kParameter || node.opClass == kConstant || node.opClass == kElement ||
         node.opClass == kAdapter;
}

// The same, or it hands their results on, or the file does not write it.
inline bool isPlumbing(const Node& node) {
  using enum OpClass;
  return onlySupplies(node) || node.opClass == kTuple || node.opClass == kResult || node.opClass == kDangling ||
         node.synthetic;
}

// "custom-call(TopK)" for an op that says little without its target, else the op.
inline std::string opWithTarget(const Node& node) {
  return node.needsDetail && !node.detail.empty() ? node.op.str() + "(" + node.detail.str() + ")" : node.op.str();
}

}  // namespace opdiff
