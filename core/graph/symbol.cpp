#include "core/graph/symbol.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/base/allowance.h"
#include "core/base/huge_pages.h"

namespace opdiff {

Symbol SymbolTable::intern(std::string_view text) {
  if (text.empty()) return {};
  // Finding a known text takes no memory but it takes time, and a file can name a long one any number of times.
  Allowance::spend(text.size() / 16);
  if (count_ * 2 >= slots_.size()) grow();
  const Hash hash = hashBytes(text);
  const std::size_t mask = slots_.size() - 1;
  std::size_t at = hash & mask;
  for (; slots_[at].entry != nullptr; at = (at + 1) & mask) {
    if (slots_[at].hash == hash && Symbol(slots_[at].entry).view() == text) return Symbol(slots_[at].entry);
  }
  slots_[at] = {hash, store(text, hash)};
  ++count_;
  return Symbol(slots_[at].entry);
}

Symbol SymbolTable::keep(std::string_view text) {
  return text.empty() ? Symbol() : Symbol(store(text, hashBytes(text)));
}

const Symbol::Entry* SymbolTable::store(std::string_view text, Hash hash) {
  constexpr std::size_t kSmallBlock = 4096;
  constexpr std::size_t kLargeBlock = 8 * kHugePageBytes / sizeof(Symbol::Entry);
  // A large block that is filled in part wastes a huge page or two.
  constexpr std::size_t kMostSmallBlocks = 128;
  const std::size_t needed = 1 + (text.size() + sizeof(Symbol::Entry) - 1) / sizeof(Symbol::Entry);
  Allowance::spend(needed * sizeof(Symbol::Entry));
  if (needed > freeCount_) {
    freeCount_ = std::max(needed, blocks_.size() < kMostSmallBlocks ? kSmallBlock : kLargeBlock);
    free_ = blocks_.emplace_back(std::make_unique_for_overwrite<Symbol::Entry[]>(freeCount_)).get();
    preferHugePages(free_, freeCount_ * sizeof(Symbol::Entry));
  }
  Symbol::Entry* entry = std::exchange(free_, free_ + needed);
  freeCount_ -= needed;
  *entry = {hash, text.size()};
  std::memcpy(entry + 1, text.data(), text.size());
  return entry;
}

void SymbolTable::grow() {
  const std::vector<Slot> old = std::exchange(slots_, {});
  const std::size_t count = std::max<std::size_t>(256, old.size() * 2);
  reserveInHugePages(slots_, count);
  slots_.resize(count);
  const std::size_t mask = slots_.size() - 1;
  for (const Slot& slot : old) {
    if (slot.entry == nullptr) continue;
    std::size_t at = slot.hash & mask;
    while (slots_[at].entry != nullptr) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace opdiff
