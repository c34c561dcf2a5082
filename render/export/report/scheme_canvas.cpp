#include "render/export/report/scheme_canvas.h"

#include <absl/strings/str_format.h>

namespace opdiff::report {

SchemeCanvas::SchemeCanvas(Palette palette, const std::stop_token& stop)
    : light_(themeFor(palette)),
      dark_(themeFor(palette, true)),
      svg_([this](std::string_view element) { markup_ += element; }, SvgCanvas::TextWidth::kMeasured, stop) {}

std::string SchemeCanvas::markupOf(Point origin, const Drawing& draw) {
  darkColors_.clear();
  nextColor_ = 0;
  for (const Theme* theme : {&dark_, &light_}) {
    isDarkPass_ = theme->isDark;
    setOrigin(origin);
    draw(*theme, *this);
  }
  return std::exchange(markup_, {});
}

void SchemeCanvas::box(const Rect& rect, double radius, const Ink& ink) {
  const Ink variables = variablesFor(ink);
  if (!isDarkPass_) svg().box(rect, radius, variables);
}

void SchemeCanvas::route(std::span<const Point> points, const Ink& ink) {
  const Ink variables = variablesFor(ink);
  if (!isDarkPass_) svg().route(points, variables);
}

void SchemeCanvas::polygon(std::span<const Point> corners, Color fill) {
  const Color variable = variableFor(fill);
  if (!isDarkPass_) svg().polygon(corners, variable);
}

void SchemeCanvas::text(Point start, std::string_view text, Font font, Color color) {
  const Color variable = variableFor(color);
  if (!isDarkPass_) svg().text(start, text, font, variable);
}

void SchemeCanvas::beginClip(const Rect& rect) {
  if (!isDarkPass_) svg().beginClip(rect);
}

void SchemeCanvas::endClip() {
  if (!isDarkPass_) svg().endClip();
}

Color SchemeCanvas::variableFor(Color color) {
  if (isDarkPass_) return darkColors_.emplace_back(color);
  const Color dark = nextColor_ < darkColors_.size() ? darkColors_[nextColor_++] : color;
  if (color == kNoColor && dark == kNoColor) return kNoColor;
  return variables_.try_emplace({color, dark}, static_cast<Color>(variables_.size() + 1)).first->second;
}

Ink SchemeCanvas::variablesFor(Ink ink) {
  ink.fill = variableFor(ink.fill);
  ink.stroke = variableFor(ink.stroke);
  return ink;
}

SvgCanvas& SchemeCanvas::svg() {
  svg_.setOrigin(origin());
  return svg_;
}

std::string SchemeCanvas::variablesOf(const Theme& theme) const {
  std::string css = ":root{";
  const auto add = [&](const std::string& name, Color color) {
    absl::StrAppendFormat(&css, "--%s:%s;", name, svgColor(color));
  };
  add("background", theme.background);
  add("panel", theme.panel);
  add("rule", theme.rule);
  add("text", theme.text);
  add("faint", theme.faintText);
  add("accent", theme.accent);
  add("accent-fill", theme.accentFill);
  for (const auto& [colors, variable] : variables_)
    add("c" + std::to_string(variable), theme.isDark ? colors.second : colors.first);
  css += "}\n";
  for (int colorRole = 0; colorRole < kColorRoleCount; ++colorRole) {
    absl::StrAppendFormat(&css, ".role%d{", colorRole);
    add("fill", theme.shades[colorRole].fill);
    add("outline", theme.shades[colorRole].outline);
    add("strong", theme.shades[colorRole].strong);
    css += "}\n";
  }
  return css;
}

std::string SchemeCanvas::styles() const {
  const auto paint = [](Color variable) {
    return variable == kNoColor ? svgColor(kNoColor) : absl::StrFormat("var(--c%d)", variable);
  };
  return variablesOf(light_) + "@media (prefers-color-scheme:dark){\n" + variablesOf(dark_) + "}\n" +
         svg_.styles(paint);
}

}  // namespace opdiff::report
