// The search: its query, what it finds in the open graphs and, more slowly, in every step of the open dump.
#pragma once

#include <QtCore/QTimer>

#include "app/state/navigator.h"
#include "core/dump/blame/name_search.h"

namespace opdiff {

class Finder : public QObject {
  Q_OBJECT

 public:
  struct DumpHit {
    NameHit hit;
    // The list's id, and its run.
    std::string list;
    Side run = kAfter;
    // The first that has the name.
    Step step;
    // "so named from copy-insertion in jit_step"
    std::string description;
  };

  Finder(const Viewer& viewer, const OpenDump& dump, Navigator& navigator);

  // See core/view/navigate/search.h.
  const QString& query() const { return query_; }
  void setQuery(const QString& query);
  bool isSearching() const { return job_.isBusy(); }
  bool isSearchingDump() const { return dumpDelay_.isActive() || dumpJob_.isBusy(); }
  // What is wrong with the query, if anything is.
  const QString& problem() const { return problem_; }
  // Of the loaded graphs, and which of them is selected.
  const std::vector<NodeRef>& nodes() const { return nodes_; }
  std::optional<int> selectedIndex() const;
  const std::vector<DumpHit>& dumpHits() const { return dumpHits_; }

  // Goes to the node after (+1) or before (-1) the selected one, once the search is done. With no nodes, to the first
  // hit in the dump.
  void step(int step);
  // Shows the first step that has the name.
  void goTo(const DumpHit& hit);

  // Before the document changes, after it has, and after the dump has.
  void forgetNodes();
  void search();
  void followDump();

 Q_SIGNALS:
  void queryChanged();
  void found();

 private:
  void searchDump();
  void finish();

  const Viewer& viewer_;
  const OpenDump& dump_;
  Navigator& navigator_;
  QString query_;
  QString problem_;
  std::vector<NodeRef> nodes_;
  std::vector<DumpHit> dumpHits_;
  OpenDump::Runs searchedRuns_;
  int waitingStep_ = 0;
  // Reading every step is too dear to start at each keystroke.
  QTimer dumpDelay_;
  Job job_;
  Job dumpJob_;
};

}  // namespace opdiff
