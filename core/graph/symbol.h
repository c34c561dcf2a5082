// Interned strings. A Symbol is one pointer, and Symbols of different modules compare by their text.
//
//   SymbolTable table;
//   const Symbol op = table.intern("add");  // valid while `table` lives, also after it is moved
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/hash.h"

namespace opdiff {

class Symbol {
 public:
  // The empty string.
  constexpr Symbol() = default;

  std::string_view view() const {
    return entry_ ? std::string_view(reinterpret_cast<const char*>(entry_ + 1), entry_->size) : std::string_view();
  }
  std::string str() const { return std::string(view()); }
  bool empty() const { return entry_ == nullptr; }
  // hashBytes(view()), at no cost.
  Hash hash() const { return entry_ ? entry_->hash : 0; }

  friend bool operator==(Symbol a, Symbol b) {
    return a.entry_ == b.entry_ || (a.hash() == b.hash() && a.view() == b.view());
  }
  friend bool operator==(Symbol a, std::string_view b) { return a.view() == b; }

  template <typename State>
  friend State AbslHashValue(State state, Symbol symbol) {  // NOLINT(readability-identifier-naming)
    return State::combine(std::move(state), symbol.hash());
  }

 private:
  friend class SymbolTable;

  // The characters follow it in memory.
  struct Entry {
    Hash hash;
    std::size_t size;
  };

  explicit Symbol(const Entry* entry) : entry_(entry) {}

  const Entry* entry_ = nullptr;
};

class SymbolTable {
 public:
  SymbolTable() = default;
  SymbolTable(SymbolTable&&) = default;
  SymbolTable& operator=(SymbolTable&&) = default;

  Symbol intern(std::string_view text);
  // An equal Symbol with a copy of its own. For text that seldom repeats, such as a node's name, this saves the
  // look-up.
  Symbol keep(std::string_view text);

 private:
  // The hash is repeated here so that probing does not touch the entries.
  struct Slot {
    Hash hash = 0;
    const Symbol::Entry* entry = nullptr;
  };

  const Symbol::Entry* store(std::string_view text, Hash hash);
  void grow();

  std::vector<std::unique_ptr<Symbol::Entry[]>> blocks_;
  Symbol::Entry* free_ = nullptr;
  std::size_t freeCount_ = 0;
  std::vector<Slot> slots_;
  std::size_t count_ = 0;
};

}  // namespace opdiff
