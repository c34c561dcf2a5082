// The history of the selected node along the passes of the open dump, worked out in the background.
#pragma once

#include "app/state/navigator.h"
#include "core/dump/blame/node_history.h"

namespace opdiff {

class Blame : public QObject {
  Q_OBJECT

 public:
  Blame(const PassSelector& passes, const Viewer& viewer, Navigator& navigator);

  // Absent if no node of a dump is selected, and while it is being traced.
  const std::optional<NodeHistory>& history() const { return history_; }
  // The timeline whose steps the history counts.
  const Timeline& timeline() const { return timeline_; }
  const Job& job() const { return job_; }
  // The rows of the open list at which something happened to the node.
  std::vector<std::size_t> touchedRows() const;

  // Traces the selected node, unless the history at hand is its own.
  void follow();
  // Shows that pass with the node selected.
  void goTo(const NodeEvent& event);
  void goTo(const OriginalOp& op);

 Q_SIGNALS:
  void changed();

 private:
  // Whether the history at hand is that of this node, as it is at `step`.
  bool covers(std::size_t step, NodeRef ref) const;

  const PassSelector& passes_;
  const Viewer& viewer_;
  Navigator& navigator_;
  Timeline timeline_;
  DiffOptions options_;
  Side run_ = kAfter;
  // The step and node that were last asked about.
  std::optional<std::pair<std::size_t, NodeId>> asked_;
  std::optional<NodeHistory> history_;
  Job job_;
};

}  // namespace opdiff
