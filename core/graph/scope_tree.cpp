#include "core/graph/scope_tree.h"

#include <array>

#include "core/base/allowance.h"

namespace opdiff {
namespace {

// Each scope holds its whole path, so the parts past this many make one.
constexpr std::size_t kMostScopeLevels = 64;
constexpr std::size_t kNoSlash = std::string_view::npos;

// The slash that ends the part that starts at `from`.
std::size_t slashAfter(std::string_view name, std::size_t from) {
  std::size_t brackets = 0;
  for (std::size_t at = from; at < name.size(); ++at) {
    const char c = name[at];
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

}  // namespace

std::string_view Scope::relativeName(std::string_view nodeName) const {
  const std::size_t size = path.view().size();
  const bool isInside =
      size > 0 && nodeName.size() > size + 1 && nodeName[size] == '/' && nodeName.starts_with(path.view());
  return nodeName.substr(isInside ? size + 1 : 0);
}

ScopeId ScopeTree::scopeOf(SymbolTable& symbols, std::string_view name) {
  // Neighbours mostly share their scope.
  const std::string_view rest = scopes_[last_].relativeName(name);
  if (rest.size() < name.size() && slashAfter(rest, 0) == kNoSlash) return last_;

  std::array<std::size_t, kMostScopeLevels> ends;  // NOLINT(*-member-init): `levels` says how many are set
  std::size_t levels = 0;
  for (std::size_t end = slashAfter(name, 0); end != kNoSlash; end = slashAfter(name, end + 1)) {
    if (end > 0) ends[levels < ends.size() ? levels++ : levels - 1] = end;
  }
  last_ = kRootScope;
  for (std::size_t level = levels; level > 0 && last_ == kRootScope; --level) {
    if (const auto found = byPath_.find(name.substr(0, ends[level - 1])); found != byPath_.end()) last_ = found->second;
  }
  for (std::uint32_t depth = scopes_[last_].depth; depth < levels; ++depth) {
    Allowance::spend(sizeof(Scope));
    const Symbol path = symbols.keep(name.substr(0, ends[depth]));
    scopes_.push_back({path, scopes_[last_].relativeName(path.view()), last_, depth + 1});
    last_ = byPath_[path.view()] = static_cast<ScopeId>(scopes_.size() - 1);
  }
  return last_;
}

ScopeId ScopeTree::ancestorAt(ScopeId id, std::uint32_t depth) const {
  while (scopes_[id].depth > depth) id = scopes_[id].parent;
  return id;
}

}  // namespace opdiff
