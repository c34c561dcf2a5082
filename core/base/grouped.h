// Lists of values by a dense integer key, stored in two flat arrays. Adjacency lists are held this way.
//
//   Grouped<EdgeId> users(nodeCount, keyedEdges);
//   for (EdgeId edge : users[node]) ...
#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace opdiff {

template <typename Value>
class Grouped {
 public:
  using Keyed = std::pair<std::uint32_t, Value>;

  Grouped() = default;

  // Values with one key keep their order. Every key must be below `keyCount`.
  Grouped(std::size_t keyCount, const std::vector<Keyed>& keyed) : starts_(keyCount + 1), values_(keyed.size()) {
    for (const Keyed& entry : keyed) ++starts_[entry.first];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t i = keyed.size(); i-- > 0;) values_[--starts_[keyed[i].first]] = keyed[i].second;
  }

  // `values` are ordered by key. `starts` has the index where each key's begin, and then their number.
  static Grouped fromRuns(std::vector<std::uint32_t> starts, std::vector<Value> values) {
    Grouped grouped;
    grouped.starts_ = std::move(starts);
    grouped.values_ = std::move(values);
    return grouped;
  }

  std::span<const Value> operator[](std::size_t key) const {
    return {values_.data() + starts_[key], values_.data() + starts_[key + 1]};
  }
  std::span<Value> operator[](std::size_t key) {
    return {values_.data() + starts_[key], values_.data() + starts_[key + 1]};
  }

  // Every value, ordered by key.
  std::span<const Value> all() const { return values_; }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<Value> values_;
};

}  // namespace opdiff
