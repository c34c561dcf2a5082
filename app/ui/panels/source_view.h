// One side's text. It draws only the lines in view, so a file's size plays no part. A click selects a line's node.
#pragma once

#include <QtWidgets/QAbstractScrollArea>

#include "app/state/workspace.h"

namespace opdiff {

class SourceView : public QAbstractScrollArea {
 public:
  SourceView(Workspace& workspace, Side side, QWidget* parent);

  // Those of the selected node.
  LineRange markedLines() const { return marked_; }

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void showEvent(QShowEvent* event) override;

 private:
  // A line as it is wrapped.
  struct Paragraph {
    std::size_t line = 0;
    int top = 0;
    QStringList rows;
  };

  std::vector<Paragraph> visibleParagraphs() const;
  int gutterWidth() const;
  void followSelection();

  Workspace& workspace_;
  Side side_;
  // What `marked_` was found in.
  const SourceText* source_ = nullptr;
  LineRange marked_;
};

}  // namespace opdiff
