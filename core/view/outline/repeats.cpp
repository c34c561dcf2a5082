// A block's length shows as the distance from a window of the sequence to the next equal window. The commonest
// distances are tried, and the one that explains the longest stretch wins.
#include "core/view/outline/repeats.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "core/base/commonest.h"

namespace opdiff {
namespace {

// Short windows find short blocks, and long ones see past the repetition within a long block.
constexpr std::array<std::size_t, 3> kWindows{1, 8, 64};
constexpr std::size_t kPeriodsTriedPerWindow = 12;
constexpr std::size_t kMostStretches = 8;

void addLikelyPeriods(std::span<const Hash> sequence, std::size_t window, std::vector<std::size_t>& periods) {
  constexpr Hash kBase = 0x9e3779b97f4a7c15U;
  Hash leaving = 1;
  for (std::size_t i = 0; i < window; ++i) leaving *= kBase;
  absl::flat_hash_map<Hash, std::size_t> lastSeen;
  absl::flat_hash_map<std::size_t, std::int64_t> votes;
  Hash rolling = 0;
  for (std::size_t i = 0; i < sequence.size(); ++i) {
    rolling = rolling * kBase + sequence[i] - (i >= window ? sequence[i - window] * leaving : 0);
    const auto [seen, isNew] = lastSeen.try_emplace(rolling, i);
    if (!isNew) ++votes[i - std::exchange(seen->second, i)];
  }
  for (const auto& [period, count] : commonestFirst(votes) | std::views::take(kPeriodsTriedPerWindow))
    periods.push_back(period);
}

// The longest stretch among the items that are still free; of equals, the one with the shortest block.
Repetition longestStretch(std::span<const Hash> sequence, const std::vector<bool>& isTaken,
                          std::span<const std::size_t> periods) {
  Repetition best;
  for (const std::size_t period : periods) {
    std::size_t matched = 0;
    std::size_t free = 0;
    for (std::size_t i = 0; i < sequence.size(); ++i) {
      free = isTaken[i] ? 0 : free + 1;
      matched = free > period && sequence[i] == sequence[i - period] ? matched + 1 : 0;
      if (matched < period || matched + period <= best.end() - best.start || matched % period != 0) continue;
      best = {i + 1 - matched - period, period, matched / period + 1};
    }
  }
  return best;
}

}  // namespace

std::vector<Repetition> findRepeats(std::span<const Hash> sequence, std::size_t leastLength) {
  std::vector<std::size_t> periods;
  for (const std::size_t window : kWindows) addLikelyPeriods(sequence, window, periods);
  std::ranges::sort(periods);
  periods.erase(std::unique(periods.begin(), periods.end()), periods.end());

  std::vector<Repetition> stretches;
  std::vector<bool> isTaken(sequence.size());
  while (stretches.size() < kMostStretches) {
    const Repetition stretch = longestStretch(sequence, isTaken, periods);
    if (stretch.repeats == 0 || stretch.end() - stretch.start < leastLength) break;
    std::fill_n(isTaken.begin() + static_cast<std::ptrdiff_t>(stretch.start), stretch.end() - stretch.start, true);
    stretches.push_back(stretch);
  }
  std::ranges::sort(stretches, {}, &Repetition::start);
  return stretches;
}

}  // namespace opdiff
