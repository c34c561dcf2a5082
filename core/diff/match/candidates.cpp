#include "core/diff/match/candidates.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/diff/match/weights.h"

namespace opdiff {

Candidates::Candidates(const FeaturePair& features, const Matching& matching, const Scorer& scorer, float leastScore)
    : features_(features), matching_(matching), scorer_(scorer), leastScore_(leastScore) {
  for (const Side side : kSides) rivals_[side].resize(matching.module(side).nodes().size());
}

// A node's rivals are few and were made at about the same time, so this misses the cache less than a hash table does.
std::uint32_t Candidates::find(Sided<NodeId> nodes) const {
  const Side side = rivals_[kBefore][nodes[kBefore]].count <= rivals_[kAfter][nodes[kAfter]].count ? kBefore : kAfter;
  std::uint32_t index = rivals_[side][nodes[side]].first;
  while (index != kNone && candidates_[index].choice.nodes != nodes) index = candidates_[index].next[side];
  return index;
}

void Candidates::offer(Sided<NodeId> nodes, Evidence evidence, float bonus) {
  std::uint32_t index = find(nodes);
  if (index == kNone) {
    if (std::ranges::any_of(kSides, [&](Side side) { return rivals_[side][nodes[side]].count >= kMostRivals; })) return;
    index = static_cast<std::uint32_t>(candidates_.size());
    Candidate& added = candidates_.emplace_back(Candidate{{nodes, evidence}});
    added.similarity = scorer_.similarity(nodes);
    for (const Side side : kSides) {
      Rivals& rivals = rivals_[side][nodes[side]];
      added.next[side] = std::exchange(rivals.first, index);
      ++rivals.count;
    }
  }
  Candidate& candidate = candidates_[index];
  candidate.bonus = std::max(candidate.bonus, bonus);
  if (!std::exchange(candidate.isOffered, true)) offered_.push_back(index);
}

// A hub is offered by each of its thousands of users, and scored once for all of them.
void Candidates::scoreOffered() {
  for (const std::uint32_t index : offered_) {
    Candidate& candidate = candidates_[index];
    candidate.isOffered = false;
    if (!matching_.areFree(candidate.choice.nodes)) continue;
    const float score = currentScore(candidate);
    if (std::exchange(candidate.score, score) != score) enqueue(index, Rivalry::kClear);
  }
  offered_.clear();
}

std::optional<Candidates::Choice> Candidates::takeBest(float floor) {
  scoreOffered();
  while (!queue_.empty() && queue_.top().priority >= floor) {
    const Entry entry = queue_.top();
    queue_.pop();
    Candidate& candidate = candidates_[entry.candidate];
    if (candidate.priority != entry.priority || !matching_.areFree(candidate.choice.nodes)) continue;

    const float promised = std::exchange(candidate.score, currentScore(candidate));
    if (candidate.score < promised) {
      enqueue(entry.candidate, candidate.rivalry);
    } else if (candidate.rivalry == Rivalry::kClear && hasRival(entry.candidate, candidate.score - kCloseCall)) {
      enqueue(entry.candidate, Rivalry::kCloseCall);
    } else if (candidate.rivalry == Rivalry::kCloseCall &&
               hasRival(entry.candidate, std::nextafter(candidate.score, candidate.score + 1))) {
      enqueue(entry.candidate, Rivalry::kOutscored);
    } else {
      return candidate.choice;
    }
  }
  return std::nullopt;
}

float Candidates::currentScore(const Candidate& candidate) const {
  return candidate.similarity + candidate.bonus + scorer_.support(candidate.choice.nodes);
}

void Candidates::enqueue(std::uint32_t index, Rivalry rivalry) {
  Candidate& candidate = candidates_[index];
  candidate.rivalry = rivalry;
  candidate.priority = candidate.score;
  if (candidate.score < leastScore_) return;
  // Those that wait keep their order, squeezed in just above the lowest score.
  if (rivalry != Rivalry::kClear) {
    candidate.priority =
        kLowestScore + candidate.score / (rivalry == Rivalry::kCloseCall ? kCloseCallDivisor : kOutscoredDivisor);
  }
  // Among equals, the first of each side leads.
  queue_.push({candidate.priority, ~tieBreakOf(features_, candidate.choice.nodes), index});
}

bool Candidates::hasRival(std::uint32_t index, float atLeast) const {
  for (const Side side : kSides) {
    const NodeId node = candidates_[index].choice.nodes[side];
    for (std::uint32_t other = rivals_[side][node].first; other != kNone; other = candidates_[other].next[side]) {
      const Candidate& rival = candidates_[other];
      if (other == index || !matching_.areFree(rival.choice.nodes)) continue;
      if (currentScore(rival) >= atLeast) return true;
    }
  }
  return false;
}

}  // namespace opdiff
