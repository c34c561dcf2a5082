// Assembles the window. The state lives in the Document and the Viewer.
#pragma once

#include <QtWidgets/QMainWindow>

#include "app/state/viewer.h"

namespace opdiff {

class MainWindow : public QMainWindow {
 public:
  // Both must outlive it.
  MainWindow(Document& document, Viewer& viewer);
};

// Gives the application opdiff's style, font and icon.
void applyAppearance();

}  // namespace opdiff
