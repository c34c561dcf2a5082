// The legend, the progress of background work with its Cancel button, and the zoom.
#pragma once

#include <QtWidgets/QStatusBar>
#include <vector>

#include "app/state/viewer.h"
#include "render/scene/legend.h"

namespace opdiff {

class StatusBar : public QStatusBar {
 public:
  StatusBar(Document& document, Viewer& viewer, QWidget* parent);

 private:
  void addLegend(Viewer& viewer);
  void addProgress(Document& document, Viewer& viewer);

  std::vector<LegendEntry> legend_;
};

}  // namespace opdiff
