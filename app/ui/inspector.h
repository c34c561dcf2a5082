// Shows the selection's details or, with nothing selected, what changed overall.
#pragma once

#include <QtWidgets/QTextBrowser>
#include <vector>

#include "app/state/viewer.h"

namespace opdiff {

class Inspector : public QTextBrowser {
 public:
  Inspector(Viewer& viewer, QWidget* parent);

  QSize sizeHint() const override { return {340, 400}; }

 private:
  void refresh();

  Viewer& viewer_;
  QString html_;
  std::vector<NodeRef> links_;
};

}  // namespace opdiff
