#include "core/dump/runs/likeness.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <deque>
#include <span>
#include <tuple>
#include <utility>

#include "core/base/status.h"

namespace opdiff {
namespace {

// Each of so many modules is tried with each of as many others.
constexpr std::size_t kMostTriedInFull = 256;
// A key is rare if no more modules of a run have it.
constexpr std::size_t kMostHoldersOfRareKey = 8;

// From 0 to 1.
double likeness(const Census& a, const Census& b) {
  std::int64_t shared = 0;
  std::int64_t total = 0;
  for (const auto& [key, count] : a) {
    if (const auto other = b.find(key); other != b.end()) shared += std::min(count, other->second);
    total += count;
  }
  for (const auto& [key, count] : b) total += count;
  return total == 0 ? 0 : 2 * static_cast<double>(shared) / static_cast<double>(total);
}

class LikenessPairer {
 public:
  LikenessPairer(const Sided<std::vector<Likened>>& modules, double leastLikeness, const std::stop_token& stop)
      : modules_(modules), leastLikeness_(leastLikeness), stop_(stop) {
    for (const Side side : kSides) isPaired_[side].resize(modules[side].size());
  }

  absl::StatusOr<std::vector<Sided<std::size_t>>> run() && {
    pairEquals(/*byPlace=*/true);
    pairEquals(/*byPlace=*/false);
    if (unpaired(kBefore).size() > kMostTriedInFull || unpaired(kAfter).size() > kMostTriedInFull) {
      OPDIFF_RETURN_IF_ERROR(pairBest(sharersOfRareKeys()));
    }
    const Sided<std::vector<std::size_t>> rest{unpaired(kBefore), unpaired(kAfter)};
    // A few that are left can be tried with any number.
    const std::size_t fewest = std::min(rest[kBefore].size(), rest[kAfter].size());
    const std::size_t blocks = (fewest + kMostTriedInFull - 1) / kMostTriedInFull;
    for (std::size_t block = 0; block < blocks; ++block) {
      const auto partOf = [&](const std::vector<std::size_t>& all) {
        const std::size_t start = all.size() * block / blocks;
        return std::span(all).subspan(start, all.size() * (block + 1) / blocks - start);
      };
      OPDIFF_RETURN_IF_ERROR(pairBest(everyPair(partOf(rest[kBefore]), partOf(rest[kAfter]))));
    }
    // Rounding may leave a block's last on either side.
    if (blocks > 1 && leastLikeness_ == 0)
      OPDIFF_RETURN_IF_ERROR(pairBest(everyPair(unpaired(kBefore), unpaired(kAfter))));
    return std::move(pairs_);
  }

 private:
  using Pairs = std::vector<Sided<std::size_t>>;

  static Pairs everyPair(std::span<const std::size_t> befores, std::span<const std::size_t> afters) {
    Pairs pairs;
    for (const std::size_t before : befores) {
      for (const std::size_t after : afters) pairs.push_back({before, after});
    }
    return pairs;
  }

  std::vector<std::size_t> unpaired(Side side) const {
    std::vector<std::size_t> indices;
    for (std::size_t i = 0; i < isPaired_[side].size(); ++i) {
      if (!isPaired_[side][i]) indices.push_back(i);
    }
    return indices;
  }

  void pairIfFree(std::size_t before, std::size_t after) {
    if (isPaired_[kBefore][before] || isPaired_[kAfter][after]) return;
    isPaired_[kBefore][before] = isPaired_[kAfter][after] = true;
    pairs_.push_back({before, after});
  }

  void pairEquals(bool byPlace) {
    const auto keyOf = [&](const Likened& module) {
      Hash hash = byPlace ? module.place : 0;
      for (const auto& [key, count] : module.census) hash = mixHash(mixHash(hash, key), static_cast<Hash>(count));
      return hash;
    };
    absl::flat_hash_map<Hash, std::deque<std::size_t>> waiting;
    for (const std::size_t after : unpaired(kAfter)) waiting[keyOf(modules_[kAfter][after])].push_back(after);
    for (const std::size_t before : unpaired(kBefore)) {
      std::deque<std::size_t>& equals = waiting[keyOf(modules_[kBefore][before])];
      if (equals.empty() || modules_[kBefore][before].census.empty()) continue;
      pairIfFree(before, equals.front());
      equals.pop_front();
    }
  }

  Pairs sharersOfRareKeys() const {
    absl::flat_hash_map<Hash, Sided<std::vector<std::size_t>>> holders;
    for (const Side side : kSides) {
      for (const std::size_t index : unpaired(side)) {
        for (const auto& [key, count] : modules_[side][index].census) holders[key][side].push_back(index);
      }
    }
    Pairs pairs;
    for (const auto& [key, sides] : holders) {
      if (std::max(sides[kBefore].size(), sides[kAfter].size()) > kMostHoldersOfRareKey) continue;
      const Pairs sharers = everyPair(sides[kBefore], sides[kAfter]);
      pairs.insert(pairs.end(), sharers.begin(), sharers.end());
    }
    std::ranges::sort(pairs);
    pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
    return pairs;
  }

  absl::Status pairBest(const Pairs& candidates) {
    std::vector<std::tuple<double, bool, std::size_t, std::size_t>> ranked;
    for (const auto& [before, after] : candidates) {
      if (stop_.stop_requested()) return absl::CancelledError("cancelled");
      const Likened& a = modules_[kBefore][before];
      const Likened& b = modules_[kAfter][after];
      const double value = likeness(a.census, b.census);
      if (value >= leastLikeness_) ranked.emplace_back(-value, a.place != b.place, before, after);
    }
    std::ranges::sort(ranked);
    for (const auto& [value, isElsewhere, before, after] : ranked) pairIfFree(before, after);
    return absl::OkStatus();
  }

  const Sided<std::vector<Likened>>& modules_;
  double leastLikeness_;
  const std::stop_token& stop_;
  Sided<std::vector<bool>> isPaired_;
  Pairs pairs_;
};

}  // namespace

Census censusOf(const std::shared_ptr<const Module>& module) {
  Census census;
  for (NodeId node = 0; module && node < module->nodes().size(); ++node) {
    Hash hash = module->node(node).op.hash();
    ++census[hash];
    for (const Type* type : module->types(node)) hash = mixHash(hash, type->text.hash());
    ++census[mixHash(hash, 0)];
  }
  return census;
}

absl::StatusOr<std::vector<Sided<std::size_t>>> pairByLikeness(const Sided<std::vector<Likened>>& modules,
                                                               double leastLikeness, const std::stop_token& stop) {
  return LikenessPairer(modules, leastLikeness, stop).run();
}

}  // namespace opdiff
