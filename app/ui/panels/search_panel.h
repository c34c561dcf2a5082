// What the search found: nodes of the open graphs, then names in the other steps of a dump.
#pragma once

#include "app/state/workspace.h"
#include "app/ui/panels/row_list.h"

class QLabel;

namespace opdiff {

class SearchPanel : public QWidget {
 public:
  SearchPanel(Workspace& workspace, QWidget* parent);

 private:
  void refresh();
  void followSelection();
  Row nodeRow(int index) const;

  const Viewer& viewer_;
  Finder& finder_;
  const OpenDump& dump_;
  QLabel* count_;
  RowList* nodes_;
  QLabel* dumpCount_;
  RowList* dumpHits_;
};

}  // namespace opdiff
