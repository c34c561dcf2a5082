// The modules of the open dump, and the passes of one with what each changed. For two runs: how far apart they are.
#pragma once

#include <QtCore/QTimer>

#include "app/ui/menus/actions.h"
#include "app/ui/panels/row_list.h"

class QComboBox;
class QLabel;
class QToolButton;

namespace opdiff {

class PassesPanel : public QWidget {
 public:
  PassesPanel(Workspace& workspace, const Actions& actions, QWidget* parent);

 private:
  void listModules();
  void listRows();
  Row rowAt(std::size_t index) const;
  void choose(std::size_t row);

  Workspace& workspace_;
  PassSelector& passes_;
  QComboBox* modules_;
  QLabel* verdict_;
  QToolButton* parting_;
  QToolButton* unchanged_;
  QLabel* footnote_;
  RowList* list_;
  QStringList moduleTexts_;
  // Those that are listed.
  std::vector<std::size_t> rows_;
  std::vector<std::size_t> touched_;
  std::int64_t largestChange_ = 0;
  // The row that was last scrolled to.
  std::size_t shownRow_ = kNoStep;
  // Summaries can come by the thousand a second.
  QTimer listDelay_;
};

}  // namespace opdiff
