#include "render/export/report/index_data.h"

#include <algorithm>

#include "core/view/navigate/search.h"
#include "core/write/diff_text.h"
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
  return object({{"verdict", text(nameOf(diff.verdict()))},
                 {"headline", text(verdictText(diff).line())},
                 {"withheld", array(withheld, text)},
                 {"notes", scalar(holdings.isExcerpt() ? "" : shortReport(diff, {.isForPage = true}).notes + "\n")},
                 {"rewrites", array(holdings.rewrites(), rewrite)},
                 {"changes", array(listChanges(viewed), change)}});
}

Json graphsOf(const Holdings& holdings, const Atlas& atlas, const DetailsWriter& details) {
  const PageBuilder& pages = details.pages();
  const auto picture = [](const AtlasPicture& any) {
    return object({{"label", text(any.label)}, {"number", number(any.number)}});
  };
  const auto label = [](const Change* change) { return text(change->label()); };
  return array(atlas.graphs(), [&](const AtlasGraph& graph) {
    const GraphEntry& entry = graph.entry;
    const Side side = latestSide(sidesOf(entry.graphs));
    const auto callers = holdings.viewed().module(side).callers(entry.graphs[side]);
    const auto caller = std::ranges::find_if(callers, [&](NodeId node) { return holdings.holds({side, node}); });
    return object({{"name", text(entry.name)},
                   {"writtenName", unlessEmpty(text(entry.writtenName))},
                   {"summary", text(pages.summaryOf(entry))},
                   {"sides", number(sidesOf(entry.graphs))},
                   {"isChanged", boolean(graph.isChanged)},
                   {"changedProperties", array(pages.changesOf(entry.graphs), label)},
                   {"caller", caller == callers.end() ? Json() : holdings.numberOf({side, *caller})},
                   {"page", details.jsonOf(pages.graphPage(entry))},
                   {"pictures", array(graph.pictures, picture)}});
  });
}

Json nodesOf(const Holdings& holdings, const Atlas& atlas) {
  const ViewedModules& viewed = holdings.viewed();
  const auto column = [&](const std::function<Json(NodeRef)>& value) { return array(holdings.nodes(), value); };
  const auto name = [&](NodeRef ref) {
    const NodeRef latest = latestOf(viewed.pairOf(ref));
    const bool isShared = latest != ref && holdings.holds(latest) && viewed.node(latest).name == viewed.node(ref).name;
    return isShared ? scalar({}) : text(viewed.node(ref).name.view());
  };
  const auto partner = [&](NodeRef ref) {
    return holdings.numberOf({otherSide(ref.side), viewed.pairOf(ref)[otherSide(ref.side)]});
  };
  return object(
      {{"firstAfter", number(std::ranges::count(holdings.nodes(), kBefore, &NodeRef::side))},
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
             const DetailsWriter& details, const PictureWriter& pictures) {
  return object({{"files", array(kSides, [&](Side side) { return fileOf(holdings, side); })},
                 {"isExcerpt", boolean(holdings.isExcerpt())},
                 {"comparison", comparisonOf(holdings)},
                 {"filesPage", details.jsonOf(details.pages().filesPage())},
                 {"graphs", graphsOf(holdings, atlas, details)},
                 {"nodes", nodesOf(holdings, atlas)},
                 {"firstGraph", number(atlas.indexOf(first.view.levels.front().graphs))},
                 {"selected", selected ? holdings.numberIfHeld(*selected) : Json()},
                 {"limits", text(Atlas::limitsText())},
                 {"legendEntries", pictures.legendEntries()},
                 {"styles", scalar(pictures.styles())}});
}

}  // namespace opdiff::report
