// Picks a module for each side. It shows only while a file holds several.
#pragma once

#include <QtWidgets/QFrame>

#include "app/state/workspace.h"

class QComboBox;

namespace opdiff {

class ModuleBar : public QFrame {
 public:
  ModuleBar(Workspace& workspace, QWidget* parent);

 private:
  void refresh();

  Document& document_;
  Sided<QComboBox*> choosers_{};
};

}  // namespace opdiff
