// The text of each side's file, linked with the selection both ways.
#pragma once

#include <QtWidgets/QSplitter>

#include "app/state/workspace.h"

namespace opdiff {

class SourcePanel : public QSplitter {
 public:
  SourcePanel(Workspace& workspace, QWidget* parent);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  Workspace& workspace_;
};

}  // namespace opdiff
