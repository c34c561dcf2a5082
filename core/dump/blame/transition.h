// What one pass did to single nodes.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "core/diff/diff.h"
#include "core/dump/blame/node_history.h"
#include "core/dump/step_walk.h"
#include "core/translate/translate.h"

namespace opdiff {

class Transition {
 public:
  // A rewrite, and one of its patches.
  struct Occurrence {
    const Rewrite* rewrite = nullptr;
    std::span<const NodePair> nodes;

    // It made one node, the first, out of several.
    bool isFusion = false;
    // How many of its nodes lack a partner, and the first removed one that has a source line, or kNone.
    std::size_t unpaired = 0;
    NodeId replaced = kNone;
  };

  // `diff` is that of `steps` in their common terms. It and `sides` must outlive this.
  Transition(const Diff& diff, const Sided<Translation>& sides, Sided<std::size_t> steps)
      : diff_(diff), sides_(sides), steps_(steps) {}

  // Events give the nodes of the files. All else is about the diff's, which differ from those on a translated side.
  const Translation& translation(Side side) const { return sides_[side]; }
  const Module& module(Side side) const { return diff_.module(side); }
  std::size_t step(Side side) const { return steps_[side]; }

  // What `node` of the later step was before, or kNone.
  NodeId source(NodeId node) const;
  // What `node` of the earlier step lives on in: its partner first, then its copies. May be none.
  std::vector<NodeId> heirs(NodeId node) const;
  // For one without heirs: the ops that a call brought in, the op that it was combined into, or the new ones in its
  // place that bear no source line.
  std::vector<NodeId> replacements(NodeId node) const;
  // For a new node of the later step: its own provenance, or that of the op which it replaced, or a neighbour's.
  Provenance provenanceOfNew(NodeId node) const;
  // A function's ops bear the stack of its first call. If `node` of the later step came in by a call that this pass
  // inlined, puts that call's lines in the place of those.
  void creditCall(NodeId node, Provenance& provenance) const;
  // Empty for a node that is the same.
  Occurrence patchOf(Side side, NodeId node) const;
  // `nodes` are a node and its source or heir. Nothing if the pass left it alone.
  std::optional<NodeEvent> event(NodePair nodes) const;
  // For a node of the earlier file that has no translation.
  NodeEvent dropped(NodeId written) const;

 private:
  bool isInFusion(Side side, NodeId node) const;
  // Whether they lie in graphs that are not partners.
  bool crosses(NodePair nodes) const;
  EventKind moveKind(NodePair nodes) const;
  std::string into(NodePair nodes) const;
  std::string rewriteTitle(Side side, NodeId node) const;
  std::optional<NodeEvent> partnerEvent(NodePair nodes) const;
  NodeEvent made(EventKind kind, NodePair nodes, std::string detail) const;
  NodeEvent madeOfWritten(EventKind kind, NodePair nodes, std::string detail) const;

  const Diff& diff_;
  const Sided<Translation>& sides_;
  Sided<std::size_t> steps_;
  // Made on first use, by node: its patch, and the copies of one before.
  mutable Sided<std::vector<Occurrence>> patches_;
  mutable std::optional<Grouped<NodeId>> copies_;
};

// That a node is in the first step.
NodeEvent presenceOf(const ReadStep& first, NodeId node);

// Visits `steps`, which lead forwards or backwards from `start`, one at a time and until `onVisit` returns false. The
// transition is null if the step is damaged, repeats the last one, or has nothing that it can be compared with.
absl::Status walkTransitions(const Timeline& timeline, const ReadStep& start, const std::vector<std::size_t>& steps,
                             const DiffOptions& options,
                             const std::function<bool(const StepVisit&, const Transition*)>& onVisit,
                             const std::stop_token& stop);

}  // namespace opdiff
