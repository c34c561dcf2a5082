#include "core/diff/match/groups.h"

#include <bit>
#include <numeric>

namespace opdiff {
namespace {

// Few enough that all the buckets' ends stay in the processor's cache.
constexpr int kMostBucketBits = 11;

// A node's place in the order is a number of two words.
std::uint64_t wordOf(const KeyedNode& entry, bool isKey) {
  return isKey ? entry.key : std::uint64_t{entry.tieBreak} << 32U | entry.node;
}

// Deals the nodes out by the first bits in which they differ. Each level takes several bits, which bounds the depth.
void sortInBuckets(std::span<KeyedNode> nodes, std::span<KeyedNode> scratch) {
  if (nodes.size() < kFewestForBuckets) return std::sort(nodes.begin(), nodes.end());
  const bool isKey = std::ranges::any_of(nodes, [&](const KeyedNode& entry) { return entry.key != nodes[0].key; });
  std::uint64_t differing = 0;
  for (const KeyedNode& entry : nodes) differing |= wordOf(entry, isKey) ^ wordOf(nodes[0], isKey);
  if (differing == 0) return;
  const int bits = std::min(kMostBucketBits, static_cast<int>(std::bit_width(nodes.size())) - 2);
  const int shift = std::max(0, static_cast<int>(std::bit_width(differing)) - bits);
  const std::size_t count = std::size_t{1} << bits;
  const auto bucketOf = [&](const KeyedNode& entry) { return wordOf(entry, isKey) >> shift & (count - 1); };

  std::vector<std::size_t> starts(count + 1);
  for (const KeyedNode& entry : nodes) ++starts[bucketOf(entry)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::ranges::copy(nodes, scratch.begin());
  for (std::size_t i = nodes.size(); i-- > 0;) nodes[--starts[bucketOf(scratch[i])]] = scratch[i];
  for (std::size_t bucket = 0; bucket < count; ++bucket) {
    const std::size_t size = starts[bucket + 1] - starts[bucket];
    if (size > 1) sortInBuckets(nodes.subspan(starts[bucket], size), scratch);
  }
}

}  // namespace

void sortManyNodes(std::span<KeyedNode> nodes) {
  std::vector<KeyedNode> scratch(nodes.size());
  sortInBuckets(nodes, scratch);
}

}  // namespace opdiff
