#include "app/ui/panels/row.h"

#include <QtGui/QPainter>
#include <QtGui/QTextLayout>

#include "render/scene/draw_box.h"
#include "render/scene/painter_canvas.h"

namespace opdiff {
namespace {

constexpr int kSideMargin = 12;
constexpr int kPadding = 4;
constexpr int kTextHeight = 16;
constexpr int kBarRoom = 6;
constexpr int kGap = 6;
constexpr int kMarkRoom = 13;
constexpr int kLeastLeadWidth = 26;
constexpr int kColumnWidth = 48;
constexpr int kGaugeWidth = 48;
constexpr int kDepthStep = 10;
constexpr qsizetype kMostLines = 3;

QFont bold(QFont font) {
  font.setWeight(QFont::DemiBold);
  return font;
}

// Where the parts of a row go, from its left edge.
struct Places {
  int mark = kSideMargin;
  int lead = 0;
  int title = 0;
  int titleWidth = 0;
};

Places placesOf(const Row& row, const RowState& state, const QFont& font, int width) {
  Places places;
  // However deep it lies, a row keeps room for its title.
  places.mark += std::min(state.depth * kDepthStep, width / 3);
  places.lead = places.mark + (state.depth > 0 || state.isExpanded || row.dot ? kMarkRoom : 0);
  if (row.status != NodeStatus::kSame) places.lead += kMarkRoom + kGap;
  places.title = places.lead;
  if (!row.lead.isEmpty())
    places.title +=
        std::max({kLeastLeadWidth, row.leadWidth, QFontMetrics(bold(font)).horizontalAdvance(row.lead)}) + kGap;
  const int trailing =
      row.trailing.isEmpty() ? 0 : std::min(width / 2, QFontMetrics(font).horizontalAdvance(row.trailing)) + kGap;
  places.titleWidth =
      std::max(20, width - kSideMargin - places.title - trailing - kColumnWidth * static_cast<int>(row.columns.size()));
  return places;
}

QStringList titleLines(const Row& row, const QFont& font, int width) {
  const QFontMetrics metrics(font);
  if (row.style != Row::Style::kWrapped) {
    return {metrics.elidedText(row.title,
                               row.style == Row::Style::kName ? Qt::ElideLeft
                               : row.columns.isEmpty()        ? Qt::ElideRight
                                                              : Qt::ElideMiddle,
                               width)};
  }
  QTextLayout layout(row.title, font);
  QTextOption option;
  option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  layout.setTextOption(option);
  QStringList lines;
  layout.beginLayout();
  for (QTextLine line = layout.createLine(); line.isValid() && lines.size() < kMostLines; line = layout.createLine()) {
    line.setLineWidth(width);
    lines << (lines.size() + 1 < kMostLines
                  ? row.title.mid(line.textStart(), line.textLength())
                  : metrics.elidedText(row.title.mid(line.textStart()), Qt::ElideRight, width));
  }
  layout.endLayout();
  return lines;
}

void paintMarks(const Row& row, const RowState& state, const QRect& rect, const Places& places, const Theme& theme,
                QPainter& painter) {
  PainterCanvas canvas(painter);
  canvas.setOrigin({1.0 * rect.x(), 1.0 * rect.y()});
  if (state.isCurrent || state.isHovered) {
    canvas.box({5, 0, rect.width() - 10.0, 1.0 * rect.height()}, 5,
               {state.isCurrent ? theme.accentFill : mixed(theme.panel, theme.text, 6)});
  }
  constexpr double kMiddle = kPadding + kTextHeight / 2.0;
  const double left = places.mark;
  if (state.isExpanded) {
    canvas.polygon(*state.isExpanded
                       ? std::array<Point, 3>{{{left, kMiddle - 3}, {left + 8, kMiddle - 3}, {left + 4, kMiddle + 3}}}
                       : std::array<Point, 3>{{{left + 1, kMiddle - 4}, {left + 7, kMiddle}, {left + 1, kMiddle + 4}}},
                   theme.faintText);
  }
  if (row.dot.value_or(false)) canvas.box({left, kMiddle - 3.5, 7, 7}, 3.5, {theme.accent});
  if (row.bar.value_or(0) > 0) {
    const double room = rect.width() - kSideMargin - places.title;
    canvas.box({1.0 * places.title, rect.height() - kPadding - 4.0, std::max(4.0, *row.bar * room), 3}, 1.5,
               {mixed(theme.panel, theme.text, 45)});
  }
  if (const double share = row.gauge.value_or(0); share != 0) {
    const Color amber = themeFor(Palette::kClassic, theme.isDark)[ColorRole::kHoldsChanges].outline;
    const double length = std::max(3.0, std::abs(share) * kGaugeWidth);
    canvas.box({rect.width() - kSideMargin - length, rect.height() - 4.5, length, 3}, 1.5,
               {share > 0 ? amber : kNoColor, amber});
  }
  if (row.status != NodeStatus::kSame)
    drawGlyph(glyphOf(row.status), {places.lead - kGap - kMarkRoom / 2.0, kMiddle},
              theme[colorRoleOf(row.status, kAfter)].strong, theme, canvas);
}

}  // namespace

int heightOf(const Row& row, const RowState& state, const QFont& font, int width) {
  const qsizetype lines = row.style == Row::Style::kWrapped
                              ? titleLines(row, font, placesOf(row, state, font, width).titleWidth).size()
                              : 1;
  return 2 * kPadding + kTextHeight * static_cast<int>(std::max<qsizetype>(1, lines) + (row.detail ? 1 : 0)) +
         (row.bar ? kBarRoom : 0);
}

void paintRow(const Row& row, const RowState& state, const QRect& rect, const Theme& theme, QPainter& painter) {
  const QFont font = painter.font();
  const Places places = placesOf(row, state, font, rect.width());
  paintMarks(row, state, rect, places, theme, painter);
  int top = rect.y() + kPadding;
  const auto write = [&](const QString& text, int left, int width, Color color, Qt::Alignment alignment) {
    painter.setPen(QColor::fromRgba(color));
    painter.drawText(QRect(rect.x() + left, top, width, kTextHeight), static_cast<int>(alignment | Qt::AlignVCenter),
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, width + 1));
  };
  const bool isFaint = row.style == Row::Style::kFaint || row.style == Row::Style::kHeading;
  const Color color = isFaint ? theme.faintText : theme.text;
  const int right = rect.width() - kSideMargin;
  painter.setFont(bold(font));
  const bool isAmount = row.leadWidth > 0;
  write(row.lead, places.lead - (isAmount ? kGap + 2 : 0), places.title - places.lead, color,
        isAmount ? Qt::AlignRight : Qt::AlignLeft);
  if (row.style != Row::Style::kHeading) painter.setFont(font);
  for (int i = 0; i < row.columns.size(); ++i) {
    write(row.columns[i], right - kColumnWidth * static_cast<int>(row.columns.size() - i), kColumnWidth, color,
          Qt::AlignRight);
  }
  const Color alarm = themeFor(Palette::kClassic, theme.isDark)[ColorRole::kChangedAfter].strong;
  const int trailingLeft = places.title + places.titleWidth;
  write(row.trailing, trailingLeft, right - trailingLeft, row.style == Row::Style::kError ? alarm : theme.faintText,
        Qt::AlignRight);
  if (const int used = painter.fontMetrics().horizontalAdvance(row.title) + kGap;
      used + kLeastLeadWidth < places.titleWidth)
    write(row.aside, places.title + used, places.titleWidth - used, theme.faintText, Qt::AlignLeft);
  for (const QString& line : titleLines(row, painter.font(), places.titleWidth)) {
    write(line, places.title, places.titleWidth + kGap, color, Qt::AlignLeft);
    top += kTextHeight;
  }
  painter.setFont(font);
  if (row.detail)
    write(*row.detail, places.title, right - places.title, mixed(theme.faintText, theme.panel, 15), Qt::AlignLeft);
}

}  // namespace opdiff
