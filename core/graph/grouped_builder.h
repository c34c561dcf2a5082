// Collects the values of a Grouped. Those that come in the order of their keys, as most of a reader's do, are written
// once, into the array where they stay.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/base/allowance.h"
#include "core/base/grouped.h"
#include "core/base/huge_pages.h"

namespace opdiff {

template <typename Value>
class GroupedBuilder {
 public:
  void reserve(std::size_t keyCount, std::size_t valueCount) {
    reserveInHugePages(starts_, keyCount + 1);
    reserveInHugePages(values_, valueCount);
  }

  // Keys may come in any order. Values with one key keep theirs.
  void add(std::uint32_t key, const Value& value) {
    Allowance::spend(sizeof(Value));  // NOLINT(bugprone-sizeof-expression): a pointer may be the value
    while (starts_.size() <= key) starts_.push_back(static_cast<std::uint32_t>(values_.size()));
    if (key == starts_.size() - 1) {
      values_.push_back(value);
    } else {
      late_.emplace_back(key, value);
    }
  }

  // Every key must be below `keyCount`.
  Grouped<Value> finish(std::size_t keyCount) && {
    starts_.resize(keyCount + 1, static_cast<std::uint32_t>(values_.size()));
    if (!late_.empty()) merge(Grouped<Value>(keyCount, std::exchange(late_, {})));
    return Grouped<Value>::fromRuns(std::move(starts_), std::move(values_));
  }

 private:
  // In place, from the last key down: each run moves up by the late values of the keys below it.
  void merge(const Grouped<Value>& late) {
    auto shift = static_cast<std::uint32_t>(late.all().size());
    values_.reserve(values_.size() + shift);  // resizing alone would double it
    values_.resize(values_.size() + shift);
    for (std::size_t key = starts_.size() - 2; shift > 0; --key) {
      const auto end = values_.begin() + starts_[key + 1];
      starts_[key + 1] += shift;
      shift -= static_cast<std::uint32_t>(late[key].size());
      std::ranges::copy(late[key], end + shift);
      if (shift > 0) std::copy_backward(values_.begin() + starts_[key], end, end + shift);
    }
  }

  std::vector<std::uint32_t> starts_;
  std::vector<Value> values_;
  // Those that came after a higher key.
  std::vector<typename Grouped<Value>::Keyed> late_;
};

}  // namespace opdiff
