#include "core/graph/scope_tree.h"

#include <array>

#include "core/base/allowance.h"

namespace opdiff {
namespace {

// Each scope holds its whole path, so the parts past this many make one.
constexpr std::uint32_t kMostScopeLevels = 64;
constexpr std::size_t kNoSlash = std::string_view::npos;

constexpr std::array<bool, 256> kIsScopeSyntax = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("/;()[]")) table[static_cast<unsigned char>(c)] = true;
  return table;
}();

// The slash that ends the part that starts at `from`.
std::size_t slashAfter(std::string_view name, std::size_t from) {
  std::size_t brackets = 0;
  for (std::size_t at = from; at < name.size(); ++at) {
    const char c = name[at];
    if (!kIsScopeSyntax[static_cast<unsigned char>(c)]) continue;
    if (c == '(' || c == '[') {
      ++brackets;
    } else if (brackets > 0) {
      brackets -= c == ')' || c == ']' ? 1 : 0;
    } else if (c == '/' || c == ';') {
      return c == '/' ? at : kNoSlash;
    }
  }
  return kNoSlash;
}

bool liesIn(std::string_view path, std::string_view name) {
  return !path.empty() && name.size() > path.size() + 1 && name[path.size()] == '/' && name.starts_with(path);
}

}  // namespace

std::string_view Scope::relativeName(std::string_view nodeName) const {
  const std::size_t size = path.view().size();
  if (liesIn(path.view(), nodeName)) return nodeName.substr(size + 1);
  return nodeName.starts_with('/') && liesIn(path.view(), nodeName.substr(1)) ? nodeName.substr(size + 2) : nodeName;
}

ScopeId ScopeTree::scopeOf(SymbolTable& symbols, std::string_view name) {
  // Neighbours mostly share their scope or most of it, so only the rest of the name is split.
  last_ = ancestorAt(last_, kMostScopeLevels - 1);
  while (last_ != kRootScope && !liesIn(scopes_[last_].path.view(), name)) last_ = scopes_[last_].parent;
  std::size_t end = slashAfter(name, last_ == kRootScope ? 0 : scopes_[last_].path.view().size() + 1);
  while (end != kNoSlash) {
    const std::size_t next = slashAfter(name, end + 1);
    if (end > 0 && (next == kNoSlash || scopes_[last_].depth + 1 < kMostScopeLevels))
      last_ = findOrAdd(symbols, name.substr(0, end), last_);
    end = next;
  }
  return last_;
}

ScopeId ScopeTree::findOrAdd(SymbolTable& symbols, std::string_view path, ScopeId parent) {
  for (Hash key = hashBytes(path);; ++key) {
    const auto [found, isNew] = byPath_.try_emplace(key, static_cast<ScopeId>(scopes_.size()));
    if (isNew) {
      Allowance::spend(sizeof(Scope));
      const Symbol kept = symbols.keep(path);
      scopes_.push_back({kept, scopes_[parent].relativeName(kept.view()), parent, scopes_[parent].depth + 1});
    }
    if (isNew || scopes_[found->second].path == path) return found->second;
  }
}

ScopeId ScopeTree::ancestorAt(ScopeId id, std::uint32_t depth) const {
  while (scopes_[id].depth > depth) id = scopes_[id].parent;
  return id;
}

}  // namespace opdiff
