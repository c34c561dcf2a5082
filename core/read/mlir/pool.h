// Owns many objects of one type, which never move. Unlike a std::deque it takes few, large blocks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/base/huge_pages.h"

namespace opdiff::mlir {

template <typename Item>
class Pool {
 public:
  template <typename... Arguments>
  Item* add(Arguments&&... arguments) {
    if (blocks_.empty() || blocks_.back().size() == blocks_.back().capacity()) {
      reserveInHugePages(blocks_.emplace_back(), std::clamp(kGrowth * size_, kFewestItems, kMostItems));
    }
    ++size_;
    return &blocks_.back().emplace_back(std::forward<Arguments>(arguments)...);
  }

  std::size_t size() const { return size_; }

 private:
  // Room that is never filled costs nothing.
  static constexpr std::size_t kGrowth = 16;
  static constexpr std::size_t kFewestItems = 32;
  static constexpr std::size_t kMostItems = 16 * kHugePageBytes / sizeof(Item);

  std::vector<std::vector<Item>> blocks_;
  std::size_t size_ = 0;
};

}  // namespace opdiff::mlir
