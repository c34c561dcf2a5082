// A quantised graph as its author wrote it: without the wrappers around its values, and without their scales.
#pragma once

#include <vector>

#include "core/graph/quantisation.h"

namespace opdiff {

inline bool isWrapper(const Module& module, NodeId node) { return wrapperOf(module, node) != Wrapper::kNone; }

// The value that the wrappers above `value` stand for.
ValueRef unwrapped(const Module& module, ValueRef value);

// The edges that bring a node its operands, so without scales and zero points, in the order of its float form.
std::vector<const Edge*> plainInputsOf(const Module& module, NodeId node);
// The nodes that read its results as operands, directly or through wrappers. None of them is a wrapper.
std::vector<NodeId> plainUsersOf(const Module& module, NodeId node);
// Its op, or that of its float form.
std::string_view plainOpOf(const Module& module, NodeId node);

// It adds two values, on floats or on integers.
inline bool isSum(const Module& module, NodeId node) {
  return module.node(node).law == Law::kSum || floatFormOf(module, node).law == Law::kSum;
}

// It only gives scales or zero points, or computes them.
bool isScale(const Module& module, NodeId node);

// What shows, at a glance, that a module is quantised and how.
struct QuantisationSigns {
  // Those that convert from or to integers, and the ops that have a float form.
  std::int64_t integerOps = 0;
  std::int64_t integerWeights = 0;
  // Of floats with 16 bits or fewer.
  bool hasNarrowWeights = false;

  bool hasIntegers() const { return integerOps + integerWeights > 0; }
  bool operator==(const QuantisationSigns&) const = default;
};

// In one pass over the nodes, and in none for a family that is never quantised.
QuantisationSigns quantisationSignsOf(const Module& module);

}  // namespace opdiff
