#include "core/summary/places.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <deque>
#include <ranges>

#include "core/base/text.h"
#include "core/graph/authored_name.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostScopesOfPlace = 2;
constexpr std::size_t kMostNodesAskedForScope = 3;
constexpr std::size_t kLongestScopeOfPlace = 40;

std::string scopeOfNode(const SummarySubject& subject, NodeRef node) {
  const ScopeTree& scopes = subject.viewed.module(node.side).scopes();
  std::deque<std::string> names;
  for (ScopeId id = subject.viewed.node(node).origin.scope; id != kRootScope; id = scopes[id].parent) {
    const std::string name = printable(shortened(authoredPartOf(scopes[id].name), kLongestScopeOfPlace));
    if (!name.empty() && name != subject.makeup().name) names.push_front(name);
    if (names.size() > kMostScopesOfPlace) names.pop_back();
  }
  return absl::StrJoin(names, "/");
}

}  // namespace

std::string ModelPlace::text() const {
  std::string where = scope.empty() ? "" : "in " + scope;
  if (line.empty()) return where;
  return where + (where.empty() ? "" : " ") + (line.starts_with("near ") ? "" : "at ") + line;
}

ModelPlace placeOfPatch(const SummarySubject& subject, std::span<const NodePair> patch) {
  const Provenance provenance = subject.lines->of(patch);
  // A layer that came or went lies where its product does, and not where its result is pooled.
  const auto layer = std::ranges::find_if(patch, [&](const NodePair& pair) {
    return sidesOf(pair) != kBothSides && subject.makeups[latestOf(pair).side].contracts[latestOf(pair).node];
  });
  std::string scope = layer == patch.end() ? "" : scopeOfNode(subject, latestOf(*layer));
  // An op in a function knows only the scopes inside that.
  for (const NodePair& pair : patch | std::views::take(kMostNodesAskedForScope)) {
    for (const Side side : {kAfter, kBefore}) {
      if (scope.empty() && pair[side] != kNone) scope = scopeOfNode(subject, {side, pair[side]});
    }
  }
  return {.scope = std::move(scope),
          .line = printable(shortened(provenance.briefText(), kLongestScopeOfPlace)),
          .source = linkToLine(provenance.location(), provenance.isOld ? kBefore : kAfter)};
}

std::string pathOfPart(const Outline& outline, PartId part, std::size_t mostParts) {
  std::deque<std::string> titles;
  for (; part != kWholeModel; part = outline.part(part).parent) titles.push_front(outline.part(part).title);
  if (titles.size() > mostParts) {
    titles.erase(titles.begin() + 1, titles.end() - static_cast<std::ptrdiff_t>(mostParts) + 1);
    titles.insert(titles.begin() + 1, "…");
  }
  return absl::StrJoin(titles, " › ");
}

SummaryLink linkToLine(std::string_view location, Side side) {
  if (location.empty()) return {};
  return {.kind = SummaryLink::Kind::kSourceLine, .node = {.side = side}, .location = std::string(location)};
}

}  // namespace opdiff
