// The name scopes of a module, as one tree. Every format's names are split here, and nowhere else.
//
//   const ScopeId id = tree.scopeOf(symbols, "jit(a/b)/dense/add");  // "jit(a/b)/dense", inside "jit(a/b)"
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/graph/symbol.h"

namespace opdiff {

// A scope's id is above its parent's, so one pass from the last to the first sums a tree up.
using ScopeId = std::uint32_t;

// That of a node without a scope. Its path is empty, and it is its own parent.
inline constexpr ScopeId kRootScope = 0;

struct Scope {
  // "jit(step)/dense_1". Scopes of two modules correspond by this.
  Symbol path;
  // "dense_1"
  std::string_view name;
  ScopeId parent = kRootScope;
  std::uint32_t depth = 0;

  // "bias/read" for "dense/bias/read" or "/dense/bias/read" in the scope "dense". Any other name stays whole.
  std::string_view relativeName(std::string_view nodeName) const;
};

class ScopeTree {
 public:
  // The scope that an op of this name lies in, which is added if it is new. Slashes part the name, except in brackets:
  // "jvp(a/b)/dot[x=c/d]" has two parts. Of the names that a fused op lists, "a/b;c/d", the first counts.
  ScopeId scopeOf(SymbolTable& symbols, std::string_view name);

  std::size_t size() const { return scopes_.size(); }
  const Scope& operator[](ScopeId id) const { return scopes_[id]; }
  // The scope around `id` that is this deep, or `id` if it is no deeper.
  ScopeId ancestorAt(ScopeId id, std::uint32_t depth) const;

 private:
  ScopeId findOrAdd(SymbolTable& symbols, std::string_view path, ScopeId parent);

  std::vector<Scope> scopes_{Scope()};
  // By the hash of the path, or the next free number. Growing it then reads no text.
  absl::flat_hash_map<Hash, ScopeId> byPath_;
  ScopeId last_ = kRootScope;
};

}  // namespace opdiff
