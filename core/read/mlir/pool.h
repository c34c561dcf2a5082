// Owns many objects of one type, which never move. Unlike a std::deque it takes few, large blocks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/base/allowance.h"
#include "core/base/huge_pages.h"

namespace opdiff::mlir {

template <typename Item>
class Pool {
 public:
  template <typename... Arguments>
  Item* add(Arguments&&... arguments) {
    Allowance::spend(sizeof(Item));
    if (blocks_.empty() || blocks_.back().size() == blocks_.back().capacity()) addBlock();
    ++size_;
    return &blocks_.back().emplace_back(std::forward<Arguments>(arguments)...);
  }

  std::size_t size() const { return size_; }

 private:
  static constexpr std::size_t kFewestItems = 32;
  static constexpr std::size_t kSmallBlock = (128 << 10) / sizeof(Item);
  static constexpr std::size_t kLargeBlock = 16 * kHugePageBytes / sizeof(Item);
  // A large block that is filled in part wastes a huge page or two.
  static constexpr std::size_t kMostBytesInSmallBlocks = 4 * kHugePageBytes;

  void addBlock() {
    const bool isLarge = size_ * sizeof(Item) >= kMostBytesInSmallBlocks;
    reserveInHugePages(blocks_.emplace_back(), isLarge ? kLargeBlock : std::clamp(size_, kFewestItems, kSmallBlock));
  }

  std::vector<std::vector<Item>> blocks_;
  std::size_t size_ = 0;
};

}  // namespace opdiff::mlir
