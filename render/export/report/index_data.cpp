#include "render/export/report/index_data.h"

#include <algorithm>

#include "core/diff/externals.h"
#include "core/diff/tensor_changes.h"
#include "core/view/navigate/search.h"
#include "core/write/diff_text.h"
#include "render/export/report/details_data.h"
#include "render/scene/legend.h"

namespace opdiff::report {
namespace {

Json warningsOf(const Holdings& holdings, const Module& module) {
  if (!holdings.isExcerpt() || module.warnings().empty()) return array(module.warnings(), text);
  // They may name any node.
  return array({text("reading a file gave " + counted(std::ssize(module.warnings()), "warning") +
                     ", which this excerpt leaves out")});
}

Json fileOf(const Holdings& holdings, Side side) {
  const ViewedModules& viewed = holdings.viewed();
  if (!viewed.modules[side]) return {};
  const Module& module = viewed.module(side);
  return object({{"name", text(viewed.names[side])},
                 {"family", text(module.family().name)},
                 {"format", text(module.format())},
                 {"nodes", number(std::ranges::count(module.nodes(), false, &Node::synthetic))},
                 {"graphs", number(std::ssize(module.graphs()))},
                 {"warnings", warningsOf(holdings, module)}});
}

Json comparisonOf(const Holdings& holdings) {
  const ViewedModules& viewed = holdings.viewed();
  if (!viewed.diff) return {};
  const Diff& diff = *viewed.diff;
  std::vector<std::string> withheld;
  std::ranges::transform(diff.withheld(), std::back_inserter(withheld), withheldText);
  const auto rewrite = [&](const HeldRewrite& any) {
    const auto result = [&](const std::vector<NodePair>* patch) { return holdings.numberOf(latestOf(patch->front())); };
    return object({{"title", text(any.title)}, {"results", array(any.patches, result)}});
  };
  // Of a node that moved, an excerpt may hold only the earlier partner.
  const auto change = [&](NodeRef ref) {
    return holdings.numberIfHeld(holdings.holds(ref) ? ref : NodeRef{kBefore, viewed.pairOf(ref)[kBefore]});
  };
  const auto tensor = [&](const TensorChange* any) {
    const Json node = holdings.numberIfHeld(latestOf(any->nodes));
    if (node.empty() && holdings.isExcerpt()) return Json();
    return object({{"name", text(any->name)},
                   {"type", text(any->type)},
                   {"elements", text(elementsText(*any))},
                   {"isBroken", boolean(any->newNans + any->newInfinities > 0)},
                   {"node", node}});
  };
  return object({{"verdict", text(nameOf(diff.verdict()))},
                 {"headline", text(verdictText(diff).line())},
                 {"withheld", array(withheld, text)},
                 {"externals", text(holdings.isExcerpt() ? "" : externalsText(diff))},
                 {"tensors", array(rankedTensorChanges(diff), tensor)},
                 {"notes", scalar(holdings.isExcerpt() ? "" : shortReport(diff, {.isForPage = true}).notes + "\n")},
                 {"rewrites", array(holdings.rewrites(), rewrite)},
                 {"changes", array(listChanges(viewed), change)}});
}

Json graphsOf(const Holdings& holdings, const Atlas& atlas) {
  const ViewedModules& viewed = holdings.viewed();
  const bool tellsProperties = !holdings.isExcerpt();
  std::vector<std::vector<DetailRow>> changed(atlas.graphs().size());
  for (const GraphChange& entry :
       viewed.diff&& tellsProperties ? viewed.diff->graphChanges() : std::span<const GraphChange>()) {
    changed[atlas.indexOf(entry.graphs)].push_back({entry.change.label(), entry.change.values, DetailState::kDiffers});
  }
  const auto picture = [](const AtlasPicture& any) {
    return object({{"label", text(any.label)}, {"number", number(any.number)}});
  };
  return array(atlas.graphs(), [&](const AtlasGraph& graph) {
    const Side side = latestSide(sidesOf(graph.entry.graphs));
    const Module& module = viewed.module(side);
    std::vector<DetailRow> properties;
    for (const Attribute& attribute : module.graph(graph.entry.graphs[side]).attributes) {
      if (!tellsProperties || attribute.isDefault || !attribute.isKnown()) continue;
      properties.push_back({attribute.key.str()});
      properties.back().values[side] = attribute.value.str();
    }
    const auto caller = [&](NodeId node) { return holdings.numberIfHeld({side, node}); };
    return object({{"name", text(graph.entry.name)},
                   {"writtenName", unlessEmpty(text(graph.entry.writtenName))},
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

Json nodesOf(const Holdings& holdings, const Atlas& atlas) {
  const ViewedModules& viewed = holdings.viewed();
  const auto column = [&](const std::function<Json(NodeRef)>& value) { return array(holdings.nodes(), value); };
  const auto name = [&](NodeRef ref) {
    const NodeRef latest = latestOf(holdings.pairOf(ref));
    const bool isShared = latest != ref && viewed.node(latest).name == viewed.node(ref).name;
    return isShared ? scalar({}) : text(viewed.node(ref).name.view());
  };
  const auto partner = [&](NodeRef ref) {
    return holdings.numberOf({otherSide(ref.side), viewed.pairOf(ref)[otherSide(ref.side)]});
  };
  return object(
      {{"firstAfter", number(holdings.firstAfter())},
       {"perBlock", number(kNodesPerBlock)},
       {"names", column(name)},
       {"ops", column([&](NodeRef ref) { return text(viewed.node(ref).op.view()); })},
       {"details", column([&](NodeRef ref) { return text(searchedDetailOf(viewed.node(ref)).view()); })},
       {"graphs", column([&](NodeRef ref) { return number(atlas.indexOf(ref.side, viewed.node(ref).graph)); })},
       {"statuses", column([&](NodeRef ref) { return number(static_cast<int>(viewed.status(ref))); })},
       {"partners", column(partner)}});
}

}  // namespace

Json indexOf(const Holdings& holdings, const Scene& first, std::optional<NodeRef> selected, const Atlas& atlas,
             const PictureWriter& pictures) {
  return object({{"files", array(kSides, [&](Side side) { return fileOf(holdings, side); })},
                 {"isExcerpt", boolean(holdings.isExcerpt())},
                 {"comparison", comparisonOf(holdings)},
                 {"graphs", graphsOf(holdings, atlas)},
                 {"nodes", nodesOf(holdings, atlas)},
                 {"firstGraph", number(atlas.indexOf(first.view.levels.front().graphs))},
                 {"selected", selected ? holdings.numberIfHeld(*selected) : Json()},
                 {"limits", text(Atlas::limitsText())},
                 {"legendEntries", pictures.legendEntries()},
                 {"styles", scalar(pictures.styles())}});
}

}  // namespace opdiff::report
