// QSvgGenerator would write 700 bytes a node and round coordinates to six digits. Here styles are shared classes.
#include <absl/strings/str_format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <map>

#include "render/export/sheet.h"
#include "render/export/writers.h"

namespace opdiff {
namespace {

std::string cssColor(Color color) { return color == kNoColor ? "none" : absl::StrFormat("#%06x", color & 0xffffff); }

class SvgCanvas final : public Canvas {
 public:
  explicit SvgCanvas(Output& out) : out_(out) {}

  void box(const Rect& rect, double radius, const Ink& ink) override {
    put("<rect class=\"s", classOf(inks_, ink), "\" x=\"", rect.x + origin().x, "\" y=\"", rect.y + origin().y,
        "\" width=\"", rect.width, "\" height=\"", rect.height);
    if (radius > 0) put("\" rx=\"", radius);
    finish("\"/>\n");
  }

  // Relative steps are short, and keep their precision a million points down the page.
  void route(std::span<const Point> points, const Ink& ink) override {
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
    finish("\"/>\n");
  }

  void polygon(std::span<const Point> corners, Color fill) override {
    startPath({.fill = fill}, corners.front());
    for (std::size_t i = 1; i < corners.size(); ++i)
      put("l", corners[i].x - corners[i - 1].x, " ", corners[i].y - corners[i - 1].y);
    finish("z\"/>\n");
  }

  void text(Point start, std::string_view text, Font font, Color color) override {
    put("<text class=\"t", classOf(textStyles_, std::pair(font, color)), "\" x=\"", start.x + origin().x, "\" y=\"",
        start.y + origin().y, "\">");
    putEscaped(text);
    finish("</text>\n");
  }

  void beginClip(const Rect& rect) override {
    ++clips_;
    put("<clipPath id=\"c", clips_, "\"><rect x=\"", rect.x + origin().x, "\" y=\"", rect.y + origin().y, "\" width=\"",
        rect.width, "\" height=\"", rect.height, "\"/></clipPath>\n<g clip-path=\"url(#c", clips_);
    finish(")\">\n");
  }

  void endClip() override { endGroup(); }

  void beginGroup(std::string_view title) override {
    put("<g><title>");
    putEscaped(title);
    finish("</title>\n");
  }

  void endGroup() override { finish("</g>\n"); }

  // Known only at the end, where a style sheet works just as well.
  void writeStyles() {
    out_.write("<style>\ntext{font-kerning:none;font-variant-ligatures:none;white-space:pre}\n");
    for (const auto& [ink, id] : inks_) {
      out_.write(absl::StrFormat(".s%d{fill:%s;stroke:%s;stroke-width:%g", id, cssColor(ink.fill), cssColor(ink.stroke),
                                 ink.width));
      if (ink.isDashed)
        out_.write(absl::StrFormat(";stroke-dasharray:%g %g", kDashLength * ink.width, kDashGap * ink.width));
      out_.write("}\n");
    }
    for (const auto& [style, id] : textStyles_) {
      const FontSpec spec = specOf(style.first);
      out_.write(absl::StrFormat(".t%d{font-family:%s;font-size:%dpx;font-weight:%d;fill:%s}\n", id,
                                 familiesOf(style.first), spec.size, spec.isBold ? 600 : 400, cssColor(style.second)));
    }
    out_.write("</style>\n");
  }

 private:
  template <typename Style>
  static int classOf(std::map<Style, int>& classes, const Style& style) {
    return classes.try_emplace(style, static_cast<int>(classes.size())).first->second;
  }

  void putOne(const char* text) { element_ += text; }
  // To a tenth of a point, in any locale.
  void putOne(double number) {
    const long long tenths = std::llround(number * 10);
    if (tenths < 0) element_ += '-';
    std::array<char, 24> digits{};
    element_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), std::abs(tenths) / 10).ptr);
    if (tenths % 10 != 0) element_ += {'.', static_cast<char>('0' + std::abs(tenths) % 10)};
  }

  template <typename... Pieces>
  void put(Pieces... pieces) {
    (putOne(pieces), ...);
  }

  void putEscaped(std::string_view text) {
    for (const char c : text) {
      switch (c) {
        case '<': element_ += "&lt;"; break;
        case '>': element_ += "&gt;"; break;
        case '&': element_ += "&amp;"; break;
        default: element_ += c;
      }
    }
  }

  void startPath(const Ink& ink, Point start) {
    put("<path class=\"s", classOf(inks_, ink), "\" d=\"M", start.x + origin().x, " ", start.y + origin().y);
  }

  void finish(const char* end) {
    out_.write(element_ += end);
    element_.clear();
  }

  Output& out_;
  std::string element_;
  int clips_ = 0;
  std::map<Ink, int> inks_;
  std::map<std::pair<Font, Color>, int> textStyles_;
};

}  // namespace

absl::Status writeSvg(const Scene& scene, const ExportOptions& options, Output& out) {
  const Sheet sheet(scene, options.drawing, options.crop);
  out.write(
      absl::StrFormat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                      "<svg xmlns=\"http://www.w3.org/2000/svg\" xml:space=\"preserve\" width=\"%.0f\" height=\"%.0f\" "
                      "viewBox=\"0 0 %.0f %.0f\">\n",
                      std::ceil(sheet.width() * options.scale), std::ceil(sheet.height() * options.scale),
                      sheet.width(), sheet.height()));
  SvgCanvas canvas(out);
  sheet.draw({0, 0, sheet.width(), sheet.height()}, canvas);
  canvas.writeStyles();
  out.write("</svg>\n");
  return absl::OkStatus();
}

}  // namespace opdiff
