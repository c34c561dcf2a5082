// Puts strokes, words and links on a page. Private to the summary's page.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "render/summary/summary_page.h"

namespace opdiff {

// In points.
inline constexpr double kHeadingHeight = 26;
inline constexpr double kBlockGap = 14;
inline constexpr double kCornerRadius = 6;

struct TextRun {
  std::string text;
  Font font = Font::kText;
  Color color = kNoColor;
  SummaryLink link;
};

class PagePen {
 public:
  explicit PagePen(const Theme& theme) : theme_(theme) {}

  const Theme& theme() const { return theme_; }
  Color colorOf(Tone tone) const;

  void box(const Rect& rect, double radius, const Ink& ink);
  void route(std::vector<Point> points, const Ink& ink);
  void polygon(std::vector<Point> corners, Color fill);
  void rule(Point start, double width);
  // Its last stretch runs down or sideways.
  void arrow(std::vector<Point> points);
  // Returns where the text ends. `start` is on the baseline.
  double text(Point start, const std::string& text, Font font, Color color);
  // Returns where it starts.
  double textEndingAt(Point end, const std::string& text, Font font, Color color);
  // On one line, parted by dots, as far as there is room. A run that leads somewhere becomes a link.
  void runs(Point start, double width, std::span<const TextRun> runs);
  void link(const Rect& rect, const SummaryLink& target, std::string words);
  // A block's title, with a link at its right. It is kHeadingHeight high.
  void heading(Point corner, double width, const std::string& title, const std::string& more,
               const SummaryLink& target);

  PageStrokes take() && { return std::move(content_); }

 private:
  const Theme& theme_;
  PageStrokes content_;
};

double widthOfRuns(std::span<const TextRun> runs);

// As much as fits, cut after a phrase if that leaves enough, and else after a word or inside one.
std::string fitPhrases(Font font, const std::string& text, double width);
// Broken between words. The last line is fitted.
std::vector<std::string> wrapWords(Font font, std::string_view text, double width, std::size_t mostLines);

// Those that are not empty, parted by commas.
std::string spokenText(std::initializer_list<std::string_view> parts);

}  // namespace opdiff
