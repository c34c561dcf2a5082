#include "app/ui/pane_widget.h"

#include <QtGui/QPainter>
#include <QtGui/QtEvents>
#include <QtWidgets/QApplication>
#include <QtWidgets/QToolTip>
#include <cmath>

#include "core/view/label.h"
#include "render/scene/far_titles.h"
#include "render/scene/painter_canvas.h"

namespace opdiff {
namespace {

constexpr double kZoomPerNotch = 1.25;
constexpr double kNotch = 120;
constexpr double kEdgeTolerance = 5;
constexpr double kTriangleSize = 24;
constexpr std::size_t kMostNamesInToolTip = 12;

Point toPoint(QPointF point) { return {point.x(), point.y()}; }

void drawCornerLabel(const std::string& text, const Theme& theme, Canvas& canvas) {
  if (text.empty()) return;
  canvas.box({6.5, 6.5, textWidth(Font::kTitle, text) + 16, 22}, 6, {theme.background, theme.rule});
  canvas.text({14.5, 22}, text, Font::kTitle, theme.faintText);
}

}  // namespace

PaneWidget::PaneWidget(Workspace& workspace, std::size_t index, QWidget* parent)
    : QWidget(parent), workspace_(workspace), viewer_(workspace.viewer), index_(index) {
  setMouseTracking(true);
  setFocusPolicy(Qt::ClickFocus);
  connect(&workspace.preferences, &Preferences::changed, this, qOverload<>(&QWidget::update));
  setAttribute(Qt::WA_OpaquePaintEvent);
  connect(&viewer_.camera(), &Camera::moved, this, qOverload<>(&QWidget::update));
  connect(&workspace, &Workspace::viewChanged, this, qOverload<>(&QWidget::update));
  connect(&workspace, &Workspace::sceneChanged, this, [this] { setHovered(kNone); });
}

const Pane* PaneWidget::pane() const {
  const Scene* scene = viewer_.scene().get();
  return scene != nullptr && index_ < scene->panes.size() ? &scene->panes[index_] : nullptr;
}

const SceneBox* PaneWidget::boxAt(QPointF pixel) const {
  if (pane() == nullptr) return nullptr;
  const Point point = viewer_.camera().toScene(toPoint(pixel), index_);
  const SceneBox* box = pane()->boxAt(point);
  // Below its head, a frame is the background of what it holds.
  const bool isBackground =
      box != nullptr && box->appearance.shape == Shape::kFrame && point.y > box->rect.y + heightOf(box->appearance);
  return isBackground ? nullptr : box;
}

ViewEdgeId PaneWidget::edgeAt(QPointF pixel) const {
  const Camera& camera = viewer_.camera();
  if (pane() == nullptr || camera.zoom() < kZoomForShapes) return kNone;
  return viewer_.scene()->edgeAt(*pane(), camera.toScene(toPoint(pixel), index_), kEdgeTolerance / camera.zoom());
}

bool PaneWidget::isOnTriangle(const SceneBox& box, QPointF pixel) const {
  const Point point = viewer_.camera().toScene(toPoint(pixel), index_);
  return box.appearance.canToggle && point.x < box.rect.x + kTriangleSize && point.y < box.rect.y + kTriangleSize;
}

void PaneWidget::setHovered(BoxId box) {
  hovered_ = box;
  update();
}

void PaneWidget::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  DrawOptions options = viewer_.drawOptions(workspace_.preferences.theme());
  painter.fillRect(rect(), QColor::fromRgba(options.theme.background));
  if (pane() == nullptr) return;
  options.hovered = hovered_;
  const Camera& camera = viewer_.camera();
  const Rect area = camera.visibleArea(index_);
  painter.save();
  painter.scale(camera.zoom(), camera.zoom());
  PainterCanvas canvas(painter);
  // On a half pixel, one-point lines are sharp at 100%. On a dense screen they cover whole pixels as they are.
  const double density = devicePixelRatioF();
  const auto snapped = [&](double corner) {
    return (std::fmod(density, 2) / 2 - std::round(corner * camera.zoom() * density)) / (camera.zoom() * density);
  };
  canvas.setOrigin({snapped(area.x), snapped(area.y)});
  drawPane(*viewer_.scene(), *pane(), area, options, canvas);
  if (camera.isFraming() && camera.zoom() >= kZoomForAllText) fadeCutBoxes(*pane(), area, options, canvas);
  painter.restore();
  PainterCanvas pixels(painter);
  drawFarTitles(farTitlesOf(*viewer_.scene(), *pane(), area, camera.zoom(), options.ringed), options.theme, pixels);
  // From farther off, a frame's title keeps in view by itself.
  if (camera.zoom() >= kZoomForShapes) drawCornerLabel(unseenFramesText(*pane(), area), options.theme, pixels);
}

void PaneWidget::resizeEvent(QResizeEvent* /*event*/) {
  if (index_ == 0) viewer_.camera().setViewport(width(), height());
}

bool PaneWidget::event(QEvent* event) {
  if (event->type() == QEvent::NativeGesture) {
    const auto* gesture = static_cast<QNativeGestureEvent*>(event);
    if (gesture->gestureType() == Qt::ZoomNativeGesture)
      viewer_.camera().zoomAt(toPoint(gesture->position()), 1 + gesture->value());
    return true;
  }
  if (event->type() == QEvent::ToolTip) {
    const auto* help = static_cast<QHelpEvent*>(event);
    const SceneBox* box = boxAt(help->pos());
    QToolTip::showText(help->globalPos(), box != nullptr ? toolTipOf(*box) : QString(), this);
    return true;
  }
  return QWidget::event(event);
}

QString PaneWidget::toolTipOf(const SceneBox& box) const {
  const Scene& scene = *viewer_.scene();
  const std::vector<BoxId> boxes = isTag(box.appearance.shape) ? scene.farEndsOf(*pane(), box) : std::vector{box.box};
  QStringList lines;
  for (const BoxId id : std::span(boxes).first(std::min(boxes.size(), kMostNamesInToolTip))) {
    const ViewBox& own = scene.view.boxes[id];
    lines
        << QString::fromStdString(shortNameOf(scene.view, own, latestSide(own.sides & pane()->sides))).toHtmlEscaped();
  }
  if (boxes.size() > kMostNamesInToolTip) lines << tr("and %1 more").arg(boxes.size() - kMostNamesInToolTip);
  return "<p style='white-space:pre'>" + lines.join("<br>") + "</p>";
}

void PaneWidget::wheelEvent(QWheelEvent* event) {
  Camera& camera = viewer_.camera();
  const bool isTouchpad = event->deviceType() == QInputDevice::DeviceType::TouchPad;
  const bool scrolls = event->modifiers() == Qt::ShiftModifier || event->angleDelta().y() == 0 ||
                       (isTouchpad && event->modifiers() != Qt::ControlModifier);
  if (scrolls) {
    camera.panBy(toPoint(event->pixelDelta().isNull() ? event->angleDelta() : event->pixelDelta()));
  } else {
    camera.zoomAt(toPoint(event->position()), std::pow(kZoomPerNotch, event->angleDelta().y() / kNotch));
  }
}

void PaneWidget::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::BackButton) return workspace_.navigator.retrace(History::kBack);
  if (event->button() == Qt::ForwardButton) return workspace_.navigator.retrace(History::kForward);
  if (event->button() != Qt::RightButton) {
    pressedAt_ = event->position();
  } else if (pane() != nullptr) {
    const SceneBox* box = boxAt(event->position());
    workspace_.boxes.select(box != nullptr ? box->box : kNone, latestSide(pane()->sides));
  }
}

void PaneWidget::mouseMoveEvent(QMouseEvent* event) {
  if (pressedAt_) {
    const QPointF moved = event->position() - *pressedAt_;
    if (!isDragging_ && moved.manhattanLength() < QApplication::startDragDistance() / 2.0) return;
    isDragging_ = true;
    pressedAt_ = event->position();
    setCursor(Qt::ClosedHandCursor);
    viewer_.camera().panBy(toPoint(moved));
    return;
  }
  const SceneBox* box = boxAt(event->position());
  const bool isOnLink = box != nullptr ? isTag(box->appearance.shape) || isOnTriangle(*box, event->position())
                                       : edgeAt(event->position()) != kNone;
  setCursor(isOnLink ? Qt::PointingHandCursor : Qt::ArrowCursor);
  if (const BoxId id = box != nullptr ? box->box : kNone; id != hovered_) Q_EMIT hovered(id);
}

void PaneWidget::mouseReleaseEvent(QMouseEvent* event) {
  const bool isClick = pressedAt_ && !isDragging_ && event->button() == Qt::LeftButton;
  pressedAt_.reset();
  isDragging_ = false;
  unsetCursor();
  if (isClick && pane() != nullptr) click(event->position());
}

void PaneWidget::click(QPointF pixel) {
  const SceneBox* box = boxAt(pixel);
  const Side side = latestSide(pane()->sides);
  const std::vector<BoxId> farEnds =
      box != nullptr && isTag(box->appearance.shape) ? viewer_.scene()->farEndsOf(*pane(), *box) : std::vector<BoxId>();
  const bool toggles = box != nullptr && isOnTriangle(*box, pixel);
  clickActed_ = toggles || farEnds.size() == 1;
  if (farEnds.size() == 1) return workspace_.navigator.goTo(farEnds.front(), side);
  if (const ViewEdgeId edge = box == nullptr ? edgeAt(pixel) : kNone; edge != kNone)
    return viewer_.select(kNone, side, edge);
  workspace_.boxes.select(box != nullptr ? box->box : kNone, side);
  if (toggles) workspace_.boxes.toggle(box->box);
}

void PaneWidget::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) return mousePressEvent(event);
  const SceneBox* box = boxAt(event->position());
  if (box == nullptr || clickActed_) return;
  if (viewer_.scene()->view.boxes[box->box].kind == BoxKind::kFold) {
    workspace_.boxes.toggle(box->box);
  } else {
    workspace_.navigator.enterCallee(box->box, latestSide(pane()->sides));
  }
}

void PaneWidget::leaveEvent(QEvent* /*event*/) {
  if (hovered_ != kNone) Q_EMIT hovered(kNone);
}

}  // namespace opdiff
