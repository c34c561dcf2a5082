#include <algorithm>
#include <array>
#include <cmath>

#include "render/summary/page_blocks.h"

namespace opdiff {
namespace {

constexpr double kAmountGap = 12;
constexpr double kNarrowestAmount = 44;
constexpr double kChevronRoom = 18;
constexpr double kRowPadding = 4;
constexpr double kRowTitleHeight = 17;
constexpr double kRowDetailHeight = 15;
constexpr std::size_t kMostLinesOfRowTitle = 3;
constexpr std::size_t kFewestSplitRows = 4;

std::array<TextRun, 2> detailsOf(const SummaryRow& row, const Theme& theme) {
  return {TextRun{row.line, Font::kText, theme.accent, row.source}, TextRun{row.detail, Font::kText, theme.faintText}};
}

// Its details follow its title if all of them fit there, and else go below.
double drawRow(const SummaryRow& row, double amountWidth, const PageColumn& column, PagePen& pen) {
  const Theme& theme = pen.theme();
  const double x = column.corner.x + amountWidth + (amountWidth > 0 ? kAmountGap : 0);
  const double room = column.right() - kChevronRoom - x;
  const std::array details = detailsOf(row, theme);
  const std::vector<std::string> lines = wrapWords(Font::kBody, row.title, room, kMostLinesOfRowTitle);
  const double detailsWidth = widthOfRuns(details);
  const double used = textWidth(Font::kBody, lines.back()) + kAmountGap;
  const bool isBelow = detailsWidth > 0 && used + detailsWidth > room;
  const double height =
      2 * kRowPadding + kRowTitleHeight * static_cast<double>(lines.size()) + (isBelow ? kRowDetailHeight : 0);

  pen.rule(column.corner, column.width);
  pen.link({column.corner.x, column.corner.y, column.width, height}, row.link,
           spokenText({row.amount, row.title, row.line, row.detail}));
  double baseline = column.corner.y + kRowPadding + 14;
  pen.textEndingAt({column.corner.x + amountWidth, baseline}, row.amount, Font::kTitle, pen.colorOf(row.tone));
  if (row.link.leadsSomewhere()) pen.textEndingAt({column.right() - 2, baseline}, "›", Font::kBody, theme.accent);
  for (const std::string& line : lines) {
    if (&line != lines.data()) baseline += kRowTitleHeight;
    pen.text({x, baseline}, line, Font::kBody, row.amount.empty() ? pen.colorOf(row.tone) : theme.text);
  }
  if (isBelow) {
    pen.runs({x, baseline + kRowDetailHeight}, room, details);
  } else {
    pen.runs({x + used, baseline}, room - used, details);
  }
  return column.corner.y + height;
}

}  // namespace

double drawSection(const SummarySection& section, std::size_t rows, const PageColumn& column, PagePen& pen) {
  const std::span<const SummaryRow> shown = std::span(section.rows).first(rows);
  const std::size_t hidden = section.rows.size() - rows;
  if (section.more.empty() && hidden > 0) {
    pen.heading(column.corner, column.width, section.title, "more",
                section.link.leadsSomewhere() ? section.link : section.rows[rows].link);
  } else {
    pen.heading(column.corner, column.width, section.title, section.more, section.link);
  }
  double amountWidth = 0;
  for (const SummaryRow& row : shown) {
    if (!row.amount.empty())
      amountWidth = std::max({amountWidth, kNarrowestAmount, textWidth(Font::kTitle, row.amount)});
  }
  // Many short rows stand in two columns.
  const double half = std::floor((column.width - 2 * kAmountGap) / 2);
  const bool isSplit = rows >= kFewestSplitRows && std::ranges::all_of(section.rows, [&](const SummaryRow& row) {
                         return amountWidth + 2 * kAmountGap + textWidth(Font::kBody, row.title) +
                                    widthOfRuns(detailsOf(row, pen.theme())) + kChevronRoom <=
                                half;
                       });
  const auto drawRows = [&](std::span<const SummaryRow> some, double x) {
    double y = column.corner.y + kHeadingHeight - 2;
    for (const SummaryRow& row : some) y = drawRow(row, amountWidth, {{x, y}, isSplit ? half : column.width}, pen);
    return y;
  };
  const std::size_t atLeft = isSplit ? (rows + 1) / 2 : rows;
  const double bottom = drawRows(shown.first(atLeft), column.corner.x);
  return std::max(bottom, drawRows(shown.subspan(atLeft), column.right() - half));
}

}  // namespace opdiff
