#include "render/export/report/index_data.h"

#include <algorithm>
#include <set>

#include "core/diff/groups.h"
#include "core/summary/summary.h"
#include "core/view/navigate/search.h"
#include "core/write/diff_text.h"
#include "render/export/report/origins_data.h"
#include "render/scene/legend.h"

namespace opdiff::report {
namespace {

Json warningsOf(const ReportNodes& nodes, const Module& module) {
  if (!nodes.isExcerpt() || module.warnings().empty()) return array(module.warnings(), text);
  // They may name any node.
  return array({text("reading a file gave " + counted(std::ssize(module.warnings()), "warning") +
                     ", which this excerpt leaves out")});
}

Json fileOf(const ReportNodes& nodes, Side side) {
  const ViewedModules& viewed = nodes.viewed();
  if (!viewed.modules[side]) return {};
  const Module& module = viewed.module(side);
  return object({{"name", text(viewed.names[side])},
                 {"family", text(module.family().name)},
                 {"warnings", warningsOf(nodes, module)}});
}

// A whole report numbers the rewrites as the diff does. An excerpt has too few for groups, which would count the rest.
Json rewriteGroupsOf(const ReportNodes& nodes, const Diff& diff) {
  if (nodes.isExcerpt() || !standsInGroups(diff)) return array({});
  const auto rewrite = [&](const Rewrite* any) { return number(any - diff.rewrites().data()); };
  return array(changeGroupsOf(diff), [&](const ChangeGroup& group) {
    return object(
        {{"count", number(group.count)}, {"title", text(group.title)}, {"rewrites", array(group.rewrites, rewrite)}});
  });
}

Json comparisonOf(const ReportNodes& nodes, const ModelSummary* summary) {
  const ViewedModules& viewed = nodes.viewed();
  if (!viewed.diff) return {};
  const Diff& diff = *viewed.diff;
  std::vector<std::string> withheld;
  std::ranges::transform(diff.withheld(), std::back_inserter(withheld), withheldText);
  std::vector<LabelledLine> notes;
  if (!nodes.isExcerpt()) {
    const ShortReport report = shortReport(diff, {.isForPage = true});
    // The summary may know more than the graphs do, and the two must agree.
    notes = summary != nullptr ? summary->costLines.value_or(report.costs) : report.costs;
    notes.insert(notes.end(), report.notes.begin(), report.notes.end());
  }
  const auto note = [](const LabelledLine& any) { return array({scalar(any.label), scalar(any.text)}); };
  const auto rewrite = [&](const ReportRewrite& any) {
    const auto result = [&](const std::vector<NodePair>* patch) { return nodes.numberOf(latestOf(patch->front())); };
    return object({{"title", text(any.title)}, {"results", array(any.patches, result)}});
  };
  // Of a node that moved, an excerpt may hold only the earlier partner.
  const auto change = [&](NodeRef ref) {
    return nodes.numberIfHeld(nodes.holds(ref) ? ref : NodeRef{kBefore, viewed.pairOf(ref)[kBefore]});
  };
  return object({{"verdict", text(nameOf(diff.verdict()))},
                 {"headline", text(verdictText(diff).line())},
                 {"withheld", array(withheld, text)},
                 {"notes", array(notes, note)},
                 {"rewrites", array(nodes.rewrites(), rewrite)},
                 {"groups", rewriteGroupsOf(nodes, diff)},
                 {"changes", array(listChanges(viewed), change)}});
}

std::set<std::string_view> searchedNamesOf(const ViewedModules& viewed, const Sided<GraphId>& graphs) {
  std::set<std::string_view> names;
  for (const Side side : kSides) {
    if (graphs[side] == kNone) continue;
    const Graph& graph = viewed.module(side).graph(graphs[side]);
    names.insert({graph.name.view(), graph.shownName().view()});
  }
  return names;
}

Json graphsOf(const ReportNodes& nodes, const ReportGraphs& graphs, const DetailsWriter& details) {
  const PageBuilder& pages = details.pages();
  const auto picture = [](const ReportPicture& any) {
    return object({{"label", text(any.label)}, {"number", number(any.number)}});
  };
  const auto label = [](const Change* change) { return text(change->label()); };
  return array(graphs.all(), [&](const ReportGraph& graph) {
    const GraphEntry& entry = graph.entry;
    const Side side = latestSide(sidesOf(entry.graphs));
    const auto callers = nodes.viewed().module(side).callers(entry.graphs[side]);
    const auto caller = std::ranges::find_if(callers, [&](NodeId node) { return nodes.holds({side, node}); });
    return object({{"name", text(entry.name)},
                   {"writtenName", entry.writtenName.empty() ? Json() : text(entry.writtenName)},
                   {"searchedNames", array(searchedNamesOf(nodes.viewed(), entry.graphs), text)},
                   {"summary", text(pages.summaryOf(entry))},
                   {"sides", number(sidesOf(entry.graphs))},
                   {"isChanged", boolean(graph.isChanged)},
                   {"changedProperties", array(pages.changesOf(entry.graphs), label)},
                   {"caller", caller == callers.end() ? Json() : nodes.numberOf({side, *caller})},
                   {"page", details.jsonOf(pages.graphPage(entry))},
                   {"pictures", array(graph.pictures, picture)},
                   {"isDrawnInFull", boolean(graph.isDrawnInFull)},
                   {"surround", graph.surround}});
  });
}

Json nodesOf(const ReportNodes& nodes, const ReportGraphs& graphs, const CardWriter& cards) {
  const ViewedModules& viewed = nodes.viewed();
  const auto column = [&](const std::function<Json(NodeRef)>& value) { return array(nodes.all(), value); };
  const auto name = [&](NodeRef ref) {
    const NodeRef latest = latestOf(viewed.pairOf(ref));
    const bool isShared = latest != ref && nodes.holds(latest) && viewed.node(latest).name == viewed.node(ref).name;
    return isShared ? scalar({}) : text(viewed.node(ref).name.view());
  };
  const auto partner = [&](NodeRef ref) {
    return nodes.numberOf({otherSide(ref.side), viewed.pairOf(ref)[otherSide(ref.side)]});
  };
  return object(
      {{"firstAfter", number(std::ranges::count(nodes.all(), kBefore, &NodeRef::side))},
       {"perBlock", number(kNodesPerBlock)},
       {"names", column(name)},
       {"ops", column([&](NodeRef ref) { return text(viewed.node(ref).op.view()); })},
       {"details", column([&](NodeRef ref) { return text(searchedDetailOf(viewed.node(ref)).view()); })},
       {"graphs", column([&](NodeRef ref) { return number(graphs.indexOf(ref.side, viewed.node(ref).graph)); })},
       {"statuses", column([&](NodeRef ref) { return number(static_cast<int>(viewed.status(ref))); })},
       {"partners", column(partner)},
       {"cards", column([&](NodeRef ref) { return cards.cardOf(ref); })},
       {"cardsPerBlock", number(kCardsPerBlock)}});
}

// Flags that name a graph or a node ask for it.
const char* firstViewOf(const ViewedModules& viewed, const ExportOptions& options) {
  const Coverage coverage = options.view.coverage;
  if (coverage == Coverage::kMap) return "map";
  const bool isUnasked =
      coverage == Coverage::kAuto && !options.selectedNode && options.view.graphs == viewed.entries();
  return coverage == Coverage::kSummary || (isUnasked && opensOnSummary(viewed)) ? "summary" : "graph";
}

}  // namespace

Json indexOf(const ReportContents& contents, const Scene& first, const ExportOptions& options) {
  const auto& [nodes, graphs, details, cards, pictures, canvas, parts] = contents;
  const auto file = [&](Side side) { return fileOf(contents.nodes, side); };
  return object({{"title", options.title.empty() ? Json() : text(options.title)},
                 {"files", array(kSides, file)},
                 {"isExcerpt", boolean(nodes.isExcerpt())},
                 {"comparison", comparisonOf(nodes, options.summary.get())},
                 {"filesPage", details.jsonOf(details.pages().filesPage())},
                 {"graphs", graphsOf(nodes, graphs, details)},
                 {"nodes", nodesOf(nodes, graphs, cards)},
                 {"origins", originsOf(nodes)},
                 {"parts", parts.empty() ? array({}) : parts},
                 {"opensOn", text(parts.empty() ? "graph" : firstViewOf(nodes.viewed(), options))},
                 {"firstGraph", number(graphs.indexOf(first.view.levels.front().graphs))},
                 {"selected", options.selectedNode ? nodes.numberIfHeld(*options.selectedNode) : Json()},
                 {"arrangement", text(kArrangementWords[static_cast<int>(first.askedArrangement)])},
                 {"legendEntries", pictures.legendEntries()},
                 {"styles", scalar(canvas.styles())}});
}

}  // namespace opdiff::report
