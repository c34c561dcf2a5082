// The header spans the page. Below it the story stands at the left and the map at the right, or in a narrow page the
// map last. The story starts with what must be told, and then grows, the most telling addition first, while it fits.
#include "render/summary/summary_page.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <ranges>

#include "render/summary/page_blocks.h"

namespace opdiff {
namespace {

constexpr double kNarrowestPage = 300;
constexpr double kNarrowestWithMapBeside = 760;
constexpr double kMapShare = 0.28;
constexpr double kNarrowestMap = 236;
constexpr double kWidestMap = 420;
constexpr double kColumnGap = 24;
constexpr double kPageTop = 14;
constexpr double kPageBottom = 12;
// A page that scrolls tells as much as one with this much room for each column.
constexpr double kHeightOfScrolledStory = 900;
constexpr double kHeightOfScrolledMap = 560;
constexpr double kLowestPlot = 36;
constexpr double kPlotStep = 16;
constexpr int kMostSketchRows = 7;
// The size for which the fonts were chosen.
constexpr Point kPlainRoom{1240, 720};
constexpr double kLargestZoom = 2;

// How much of each block there is.
struct StoryPlan {
  // By section.
  std::vector<std::size_t> rows;
  double plotHeight = 0;
  CardRoom cards;
};

class StoryLayout {
 public:
  StoryLayout(const ModelSummary& summary, const Theme& theme, const PageColumn& column, double height)
      : summary_(summary), theme_(theme), column_(column), height_(height) {
    plan_.rows.resize(summary.sections.size());
    if (!plan_.rows.empty()) plan_.rows.front() = 1;
    grow();
  }

  // Returns the bottom.
  double draw(PagePen& pen) const {
    double y = column_.corner.y;
    const auto next = [&] { return column_.from(y == column_.corner.y ? y : y + kBlockGap - 4); };
    const auto drawSections = [&](std::size_t first, std::size_t end) {
      for (std::size_t index = first; index < std::min(end, plan_.rows.size()); ++index) {
        if (plan_.rows[index] > 0) y = drawSection(summary_.sections[index], plan_.rows[index], next(), pen);
      }
    };
    drawSections(0, 1);
    if (plan_.plotHeight > 0) y = drawChart(*summary_.memory, plan_.plotHeight, next(), pen);
    if (!summary_.cards.empty()) y = drawCards(summary_, plan_.cards, next(), pen);
    drawSections(1, plan_.rows.size());
    return y;
  }

 private:
  void grow() {
    height_ = std::max(height_, measure());
    // Under a sentence about memory, its curve says more than a second finding.
    if (summary_.link.kind == SummaryLink::Kind::kFinding && summary_.link.metric == Metric::kMemory)
      growPlot(kLowestPlot);
    growSection(0, 2);
    growPlot(kLowestPlot + kPlotStep);
    growSection(0, 5);
    if (summary_.cards.empty()) growSections(3);
    growPlot(kLowestPlot + 3 * kPlotStep);
    while (plan_.cards.rows < kMostSketchRows && attempt([](StoryPlan& plan) { ++plan.cards.rows; })) {
    }
    growSection(0, 8);
    growSections(4);
    growPlot(kLowestPlot + 5 * kPlotStep);
    while (plan_.cards.lines < 3 && attempt([](StoryPlan& plan) { ++plan.cards.lines; })) {
    }
    growSections(SIZE_MAX);
    growPlot(kLowestPlot + 11 * kPlotStep);
  }

  // Blocks are measured by drawing them, each size once.
  double measure() {
    double height = -(kBlockGap - 4);
    const auto add = [&](std::size_t block, std::size_t size,
                         const std::function<double(const PageColumn&, PagePen&)>& draw) {
      const auto [known, isNew] = heights_.try_emplace({block, size});
      if (PagePen pen(theme_); isNew) known->second = draw(column_.from(0), pen);
      height += known->second + kBlockGap - 4;
    };
    const std::size_t sections = plan_.rows.size();
    for (std::size_t index = 0; index < sections; ++index) {
      if (const std::size_t rows = plan_.rows[index]; rows > 0)
        add(index, rows, [&](const PageColumn& column, PagePen& pen) {
          return drawSection(summary_.sections[index], rows, column, pen);
        });
    }
    if (plan_.plotHeight > 0) {
      add(sections, 0,
          [&](const PageColumn& column, PagePen& pen) { return drawChart(*summary_.memory, 0, column, pen); });
      height += plan_.plotHeight;
    }
    if (!summary_.cards.empty()) {
      add(sections + plan_.cards.lines, static_cast<std::size_t>(plan_.cards.rows),
          [&](const PageColumn& column, PagePen& pen) { return drawCards(summary_, plan_.cards, column, pen); });
    }
    return height;
  }

  bool attempt(const std::function<void(StoryPlan&)>& change) {
    const StoryPlan old = plan_;
    change(plan_);
    if (measure() <= height_) return true;
    plan_ = old;
    return false;
  }

  void growSection(std::size_t index, std::size_t most) {
    if (index >= plan_.rows.size()) return;
    const std::size_t all = summary_.sections[index].rows.size();
    // A heading over one row of many is not worth its room.
    const auto addRow = [&](StoryPlan& plan) {
      plan.rows[index] = std::min(all, std::max<std::size_t>(plan.rows[index] + 1, 2));
    };
    while (plan_.rows[index] < std::min(all, most) && attempt(addRow)) {
    }
  }

  void growSections(std::size_t most) {
    for (std::size_t index = 0; index < plan_.rows.size(); ++index) growSection(index, most);
  }

  void growPlot(double most) {
    const auto raise = [](StoryPlan& plan) { plan.plotHeight = std::max(kLowestPlot, plan.plotHeight + kPlotStep); };
    while (summary_.memory && plan_.plotHeight < most && attempt(raise)) {
    }
  }

  const ModelSummary& summary_;
  const Theme& theme_;
  PageColumn column_;
  double height_;
  StoryPlan plan_;
  // By block and size.
  std::map<std::pair<std::size_t, std::size_t>, double> heights_;
};

struct StrokeDrawer {
  void operator()(const PageStrokes::Box& box) const { canvas.box(box.rect, box.radius, box.ink); }
  void operator()(const PageStrokes::Route& route) const { canvas.route(route.points, route.ink); }
  void operator()(const PageStrokes::Polygon& polygon) const { canvas.polygon(polygon.corners, polygon.fill); }
  void operator()(const PageStrokes::Text& text) const { canvas.text(text.start, text.text, text.font, text.color); }

  Canvas& canvas;
};

}  // namespace

double summaryZoomFor(Point room) {
  return std::clamp(std::floor(8 * std::min(room.x / kPlainRoom.x, room.y / kPlainRoom.y)) / 8, 1.0, kLargestZoom);
}

SummaryPage::SummaryPage(const ModelSummary& summary, Point room, const Theme& theme)
    : size_{std::max(room.x, kNarrowestPage), room.y}, background_(theme.background) {
  const bool isMapBeside = size_.x >= kNarrowestWithMapBeside;
  const double margin = isMapBeside ? 22 : 12;
  const PageColumn page{{margin, kPageTop}, std::floor(size_.x) - 2 * margin};
  PagePen pen(theme);
  const double top = drawHeader(summary, page, pen) + kBlockGap - 4;
  double bottom = 0;
  if (isMapBeside) {
    const double mapWidth = std::round(std::clamp(kMapShare * page.width, kNarrowestMap, kWidestMap));
    const PageColumn story{{margin, top}, page.width - mapWidth - kColumnGap};
    const double last = size_.y - kPageBottom;
    bottom = std::max(last, StoryLayout(summary, theme, story, last - top).draw(pen));
    bottom = std::max(bottom, drawMap(summary, bottom - top, {{page.right() - mapWidth, top}, mapWidth}, pen));
  } else {
    bottom = StoryLayout(summary, theme, page.from(top), kHeightOfScrolledStory).draw(pen);
    bottom = drawMap(summary, kHeightOfScrolledMap, page.from(bottom + kBlockGap), pen);
  }
  size_.y = std::max(size_.y, bottom + kPageBottom);
  content_ = std::move(pen).take();
}

void SummaryPage::draw(Canvas& canvas) const {
  canvas.box({0, 0, size_.x, size_.y}, 0, {.fill = background_, .width = 0});
  for (const auto& stroke : content_.strokes) std::visit(StrokeDrawer{canvas}, stroke);
}

const PageLink* SummaryPage::linkAt(Point point) const {
  for (const PageLink& link : content_.links | std::views::reverse) {
    if (link.rect.overlaps({point.x, point.y, 0, 0})) return &link;
  }
  return nullptr;
}

}  // namespace opdiff
