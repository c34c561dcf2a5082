// Draws one pane of the scene through the shared camera, and turns mouse and touch input into actions on the workspace.
#pragma once

#include <QtWidgets/QWidget>
#include <optional>

#include "app/state/workspace.h"

namespace opdiff {

class PaneWidget : public QWidget {
  Q_OBJECT

 public:
  // `index` is the scene's pane that it shows.
  PaneWidget(Workspace& workspace, std::size_t index, QWidget* parent);

  // Both panes show what is hovered in either.
  void setHovered(BoxId box);

 Q_SIGNALS:
  // The pointer entered a box, or with kNone left it.
  void hovered(BoxId box);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  // Null if the scene has no such pane.
  const Pane* pane() const;
  const SceneBox* boxAt(QPointF pixel) const;
  ViewEdgeId edgeAt(QPointF pixel) const;
  bool isOnTriangle(const SceneBox& box, QPointF pixel) const;
  void click(QPointF pixel);
  QString toolTipOf(const SceneBox& box) const;

  Workspace& workspace_;
  Viewer& viewer_;
  std::size_t index_;
  BoxId hovered_ = kNone;
  std::optional<QPointF> pressedAt_;
  bool isDragging_ = false;
  // The last click opened or followed something, so a second one must not.
  bool clickActed_ = false;
};

}  // namespace opdiff
