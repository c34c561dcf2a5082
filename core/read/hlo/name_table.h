// The instructions of one computation by name. A general hash map misses the processor's cache for each of a million
// names, and again for each as it grows. This one has small slots that can be fetched ahead, and grows without a look
// at the names.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/fetch_ahead.h"
#include "core/base/hash.h"
#include "core/base/huge_pages.h"
#include "core/graph/module.h"

namespace opdiff::hlo {

class NameTable {
 public:
  struct Key {
    // Must outlive the table.
    std::string_view name;
    std::uint32_t hash = static_cast<std::uint32_t>(hashBytes(name));
  };

  // Only a hint that it will soon be defined.
  void expect(const Key& key) const { fetchAhead(&slots_[key.hash & mask()]); }

  // kNone if there is none.
  NodeId find(const Key& key) const {
    const std::uint32_t entry = slots_[placeOf(key)].entry;
    return entry == kNone ? kNone : entries_[entry].node;
  }

  // False if it replaces another of that name.
  bool define(const Key& key, NodeId node) {
    if (2 * entries_.size() >= slots_.size()) grow();
    Slot& slot = slots_[placeOf(key)];
    if (slot.entry != kNone) {
      entries_[slot.entry].node = node;
      return false;
    }
    slot = {key.hash, static_cast<std::uint32_t>(entries_.size())};
    entries_.push_back({key.name, node});
    return true;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t entry = kNone;
  };

  struct Entry {
    std::string_view name;
    NodeId node = kNone;
  };

  static constexpr std::size_t kFirstSlots = 16;

  std::size_t mask() const { return slots_.size() - 1; }

  // Its slot, or the empty one where it would go.
  std::size_t placeOf(const Key& key) const {
    std::size_t at = key.hash & mask();
    while (slots_[at].entry != kNone && (slots_[at].hash != key.hash || entries_[slots_[at].entry].name != key.name))
      at = (at + 1) & mask();
    return at;
  }

  void grow() {
    const std::vector<Slot> old = std::exchange(slots_, {});
    reserveInHugePages(slots_, 2 * old.size());
    slots_.resize(2 * old.size());
    for (const Slot& slot : old) {
      if (slot.entry == kNone) continue;
      std::size_t at = slot.hash & mask();
      while (slots_[at].entry != kNone) at = (at + 1) & mask();
      slots_[at] = slot;
    }
  }

  // A power of two of them, at most half in use.
  std::vector<Slot> slots_ = std::vector<Slot>(kFirstSlots);
  std::vector<Entry> entries_;
};

}  // namespace opdiff::hlo
