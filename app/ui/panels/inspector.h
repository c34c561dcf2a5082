// Shows the selection's details or, with nothing selected, the comparison as a whole.
#pragma once

#include <QtWidgets/QTextBrowser>
#include <set>
#include <vector>

#include "app/state/workspace.h"

namespace opdiff {

class Inspector : public QTextBrowser {
 public:
  Inspector(Workspace& workspace, QWidget* parent);

 protected:
  bool event(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  void refresh();

  Workspace& workspace_;
  Selection shown_;
  int writtenWidth_ = 0;
  QString html_;
  std::vector<std::function<void()>> links_;
  std::set<QString> unfolded_;
};

}  // namespace opdiff
