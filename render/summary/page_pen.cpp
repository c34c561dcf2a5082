#include "render/summary/page_pen.h"

#include <array>

namespace opdiff {
namespace {

constexpr std::string_view kRunSeparator = " · ";
constexpr double kArrowHeadLength = 5;
constexpr double kArrowHeadHalfWidth = 3.2;
// A shorter start of a run says nothing.
constexpr double kNarrowestRun = 70;

// The longest start that ends before `separator`, fits with `mark`, and is not too short to be worth it.
std::string startBefore(std::string_view separator, std::string_view mark, Font font, std::string_view text,
                        double width) {
  for (std::size_t end = text.rfind(separator); end != std::string_view::npos && end > 0;
       end = text.rfind(separator, end - 1)) {
    const std::string_view start = text.substr(0, end);
    const double used = textWidth(font, start) + textWidth(font, mark);
    const bool isInBrackets = std::ranges::count(start, '(') > std::ranges::count(start, ')');
    if (used > width || (isInBrackets && separator != " ")) continue;
    return used < width / 4 && !mark.empty() ? "" : std::string(start).append(mark);
  }
  return "";
}

}  // namespace

Color PagePen::colorOf(Tone tone) const {
  if (tone == Tone::kLoss) return theme_.isDark ? 0xffff7b72 : 0xffcf222e;
  // A gain has a minus sign, and green would make that read as the side before.
  return tone == Tone::kDoubt ? theme_[ColorRole::kHoldsChanges].strong : theme_.text;
}

void PagePen::box(const Rect& rect, double radius, const Ink& ink) {
  content_.strokes.emplace_back(PageStrokes::Box{rect, radius, ink});
}

void PagePen::route(std::vector<Point> points, const Ink& ink) {
  content_.strokes.emplace_back(PageStrokes::Route{std::move(points), ink});
}

void PagePen::polygon(std::vector<Point> corners, Color fill) {
  content_.strokes.emplace_back(PageStrokes::Polygon{std::move(corners), fill});
}

void PagePen::rule(Point start, double width) { box({start.x, start.y, width, 1}, 0, {.fill = theme_.rule}); }

void PagePen::arrow(std::vector<Point> points) {
  const Color color = theme_[ColorRole::kSame].strong;
  const Point tip = points.back();
  const Point from = points[points.size() - 2];
  const Point back =
      from.y == tip.y ? Point{from.x < tip.x ? -kArrowHeadLength : kArrowHeadLength, 0} : Point{0, -kArrowHeadLength};
  const Point aside = from.y == tip.y ? Point{0, kArrowHeadHalfWidth} : Point{kArrowHeadHalfWidth, 0};
  points.back() = tip + back;
  route(std::move(points), {.stroke = color});
  polygon({tip, tip + back + aside, tip + back - aside}, color);
}

double PagePen::text(Point start, const std::string& text, Font font, Color color) {
  if (!text.empty()) content_.strokes.emplace_back(PageStrokes::Text{start, text, font, color});
  return start.x + textWidth(font, text);
}

double PagePen::textEndingAt(Point end, const std::string& text, Font font, Color color) {
  const double start = end.x - textWidth(font, text);
  this->text({start, end.y}, text, font, color);
  return start;
}

void PagePen::runs(Point start, double width, std::span<const TextRun> runs) {
  double x = start.x;
  for (const TextRun& run : runs) {
    if (run.text.empty()) continue;
    const std::string separator(x > start.x ? kRunSeparator : "");
    const double room = start.x + width - x - textWidth(Font::kText, separator);
    if (!separator.empty() && room < std::min(kNarrowestRun, textWidth(run.font, run.text))) return;
    const double left = text({x, start.y}, separator, Font::kText, theme_.faintText);
    const std::string fitted = fitPhrases(run.font, run.text, room);
    x = text({left, start.y}, fitted, run.font, run.color);
    const double size = specOf(run.font).size;
    link({left, start.y - size, x - left, size + 4}, run.link, run.text);
    if (fitted != run.text) return;
  }
}

void PagePen::link(const Rect& rect, const SummaryLink& target, std::string words) {
  if (target.leadsSomewhere()) content_.links.push_back({rect, target, std::move(words)});
}

void PagePen::heading(Point corner, double width, const std::string& title, const std::string& more,
                      const SummaryLink& target) {
  const double baseline = corner.y + 16;
  double end = corner.x + width;
  if (!more.empty()) {
    end = textEndingAt({end, baseline}, more + " ›", Font::kBody, theme_.accent);
    link({end - 4, corner.y + 2, corner.x + width - end + 8, 20}, target, title + ": " + more);
  }
  text({corner.x, baseline}, fitPhrases(Font::kTitle, title, end - corner.x - 8), Font::kTitle, theme_.text);
}

double widthOfRuns(std::span<const TextRun> runs) {
  double width = 0;
  for (const TextRun& run : runs) {
    if (!run.text.empty())
      width += textWidth(run.font, run.text) + (width > 0 ? textWidth(Font::kText, kRunSeparator) : 0);
  }
  return width;
}

std::string fitPhrases(Font font, const std::string& text, double width) {
  if (textWidth(font, text) <= width + 0.01) return text;
  // What follows a dot or a semicolon stands alone, so it can go unmarked.
  constexpr auto kCuts = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{kRunSeparator, ""}, {"; ", ""}, {", ", ", …"}, {" ", " …"}});
  std::string best;
  for (const auto& [separator, mark] : kCuts) {
    if (best.empty()) best = startBefore(separator, mark, font, text, width);
  }
  return best.empty() ? fitText(font, text, width, Cut::kEnd) : best;
}

std::vector<std::string> wrapWords(Font font, std::string_view text, double width, std::size_t mostLines) {
  std::vector<std::string> lines;
  while (lines.size() + 1 < mostLines && textWidth(font, text) > width) {
    std::size_t end = text.find(' ');
    if (end == std::string_view::npos) break;
    for (std::size_t next = text.find(' ', end + 1);
         next != std::string_view::npos && textWidth(font, text.substr(0, next)) <= width;
         next = text.find(' ', end + 1))
      end = next;
    lines.push_back(fitText(font, std::string(text.substr(0, end)), width, Cut::kEnd));
    text.remove_prefix(end + 1);
  }
  lines.push_back(fitPhrases(font, std::string(text), width));
  return lines;
}

std::string spokenText(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) {
    if (!part.empty()) text.append(text.empty() ? "" : ", ").append(part);
  }
  return text;
}

}  // namespace opdiff
