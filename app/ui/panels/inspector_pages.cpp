#include "app/ui/panels/inspector_pages.h"

#include "app/ui/text.h"
#include "core/view/inspect/page_builder.h"
#include "render/scene/legend.h"

namespace opdiff {
namespace {

void writeVerdict(const Diff& diff, PageWriter& writer) {
  const VerdictText verdict = verdictText(diff);
  writer.title(htmlText(verdict.headline));
  if (!verdict.detail.empty()) writer.paragraph(htmlText(verdict.detail));
  if (diff.differsOnlyInForm()) writer.paragraph(htmlText(claimSentence(diff)));
  for (const Withheld& withheld : diff.withheld())
    writer.callout("<b>Withheld:</b> " + QString::fromStdString(withheldText(withheld)).toHtmlEscaped(),
                   kInconclusiveColorRole);
  QStringList ignored;
  for (std::size_t i = 0; i < kAspectCount; ++i) {
    const std::int64_t count = diff.ignored(static_cast<Aspect>(i));
    if (count > 0) ignored << htmlText(std::string(nameOf(static_cast<Aspect>(i))) + " (" + withCommas(count) + ")");
  }
  if (!ignored.isEmpty()) writer.paragraph(writer.faint("Ignored: " + ignored.join(", ") + "."));
  if (const std::int64_t omitted = diff.uncompared() - countOf(diff.withheld()); omitted > 0)
    writer.paragraph(writer.faint(
        htmlText("Not compared: " + counted(omitted, "detail") + " that a file leaves out, such as a shape.")));
}

void writeHistory(Blame& blame, PageWriter& writer) {
  if (blame.job().isBusy()) {
    writer.heading("History");
    writer.paragraph(
        writer.faint(blame.job().percent() > 0 ? QString("Tracing, %1%…").arg(blame.job().percent()) : "Tracing…"));
  }
  if (!blame.history()) return;
  const NodeHistory& history = *blame.history();
  const std::vector<NodeEvent> events = withRenamesAsOne(history.events);
  writer.list("History", events.size(), [&](std::size_t i) {
    const NodeEvent& event = events[i];
    const QString pass =
        writer.link(htmlText(blame.timeline().steps[event.step].title()), [&blame, event] { blame.goTo(event); });
    return PageWriter::Entry(htmlText(nameOf(event.kind)),
                             pass + (event.detail.empty() ? "" : "<br>" + writer.faint(htmlText(event.detail, 120))));
  });
  if (!history.skippedSteps.empty())
    writer.paragraph(
        writer.faint(htmlText(counted(std::ssize(history.skippedSteps), "damaged step") + " passed over")));
  writer.list("Original ops", history.originalOps.size(), [&](std::size_t i) {
    const OriginalOp& op = history.originalOps[i];
    QString html =
        writer.link(htmlText(op.name), [&blame, op] { blame.goTo(op); }) + " " + writer.faint(htmlText(op.op));
    if (const std::string line = op.provenance.briefText(); !line.empty())
      html += " " + writer.htmlOf({{.text = line, .target = SourceRef{std::string(op.provenance.location())}}});
    if (op.step > 0) html += " " + writer.faint(htmlText("by " + blame.timeline().steps[op.step].title()));
    return PageWriter::Entry({}, html);
  });
}

void writeHeadline(Workspace& workspace, PageWriter& writer) {
  const CostStudy* study = workspace.costing.study().get();
  if (study == nullptr || study->metrics.empty() || study->metrics.front() == Metric::kResults) return;
  writer.heading("Costs");
  writer.paragraph(
      writer.link(QString::fromStdString(study->headline).toHtmlEscaped(), [&workspace] { workspace.showCosts(); }));
}

// They lead where they are what the user came for, since a long attribute would push them out of sight.
void addCosts(const Workspace& workspace, PageTable table, Page& page) {
  if (table.rows.empty()) return;
  const bool leads = workspace.viewer.state().view.tint || hasRecords(workspace.costing.shown()->costs);
  if (leads && !page.tables.empty() && page.tables.front().title.empty()) page.tables.front().title = "Properties";
  page.tables.insert(leads ? page.tables.begin() : page.tables.end(), std::move(table));
}

void writeOverview(Workspace& workspace, const PageBuilder& pages, PageWriter& writer) {
  const Viewer& viewer = workspace.viewer;
  const LoadedGraphs& loaded = viewer.loaded();
  const ViewedModules& viewed = loaded.viewed;
  viewed.diff ? writeVerdict(*viewed.diff, writer) : writer.title(viewed.isPair() ? "Not compared" : "One graph");
  writeHeadline(workspace, writer);
  if (const Sided<GraphId>& graphs = viewer.state().view.graphs; sidesOf(graphs) != 0) {
    const auto listed = std::ranges::find(loaded.graphs, graphs, &GraphEntry::graphs);
    writer.write(pages.graphPage(listed != loaded.graphs.end() ? *listed : entryFor(viewed, graphs)));
  }
  writer.write(pages.filesPage());
  writer.heading({});
  writer.paragraph(writer.faint(loaded.changes.empty()
                                    ? "Click a node or an edge for its details. F1 lists the keys."
                                    : "Press N for the next change, or click a node or an edge. F1 lists the keys."));
}

}  // namespace

bool hasInspectorNews(const Viewer& viewer) {
  if (viewer.viewed().isEmpty() || viewer.showsSummary()) return false;
  const Diff* diff = viewer.viewed().diff.get();
  return viewer.state().selection != Selection() ||
         (diff != nullptr && (!diff->withheld().empty() || !diff->tensorChanges().empty()));
}

void writeInspectorPage(Workspace& workspace, PageWriter& writer) {
  const Viewer& viewer = workspace.viewer;
  if (viewer.viewed().isEmpty()) return;
  const PageBuilder pages(viewer.viewed(), viewer.loaded().patches,
                          {.longestValue = 600, .mostListed = PageWriter::kMostListed});
  const Selection& selection = viewer.state().selection;
  const ShownCosts* costs = workspace.costing.shown().get();
  if (selection.node) {
    Page page = pages.nodePage(*selection.node);
    if (costs != nullptr) addCosts(workspace, costs->tables.ofNode(viewer.viewed().pairOf(*selection.node)), page);
    const Page rest{.lists = std::exchange(page.lists, {})};
    writer.write(page);
    writeHistory(workspace.blame, writer);
    writer.write(rest);
  } else if (selection.edge) {
    writer.write(pages.edgePage(selection.edge->side, selection.edge->edge));
  } else if (const std::optional<PartId> part = viewer.selectedPart()) {
    Page page = pages.partPage(*part);
    if (costs != nullptr) addCosts(workspace, costs->tables.ofPart(*viewer.viewed().outline, *part), page);
    writer.write(page);
  } else if (viewer.selectedBox() != kNone) {
    const View& view = viewer.scene()->view;
    const ViewBox& box = view.boxes[viewer.selectedBox()];
    Page page = pages.foldPage(view.folds[box.fold], box);
    if (costs != nullptr) addCosts(workspace, costs->tables.ofFold(view.folds[box.fold].nodes), page);
    page.subtitles.push_back({{box.isOpen ? "Double-click its title, or press Space, to close it."
                                          : "Folded. Double-click it, or press Space, to open it."}});
    writer.write(page);
  } else {
    writeOverview(workspace, pages, writer);
  }
}

}  // namespace opdiff
