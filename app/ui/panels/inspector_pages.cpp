#include "app/ui/panels/inspector_pages.h"

#include "app/ui/text.h"
#include "core/diff/externals.h"
#include "core/diff/tensor_changes.h"
#include "render/scene/legend.h"

namespace opdiff {
namespace {

void writeGraphProperties(const ViewedModules& viewed, const Sided<GraphId>& graphs, PageWriter& page) {
  if (const std::string written = writtenNameOfGraphs(viewed, graphs); !written.empty()) {
    page.heading(htmlText(nameOfGraphs(viewed, graphs)));
    page.paragraph(page.faint(htmlText(written)));
  }
  std::vector<DetailRow> rows;
  for (const GraphChange& change : viewed.diff ? viewed.diff->graphChanges() : std::span<const GraphChange>()) {
    if (change.graphs == graphs) rows.push_back({change.change.label(), change.change.values, DetailState::kDiffers});
  }
  if (!rows.empty()) {
    page.heading("Changed in " + htmlText(nameOfGraphs(viewed, graphs)) + " itself");
    page.table(rows, kBothSides, true);
  }
  rows.clear();
  const Side side = latestSide(sidesOf(graphs));
  for (const Attribute& attribute : viewed.module(side).graph(graphs[side]).attributes) {
    if (!attribute.isDefault && attribute.isKnown())
      rows.push_back({attribute.key.str(), {attribute.value.str(), attribute.value.str()}});
  }
  const std::string count = counted(std::ssize(rows), "property", "properties");
  if (!rows.empty() && page.unfolds("graph", htmlText(count + " of this graph"))) page.table(rows, maskOf(side), false);
}

void writeVerdict(const Diff& diff, PageWriter& page) {
  const VerdictText verdict = verdictText(diff);
  page.title(htmlText(verdict.headline));
  if (!verdict.detail.empty()) page.paragraph(htmlText(verdict.detail));
  for (const Withheld& withheld : diff.withheld())
    page.callout("<b>Withheld:</b> " + QString::fromStdString(withheldText(withheld)).toHtmlEscaped(),
                 kInconclusiveLook);
  QStringList ignored;
  for (std::size_t i = 0; i < kAspectCount; ++i) {
    const std::int64_t count = diff.ignored(static_cast<Aspect>(i));
    if (count > 0) ignored << htmlText(std::string(nameOf(static_cast<Aspect>(i))) + " (" + withCommas(count) + ")");
  }
  if (!ignored.isEmpty()) page.paragraph(page.faint("Ignored: " + ignored.join(", ") + "."));
  if (const std::int64_t omitted = diff.uncompared() - countOf(diff.withheld()); omitted > 0)
    page.paragraph(page.faint(htmlText("Not compared: " + counted(omitted, "value") + " that a file does not give.")));
  if (const std::string externals = externalsText(diff); !externals.empty())
    page.paragraph(htmlText("Outside the graphs, so not compared: " + externals + "."));
}

void writeTensorChanges(Workspace& workspace, const Diff& diff, PageWriter& page) {
  const std::vector<const TensorChange*> changes = rankedTensorChanges(diff);
  page.list("Values that differ", changes.size(), [&](std::size_t i) {
    const TensorChange& change = *changes[i];
    const QString name = htmlText(change.name);
    const QString elements = htmlText(elementsText(change));
    return PageWriter::Entry(
        {}, (sidesOf(change.nodes) == 0 ? name : linkTo(workspace, latestOf(change.nodes), page, name)) + "&nbsp; " +
                page.faint(htmlText(change.type)) + "<br>" +
                (change.newNans + change.newInfinities > 0 ? "<b>" + elements + "</b>" : elements));
  });
}

}  // namespace

QString linkTo(Workspace& workspace, NodeRef node, PageWriter& page, const QString& html) {
  return page.link(html.isEmpty() ? htmlText(workspace.viewer.viewed().node(node).name.view()) : html,
                   [&navigator = workspace.navigator, node] { navigator.goTo(node); });
}

void writeEdgePage(Workspace& workspace, EdgeRef ref, PageWriter& page) {
  const ViewedModules& viewed = workspace.viewer.viewed();
  const Module& module = viewed.module(ref.side);
  const Edge& edge = module.edge(ref.edge);
  page.title(edge.isControl() ? "Control edge" : "Data edge");
  if (viewed.diff) {
    const char* only = ref.side == kBefore ? "Only before" : "Only after";
    page.paragraph(page.faint(viewed.diff->isEdgeChanged(ref.side, ref.edge) ? only : "On both sides"));
  }
  page.list("Joins", 2, [&](std::size_t i) {
    const NodeRef end{ref.side, i == 0 ? edge.producer : edge.consumer};
    return PageWriter::Entry(i == 0 ? "from" : "to", linkTo(workspace, end, page) + "&nbsp; " +
                                                         page.faint(htmlText(viewed.node(end).op.view())));
  });
  if (edge.isControl()) return;
  std::vector<DetailRow> rows;
  const auto add = [&](const char* key, const std::string& value) { rows.push_back({key, {value, value}}); };
  const std::string number = edge.port == Edge::kUnknownPort ? "" : std::to_string(edge.port) + " ";
  add("port", edge.portName.empty() ? std::to_string(edge.port) : number + edge.portName.str());
  add("slot", std::to_string(edge.slot));
  const std::span<const Type* const> types = module.types(edge.producer);
  const Type* type = edge.port >= 0 && std::cmp_less(edge.port, types.size()) ? types[edge.port] : nullptr;
  add("type", type != nullptr ? type->text.str() : "unknown");
  if (type != nullptr && type->bytes) add("size", byteSize(*type->bytes));
  page.table(rows, maskOf(ref.side), false);
}

void writeFoldPage(const View& view, const Box& box, PageWriter& page) {
  const Fold& fold = view.folds[box.fold];
  page.title(htmlText(fold.title));
  page.paragraph(page.faint("Folded. Double-click it, or press Space, to open it."));
  std::vector<DetailRow> rows{{"nodes", {withCommas(box.holds[kBefore]), withCommas(box.holds[kAfter])}}};
  if (view.viewed.diff)
    rows.push_back({"changes", {withCommas(fold.changes[kBefore]), withCommas(fold.changes[kAfter])}});
  page.table(rows, box.sides, true);
  const auto listTallies = [&](const QString& name, const std::vector<Fold::Tally>& tallies) {
    page.list(name, tallies.size(), [&](std::size_t i) {
      return PageWriter::Entry(htmlText(withCommas(tallies[i].count) + " ×"), htmlText(tallies[i].title));
    });
  };
  listTallies("Commonest rewrites", fold.rewrites);
  listTallies("Commonest ops", fold.ops[latestSide(box.sides)]);
}

void writeOverviewPage(Workspace& workspace, PageWriter& page) {
  const LoadedGraphs& loaded = workspace.viewer.loaded();
  const ViewedModules& viewed = loaded.viewed;
  viewed.diff ? writeVerdict(*viewed.diff, page) : page.title(viewed.isPair() ? "Not compared" : "One graph");
  if (viewed.diff) writeTensorChanges(workspace, *viewed.diff, page);
  for (const Side side : kSides) {
    if (!viewed.modules[side]) continue;
    const Module& module = viewed.module(side);
    if (viewed.isPair()) page.heading(side == kBefore ? "Before" : "After");
    page.paragraph(htmlText(viewed.names[side]));
    page.paragraph(
        page.faint(htmlText(std::string(module.format()) + ", " + counted(loaded.totals.nodes.values[side], "node") +
                            " in " + counted(std::ssize(module.graphs()), "graph"))));
  }
  const Sided<GraphId>& graphs = workspace.viewer.state().view.graphs;
  if (sidesOf(graphs) != 0) writeGraphProperties(viewed, graphs, page);
  page.heading({});
  page.paragraph(page.faint(loaded.changes.empty()
                                ? "Click a node or an edge for its details. F1 lists the keys."
                                : "Press N for the next change, or click a node or an edge. F1 lists the keys."));
}

}  // namespace opdiff
