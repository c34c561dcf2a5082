// Both sides by op, with the difference. Choosing an op searches for it.
#pragma once

#include "app/state/workspace.h"
#include "app/ui/panels/row_list.h"

namespace opdiff {

class OpCountsPanel : public RowList {
 public:
  OpCountsPanel(Workspace& workspace, QWidget* parent);

 private:
  void refresh();

  Workspace& workspace_;
  std::vector<Row> rows_;
  // By row; empty for a total.
  std::vector<std::string> queries_;
};

}  // namespace opdiff
