// Grows a matching along links. The stages supply first pairs and candidates; this follows each pair's consequences.
//
// A new pair first takes, unscored, the neighbours whose surroundings are equal, which is nearly all of two similar
// modules. Only the free neighbours that remain become candidates.
#pragma once

#include <stop_token>
#include <vector>

#include "core/diff/match/candidates.h"
#include "core/diff/match/groups.h"
#include "core/diff/match/scorer.h"

namespace opdiff {

class Growth {
 public:
  // Starts from the pairs that `matching` has. No candidate that scores under `leastScore` is ever taken.
  Growth(const FeaturePair& features, Matching& matching, float leastScore, std::stop_token stop);

  const NodeFeatures& features(Side side) const { return *features_[side]; }
  const Matching& matching() const { return matching_; }
  // No more pairs can be made, or none are wanted.
  bool isDone() const;

  // Both nodes must be free.
  void pair(Sided<NodeId> nodes, Evidence evidence);
  // Whether their first operands are partners, as far as those are paired.
  bool operandsAgree(Sided<NodeId> nodes) const;

  // Ignores nodes that are paired or differ in op.
  void offer(Sided<NodeId> nodes, Evidence evidence, float bonus = 0);
  void offerAll(const Group& group, Evidence evidence, float bonus = 0);
  // Those of one op. Where they are too many, only the most alike. Reorders and rekeys the group.
  void offerAlike(const Group& nodes, Evidence evidence, std::size_t refinement = 0);
  void offerAnyOps(Sided<NodeId> nodes, Evidence evidence, float bonus);

  // From now on origins count, as far as the pairs so far bear them out.
  void heedOrigins() { origins_ = Origins(matching_); }
  const Origins& origins() const { return origins_; }

  // Makes pairs until the best candidate scores under `floor`.
  void grow(float floor);

  // Drops pairs that lead to no free node, where that is quicker than to look at each.
  void keepBordering(std::vector<Sided<NodeId>>& pairs) const;

  // Pairs just these two, and none of their neighbours.
  void record(Sided<NodeId> nodes, Evidence evidence);

  KeyedNode keyed(Side side, NodeId node, Hash key) const { return {key, features(side).links().tieBreak(node), node}; }

 private:
  void fetchLinks(Sided<NodeId> nodes) const;
  void fetchNeighbours(Sided<NodeId> nodes) const;
  void pairEqualNeighbours(Sided<NodeId> nodes, Direction direction);
  void offerNeighbours(Sided<NodeId> nodes, Direction direction);
  void offerSameRoles(Sided<NodeId> nodes, Direction direction);
  void offerParameters(Sided<NodeId> callers);

  // Fills `gathered_` with the free neighbours, keyed by `keyOf(features, link)`. False if a side has none.
  template <typename KeyOf>
  bool gather(Sided<NodeId> nodes, Direction direction, bool directOnly, KeyOf keyOf);

  FeaturePair features_;
  Matching& matching_;
  std::stop_token stop_;
  Origins origins_;
  Scorer scorer_;
  Candidates candidates_;
  // Pairs whose neighbours have not been offered yet.
  std::vector<Sided<NodeId>> fresh_;
  Sided<std::vector<KeyedNode>> gathered_;
};

}  // namespace opdiff
