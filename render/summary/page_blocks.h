// The blocks of a summary's page. Each draws downwards from a corner, within a width. Private to the page.
#pragma once

#include <span>

#include "render/summary/page_pen.h"

namespace opdiff {

struct PageColumn {
  Point corner;
  double width = 0;

  double right() const { return corner.x + width; }
  PageColumn from(double top) const { return {{corner.x, top}, width}; }
};

// These return their bottom.

// The sentence, the lines below it and the tiles.
double drawHeader(const ModelSummary& summary, const PageColumn& column, PagePen& pen);

double drawSection(const SummarySection& section, std::size_t rows, const PageColumn& column, PagePen& pen);

double drawChart(const MemoryChart& chart, double plotHeight, const PageColumn& column, PagePen& pen);

struct CardRoom {
  // Lines of cards, and the rows of boxes that a card may have if it must leave out context for that.
  std::size_t lines = 1;
  int rows = 3;
};
double drawCards(const ModelSummary& summary, CardRoom room, const PageColumn& column, PagePen& pen);

// The fullest map that fits the height, or else the smallest.
double drawMap(const ModelSummary& summary, double height, const PageColumn& column, PagePen& pen);

}  // namespace opdiff
