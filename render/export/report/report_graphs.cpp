#include "render/export/report/report_graphs.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "core/base/status.h"
#include "render/scene/scene_builder.h"

namespace opdiff::report {
namespace {

// Pictures are added while both last, so the last may overdraw it.
struct Budget {
  std::int64_t pictures = 0;
  std::int64_t boxes = 0;
  // A picture that would overdraw this is left out. See LayoutJob::budget.
  std::optional<std::int64_t> vertices;

  bool isLeft() const { return pictures > 0 && boxes > 0; }
};

// For the changed graphs, or for all where nothing was compared.
constexpr Budget kBudgetForGraphs{5000, 100'000};
constexpr Budget kBudgetForUnfolding{500, 20'000, 50'000};
constexpr Budget kBudgetForUnchanged{300, 10'000};
constexpr std::int64_t kMostNodesUnfolded = 15'000;
// In the picture of a larger graph, neighbours can lie a screen apart.
constexpr std::int64_t kMostNodesWithoutCards = 24;
// A larger one may have to be folded to be read, which takes cards.
constexpr std::ptrdiff_t kMostNodesOfSmallInstance = 5;

std::string labelOf(const View& view) {
  if (view.folds.empty()) return "All";
  return view.viewed.diff ? "Changes" : "Outline";
}

class PictureSeries {
 public:
  PictureSeries(const Scene& first, const ExportOptions& options, const std::stop_token& stop,
                const std::function<bool(const Scene&, int)>& use)
      : viewed_(first.view.viewed), options_(options), arrangement_(first.askedArrangement), stop_(stop), use_(use) {}

  void addFirst(ReportGraph& graph, const Scene& scene) {
    add(graph, scene, labelOf(scene.view));
    if (!scene.view.folds.empty() && graph.entry.nodes <= kMostNodesUnfolded) folded_.push_back(&graph);
  }

  absl::Status drawFirst(ReportGraph& graph, Budget& budget) {
    if (!graph.pictures.empty() || !budget.isLeft()) return absl::OkStatus();
    OPDIFF_ASSIGN_OR_RETURN(const Scene scene, layOut(viewOf(graph), budget));
    addFirst(graph, scene);
    return absl::OkStatus();
  }

  // A page cannot lay out a whole graph, so a second picture stands in for opening the folds of the first.
  absl::Status drawUnfolded(Budget budget) {
    // The entry, then as many changed graphs as fit.
    std::ranges::stable_sort(folded_, {}, [&](const ReportGraph* graph) {
      const bool leads = graph->entry.graphs == viewed_.entries() || graph->pictures.front().number == 0;
      return std::tuple(!leads, !graph->isChanged, graph->entry.nodes);
    });
    for (ReportGraph* graph : folded_) {
      if (!budget.isLeft()) break;
      ViewOptions view = viewOf(*graph);
      view.coverage = Coverage::kAll;
      const absl::StatusOr<Scene> scene = layOut(view, budget);
      if (absl::IsResourceExhausted(scene.status())) continue;
      OPDIFF_RETURN_IF_ERROR(scene.status());
      add(*graph, *scene, "All");
    }
    return absl::OkStatus();
  }

 private:
  ViewOptions viewOf(const ReportGraph& graph) const {
    ViewOptions view = options_.view.movedTo(graph.entry.graphs);
    if (isOverview(view.coverage)) view.coverage = Coverage::kAuto;
    return view;
  }

  absl::StatusOr<Scene> layOut(const ViewOptions& options, Budget& budget) {
    if (!isWanted_ || stop_.stop_requested()) return absl::CancelledError("the export was cancelled");
    View view = buildView(viewed_, options);
    const std::int64_t boxes = std::ssize(view.boxes);
    LayoutJob job{.worker = worker_, .stop = stop_, .budget = budget.vertices};
    absl::StatusOr<Scene> scene = buildScene(std::move(view), arrangement_, job);
    budget = {budget.pictures - 1, budget.boxes - boxes, job.budget};
    return scene;
  }

  void add(ReportGraph& graph, const Scene& scene, std::string label) {
    graph.pictures.push_back({std::move(label), count_});
    graph.isDrawnInFull |= scene.view.folds.empty() && scene.view.hiddenNodes == Sided<std::int32_t>{};
    isWanted_ = use_(scene, count_++);
  }

  const ViewedModules& viewed_;
  const ExportOptions& options_;
  Arrangement arrangement_;
  const std::stop_token& stop_;
  const std::function<bool(const Scene&, int)>& use_;
  LayoutWorker worker_;
  std::vector<ReportGraph*> folded_;
  int count_ = 0;
  bool isWanted_ = true;
};

}  // namespace

ReportGraphs::ReportGraphs(const ViewedModules& viewed) {
  sizeIndices(viewed);
  for (GraphEntry& entry : listGraphs(viewed)) add(std::move(entry));
  // The window's list leaves out trivial reducers, but here every node needs a home.
  for (const Side side : kSides) {
    for (GraphId id = 0; id < indices_[side].size(); ++id) {
      if (indices_[side][id] != kNone) continue;
      const Sided<GraphId> graphs = viewed.graphsOf(side, id);
      add(entryFor(viewed, graphs));
    }
  }
  if (!viewed.diff) return;
  for (ReportGraph& graph : graphs_) graph.isChanged = graph.entry.changes > 0;
  for (const GraphChange& change : viewed.diff->graphChanges()) graphs_[indexOf(change.graphs)].isChanged = true;
}

ReportGraphs::ReportGraphs(const View& excerpt) {
  sizeIndices(excerpt.viewed);
  for (const Level& level : excerpt.levels) {
    const auto isNew = [&](Side side) {
      return level.graphs[side] != kNone && indexOf(side, level.graphs[side]) == kNone;
    };
    if (std::ranges::none_of(kSides, isNew)) continue;
    add(entryFor(excerpt.viewed, level.graphs));
    graphs_.back().isChanged = graphs_.back().entry.changes > 0;
    graphs_.back().pictures = {{"Focus", 0}};
  }
}

void ReportGraphs::sizeIndices(const ViewedModules& viewed) {
  for (const Side side : kSides) {
    if (viewed.modules[side]) indices_[side].assign(viewed.module(side).graphs().size(), kNone);
  }
}

void ReportGraphs::add(GraphEntry entry) {
  for (const Side side : kSides) {
    if (entry.graphs[side] != kNone) indices_[side][entry.graphs[side]] = static_cast<std::uint32_t>(graphs_.size());
  }
  graphs_.push_back({std::move(entry)});
}

absl::Status ReportGraphs::draw(const Scene& first, const ExportOptions& options, const std::stop_token& stop,
                                const std::function<bool(const Scene&, int)>& use) {
  PictureSeries series(first, options, stop, use);
  if (!isOverview(options.view.coverage)) series.addFirst(graphs_[indexOf(first.view.levels.front().graphs)], first);
  Budget forGraphs = kBudgetForGraphs;
  Budget forUnchanged = kBudgetForUnchanged;
  for (std::size_t i = 0; i < graphs_.size(); ++i) {
    if (options.onProgress) options.onProgress(static_cast<double>(i) / static_cast<double>(graphs_.size()));
    const bool isWanted = i == 0 || graphs_[i].isChanged || !first.view.viewed.diff;
    OPDIFF_RETURN_IF_ERROR(series.drawFirst(graphs_[i], isWanted ? forGraphs : forUnchanged));
  }
  return series.drawUnfolded(kBudgetForUnfolding);
}

std::vector<bool> ReportGraphs::findLargeInstances(const ViewedModules& viewed) const {
  std::vector<bool> found(graphs_.size());
  if (!viewed.diff) return found;
  const auto graphOf = [&](const NodePair& pair) {
    return indexOf(latestOf(pair).side, viewed.node(latestOf(pair)).graph);
  };
  for (const Rewrite& rewrite : viewed.diff->rewrites()) {
    for (const std::vector<NodePair>& patch : rewrite.patches) {
      const std::uint32_t home = graphOf(patch.front());
      if (std::ranges::count(patch, home, graphOf) > kMostNodesOfSmallInstance) found[home] = true;
    }
  }
  return found;
}

void ReportGraphs::addCards(const ViewedModules& viewed, const ViewOptions& options, const std::stop_token& stop,
                            const std::function<Json(View)>& add) {
  const std::vector<bool> holdsLargeInstance = findLargeInstances(viewed);
  for (ReportGraph& graph : graphs_) {
    const bool isSmall = graph.entry.nodes <= kMostNodesWithoutCards && !holdsLargeInstance[&graph - graphs_.data()];
    if ((graph.isDrawnInFull && isSmall) || stop.stop_requested()) continue;
    ViewOptions view = options.movedTo(graph.entry.graphs);
    view.coverage = Coverage::kAll;
    view.hiddenOps.clear();
    graph.surround = add(buildView(viewed, view));
  }
}

}  // namespace opdiff::report
