// Where in the user's program a node comes from, as every report and panel tells it.
//
//   const Provenance provenance = provenanceOf(module, node);
//   print(provenance.briefText());  // "model.py:11", or "near model.py:11" for a copy that the compiler made
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module.h"

namespace opdiff {

// JAX names the ops of a function from that function on, and XLA puts the call's name in front when it inlines them.
// This does the same, unless `name` already starts as `call` does, or either is empty.
std::string nameWithin(std::string_view call, std::string_view name);
// The whole op name of the call that runs this graph, by the first of its callers. Empty if no call does.
std::string nameOfCall(const Module& module, GraphId graph);
// "jit(step)/dense/add" and "jit(step)/dense", by those two.
std::string wholeOpName(const Module& module, NodeId node);
std::string wholeScope(const Module& module, NodeId node);

// The frames that people are shown of a node's own stack, innermost first: the user's, and those of the only call that
// leads to it. If there are only libraries', then those. Empty if it has no stack.
std::vector<FrameId> shownStack(const Module& module, NodeId node);

// Whether its scope says that it is part of a gradient. What remat computes again is not.
bool isBackward(const Module& module, NodeId node);
// The node itself if it has a stack, else the nearest that has one, or kNone. A program's arguments borrow none.
NodeId lenderOf(const Module& module, NodeId node);

// The innermost shown line of that node: "/src/model.py:11". Empty if there is none.
std::string_view sourceLineOf(const Module& module, NodeId node);

// The innermost frame that the node itself records, or kNoFrame.
FrameId ownFrame(const Module& module, NodeId node);

// It outlives its module.
struct Provenance {
  struct Line {
    std::string location;  // "/src/model.py:11"
    std::string function;  // may be empty

    bool operator==(const Line&) const = default;
  };

  std::string scope;
  // As shownStack gives it.
  std::vector<Line> stack;
  // The line to lead with: the innermost, unless a diff knows better.
  std::size_t lead = 0;
  // If the node has no stack, as when the compiler made it: the name of the neighbour whose stack this is.
  std::string lender;
  // The node is part of a gradient, and its stack is that of the forward op.
  bool isBackward = false;
  // The line is one of the side before, and the side after has nothing there.
  bool isOld = false;

  bool isBorrowed() const { return !lender.empty(); }
  // These are empty if there is no stack.
  std::string_view location() const { return stack.empty() ? std::string_view() : stack[lead].location; }
  // "model.py:11", "model.py:36 via :11", "near model.py:11" if it is borrowed, "model.py:11, backward",
  // "old model.py:11" if it is old.
  std::string briefText() const;
  // The same with a few callers: "model.py:11 from :36 from train.py:8".
  std::string stackText(std::size_t mostLines = 3) const;

  bool operator==(const Provenance&) const = default;
};

// Looks at a bounded number of nodes around it.
Provenance provenanceOf(const Module& module, NodeId node);
// For those who may see this node and no other: its scope as written, and its own frame.
Provenance discreetProvenanceOf(const Module& module, NodeId node);

}  // namespace opdiff
