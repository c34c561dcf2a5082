#include "app/state/summary_links.h"

#include "core/base/text.h"
#include "core/graph/borders.h"

namespace opdiff {
namespace {

void showRewrite(std::ptrdiff_t index, std::uint32_t patch, Workspace& workspace) {
  workspace.navigator.goTo(PatchRef{static_cast<std::uint32_t>(index), patch});
  Q_EMIT workspace.changesWanted();
}

// The search lists all that the line made.
void showSourceLine(const SummaryLink& link, Workspace& workspace) {
  link.node.node != kNone ? workspace.navigator.goTo(link.node) : workspace.showView(Coverage::kAuto);
  workspace.finder.setQuery(QString::fromStdString(std::string(withoutFolders(link.location))));
  if (link.node.node == kNone) workspace.finder.step(1);
}

void showCosted(Metric metric, NodeRef node, Workspace& workspace) {
  workspace.costing.setMetric(metric);
  if (node.node != kNone) workspace.costing.goTo(node);
  workspace.showCosts();
}

void followCostLink(const SummaryLink& link, const CostStudy& study, Workspace& workspace) {
  if (link.kind == SummaryLink::Kind::kFinding) {
    // The inside of a fusion says little of where it is.
    NodeRef kernel = link.node;
    if (kernel.node != kNone) kernel.node = kernelOf(study.costs[kernel.side]->module(), kernel.node);
    showCosted(study.comparison->findings[link.index].metric, kernel, workspace);
    Q_EMIT workspace.findingWanted(link.index);
  } else if (link.kind == SummaryLink::Kind::kLiveBuffers) {
    const Side side = study.isPair() ? link.node.side : kBefore;
    const Memory& memory = *study.costs[side]->memory();
    showCosted(Metric::kMemory, {side, memory.schedule[memory.peak]}, workspace);
    Q_EMIT workspace.peakWanted(side);
  } else {
    workspace.showView(Coverage::kMap);
    workspace.tintBy(link.metric);
    showCosted(link.metric, {}, workspace);
  }
}

}  // namespace

void followLink(const SummaryLink& link, Workspace& workspace) {
  if (!workspace.overview.isSummaryCurrent()) return;
  const LoadedGraphs& loaded = workspace.viewer.loaded();
  const std::shared_ptr<const CostStudy> study = workspace.overview.study();
  switch (link.kind) {
    case SummaryLink::Kind::kNowhere: return;
    case SummaryLink::Kind::kNode: return workspace.navigator.goTo(link.node);
    case SummaryLink::Kind::kRewrite: return showRewrite(link.index, link.patch, workspace);
    case SummaryLink::Kind::kGroup:
      return showRewrite(loaded.groups[link.index].rewrites.front() - loaded.viewed.diff->rewrites().data(), 0,
                         workspace);
    case SummaryLink::Kind::kChanges: workspace.showView(Coverage::kAuto); return Q_EMIT workspace.changesWanted();
    case SummaryLink::Kind::kPart: return workspace.navigator.showPart(link.index);
    case SummaryLink::Kind::kMap: return workspace.showView(Coverage::kMap);
    case SummaryLink::Kind::kDivergence:
      workspace.showView(Coverage::kAuto);
      return workspace.navigator.goToDivergence();
    case SummaryLink::Kind::kSourceLine: return showSourceLine(link, workspace);
    case SummaryLink::Kind::kFinding:
    case SummaryLink::Kind::kMetric:
    case SummaryLink::Kind::kLiveBuffers:
      if (study && study == workspace.costing.study()) followCostLink(link, *study, workspace);
  }
}

}  // namespace opdiff
