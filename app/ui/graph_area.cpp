#include "app/ui/graph_area.h"

#include <QtCore/QCoreApplication>
#include <QtCore/QPointer>
#include <QtGui/QKeyEvent>
#include <QtWidgets/QFrame>
#include <QtWidgets/QMenu>
#include <QtWidgets/QScrollBar>

#include "app/state/view/instance_picture.h"
#include "app/ui/drawn_widget.h"
#include "app/ui/minimap.h"
#include "app/ui/pane_widget.h"
#include "app/ui/widget_makers.h"
#include "render/scene/legend.h"

namespace opdiff {
namespace {

constexpr double kPixelsPerKeyPress = 60;

// Only what can be done now.
QMenu* makeContextMenu(const Actions& actions, Side side, QWidget* parent) {
  auto* menu = new QMenu(parent);
  menu->setAttribute(Qt::WA_DeleteOnClose);
  const QList<QList<QAction*>> groups{actions.menu("node")->actions(),
                                      {actions["pair"], actions["unpair"]},
                                      actions.startingWith("copy-"),
                                      {actions[side == kBefore ? "paste-before" : "paste-after"]}};
  for (const QList<QAction*>& group : groups) {
    for (QAction* action : group) {
      if (action->isEnabled()) menu->addAction(action);
    }
    menu->addSeparator();
  }
  return menu;
}

// That of a chosen instance, or else the picture's.
Point sizeToShow(const Viewer& viewer) {
  const Scene& scene = *viewer.scene();
  const std::optional<PatchRef> patch = viewer.state().selection.patch;
  return patch && viewer.isCurrent() ? extentOfInstance(scene, *patch) : Point{scene.width, scene.height};
}

}  // namespace

GraphArea::GraphArea(Workspace& workspace, const Actions& actions, QWidget* parent)
    : QWidget(parent),
      workspace_(workspace),
      viewer_(workspace.viewer),
      scrollBar_(new QScrollBar(this)),
      divider_(new QFrame(this)) {
  setFocusPolicy(Qt::StrongFocus);
  divider_->setObjectName("divider");
  auto* both = new QWidget(this);
  QWidget* first = makeColumn(0, actions);
  second_ = makeColumn(1, actions);
  panes_ = tightLayout(both, {{first, 1}, {divider_}, {second_, 1}}, QBoxLayout::LeftToRight);
  tightLayout(this, {{both, 1}, {scrollBar_}}, QBoxLayout::LeftToRight);
  scrollBar_->setAccessibleName(tr("Scroll the graphs"));
  new Minimap(workspace, this);
  viewer_.setRoomGauge([area = QPointer(this)] {
    // A selection has just called up the inspector.
    QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    return area ? area->room() : kSlideRoom;
  });

  const QList<PaneWidget*> panes = findChildren<PaneWidget*>();
  for (const PaneWidget* source : panes) {
    for (const PaneWidget* target : panes) connect(source, &PaneWidget::hovered, target, &PaneWidget::setHovered);
  }
  connect(&workspace, &Workspace::sceneChanged, this, &GraphArea::followScene);
  connect(&workspace, &Workspace::viewChanged, this, [this] {
    if (viewer_.state().selection.patch && viewer_.isUpToDate()) arrangePanes();
  });
  connect(&viewer_.camera(), &Camera::moved, this, &GraphArea::followCamera);
  connect(scrollBar_, &QScrollBar::valueChanged, this, [this](int top) {
    Camera& camera = viewer_.camera();
    camera.panBy({0, (camera.visibleArea().y - top) * camera.zoom()});
  });
}

QWidget* GraphArea::makeColumn(std::size_t index, const Actions& actions) {
  auto* column = new QWidget(this);
  const auto drawOwnCaption = [this, index](const Rect& area, Canvas& canvas) {
    const Scene* scene = viewer_.scene().get();
    if (scene != nullptr && index < scene->panes.size()) {
      drawCaption(captionOf(*scene, scene->panes[index]), area, workspace_.preferences.theme(), canvas);
    }
  };
  auto* pane = new PaneWidget(workspace_, index, column);
  pane->setAccessibleName(index == 0 ? tr("Graph before") : tr("Graph after"));
  pane->setContextMenuPolicy(Qt::CustomContextMenu);
  connect(pane, &QWidget::customContextMenuRequested, this, [pane, index, &actions](QPoint place) {
    makeContextMenu(actions, index == 0 ? kBefore : kAfter, pane)->popup(pane->mapToGlobal(place));
  });
  tightLayout(column, {{new DrawnWidget(kPaneCaptionHeight, drawOwnCaption, column)}, {pane, 1}});
  return column;
}

void GraphArea::followScene() {
  const Scene* scene = viewer_.scene().get();
  const std::size_t count = scene != nullptr ? scene->panes.size() : 0;
  divider_->setVisible(count == 2);
  second_->setVisible(count == 2);
  // A fold that opens changes the picture's shape too, but must not turn the panes round under the pointer.
  const ViewState& state = viewer_.state();
  const decltype(arranged_) shown{viewer_.viewed().modules[kBefore].get(),
                                  state.view.graphs,
                                  state.view.coverage,
                                  state.view.focus,
                                  state.arrangement,
                                  count};
  if (std::exchange(arranged_, shown) != shown || state.selection.patch) arrangePanes();
  // The camera needs the panes' new size before it moves.
  layout()->activate();
  panes_->activate();
  update();
}

Point GraphArea::room() const {
  return {1.0 * width() - scrollBar_->sizeHint().width(), 1.0 * height() - kPaneCaptionHeight};
}

void GraphArea::arrangePanes() {
  const Scene* scene = viewer_.scene().get();
  const bool isStacked = scene != nullptr && scene->arrangement(room(), sizeToShow(viewer_)) == Arrangement::kStacked;
  panes_->setDirection(isStacked ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
  divider_->setMinimumSize(1, 1);
  divider_->setMaximumSize(isStacked ? QSize(QWIDGETSIZE_MAX, 1) : QSize(1, QWIDGETSIZE_MAX));
}

// Only with the window, and not as a panel comes or goes beside the panes.
void GraphArea::resizeEvent(QResizeEvent* /*event*/) {
  if (std::exchange(windowSize_, window()->size()) != window()->size()) arrangePanes();
}

void GraphArea::followCamera() {
  const Rect visible = viewer_.camera().visibleArea();
  const QSignalBlocker onlyFollowing(scrollBar_);
  scrollBar_->setRange(0, static_cast<int>(std::max(0.0, viewer_.camera().sceneBounds().height - visible.height)));
  scrollBar_->setPageStep(static_cast<int>(visible.height));
  scrollBar_->setSingleStep(static_cast<int>(kPixelsPerKeyPress / viewer_.camera().zoom()));
  scrollBar_->setValue(static_cast<int>(visible.y));
}

void GraphArea::keyPressEvent(QKeyEvent* event) {
  Camera& camera = viewer_.camera();
  const double page = 0.9 * camera.visibleArea().height * camera.zoom();
  // The arrows move the selection if there is one, and else the camera.
  const auto move = [&](Arrow direction, Point pixels) {
    viewer_.selectedBox() != kNone ? workspace_.boxes.stepSelection(direction) : camera.panBy(pixels);
  };
  switch (event->key()) {
    case Qt::Key_Left: return move(Arrow::kLeft, {kPixelsPerKeyPress, 0});
    case Qt::Key_Right: return move(Arrow::kRight, {-kPixelsPerKeyPress, 0});
    case Qt::Key_Up: return move(Arrow::kUp, {0, kPixelsPerKeyPress});
    case Qt::Key_Down: return move(Arrow::kDown, {0, -kPixelsPerKeyPress});
    case Qt::Key_PageUp: return camera.panBy({0, page});
    case Qt::Key_PageDown: return camera.panBy({0, -page});
    case Qt::Key_Home: return scrollBar_->setValue(0);
    case Qt::Key_End: return scrollBar_->setValue(scrollBar_->maximum());
    case Qt::Key_Escape: return workspace_.boxes.select(kNone, kBefore);
    default: QWidget::keyPressEvent(event);
  }
}

}  // namespace opdiff
