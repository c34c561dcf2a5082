#include "app/ui/panels/inspector.h"

#include <QtGui/QKeyEvent>
#include <QtWidgets/QScrollBar>

#include "app/ui/panels/inspector_pages.h"

namespace opdiff {
namespace {

// Both of the page's, and the scroll bar.
constexpr int kMargins = 35;

}  // namespace

Inspector::Inspector(Workspace& workspace, QWidget* parent) : QTextBrowser(parent), workspace_(workspace) {
  setAccessibleName(tr("Inspector"));
  setOpenLinks(false);
  setAcceptDrops(false);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  document()->setDocumentMargin(12);
  connect(&workspace, &Workspace::viewChanged, this, &Inspector::refresh);
  connect(&workspace, &Workspace::sceneChanged, this, &Inspector::refresh);
  connect(&workspace, &Workspace::costsChanged, this, &Inspector::refresh);
  connect(&workspace, &Workspace::shownCostsChanged, this, &Inspector::refresh);
  connect(&workspace.blame, &Blame::changed, this, &Inspector::refresh);
  connect(&workspace.preferences, &Preferences::changed, this, &Inspector::refresh);
  connect(this, &QTextBrowser::anchorClicked, this, [this](const QUrl& url) {
    // Whoever is reading it must not lose it to a link that selects nothing.
    Q_EMIT workspace_.inspectorWanted();
    // A copy, since following it writes another page.
    if (const std::size_t index = url.fragment().toULongLong(); index < links_.size()) {
      const std::function<void()> follow = links_[index];
      follow();
    }
    refresh();
  });
}

bool Inspector::event(QEvent* event) {
  // Ctrl+C is also the shortcut for copying the node's text.
  const bool copies = event->type() == QEvent::ShortcutOverride && textCursor().hasSelection() &&
                      static_cast<QKeyEvent*>(event)->matches(QKeySequence::Copy);
  if (copies) event->accept();
  return copies || QTextBrowser::event(event);
}

void Inspector::resizeEvent(QResizeEvent* event) {
  QTextBrowser::resizeEvent(event);
  if (std::exchange(writtenWidth_, width()) != width()) refresh();
}

void Inspector::refresh() {
  const Selection& selection = workspace_.viewer.state().selection;
  PageWriter page(workspace_, unfolded_, width() - kMargins, font());
  writeInspectorPage(workspace_, page);
  links_ = page.actions();
  if (std::exchange(html_, page.html()) == page.html()) return;
  const int scroll = std::exchange(shown_, selection) == selection ? verticalScrollBar()->value() : 0;
  setHtml(html_);
  verticalScrollBar()->setValue(scroll);
}

}  // namespace opdiff
