// PageBuilder's page for a part of the outline.
#include <algorithm>

#include "core/base/text.h"
#include "core/view/inspect/page_builder.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostTalliesOfPart = 8;

template <typename Key>
std::vector<std::pair<Key, std::int64_t>> commonestOfPart(const std::map<Key, std::int64_t>& counts) {
  std::vector<std::pair<Key, std::int64_t>> sorted(counts.begin(), counts.end());
  std::ranges::stable_sort(sorted, std::greater(), &std::pair<Key, std::int64_t>::second);
  sorted.resize(std::min(sorted.size(), kMostTalliesOfPart));
  return sorted;
}

// Of a pair, the later.
std::vector<NodeRef> contentsOfPart(const ViewedModules& viewed, PartId part) {
  std::vector<NodeRef> nodes;
  for (const Side side : kLatestFirst) {
    if (!viewed.modules[side]) continue;
    for (const NodeId id : viewed.outline->nodesOf(part, side)) {
      if (latestOf(viewed.pairOf({side, id})).side == side) nodes.push_back({side, id});
    }
  }
  return nodes;
}

}  // namespace

Page PageBuilder::partPage(PartId id) const {
  const Outline& outline = *viewed_.outline;
  const Part& part = outline.part(id);
  Page page{.title = {{part.title}}};
  std::string path;
  for (PartId outer = part.parent; outer != kNone; outer = outline.part(outer).parent)
    path.insert(0, outline.part(outer).title + (path.empty() ? "" : " › "));
  if (!path.empty()) page.subtitles.push_back({{"In " + path}});
  if (!part.contents.empty()) page.subtitles.push_back({{part.contents}});
  std::vector<DetailRow> rows{
      {"nodes", {withCommas(part.writtenNodes[kBefore]), withCommas(part.writtenNodes[kAfter])}}};
  if (viewed_.diff) rows.push_back({"changes", {withCommas(part.changes), withCommas(part.changes)}});
  addTable(page, rows, viewed_.isPair() ? kBothSides : maskOf(kBefore));

  std::map<std::string_view, std::int64_t> opCounts;
  // By rewrite, of the instances whose results lie here.
  std::map<std::uint32_t, std::int64_t> instanceCounts;
  std::map<std::uint32_t, PatchRef> firstInstances;
  std::vector<NodeRef> changed;
  std::vector<NodeRef> same;
  for (const NodeRef node : contentsOfPart(viewed_, id)) {
    (countsAsChange(viewed_, node) ? changed : same).push_back(node);
    if (viewed_.status(node) != NodeStatus::kRemoved) ++opCounts[viewed_.node(node).op.view()];
    const PatchRef patch = patches_[node.side][node.node];
    if (patch.rewrite == kNone ||
        latestOf(viewed_.diff->rewrites()[patch.rewrite].patches[patch.patch].front()) != node)
      continue;
    ++instanceCounts[patch.rewrite];
    firstInstances.try_emplace(patch.rewrite, patch);
  }
  const auto rewrites = commonestOfPart(instanceCounts);
  addList(page, "Commonest rewrites", rewrites.size(), [&](std::size_t i) {
    const auto [rewrite, count] = rewrites[i];
    return PageItem{.lead = withCommas(count) + " ×",
                    .text = {{.text = viewed_.diff->rewrites()[rewrite].title, .target = firstInstances.at(rewrite)}}};
  });
  const auto ops = commonestOfPart(opCounts);
  addList(page, "Commonest ops", ops.size(), [&](std::size_t i) {
    return PageItem{.lead = withCommas(ops[i].second) + " ×", .text = {{std::string(ops[i].first)}}};
  });
  const char* others = changed.empty() ? "Nodes in it" : "Other nodes in it";
  addNodes(page, "Changes in it", std::move(changed));
  addNodes(page, others, std::move(same));
  return page;
}

}  // namespace opdiff
