#include "core/diff/match/scorer.h"

#include <algorithm>
#include <cmath>

#include "core/diff/match/weights.h"

namespace opdiff {
namespace {

float neighbourhoodScore(const Neighbourhoods& before, const Neighbourhoods& after, Sided<NodeId> nodes) {
  float score = 0;
  for (const Direction direction : kDirections) {
    for (int radius = 1; radius <= before.radius(); ++radius) {
      if (before.oneWay(direction, radius, nodes[kBefore]) != after.oneWay(direction, radius, nodes[kAfter])) break;
      score += kSameNeighbourhood / static_cast<float>(radius + 1);
    }
  }
  return score;
}

// Inlining puts a prefix on a name.
std::string_view lastPart(Symbol name) { return name.view().substr(name.view().rfind('/') + 1); }

float hintScore(const ModulePair& modules, Sided<NodeId> nodes) {
  const Node& before = modules[kBefore]->node(nodes[kBefore]);
  const Node& after = modules[kAfter]->node(nodes[kAfter]);
  const auto agree = [](Symbol a, Symbol b) { return !a.empty() && a == b; };
  const int hints =
      (lastPart(before.name) == lastPart(after.name)) +
      agree(modules[kBefore]->scope(nodes[kBefore]).path, modules[kAfter]->scope(nodes[kAfter]).path) +
      agree(modules[kBefore]->frame(nodes[kBefore]).location, modules[kAfter]->frame(nodes[kAfter]).location);
  return kSameHint * static_cast<float>(hints) + (before.position == after.position ? 0 : kOtherPosition);
}

bool isResult(const Module& module, NodeId node) {
  const std::vector<NodeId>& results = module.graph(module.node(node).graph).roots;
  return !results.empty() && results.front() == node;
}

float distanceFactor(const MatchLink& link) {
  float factor = link.isDirect() ? 1 : kShortcut;
  for (std::uint32_t i = 0; i < link.skips; ++i) factor *= kEachSkip;
  return factor;
}

float slotFactor(const MatchLink& a, const MatchLink& b) {
  if (a.isDirect() && b.isDirect() && a.port != b.port) return kOtherSlot;
  if (a.slot == b.slot) return 1;
  return a.role() == b.role() ? kSwappedOperands : kOtherSlot;
}

}  // namespace

// Doubles hold a sum of floats exactly, so the order of a file's edges cannot tip a score.
struct Scorer::Tally {
  double support = 0;
  int contradictions = 0;

  double damped() const {
    const double excess = support - kDampedAbove;
    return excess <= 0 ? support : kDampedAbove + std::min(excess * kDamping, std::sqrt(excess));
  }
};

Scorer::Scorer(const FeaturePair& features, const Matching& matching, const Origins& origins)
    : features_(features), matching_(matching), origins_(origins) {
  for (const Side side : kSides) {
    votes_[side].resize(matching.module(side).graphs().size());
    votes_[side][matching.module(side).entry()] = {matching.module(otherSide(side)).entry(), 1};
  }
}

float Scorer::similarity(Sided<NodeId> nodes) const {
  const auto& [before, after] = features_;
  const auto [old, now] = nodes;
  int level = kExact;
  while (level < kSameOp && before->label(LabelLevel(level), old) != after->label(LabelLevel(level), now)) {
    ++level;
  }
  float score = kLabelScores[level];
  if (const Label shapes = before->operandShapes(old); shapes != 0 && shapes == after->operandShapes(now)) {
    score += kSameOperandShapes;
  }
  score += neighbourhoodScore(before->strict(), after->strict(), nodes);
  score += neighbourhoodScore(before->loose(), after->loose(), nodes);
  for (const Direction direction : kDirections) {
    if (before->cone(direction, old) == after->cone(direction, now)) score += kSameCone;
  }
  if (isResult(before->module(), old) && isResult(after->module(), now)) score += kBothResults;
  return score + hintScore(matching_.modules(), nodes);
}

float Scorer::support(Sided<NodeId> nodes) const {
  const float forwards = supportSeenFrom(kBefore, nodes[kBefore], nodes[kAfter]);
  const float backwards = supportSeenFrom(kAfter, nodes[kAfter], nodes[kBefore]);
  return (forwards + backwards) / 2 + graphSupport(nodes) + originSupport(nodes);
}

float Scorer::originSupport(Sided<NodeId> nodes) const {
  return origins_.conflict(nodes) ? kConflictingOrigins : kOriginScores[origins_.shared(nodes)];
}

float Scorer::supportSeenFrom(Side side, NodeId node, NodeId other) const {
  const Links& links = features_[side]->links();
  Tally operands;
  for (std::span<const MatchLink> rest = firstLinks(links.of(kUp, node)); !rest.empty();)
    tallyOperand(side, takeChain(rest), other, operands);
  Tally users;
  for (const MatchLink& link : firstLinks(links.of(kDown, node))) {
    if (matching_.isFree(side, link.node)) continue;
    const float agreed = agreement(side, kDown, link, other);
    users.support += kSharedUser * agreed;
    users.contradictions += agreed == 0 && link.isDirect();
  }
  const float cost = kContradiction * static_cast<float>(operands.contradictions + users.contradictions);
  return static_cast<float>(operands.damped() + users.damped()) + std::max(cost, kWorstContradictions);
}

// The best of the links counts.
void Scorer::tallyOperand(Side side, Chain links, NodeId other, Tally& tally) const {
  const NodeFeatures& own = *features_[side];
  float best = 0;
  for (const MatchLink& link : links) {
    if (matching_.isFree(side, link.node)) continue;
    const auto users = static_cast<float>(std::max<std::size_t>(own.links().users(link.node).size(), 1));
    best = std::max(best, kSharedOperand * (1 + 1 / std::sqrt(users)) * agreement(side, kUp, link, other));
  }
  tally.support += best;
  if (best > 0 || matching_.isFree(side, links.front().node)) return;

  // Reading a duplicate of the old operand contradicts nothing.
  const NodeFeatures& theirs = *features_[otherSide(side)];
  const Label expression = own.cone(kUp, links.front().node);
  tally.contradictions += std::ranges::none_of(firstLinks(theirs.links().of(kUp, other)), [&](const MatchLink& link) {
    return link.isDirect() && link.role() == links.front().role() && theirs.cone(kUp, link.node) == expression;
  });
}

float Scorer::agreement(Side side, Direction direction, const MatchLink& link, NodeId other) const {
  // The link is listed at both its ends, and one of them may have thousands.
  const Links& links = features_[otherSide(side)]->links();
  const NodeId neighbour = matching_.partner(side, link.node);
  const std::span<const MatchLink> outwards = links.of(direction, other);
  const std::span<const MatchLink> inwards = links.of(opposite(direction), neighbour);
  const bool looksOutwards = outwards.size() <= inwards.size();
  float best = 0;
  for (const MatchLink& mirror : looksOutwards ? outwards : inwards) {
    if (mirror.node != (looksOutwards ? neighbour : other)) continue;
    const bool isDistantUser = direction == kDown && !(link.isDirect() && mirror.isDirect());
    best = std::max(best, distanceFactor(mirror) * slotFactor(link, mirror) * (isDistantUser ? kDistantUser : 1));
  }
  return best * distanceFactor(link);
}

float Scorer::graphSupport(Sided<NodeId> nodes) const {
  const Sided<GraphId> graphs{matching_.module(kBefore).node(nodes[kBefore]).graph,
                              matching_.module(kAfter).node(nodes[kAfter]).graph};
  float score = 0;
  for (const Side side : kSides) {
    const GraphId vote = votes_[side][graphs[side]].graph;
    if (vote != kNone) score += (vote == graphs[otherSide(side)] ? kSameGraphs : kOtherGraphs) / 2;
  }
  return score;
}

void Scorer::notePair(Sided<NodeId> nodes) {
  for (const Side side : kSides) {
    GraphVote& vote = votes_[side][matching_.module(side).node(nodes[side]).graph];
    const GraphId other = matching_.module(otherSide(side)).node(nodes[otherSide(side)]).graph;
    if (vote.lead == 0) vote.graph = other;
    vote.lead += vote.graph == other ? 1 : -1;
  }
}

}  // namespace opdiff
