// The legend, the progress of background work with its Cancel button, and the zoom.
#pragma once

#include <QtWidgets/QStatusBar>
#include <vector>

#include "app/state/workspace.h"
#include "render/scene/legend.h"

namespace opdiff {

class StatusBar : public QStatusBar {
 public:
  StatusBar(Workspace& workspace, QWidget* parent);

 private:
  void addLegend(Workspace& workspace);
  void addProgress(Workspace& workspace);

  std::vector<LegendEntry> legend_;
};

}  // namespace opdiff
