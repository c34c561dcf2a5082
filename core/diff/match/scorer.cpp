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
  const int hints = (lastPart(before.name) == lastPart(after.name)) +
                    agree(modules[kBefore]->scope(nodes[kBefore]).path, modules[kAfter]->scope(nodes[kAfter]).path) +
                    agree(before.origin.location, after.origin.location);
  return kSameHint * static_cast<float>(hints);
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

std::span<const MatchLink> firstLinks(std::span<const MatchLink> links) {
  return links.first(std::min(links.size(), kMostLinksRead));
}

}  // namespace

// Doubles hold a sum of floats exactly, so the order of a file's edges cannot tip a score.
struct Scorer::Tally {
  double support = 0;
  int contradictions = 0;

  double damped() const {
    const double excess = support - kAmpleSupport;
    return excess <= 0 ? support : kAmpleSupport + std::min(excess / 2, std::sqrt(excess));
  }
};

Scorer::Scorer(const ProfilePair& profiles, const Matching& matching) : profiles_(profiles), matching_(matching) {
  for (const Side side : kSides) {
    leanings_[side].resize(matching.module(side).graphs().size());
    leanings_[side][matching.module(side).entry()] = {matching.module(otherSide(side)).entry(), 1};
  }
}

float Scorer::resemblance(Sided<NodeId> nodes) const {
  const auto& [before, after] = profiles_;
  const auto [old, now] = nodes;
  int likeness = kExact;
  while (likeness < kSameOp && before->label(Likeness(likeness), old) != after->label(Likeness(likeness), now)) {
    ++likeness;
  }
  float score = kLabelScores[likeness];
  if (const Label shapes = before->operandShapes(old); shapes != 0 && shapes == after->operandShapes(now)) {
    score += kSameOperandShapes;
  }
  score += neighbourhoodScore(before->strict(), after->strict(), nodes);
  score += neighbourhoodScore(before->loose(), after->loose(), nodes);
  for (const Direction direction : kDirections) {
    if (before->reach(direction, old) == after->reach(direction, now)) score += kSameReach;
  }
  if (isResult(before->module(), old) && isResult(after->module(), now)) score += kBothResults;
  return score + hintScore(matching_.modules(), nodes);
}

float Scorer::support(Sided<NodeId> nodes) const {
  const float forwards = supportSeenFrom(kBefore, nodes[kBefore], nodes[kAfter]);
  const float backwards = supportSeenFrom(kAfter, nodes[kAfter], nodes[kBefore]);
  return (forwards + backwards) / 2 + graphSupport(nodes);
}

float Scorer::supportSeenFrom(Side side, NodeId node, NodeId other) const {
  const Links& links = profiles_[side]->links();
  Tally operands;
  for (std::span<const MatchLink> rest = firstLinks(links.of(kUp, node)); !rest.empty();) {
    const auto next = std::find_if(rest.begin() + 1, rest.end(), [](const MatchLink& link) { return link.isDirect(); });
    tallyOperand(side, {rest.begin(), next}, other, operands);
    rest = {next, rest.end()};
  }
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

// `links` is one true edge and its shortcuts, of which the best counts.
void Scorer::tallyOperand(Side side, std::span<const MatchLink> links, NodeId other, Tally& tally) const {
  const Profile& own = *profiles_[side];
  float best = 0;
  for (const MatchLink& link : links) {
    if (matching_.isFree(side, link.node)) continue;
    const auto users = static_cast<float>(std::max<std::size_t>(own.links().users(link.node).size(), 1));
    best = std::max(best, kSharedOperand * (1 + 1 / std::sqrt(users)) * agreement(side, kUp, link, other));
  }
  tally.support += best;
  if (best > 0 || matching_.isFree(side, links.front().node)) return;

  // Reading a duplicate of the old operand contradicts nothing.
  const Profile& theirs = *profiles_[otherSide(side)];
  const Label expression = own.reach(kUp, links.front().node);
  tally.contradictions += std::ranges::none_of(firstLinks(theirs.links().of(kUp, other)), [&](const MatchLink& link) {
    return link.isDirect() && link.role() == links.front().role() && theirs.reach(kUp, link.node) == expression;
  });
}

float Scorer::agreement(Side side, Direction direction, const MatchLink& link, NodeId other) const {
  // The link is listed at both its ends, and one of them may have thousands.
  const Links& links = profiles_[otherSide(side)]->links();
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
    const GraphId leaning = leanings_[side][graphs[side]].graph;
    if (leaning != kNone) score += (leaning == graphs[otherSide(side)] ? kSameGraphs : kOtherGraphs) / 2;
  }
  return score;
}

void Scorer::notePair(Sided<NodeId> nodes) {
  for (const Side side : kSides) {
    Leaning& leaning = leanings_[side][matching_.module(side).node(nodes[side]).graph];
    const GraphId other = matching_.module(otherSide(side)).node(nodes[otherSide(side)]).graph;
    if (leaning.lead == 0) leaning.graph = other;
    leaning.lead += leaning.graph == other ? 1 : -1;
  }
}

}  // namespace opdiff
