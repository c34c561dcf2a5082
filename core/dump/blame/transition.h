// What one pass did to single nodes.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "core/diff/diff.h"
#include "core/dump/blame/node_history.h"

namespace opdiff {

class Transition {
 public:
  // A rewrite, and one of its patches.
  struct Occurrence {
    const Rewrite* rewrite = nullptr;
    std::span<const NodePair> nodes;

    // It made one node, the first, out of several.
    bool isFusion = false;
  };

  // `diff` is that of `steps`, and must outlive it.
  Transition(const Diff& diff, Sided<std::size_t> steps) : diff_(diff), steps_(steps) {}

  const Module& module(Side side) const { return diff_.module(side); }
  std::size_t step(Side side) const { return steps_[side]; }

  // What `node` of the later step was before, or kNone.
  NodeId source(NodeId node) const;
  // What `node` of the earlier step lives on in, or kNone.
  NodeId heir(NodeId node) const;
  // Empty for a node that is the same.
  Occurrence patchOf(Side side, NodeId node) const;
  // `nodes` are a node and its source or heir. Nothing if the pass left it alone.
  std::optional<NodeEvent> event(NodePair nodes) const;

 private:
  bool isInFusion(Side side, NodeId node) const;
  // Whether they lie in graphs that are not partners.
  bool crosses(NodePair nodes) const;
  EventKind moveKind(NodePair nodes) const;
  std::string into(NodePair nodes) const;
  std::string rewriteTitle(Side side, NodeId node) const;
  std::optional<NodeEvent> partnerEvent(NodePair nodes) const;
  NodeEvent made(EventKind kind, NodePair nodes, std::string detail) const;

  const Diff& diff_;
  Sided<std::size_t> steps_;
};

}  // namespace opdiff
