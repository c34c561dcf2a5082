#include "render/export/svg_canvas.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

namespace opdiff {
namespace {

template <typename Style>
int classOf(std::map<Style, int>& classes, const Style& style) {
  return classes.try_emplace(style, static_cast<int>(classes.size())).first->second;
}

struct Escaped {
  std::string_view text;
};

constexpr std::size_t kLongestNumber = 24;

std::size_t mostBytesOf(std::string_view markup) { return markup.size(); }
std::size_t mostBytesOf(double /*number*/) { return kLongestNumber; }
std::size_t mostBytesOf(Escaped escaped) { return escaped.text.size() * std::string_view("&amp;").size(); }

char* writePiece(char* at, std::string_view markup) { return std::ranges::copy(markup, at).out; }

// To a tenth of a point, in any locale.
char* writePiece(char* at, double number) {
  const auto tenths = (static_cast<std::uint64_t>(std::min(1e15, std::abs(number)) * 20) + 1) / 2;
  if (number < 0 && tenths > 0) *at++ = '-';
  at = std::to_chars(at, at + kLongestNumber - 3, tenths / 10).ptr;
  if (tenths % 10 == 0) return at;
  *at++ = '.';
  *at++ = static_cast<char>('0' + tenths % 10);
  return at;
}

char* writePiece(char* at, Escaped escaped) {
  for (const char c : escaped.text) {
    switch (c) {
      case '<': at = writePiece(at, "&lt;"); break;
      case '>': at = writePiece(at, "&gt;"); break;
      case '&': at = writePiece(at, "&amp;"); break;
      default: *at++ = c;
    }
  }
  return at;
}

}  // namespace

// A large picture has tens of millions of pieces, so room is made for several at once.
template <typename... Pieces>
void SvgCanvas::put(const Pieces&... pieces) {
  if (const std::size_t most = size_ + (mostBytesOf(pieces) + ...); most > element_.size()) element_.resize(2 * most);
  char* at = element_.data() + size_;
  ((at = writePiece(at, pieces)), ...);
  size_ = at - element_.data();
}

std::string svgColor(Color color) { return color == kNoColor ? "none" : absl::StrFormat("#%06x", color & 0xffffff); }

SvgCanvas::SvgCanvas(std::function<void(std::string_view)> write, TextWidth textWidth, std::stop_token stop)
    : write_(std::move(write)), textWidth_(textWidth), stop_(std::move(stop)) {}

void SvgCanvas::box(const Rect& rect, double radius, const Ink& ink) {
  if (stop_.stop_requested()) return;
  put("<rect class=\"s", classOf(inks_, ink), "\" x=\"", rect.x + origin().x, "\" y=\"", rect.y + origin().y,
      "\" width=\"", rect.width, "\" height=\"", rect.height);
  if (radius > 0) put("\" rx=\"", radius);
  finish("\"/>");
}

// Relative steps are short, and keep their precision a million points down the page.
void SvgCanvas::route(std::span<const Point> points, const Ink& ink) {
  if (stop_.stop_requested()) return;
  startPath(ink, points.front());
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Point step = points[i] - points[i - 1];
    if (step.x == 0) {
      put("v", step.y);
    } else if (step.y == 0) {
      put("h", step.x);
    } else {
      put("c0 ", step.y / 2, " ", step.x, " ", step.y / 2, " ", step.x, " ", step.y);
    }
  }
  finish("\"/>");
}

void SvgCanvas::polygon(std::span<const Point> corners, Color fill) {
  if (stop_.stop_requested()) return;
  startPath({.fill = fill}, corners.front());
  for (std::size_t i = 1; i < corners.size(); ++i)
    put("l", corners[i].x - corners[i - 1].x, " ", corners[i].y - corners[i - 1].y);
  finish("z\"/>");
}

void SvgCanvas::text(Point start, std::string_view text, Font font, Color color) {
  if (stop_.stop_requested()) return;
  put("<text class=\"t", classOf(textStyles_, std::pair(font, color)), "\" x=\"", start.x + origin().x, "\" y=\"",
      start.y + origin().y);
  if (textWidth_ == TextWidth::kMeasured)
    put("\" lengthAdjust=\"spacingAndGlyphs\" textLength=\"", textWidth(font, text));
  put("\">", Escaped{text});
  finish("</text>");
}

void SvgCanvas::beginClip(const Rect& rect) {
  ++clips_;
  put("<clipPath id=\"c", clips_, "\"><rect x=\"", rect.x + origin().x, "\" y=\"", rect.y + origin().y, "\" width=\"",
      rect.width, "\" height=\"", rect.height, "\"/></clipPath>\n<g clip-path=\"url(#c", clips_);
  finish(")\">");
}

void SvgCanvas::endClip() { endGroup(); }

void SvgCanvas::beginGroup(std::string_view title) {
  put("<g><title>", Escaped{title});
  finish("</title>");
}

void SvgCanvas::endGroup() { finish("</g>"); }

std::string SvgCanvas::styles(const std::function<std::string(Color)>& paint) const {
  std::string css = "text{font-kerning:none;font-variant-ligatures:none;white-space:pre}\n";
  for (const auto& [ink, id] : inks_) {
    absl::StrAppendFormat(&css, ".s%d{fill:%s;stroke:%s;stroke-width:%g", id, paint(ink.fill), paint(ink.stroke),
                          ink.width);
    if (ink.isDashed)
      absl::StrAppendFormat(&css, ";stroke-dasharray:%g %g", kDashLength * ink.width, kDashGap * ink.width);
    css += "}\n";
  }
  for (const auto& [style, id] : textStyles_) {
    const FontSpec spec = specOf(style.first);
    absl::StrAppendFormat(&css, ".t%d{font-family:%s;font-size:%dpx;font-weight:%d;fill:%s}\n", id,
                          absl::StrJoin(familiesOf(style.first), ","), spec.size, spec.isBold ? 600 : 400,
                          paint(style.second));
  }
  return css;
}

void SvgCanvas::startPath(const Ink& ink, Point start) {
  put("<path class=\"s", classOf(inks_, ink), "\" d=\"M", start.x + origin().x, " ", start.y + origin().y);
}

void SvgCanvas::finish(std::string_view end) {
  put(end);
  write_({element_.data(), std::exchange(size_, 0)});
}

}  // namespace opdiff
