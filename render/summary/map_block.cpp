#include <algorithm>
#include <cmath>

#include "render/summary/page_blocks.h"

namespace opdiff {
namespace {

constexpr double kFrameInset = 7;
constexpr double kFrameHead = 22;
constexpr double kMapTextInset = 8;
constexpr double kLeastMapGap = 9;
constexpr double kWidestMapGap = 24;
constexpr double kTwoLineBox = 34;
constexpr double kOneLineBox = 21;
// Boxes of one line alone are taken if the others would give fewer entries than this.
constexpr std::size_t kFewestRoomyEntries = 7;

struct StripStyle {
  // Those of a box with some heat, and of one without.
  double hotHeight = 0;
  double coldHeight = 0;
  double gap = kLeastMapGap;
};
constexpr StripStyle kRoomyStrip{kTwoLineBox, kTwoLineBox};
constexpr StripStyle kMixedStrip{kTwoLineBox, kOneLineBox};
constexpr StripStyle kTightStrip{kOneLineBox, kOneLineBox};

struct StripPlaces {
  // By entry, from the strip's corner.
  std::vector<Rect> rects;
  double height = 0;
  int gaps = 0;
};

StripPlaces placeStrip(const MapStrip& strip, StripStyle style, double width) {
  StripPlaces places;
  std::vector<std::size_t> frames;
  double y = 0;
  const auto closeFramesTo = [&](int depth) {
    for (; std::ssize(frames) > depth; frames.pop_back())
      places.rects[frames.back()].height = (y += kFrameInset) - places.rects[frames.back()].y;
  };
  for (std::size_t index = 0; index < strip.size(); ++index) {
    const MapEntry& entry = strip[index];
    closeFramesTo(entry.depth);
    if (index > 0 && !strip[index - 1].isFrame) {
      y += style.gap;
      ++places.gaps;
    }
    const double height = entry.heat > 0 ? style.hotHeight : style.coldHeight;
    places.rects.push_back({entry.depth * kFrameInset, y, width - 2 * entry.depth * kFrameInset, height});
    y += entry.isFrame ? kFrameHead : height;
    if (entry.isFrame) frames.push_back(index);
  }
  closeFramesTo(0);
  places.height = y;
  return places;
}

// Null if none does.
const MapStrip* fullestThatFits(const ModelSummary& summary, StripStyle style, double height) {
  const MapStrip* fullest = nullptr;
  for (const MapStrip& strip : summary.maps) {
    if (placeStrip(strip, style, 0).height <= height) fullest = &strip;
  }
  return fullest;
}

Ink inkOfEntry(const MapEntry& entry, bool isOfChange, const Theme& theme) {
  if (entry.isFrame)
    return {.fill = entry.depth % 2 == 0 ? theme.panel : theme.background, .stroke = theme[ColorRole::kQuiet].outline};
  const Shade& plain = theme[ColorRole::kSame];
  if (entry.heat == 0) return {.fill = plain.fill, .stroke = plain.outline, .isDashed = entry.standsAside};
  if (!isOfChange)
    return {.fill = partColor(entry.heat, false, theme), .stroke = mixed(theme.background, theme.heat, 60)};
  const Shade& amber = theme[ColorRole::kHoldsChanges];
  return {.fill = partColor(entry.heat, true, theme), .stroke = amber.outline};
}

void drawEntry(const MapEntry& entry, const Rect& rect, const Ink& ink, PagePen& pen) {
  const Theme& theme = pen.theme();
  pen.box(rect, entry.isFrame ? kCornerRadius : 4, ink);
  pen.link(rect, entry.link, spokenText({entry.title, entry.detail, entry.mark}));
  const bool hasTwoLines = !entry.isFrame && rect.height >= kTwoLineBox;
  const bool isLoud = entry.heat > 0 && !entry.isFrame;
  const Font markFont = isLoud ? Font::kStrong : Font::kText;
  const double x = rect.x + kMapTextInset;
  const double room = rect.width - 2 * kMapTextInset;
  const double besideMark = room - (entry.mark.empty() ? 0 : textWidth(markFont, entry.mark) + kMapTextInset);
  // A title that tells what its part holds goes on below.
  std::string title = entry.title;
  std::string detail = entry.detail;
  if (const std::size_t colon = title.find(": ");
      colon != std::string::npos && textWidth(Font::kStrong, title) > besideMark) {
    detail = title.substr(colon + 2);
    title.resize(colon);
  }
  // The mark gives way to a long title.
  const bool isMarkBelow = hasTwoLines && textWidth(Font::kStrong, title) > besideMark;
  const bool hasMark = !entry.isFrame || textWidth(Font::kStrong, title) <= besideMark;
  pen.text({x, rect.y + 14.5}, fitPhrases(Font::kStrong, title, isMarkBelow || !hasMark ? room : besideMark),
           Font::kStrong, theme.text);
  if (hasMark)
    pen.textEndingAt({x + room, rect.y + (isMarkBelow ? 28 : 14.5)}, entry.mark, markFont,
                     isLoud ? theme.text : theme.faintText);
  if (hasTwoLines)
    pen.text({x, rect.y + 28}, fitPhrases(Font::kText, detail, isMarkBelow ? besideMark : room), Font::kText,
             theme.faintText);
}

}  // namespace

double drawMap(const ModelSummary& summary, double height, const PageColumn& column, PagePen& pen) {
  pen.heading(column.corner, column.width, summary.mapTitle, "open", {.kind = SummaryLink::Kind::kMap});
  const double room = height - kHeadingHeight - 1;
  const MapStrip* mixed = fullestThatFits(summary, kMixedStrip, room);
  const MapStrip* tight = fullestThatFits(summary, kTightStrip, room);
  const bool isTight = mixed == nullptr || (mixed != tight && mixed->size() < kFewestRoomyEntries);
  const MapStrip& strip = !isTight ? *mixed : tight != nullptr ? *tight : summary.maps.front();
  StripStyle style = isTight                                            ? kTightStrip
                     : placeStrip(strip, kRoomyStrip, 0).height <= room ? kRoomyStrip
                                                                        : kMixedStrip;
  const StripPlaces least = placeStrip(strip, style, 0);
  style.gap =
      std::clamp(std::floor(style.gap + (room - least.height) / std::max(least.gaps, 1)), kLeastMapGap, kWidestMapGap);

  const StripPlaces places = placeStrip(strip, style, column.width - 1);
  const Point corner = column.corner + Point{0.5, kHeadingHeight + 0.5};
  for (std::size_t index = 0; index < strip.size(); ++index) {
    const Rect rect = places.rects[index].movedBy(corner);
    drawEntry(strip[index], rect, inkOfEntry(strip[index], !summary.verdict.empty(), pen.theme()), pen);
    if (index > 0 && strip[index].followsSibling && !strip[index].standsAside && !strip[index - 1].standsAside)
      pen.arrow({{std::floor(rect.centre().x) + 0.5, rect.y - style.gap}, {std::floor(rect.centre().x) + 0.5, rect.y}});
  }
  return column.corner.y + kHeadingHeight + places.height + 1;
}

}  // namespace opdiff
