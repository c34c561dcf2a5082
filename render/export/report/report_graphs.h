// The graphs that a report lists, and which pictures of them it has room for.
#pragma once

#include <absl/status/status.h>

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/view/navigate/navigation.h"
#include "render/export/export.h"
#include "render/export/report/data.h"

namespace opdiff::report {

struct ReportPicture {
  // "Focus", "Changes", "Outline" or "All".
  std::string label;
  // How many pictures were drawn before it.
  int number = 0;
};

struct ReportGraph {
  GraphEntry entry;
  // In its nodes or in its own properties.
  bool isChanged = false;
  // The most folded first. None if there was no room.
  std::vector<ReportPicture> pictures;
  // One of them has no folds, and hides no node.
  bool isDrawnInFull = false;
  // What stands around its cards, if it has them.
  Json surround;
};

class ReportGraphs {
 public:
  // Of every graph.
  explicit ReportGraphs(const ViewedModules& viewed);
  // Of the graphs that one picture shows, which is the first and only one. There is nothing more to draw.
  explicit ReportGraphs(const View& excerpt);

  // Hands each picture to `use` until that returns false, starting with `first` unless that is the map. Fails only with
  // kCancelled.
  absl::Status draw(const Scene& first, const ExportOptions& options, const std::stop_token& stop,
                    const std::function<bool(const Scene&, int number)>& use);

  // Calls `add` with every node of each graph, but for small ones that are drawn in full and hold no large instance. It
  // returns the surround.
  void addCards(const ViewedModules& viewed, const ViewOptions& options, const std::stop_token& stop,
                const std::function<Json(View)>& add);

  // The entry, those with changes, then the rest.
  const std::vector<ReportGraph>& all() const { return graphs_; }
  // kNone for a graph that an excerpt lacks.
  std::uint32_t indexOf(Side side, GraphId graph) const { return indices_[side][graph]; }
  std::uint32_t indexOf(const Sided<GraphId>& graphs) const {
    return indexOf(latestOf(graphs).side, latestOf(graphs).node);
  }

 private:
  void sizeIndices(const ViewedModules& viewed);
  void add(GraphEntry entry);
  // As in `graphs_`.
  std::vector<bool> findLargeInstances(const ViewedModules& viewed) const;

  std::vector<ReportGraph> graphs_;
  Sided<std::vector<std::uint32_t>> indices_;
};

}  // namespace opdiff::report
