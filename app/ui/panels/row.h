// One line of a panel's list, and how it is drawn.
#pragma once

#include <QtCore/QStringList>
#include <optional>

#include "render/scene/box_appearance.h"

class QFont;
class QPainter;
class QRect;

namespace opdiff {

// All text is plain.
struct Row {
  enum class Style : std::uint8_t {
    kPlain,
    kWrapped,  // the title takes up to three lines
    kName,     // a title that is too long keeps its end
    kFaint,
    kHeading,
    kError,
  };

  Style style = Style::kPlain;
  // In bold before the title: "12 ×".
  QString lead;
  QString title;
  // Faint, at the right.
  QString trailing;
  // Of equal width, at the right.
  QStringList columns;
  // A faint second line.
  std::optional<QString> detail;
  // A node's, as a glyph before the title.
  NodeStatus status = NodeStatus::kSame;
  // Where set, there is room for a dot before the title, which is drawn if it is true.
  std::optional<bool> dot;
  // A bar along the bottom, from 0 to 1.
  std::optional<double> bar;
  QString toolTip;
  // If it is set, the lead is an amount, and stands at the right of so many pixels.
  int leadWidth = 0;
  // A bar in the bottom right corner, from −1 to 1. One below 0 is drawn hollow.
  std::optional<double> gauge;
  // Faint, after the title, as far as there is room.
  QString aside;
};

// How the row stands in its list.
struct RowState {
  // How many rows it lies in.
  int depth = 0;
  // Absent unless it has children.
  std::optional<bool> isExpanded;
  bool isCurrent = false;
  bool isHovered = false;
};

int heightOf(const Row& row, const RowState& state, const QFont& font, int width);
void paintRow(const Row& row, const RowState& state, const QRect& rect, const Theme& theme, QPainter& painter);

}  // namespace opdiff
