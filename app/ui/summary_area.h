// The summary as a page of the window. Each of its links is a button without a face, and so has the pointer, the keys
// and a name for screen readers as any other.
#pragma once

#include <QtWidgets/QScrollArea>
#include <optional>

#include "app/state/workspace.h"
#include "render/summary/summary_page.h"

namespace opdiff {

class SummaryArea : public QScrollArea {
 public:
  SummaryArea(Workspace& workspace, QWidget* parent);

 protected:
  void resizeEvent(QResizeEvent* event) override;

 private:
  class Sheet;
  class LinkButton;

  void followDivergence();
  void layOut();
  void placeLinks();

  Workspace& workspace_;
  // It is known only once the runs have been compared pass by pass, which the summary does not wait for.
  std::string divergence_;
  std::optional<SummaryPage> page_;
  // Pixels per point.
  double zoom_ = 1;
  QWidget* sheet_;
  // The first are those of the page's links, and the rest are hidden.
  std::vector<LinkButton*> links_;
};

}  // namespace opdiff
