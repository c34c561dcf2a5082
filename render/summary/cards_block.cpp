#include <algorithm>
#include <climits>
#include <cmath>
#include <ranges>
#include <tuple>

#include "render/scene/draw_box.h"
#include "render/summary/page_blocks.h"

namespace opdiff {
namespace {

constexpr double kCardGap = 10;
constexpr double kCardInset = 10;
constexpr double kCardTitleHeight = 16;
constexpr double kCardRemarkHeight = 15;
constexpr double kSketchBoxHeight = 31;
constexpr double kSketchRowGap = 11;
constexpr double kSketchTextInset = 6;
// Between the two sides, and for an arrow that goes around boxes.
constexpr double kSidesGap = 24;
constexpr double kDetour = 6.5;
constexpr double kNarrowestSketchBox = 92;
constexpr double kWidestWishedBox = 170;
constexpr double kWidestWishedNote = 104;
constexpr double kWidestSketchBox = 250;
constexpr std::size_t kMostCardTitleLines = 2;

std::string markedOp(const Sketch::Box& box) {
  const std::string glyph = textOf(glyphOf(box.status));
  return glyph.empty() ? box.op : glyph + " " + box.op;
}

double widthOfCard(double boxWidth) { return 2 * (boxWidth + kCardInset) + kSidesGap; }

// That which shows its own ops whole.
double wishedWidthOf(const RewriteCard& card) {
  double widest = kNarrowestSketchBox;
  for (const Sketch& sketch : card.sketches) {
    for (const Sketch::Box& box : sketch.boxes) {
      const double note = box.isContext ? 0 : std::min(textWidth(Font::kText, box.note), kWidestWishedNote);
      widest = std::max(widest, std::max(textWidth(Font::kStrong, markedOp(box)), note) + 2 * kSketchTextInset);
    }
  }
  return widthOfCard(std::min(widest, kWidestWishedBox));
}

struct RowRange {
  int first = 0;
  int last = 0;

  int count() const { return last - first + 1; }
  bool holds(const Sketch::Box& box) const { return box.row >= first && box.row <= last; }
};

// Context gives way, that above first.
RowRange rowsOfCard(const RewriteCard& card, int most) {
  RowRange all{INT_MAX, 0};
  RowRange own = all;
  for (const Sketch& sketch : card.sketches) {
    for (const Sketch::Box& box : sketch.boxes) {
      all = {std::min(all.first, box.row), std::max(all.last, box.row)};
      if (!box.isContext) own = {std::min(own.first, box.row), std::max(own.last, box.row)};
    }
  }
  if (own.first > own.last) return {0, all.last};
  if (all.count() > most) all.first = own.first;
  if (all.count() > most) all.last = own.last;
  return all;
}

void drawSketchBox(const Sketch::Box& box, Side side, const Rect& rect, PagePen& pen) {
  const Theme& theme = pen.theme();
  pen.box(rect, 4, inkOf(colorRoleOf(box.status, side), theme));
  const double room = rect.width - 2 * kSketchTextInset;
  const double x = rect.x + kSketchTextInset;
  pen.text({x, rect.y + (box.note.empty() ? 19.5 : 13)}, fitText(Font::kStrong, markedOp(box), room + 2, Cut::kEnd),
           Font::kStrong, theme.text);
  pen.text({x, rect.y + 26}, fitPhrases(Font::kText, box.note, room + 2), Font::kText, theme.faintText);
  pen.link(rect, box.link, spokenText({box.op, box.note, nameOf(box.status), side == kBefore ? "before" : "after"}));
}

void drawSketch(const Sketch& sketch, Side side, RowRange rows, const PageColumn& column, PagePen& pen) {
  const auto rectOfRow = [&](int row) {
    return Rect{column.corner.x, column.corner.y + (row - rows.first) * (kSketchBoxHeight + kSketchRowGap),
                column.width, kSketchBoxHeight};
  };
  std::vector<Sketch::Arrow> outer;
  for (const Sketch::Arrow& arrow : sketch.arrows) {
    const auto [from, to] = arrow;
    if (!rows.holds(sketch.boxes[from]) || !rows.holds(sketch.boxes[to])) continue;
    const Rect tail = rectOfRow(sketch.boxes[from].row);
    const Rect head = rectOfRow(sketch.boxes[to].row);
    if (to == from + 1) {
      pen.arrow({{tail.centre().x, tail.bottom()}, {head.centre().x, head.y}});
      continue;
    }
    // Two that share a lane and no end would read as four.
    const bool isInner = std::ranges::any_of(outer, [&](Sketch::Arrow other) {
      return other.from != arrow.from && other.to != arrow.to && other.from < arrow.to && arrow.from < other.to;
    });
    if (!isInner) outer.push_back(arrow);
    const bool isLeft = (side == kBefore) != isInner;
    const double edge = isLeft ? tail.x : tail.right();
    const double lane = edge + (isLeft ? -kDetour : kDetour);
    pen.arrow({{edge, tail.bottom() - 7}, {lane, tail.bottom() - 7}, {lane, head.y + 7}, {edge, head.y + 7}});
  }
  for (const Sketch::Box& box : sketch.boxes) {
    if (rows.holds(box)) drawSketchBox(box, side, rectOfRow(box.row), pen);
  }
  if (std::ranges::any_of(sketch.boxes, [&](const Sketch::Box& box) { return rows.holds(box); })) return;
  const std::string word = "nothing";
  const double middle = (rectOfRow(rows.first).y + rectOfRow(rows.last).bottom()) / 2;
  pen.text({column.corner.x + (column.width - textWidth(Font::kText, word)) / 2, middle + 4}, word, Font::kText,
           pen.theme().faintText);
}

struct CardLine {
  std::span<const RewriteCard> cards;
  // Of each.
  std::vector<double> widths;
};

// As many as fit at their wished widths, which then share what is left.
CardLine lineOfCards(std::span<const RewriteCard> cards, double width) {
  CardLine line;
  double used = -kCardGap;
  for (const RewriteCard& card : cards) {
    const double wished = std::min(wishedWidthOf(card), width);
    if (used + kCardGap + wished > width) break;
    used += kCardGap + wished;
    line.widths.push_back(wished);
  }
  line.cards = cards.first(line.widths.size());
  const double spare = (width - used) / static_cast<double>(line.widths.size());
  for (double& each : line.widths) each = std::floor(each + spare);
  return line;
}

std::vector<std::string> titleLinesOf(const RewriteCard& card, double width) {
  return wrapWords(Font::kTitle, card.title, width - 2 * kCardInset, kMostCardTitleLines);
}

// Where the arrow between the sides goes: by a box of the side after, so that it never points at a blank.
double rowOfArrow(const RewriteCard& card, RowRange rows) {
  const double middle = (rows.first + rows.last) / 2.0;
  const auto rankOf = [&](const Sketch::Box& box) {
    const bool isFaced = std::ranges::count(card.sketches[kBefore].boxes, box.row, &Sketch::Box::row) > 0;
    return std::tuple(!rows.holds(box), box.isContext, !isFaced, std::abs(box.row - middle));
  };
  const std::vector<Sketch::Box>& boxes = card.sketches[kAfter].boxes;
  const auto best = std::ranges::min_element(boxes, {}, rankOf);
  return best == boxes.end() || best->isContext ? middle : best->row;
}

void drawCard(const RewriteCard& card, const Rect& rect, double headHeight, RowRange rows, PagePen& pen) {
  const Theme& theme = pen.theme();
  const double x = rect.x + kCardInset;
  const double room = rect.width - 2 * kCardInset;
  pen.box(rect, kCornerRadius, {.fill = theme.background, .stroke = theme.rule});
  pen.link(rect, card.link, spokenText({card.title, card.remark}));
  double baseline = rect.y + 3;
  for (const std::string& line : titleLinesOf(card, rect.width))
    pen.text({x, baseline += kCardTitleHeight}, line, Font::kTitle, theme.text);
  pen.text({x, baseline + kCardRemarkHeight}, fitPhrases(Font::kText, card.remark, room), Font::kText, theme.faintText);
  const double boxWidth = std::min(std::floor((room - kSidesGap) / 2), kWidestSketchBox);
  const double left = x + std::floor((room - kSidesGap) / 2 - boxWidth);
  const double top = rect.y + headHeight;
  for (const Side side : kSides)
    drawSketch(card.sketches[side], side, rows, {{side == kBefore ? left : left + boxWidth + kSidesGap, top}, boxWidth},
               pen);
  const double middle =
      top + (rowOfArrow(card, rows) - rows.first) * (kSketchBoxHeight + kSketchRowGap) + kSketchBoxHeight / 2;
  pen.text({left + boxWidth + (kSidesGap - textWidth(Font::kBody, "→")) / 2, middle + 4}, "→", Font::kBody, theme.text);
}

double drawCardLine(const CardLine& line, int mostRows, Point corner, PagePen& pen) {
  double headHeight = 0;
  int rows = 0;
  for (std::size_t index = 0; const RewriteCard& card : line.cards) {
    const auto lines = static_cast<double>(titleLinesOf(card, line.widths[index++] - 1).size());
    headHeight = std::max(headHeight, 11 + lines * kCardTitleHeight + (card.remark.empty() ? 0 : kCardRemarkHeight));
    rows = std::max(rows, rowsOfCard(card, mostRows).count());
  }
  const double height = headHeight + rows * (kSketchBoxHeight + kSketchRowGap) - kSketchRowGap + kCardInset;
  for (std::size_t index = 0; const RewriteCard& card : line.cards) {
    const double width = line.widths[index++];
    drawCard(card, {corner.x + 0.5, corner.y + 0.5, width - 1, height}, headHeight, rowsOfCard(card, rows), pen);
    corner.x += width + kCardGap;
  }
  return corner.y + height + 1;
}

}  // namespace

double drawCards(const ModelSummary& summary, CardRoom room, const PageColumn& column, PagePen& pen) {
  pen.heading(column.corner, column.width,
              summary.cards.size() > 1 ? "Rewrites, one instance each: before → after" : "Before → after",
              summary.allRewrites, {.kind = SummaryLink::Kind::kChanges});
  double y = column.corner.y + kHeadingHeight - kCardGap;
  std::span<const RewriteCard> rest = summary.cards;
  for (std::size_t count = 0; count < room.lines && !rest.empty(); ++count) {
    const CardLine line = lineOfCards(rest, column.width);
    y = drawCardLine(line, room.rows, {column.corner.x, y + kCardGap}, pen);
    rest = rest.subspan(line.cards.size());
  }
  return y;
}

}  // namespace opdiff
