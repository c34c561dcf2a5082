#include "render/export/report/index_data.h"

#include <absl/strings/str_replace.h>

#include <ranges>

#include "core/view/search.h"
#include "core/write/diff_text.h"
#include "render/export/report/details_data.h"
#include "render/scene/legend.h"

namespace opdiff::report {
namespace {

Json fileOf(const Subject& subject, Side side) {
  if (!subject.modules[side]) return {};
  const Module& module = subject.module(side);
  return object({{"name", text(subject.names[side])},
                 {"family", text(module.family().name)},
                 {"format", text(module.format())},
                 {"nodes", number(std::ranges::count(module.nodes(), false, &Node::synthetic))},
                 {"graphs", number(std::ssize(module.graphs()))},
                 {"warnings", array(module.warnings(), text)}});
}

Json comparisonOf(const Subject& subject, const NodeNumbers& numbers) {
  if (!subject.diff) return {};
  const Diff& diff = *subject.diff;
  const std::string notes =
      absl::StrReplaceAll(shortReport(diff, Ranking::kCount).notes, {{"; --verbose", "; opdiff diff --verbose"}});
  const auto rewrite = [&](const Rewrite& any) {
    const auto result = [&](const std::vector<NodePair>& patch) { return numbers(latestOf(patch.front())); };
    return object({{"title", text(any.title)}, {"results", array(any.patches, result)}});
  };
  return object({{"verdict", text(nameOf(diff.verdict()))},
                 {"headline", text(verdictLine(diff))},
                 {"notes", jsonString(notes)},
                 {"rewrites", array(diff.rewrites(), rewrite)},
                 {"changes", array(listChanges(subject), numbers)}});
}

Json graphsOf(const Subject& subject, const Atlas& atlas, const NodeNumbers& numbers) {
  std::vector<std::vector<DetailRow>> changed(atlas.graphs().size());
  for (const GraphChange& entry : subject.diff ? subject.diff->graphChanges() : std::span<const GraphChange>()) {
    const Change& change = entry.change;
    changed[atlas.indexOf(entry.graphs)].push_back(
        {change.key.empty() ? std::string(nameOf(change.kind)) : change.key, change.values, DetailState::kDiffers});
  }
  const auto picture = [](const AtlasPicture& any) {
    return object({{"label", text(any.label)}, {"number", number(any.number)}});
  };
  return array(atlas.graphs(), [&](const AtlasGraph& graph) {
    const Side side = latestSide(sidesOf(graph.entry.graphs));
    const Module& module = subject.module(side);
    std::vector<DetailRow> properties;
    for (const Attribute& attribute : module.graph(graph.entry.graphs[side]).attributes) {
      if (attribute.isDefault || !attribute.known) continue;
      properties.push_back({attribute.key.str()});
      properties.back().values[side] = attribute.value.str();
    }
    const auto caller = [&](NodeId node) { return numbers({side, node}); };
    return object({{"name", text(graph.entry.name)},
                   {"sides", number(sidesOf(graph.entry.graphs))},
                   {"nodes", number(graph.entry.nodes)},
                   {"changes", number(graph.entry.changes)},
                   {"isChanged", boolean(graph.isChanged)},
                   {"changedProperties", tableOf(changed[&graph - atlas.graphs().data()], kBothSides)},
                   {"properties", tableOf(properties, maskOf(side))},
                   {"callers", array(module.callers(graph.entry.graphs[side]), caller)},
                   {"pictures", array(graph.pictures, picture)}});
  });
}

Json nodesOf(const Subject& subject, const Atlas& atlas, const NodeNumbers& numbers) {
  const auto column = [&](const std::function<Json(NodeRef)>& value) {
    return array(std::views::iota(std::int64_t{0}, numbers.count()),
                 [&](std::int64_t index) { return value(numbers.nodeAt(index)); });
  };
  const auto name = [&](NodeRef ref) {
    const NodeRef latest = latestOf(subject.pairOf(ref));
    const bool isShared = latest != ref && subject.node(latest).name == subject.node(ref).name;
    return isShared ? "null" : text(subject.node(ref).name.view());
  };
  const auto partner = [&](NodeRef ref) {
    return numbers({otherSide(ref.side), subject.pairOf(ref)[otherSide(ref.side)]});
  };
  return object(
      {{"firstAfter", number(numbers.firstAfter())},
       {"perBlock", number(kNodesPerBlock)},
       {"names", column(name)},
       {"ops", column([&](NodeRef ref) { return text(subject.node(ref).op.view()); })},
       {"details", column([&](NodeRef ref) { return text(searchedDetailOf(subject.node(ref)).view()); })},
       {"graphs", column([&](NodeRef ref) { return number(atlas.indexOf(ref.side, subject.node(ref).graph)); })},
       {"statuses", column([&](NodeRef ref) { return number(static_cast<int>(subject.status(ref))); })},
       {"partners", column(partner)}});
}

}  // namespace

Json indexOf(const Scene& first, std::optional<NodeRef> selected, const Atlas& atlas, const PictureWriter& pictures) {
  const Subject& subject = first.view.subject;
  const NodeNumbers numbers(subject);
  return object({{"files", array(kSides, [&](Side side) { return fileOf(subject, side); })},
                 {"comparison", comparisonOf(subject, numbers)},
                 {"graphs", graphsOf(subject, atlas, numbers)},
                 {"nodes", nodesOf(subject, atlas, numbers)},
                 {"firstGraph", number(atlas.indexOf(first.view.levels.front().graphs))},
                 {"selected", selected ? numbers(*selected) : Json()},
                 {"limits", text(Atlas::limitsText())},
                 {"legendEntries", pictures.legendEntries()},
                 {"styles", jsonString(pictures.styles())}});
}

}  // namespace opdiff::report
