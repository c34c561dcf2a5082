// Possible pairs in the order in which they should be made: the best first, and every close call last.
//
// A candidate with a rival nearly as good waits behind all clear cases, since one of those usually settles it. What is
// still tied then is decided one at a time, so that each choice can settle the next.
#pragma once

#include <compare>
#include <optional>
#include <queue>
#include <vector>

#include "core/diff/match/scorer.h"

namespace opdiff {

class Candidates {
 public:
  struct Choice {
    Sided<NodeId> nodes;
    Evidence evidence;
  };

  // No candidate that scores under `leastScore` is ever taken.
  Candidates(const FeaturePair& features, const Matching& matching, const Scorer& scorer, float leastScore);

  // Adds two free nodes with one op, or scores them again.
  void offer(Sided<NodeId> nodes, Evidence evidence, float bonus = 0);

  // The next pair to make, unless none scores `floor`. Close calls come out only at kLowestScore.
  std::optional<Choice> takeBest(float floor);

 private:
  enum class Rivalry : std::uint8_t { kClear, kCloseCall, kOutscored };

  struct Candidate {
    Choice choice;
    Rivalry rivalry = Rivalry::kClear;
    bool isOffered = false;
    float similarity = 0;
    float bonus = 0;
    float score = 0;
    // Of its live entry in the queue; other entries are stale.
    float priority = 0;
    // The next candidate of each of its nodes.
    Sided<std::uint32_t> next{};
  };

  struct Entry {
    float priority;
    std::uint64_t precedence;
    std::uint32_t candidate;

    auto operator<=>(const Entry&) const = default;
  };

  struct Rivals {
    std::uint32_t first = kNone;
    std::uint32_t count = 0;
  };

  // kNone if they have not been offered.
  std::uint32_t find(Sided<NodeId> nodes) const;
  float currentScore(const Candidate& candidate) const;
  void scoreOffered();
  void enqueue(std::uint32_t index, Rivalry rivalry);
  bool hasRival(std::uint32_t index, float atLeast) const;

  FeaturePair features_;
  const Matching& matching_;
  const Scorer& scorer_;
  float leastScore_;
  std::vector<Candidate> candidates_;
  Sided<std::vector<Rivals>> rivals_;
  std::vector<std::uint32_t> offered_;
  std::priority_queue<Entry> queue_;
};

}  // namespace opdiff
