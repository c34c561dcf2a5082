// How likely two free nodes with one op are to be the same node, given the pairs made so far.
#pragma once

#include <vector>

#include "core/diff/match/node_features.h"
#include "core/diff/match/origins.h"
#include "core/diff/matching.h"

namespace opdiff {

class Scorer {
 public:
  Scorer(const FeaturePair& features, const Matching& matching, const Origins& origins);

  // A candidate's score is the sum of these two. The first never changes.
  float similarity(Sided<NodeId> nodes) const;
  float support(Sided<NodeId> nodes) const;

  // Tells it of each pair that is made.
  void notePair(Sided<NodeId> nodes);

 private:
  struct Tally;

  // The graph of the other side that most of a graph's pairs lead to, by majority vote.
  struct GraphVote {
    GraphId graph = kNone;
    std::uint32_t lead = 0;
  };

  float supportSeenFrom(Side side, NodeId node, NodeId other) const;
  void tallyOperand(Side side, Chain links, NodeId other, Tally& tally) const;
  // How well `link`, from a node of this side to a paired one, is mirrored by a link from `other`. From 0 to 1.
  float agreement(Side side, Direction direction, const MatchLink& link, NodeId other) const;
  float originSupport(Sided<NodeId> nodes) const;
  float graphSupport(Sided<NodeId> nodes) const;

  FeaturePair features_;
  const Matching& matching_;
  const Origins& origins_;
  Sided<std::vector<GraphVote>> votes_;
};

}  // namespace opdiff
