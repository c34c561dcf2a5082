#include "app/ui/minimap.h"

#include <QtGui/QMouseEvent>
#include <QtGui/QPainter>

#include "render/scene/draw_box.h"

namespace opdiff {
namespace {

constexpr QSize kLargest{84, 160};
constexpr QSize kSmallest{48, 48};
constexpr int kInset = 5;
constexpr int kGapToEdge = 8;
constexpr int kScrollBarWidth = 11;

QRectF atLeast(QRectF rect, double width, double height) {
  const QPointF centre = rect.center();
  rect.setSize(rect.size().expandedTo({width, height}));
  rect.moveCenter(centre);
  return rect;
}

}  // namespace

Minimap::Minimap(Workspace& workspace, QWidget* parent) : QWidget(parent), workspace_(workspace) {
  setAccessibleName(tr("Minimap"));
  setCursor(Qt::PointingHandCursor);
  hide();
  parent->installEventFilter(this);
  const auto redraw = [this] {
    picture_ = {};
    place();
  };
  connect(&workspace, &Workspace::sceneChanged, this, redraw);
  connect(&workspace.preferences, &Preferences::changed, this, redraw);
  connect(&workspace.viewer.camera(), &Camera::moved, this, &Minimap::place);
}

bool Minimap::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) place();
  return false;
}

void Minimap::place() {
  const Scene* scene = workspace_.viewer.scene().get();
  const Rect visible = workspace_.viewer.camera().visibleArea();
  const bool isNeeded = scene != nullptr && (scene->width > visible.width + 1 || scene->height > visible.height + 1);
  setVisible(isNeeded && !workspace_.viewer.camera().needsCorner() && workspace_.preferences.settings().showsMinimap);
  if (!isNeeded) return;
  const QSize size =
      QSizeF(scene->width, scene->height).scaled(kLargest, Qt::KeepAspectRatio).toSize().expandedTo(kSmallest);
  const QPoint corner(parentWidget()->width() - kScrollBarWidth - kGapToEdge - size.width(),
                      parentWidget()->height() - kGapToEdge - size.height());
  setGeometry({corner, size});
  raise();
  update();
}

QRectF Minimap::toMap(const Rect& rect) const {
  const Scene& scene = *workspace_.viewer.scene();
  const double across = (width() - 2 * kInset) / scene.width;
  const double down = (height() - 2 * kInset) / scene.height;
  return {kInset + rect.x * across, kInset + rect.y * down, rect.width * across, rect.height * down};
}

void Minimap::drawScene() {
  const Theme theme = workspace_.preferences.theme();
  picture_ = QPixmap(size() * devicePixelRatioF());
  picture_.setDevicePixelRatio(devicePixelRatioF());
  picture_.fill(Qt::transparent);
  QPainter painter(&picture_);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QColor::fromRgba(theme.rule));
  painter.setBrush(QColor::fromRgba(theme.panel));
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
  painter.setRenderHint(QPainter::Antialiasing, false);

  // The changes come last, and each pixel is painted once for each colour role.
  std::vector<ColorRole> painted(static_cast<std::size_t>(width()) * height(), ColorRole::kSame);
  for (const bool changes : {false, true}) {
    for (const Pane& pane : workspace_.viewer.scene()->panes) {
      for (const SceneBox& box : pane.boxes) {
        const ColorRole colorRole = std::max(box.appearance.colorRole, ColorRole::kQuiet);
        if (isChange(colorRole) != changes || box.appearance.shape == Shape::kFrame ||
            box.appearance.shape == Shape::kCaption)
          continue;
        const QRectF mark = atLeast(toMap(box.rect), changes ? 6 : 1, changes ? 2 : 1);
        ColorRole& cover = painted[static_cast<int>(mark.center().y()) * width() + static_cast<int>(mark.center().x())];
        if (cover >= colorRole) continue;
        cover = colorRole;
        const Color plain = colorFromAfar(box.appearance, mixed(theme.panel, theme.text, 20), theme);
        painter.fillRect(mark, QColor::fromRgba(changes ? theme[colorRole].outline : plain));
      }
    }
  }
}

void Minimap::paintEvent(QPaintEvent* /*event*/) {
  if (!workspace_.viewer.scene()) return;
  if (picture_.size() != size() * devicePixelRatioF()) drawScene();
  QPainter painter(this);
  painter.drawPixmap(0, 0, picture_);
  QColor accent = QColor::fromRgba(workspace_.preferences.theme().accent);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(accent);
  accent.setAlpha(36);
  painter.setBrush(accent);
  const QRectF inView = atLeast(toMap(workspace_.viewer.camera().visibleArea()), 5, 5);
  painter.drawRoundedRect(inView & QRectF(rect()).adjusted(1.5, 1.5, -1.5, -1.5), 2, 2);
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
  Camera& camera = workspace_.viewer.camera();
  const Rect& scene = camera.sceneBounds();
  const QRectF map = toMap(scene);
  const QPointF at = event->position() - map.topLeft();
  camera.lookAt({std::clamp(at.x() / map.width(), 0.0, 1.0) * scene.width,
                 std::clamp(at.y() / map.height(), 0.0, 1.0) * scene.height},
                camera.zoom());
}

}  // namespace opdiff
