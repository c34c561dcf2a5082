#include "app/ui/pointer_anchor.h"

#include <QtGui/QMouseEvent>
#include <QtWidgets/QApplication>
#include <QtWidgets/QDockWidget>
#include <QtWidgets/QLayout>

#include "app/ui/pane_widget.h"

namespace opdiff {
namespace {

// So much of the pane must remain around the click.
constexpr int kClickMargin = 40;

Point pixelIn(const QWidget* pane, QPoint inWindow) {
  const QPoint pixel = pane->mapFrom(pane->window(), inWindow);
  return {1.0 * pixel.x(), 1.0 * pixel.y()};
}

}  // namespace

PointerAnchor::PointerAnchor(Viewer& viewer, QWidget* graphArea, QMainWindow* window)
    : QObject(window), viewer_(viewer), graphArea_(graphArea), window_(window), wait_(new QTimer(this)) {
  wait_->setObjectName("secondClick");
  wait_->setSingleShot(true);
  connect(wait_, &QTimer::timeout, this, [this] { afterWait_(); });
  for (PaneWidget* pane : graphArea->findChildren<PaneWidget*>()) pane->installEventFilter(this);
}

bool PointerAnchor::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseButtonRelease) return false;
  clickedPane_ = static_cast<QWidget*>(watched);
  click_ = clickedPane_->mapTo(window_, static_cast<QMouseEvent*>(event)->position().toPoint());
  QMetaObject::invokeMethod(this, [this] { clickedPane_ = nullptr; }, Qt::QueuedConnection);
  return false;
}

void PointerAnchor::setVisible(QDockWidget* dock, bool isVisible) {
  if (!isVisible) wait_->stop();
  if (dock->isHidden() != isVisible || wait_->isActive()) return;
  if (!isVisible || clickedPane_ == nullptr || !(wouldDisplaceClick(dock) || framesMap()))
    return change(dock, isVisible);
  afterWait_ = [this, dock] {
    change(dock, true);
    if (viewer_.isUpToDate()) showSelection(viewer_.camera(), *viewer_.scene(), viewer_.selectedBox());
  };
  wait_->start(QApplication::doubleClickInterval());
}

bool PointerAnchor::framesMap() const {
  return viewer_.isUpToDate() && viewer_.scene()->view.isMap && viewer_.camera().isFraming();
}

// The panes share the loss of width.
bool PointerAnchor::wouldDisplaceClick(QDockWidget* dock) const {
  const int taken = dock->testAttribute(Qt::WA_Resized) ? dock->width() : dock->sizeHint().width();
  const double share = 1 - (1.0 * taken / graphArea_->width());
  const bool isOnLeft = window_->dockWidgetArea(dock) == Qt::LeftDockWidgetArea;
  const double left = (isOnLeft ? taken : 0) + (share * clickedPane_->mapTo(graphArea_, QPoint()).x());
  const double x = pixelIn(graphArea_, click_).x;
  return (isOnLeft && x < left + kClickMargin) || x > left + (share * clickedPane_->width()) - kClickMargin;
}

void PointerAnchor::change(QDockWidget* dock, bool isVisible) {
  Camera& camera = viewer_.camera();
  const QWidget* pane = clickedPane_;
  // A camera that is framing would do so anew.
  if (pane != nullptr) camera.panBy({});
  const Point clicked = pane != nullptr ? camera.toScene(pixelIn(pane, click_)) : Point();
  dock->setVisible(isVisible);
  window_->layout()->activate();
  if (pane != nullptr) camera.panBy(pixelIn(pane, click_) - camera.toPixel(clicked));
}

}  // namespace opdiff
