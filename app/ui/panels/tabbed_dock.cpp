#include "app/ui/panels/tabbed_dock.h"

#include <QtGui/QAction>
#include <QtWidgets/QBoxLayout>
#include <QtWidgets/QStackedWidget>
#include <QtWidgets/QTabBar>

namespace opdiff {
namespace {

// Takes a share of the window that suits a small screen too.
class Pages : public QStackedWidget {
 public:
  using QStackedWidget::QStackedWidget;
  QSize sizeHint() const override {
    return {std::clamp(window()->width() / 5, std::min(usualWidth, window()->width() / 4), 360),
            isLow ? std::clamp(window()->height() / 4, 160, 260) : 400};
  }
  QSize minimumSizeHint() const override { return {200, 80}; }

  bool isLow = false;
  int usualWidth = 250;
};

}  // namespace

TabbedDock::TabbedDock(const QString& name, Workspace& workspace, std::function<bool()> isOfUse, QWidget* parent)
    : QDockWidget(parent),
      workspace_(workspace),
      isOfUse_(std::move(isOfUse)),
      tabs_(new QTabBar(this)),
      pages_(new Pages(this)) {
  setObjectName(name);
  setFeatures(DockWidgetMovable);
  tabs_->setDrawBase(false);
  tabs_->setExpanding(false);
  tabs_->setUsesScrollButtons(false);
  tabs_->setFocusPolicy(Qt::TabFocus);
  // The room beside the tabs is what the dock is dragged by.
  auto* title = new QWidget(this);
  auto* layout = new QHBoxLayout(title);
  layout->setContentsMargins({});
  layout->addWidget(tabs_);
  layout->addStretch(1);
  setTitleBarWidget(title);
  setWidget(pages_);
  connect(tabs_, &QTabBar::currentChanged, pages_, &QStackedWidget::setCurrentIndex);
  connect(tabs_, &QTabBar::tabBarClicked, this, [this] { isAsked_ = true; });
}

void TabbedDock::addPage(const QString& title, QWidget* page, const QAction* opener) {
  pages_->addWidget(page);
  tabs_->addTab(title);
  tabs_->updateGeometry();  // a hidden tab bar does not
  if (windowTitle().isEmpty()) setWindowTitle(title);
  tabs_->setAccessibleName(tr("%1 tabs").arg(windowTitle()));
  if (opener == nullptr) return;
  connect(opener, &QAction::triggered, this, [this, page] {
    bringUp(page);
    page->setFocus();
  });
}

void TabbedDock::addHeader(QWidget* header) {
  auto* layout = static_cast<QHBoxLayout*>(titleBarWidget()->layout());
  layout->setStretch(1, 0);
  layout->insertWidget(1, header, 1);
  static_cast<Pages*>(pages_)->isLow = true;
}

void TabbedDock::setUsualWidth(int width) { static_cast<Pages*>(pages_)->usualWidth = width; }

void TabbedDock::turnTo(QWidget* page) { tabs_->setCurrentIndex(pages_->indexOf(page)); }

void TabbedDock::bringUp(QWidget* page) {
  turnTo(page);
  if (workspace_.preferences.settings().hiddenPanels.contains(objectName()))
    workspace_.preferences.edit([this](Settings& settings) { settings.hiddenPanels.removeAll(objectName()); });
  isAsked_ = true;
  refresh();
}

void TabbedDock::followState(std::function<void(bool)> show) {
  show_ = std::move(show);
  connect(&workspace_, &Workspace::panelsFilled, this, &TabbedDock::refresh);
  connect(&workspace_, &Workspace::viewChanged, this, &TabbedDock::refresh);
  connect(&workspace_.finder, &Finder::queryChanged, this, &TabbedDock::refresh);
  connect(&workspace_.preferences, &Preferences::changed, this, &TabbedDock::refresh);
  refresh();
}

void TabbedDock::refresh() {
  const Viewer& viewer = workspace_.viewer;
  const bool isRefused = workspace_.preferences.settings().hiddenPanels.contains(objectName());
  const bool entersSummary = !std::exchange(wasOnSummary_, viewer.showsSummary()) && viewer.showsSummary();
  if (isRefused || entersSummary || viewer.viewed().isEmpty()) isAsked_ = false;
  const bool isWanted = !isRefused && (isAsked_ || isOfUse_());
  show_ ? show_(isWanted) : setVisible(isWanted);
}

}  // namespace opdiff
