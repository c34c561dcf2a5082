#include "app/ui/inspector.h"

#include "app/ui/inspector_page.h"

namespace opdiff {
namespace {

InspectorPage pageFor(const Viewer& viewer) {
  const Subject& subject = viewer.contents().subject;
  const Theme theme = themeFor(viewer.state().palette);
  if (subject.isEmpty()) return {};
  if (viewer.state().selectedNode) return nodePage(subject, *viewer.state().selectedNode, theme);
  if (viewer.selectedBox() == kNone) return overviewPage(subject, theme);
  return foldPage(viewer.scene()->view, viewer.scene()->view.boxes[viewer.selectedBox()], theme);
}

}  // namespace

Inspector::Inspector(Viewer& viewer, QWidget* parent) : QTextBrowser(parent), viewer_(viewer) {
  setAccessibleName(tr("Inspector"));
  setFrameShape(QFrame::NoFrame);
  setOpenLinks(false);
  setAcceptDrops(false);
  setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  document()->setDocumentMargin(12);
  connect(&viewer, &Viewer::stateChanged, this, &Inspector::refresh);
  connect(&viewer, &Viewer::sceneChanged, this, &Inspector::refresh);
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) {
    if (const std::size_t index = url.fragment().toULongLong(); index < links_.size()) viewer_.goTo(links_[index]);
  });
}

void Inspector::refresh() {
  InspectorPage page = pageFor(viewer_);
  links_ = std::move(page.links);
  // Setting the same page again would scroll it back to the top.
  if (std::exchange(html_, page.html) != page.html) setHtml(html_);
}

}  // namespace opdiff
