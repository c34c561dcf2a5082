// Which of the user's lines a node stands for, as every report and panel tells it.
//
//   const Provenance provenance = provenanceOf(module, node);
//   if (provenance.isKnown()) print(briefText(module, provenance));  // "model.py:11 from :36"
#pragma once

#include <string>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

struct Provenance {
  // The user's frames, innermost first. If there are only libraries', then those.
  std::vector<FrameId> stack;
  // If the node has no line, as when the compiler made it: the neighbour whose stack this is.
  NodeId lender = kNone;
  // The node is part of a gradient, and the stack is that of the forward op.
  bool isBackward = false;

  bool isKnown() const { return !stack.empty(); }
  bool isBorrowed() const { return lender != kNone; }
};

// Looks at a bounded number of nodes around it.
Provenance provenanceOf(const Module& module, NodeId node);

// The innermost frame's "/src/model.py:11", or else empty.
Symbol locationOf(const Module& module, const Provenance& provenance);
// "model.py:11", "model.py:11, backward" or "near model.py:11", which is borrowed. Empty if it is not known.
std::string briefText(const Module& module, const Provenance& provenance);

}  // namespace opdiff
