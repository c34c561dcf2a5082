#include "render/scene/draw_box.h"

#include <array>
#include <numeric>

namespace opdiff {
namespace {

constexpr double kCornerRadius = 6;
constexpr double kGlyphRadius = 6.5;
constexpr double kBadgeRadius = kBadgeHeight / 2;
constexpr double kTitleBaseline = 18;
constexpr int kDepthOfHue = 13;
static_assert(Theme().hues.size() == kHueCount);

bool isRewiring(ColorRole colorRole) { return colorRole >= ColorRole::kRewiredBefore; }

// The hue of a box whose nodes have only one, or else kHueCount.
std::size_t soleHueOf(const BoxAppearance& appearance) {
  const auto isHeld = [](std::uint32_t count) { return count > 0; };
  if (std::ranges::count_if(appearance.hues, isHeld) != 1) return kHueCount;
  return std::ranges::find_if(appearance.hues, isHeld) - appearance.hues.begin();
}

bool isOneSided(ColorRole colorRole) { return colorRole == ColorRole::kRemoved || colorRole == ColorRole::kAdded; }

// A frame is plain, since the parts inside tell where the changes are.
Color groundOfPart(const BoxAppearance& appearance, const Theme& theme) {
  const PartMark mark = appearance.part.value_or(PartMark());
  if (isOneSided(appearance.colorRole)) return theme[appearance.colorRole].fill;
  if (appearance.shape == Shape::kFrame) return theme.panel;
  if (mark.depth > 0) return partColor(mark.depth, mark.isOfChange, theme);
  return theme[isChange(appearance.colorRole) ? appearance.colorRole : ColorRole::kSame].fill;
}

// Along the left of a card. No mark of a change has this form.
void drawStripe(const HueCounts& hues, const Rect& card, const Theme& theme, Canvas& canvas) {
  constexpr double kInset = 4;
  constexpr double kLeastShare = 0.04;
  const double total = std::accumulate(hues.begin(), hues.end(), 0.0);
  const auto shareOf = [&](std::uint32_t count) { return count == 0 ? 0 : std::max(kLeastShare, count / total); };
  const double shares = std::transform_reduce(hues.begin(), hues.end(), 0.0, std::plus(), shareOf);
  double top = card.y + kInset;
  for (std::size_t hue = 0; hue < kHueCount; ++hue) {
    if (hues[hue] == 0) continue;
    const double height = (card.height - 2 * kInset) * shareOf(hues[hue]) / shares;
    canvas.box({card.x + 2.5, top, 4, height}, 0, {theme.hues[hue]});
    top += height;
  }
}

// The baseline that centres one line on `middle`.
double baselineAround(double middle, Font font) { return middle + 0.36 * specOf(font).size; }

// The outline of a tilde: along its upper edge, and back along the lower.
std::array<Point, 18> waveAround(Point centre) {
  constexpr std::array kHeights{0.6, -1.0, -1.5, -1.1, 0.0, 1.1, 1.5, 1.0, -0.6};
  std::array<Point, 2 * kHeights.size()> corners;
  for (std::size_t i = 0; i < kHeights.size(); ++i) {
    const Point middle = centre + Point{1.1 * (static_cast<double>(i) - 4), kHeights[i]};
    corners[i] = middle - Point{0, 1.1};
    corners[corners.size() - 1 - i] = middle + Point{0, 1.1};
  }
  return corners;
}

void drawGlyphIn(Glyph glyph, Point centre, const Ink& badge, Color color, Canvas& canvas) {
  // From afar a font's tilde looks like a minus, so it is a deeper wave, in a square.
  canvas.box(Rect{centre.x, centre.y}.grownBy(kGlyphRadius), glyph == Glyph::kTilde ? 2 : kGlyphRadius, badge);
  if (glyph == Glyph::kTilde) return canvas.polygon(waveAround(centre), color);
  const std::string_view text = textOf(glyph);
  canvas.text({centre.x - textWidth(Font::kTitle, text) / 2, centre.y + 3.8}, text, Font::kTitle, color);
}

// Drawn and not written, since few fonts have it.
void drawTriangle(Point start, bool isOpen, Color color, Canvas& canvas) {
  const auto [x, y] = start;
  canvas.polygon(isOpen ? std::array<Point, 3>{{{x, y - 8}, {x + 9, y - 8}, {x + 4.5, y - 1}}}
                        : std::array<Point, 3>{{{x + 1, y - 9}, {x + 8, y - 4.5}, {x + 1, y}}},
                 color);
}

void drawCardText(const SceneBox& box, bool showsAllText, const Theme& theme, Canvas& canvas) {
  const BoxAppearance& appearance = box.appearance;
  Point start{box.rect.x + kTextInset, box.rect.y + kTitleBaseline};
  const bool hasGlyph = appearance.glyph != Glyph::kNoGlyph;
  if (hasGlyph)
    drawGlyph(appearance.glyph, {box.rect.right() - 13, box.rect.y + 13}, appearance.colorRole, theme, canvas);
  const double right = box.rect.right() - 6 - (hasGlyph ? kGlyphRoom : 0);
  if (const std::optional<PartMark>& mark = appearance.part; mark && !mark->text.empty() && showsAllText) {
    const Font font = fontOf(*mark);
    canvas.text({right - 4 - textWidth(font, mark->text), start.y}, mark->text, font,
                font == Font::kTitle ? theme.text : theme.faintText);
  }
  if (!appearance.memory.empty() && showsAllText) {
    drawBadge(appearance.memory, {right - badgeWidth(appearance.memory) / 2, box.rect.y + 13}, theme.faintText, theme,
              canvas);
  }
  for (std::size_t i = 0; showsAllText && i < appearance.lines.size(); ++i, start.y += kLineHeight) {
    const bool hasTriangle = i == 0 && appearance.canToggle;
    if (hasTriangle) drawTriangle(start, appearance.shape == Shape::kFrame, theme.faintText, canvas);
    canvas.text(start + Point{hasTriangle ? 1.0 * kLineHeight : 0, 0}, appearance.lines[i].text,
                appearance.lines[i].font, i == 0 ? theme.text : theme.faintText);
  }
}

// The diff's colours keep the rest of the box.
void drawAmountBand(const SceneBox& box, const Theme& theme, Canvas& canvas) {
  constexpr double kInset = 4;
  constexpr int kHeatOfLightText = 60;
  const BoxAppearance& appearance = box.appearance;
  const double bottom = appearance.shape == Shape::kFrame ? box.rect.y + heightOf(appearance) : box.rect.bottom();
  const Rect band{box.rect.x + kInset, bottom - kInset - kAmountBandHeight + 1, box.rect.width - 2 * kInset,
                  kAmountBandHeight - 1};
  canvas.box(band, kCornerRadius / 2, {heatColor(appearance.heat, theme)});
  canvas.text({box.rect.x + kTextInset, baselineAround(band.centre().y, Font::kTitle)}, appearance.amount, Font::kTitle,
              appearance.heat >= kHeatOfLightText ? theme.background : theme.text);
}

void drawPillText(const SceneBox& box, const Theme& theme, Canvas& canvas) {
  const BoxAppearance& appearance = box.appearance;
  const Point centre = box.rect.centre();
  double room = box.rect.width;
  if (appearance.glyph != Glyph::kNoGlyph) {
    drawGlyph(appearance.glyph, {box.rect.right() - 10, centre.y}, appearance.colorRole, theme, canvas);
    room -= kGlyphRoom - 4;
  }
  const Color color = isTag(appearance.shape)            ? theme.accent
                      : appearance.shape == Shape::kPort ? theme.text
                                                         : theme.faintText;
  for (const TextLine& line : appearance.lines) {
    const double inset = appearance.shape == Shape::kCaption ? 0 : (room - textWidth(line.font, line.text)) / 2;
    canvas.text({box.rect.x + inset, baselineAround(centre.y, line.font)}, line.text, line.font, color);
  }
}

// A tag's line ends in an arrowhead, which tells the stubs that arrive from those that leave.
void drawTie(const SceneBox& box, const Theme& theme, Canvas& canvas) {
  const Color color = theme[box.tieColorRole].strong;
  const Point near{box.rect.x, box.rect.centre().y};
  const Point far = near - Point{kTieLength, 0};
  canvas.route(std::array{far, near}, {kNoColor, color, isChange(box.tieColorRole) ? 2.0F : 1.0F, box.isTieDashed});
  if (box.appearance.shape == Shape::kChip) return;
  const Point tip = box.appearance.shape == Shape::kInputTag ? far : near;
  const double back = box.appearance.shape == Shape::kInputTag ? 6 : -6;
  canvas.polygon(std::array{tip, tip + Point{back, -3}, tip + Point{back, 3}}, color);
}

void drawPortLabel(const SceneBox& box, bool showsText, const Theme& theme, Canvas& canvas) {
  const Color color = theme[box.tieColorRole].strong;
  const Point centre = box.rect.centre();
  canvas.route(std::array{centre - Point{0, kBadgeOffset}, centre}, {kNoColor, color});
  if (showsText) drawBadge(box.appearance.lines.front().text, centre, color, theme, canvas);
}

}  // namespace

double cornerRadiusOf(const SceneBox& box) {
  if (box.appearance.shape == Shape::kChip || box.appearance.shape == Shape::kPort) return kChipHeight / 2.0;
  return isInMargin(box.appearance.shape) ? kCornerRadius / 2 : kCornerRadius;
}

Color fillOf(const BoxAppearance& appearance, const Theme& theme) {
  constexpr int kDeepestFill = 32;
  const Color fill = theme[appearance.colorRole].fill;
  if (appearance.part) return groundOfPart(appearance, theme);
  if (const std::size_t hue = soleHueOf(appearance); hue < kHueCount)
    return mixed(theme.background, theme.hues[hue], kDepthOfHue);
  if (appearance.heat == 0 || isChange(appearance.colorRole)) return fill;
  return mixed(fill, theme.heat, appearance.heat * kDeepestFill / 100);
}

Color colorFromAfar(const BoxAppearance& appearance, Color plain, const Theme& theme) {
  const auto* const commonest = std::ranges::max_element(appearance.hues);
  return *commonest == 0 ? plain : mixed(theme.background, theme.hues[commonest - appearance.hues.begin()], 60);
}

Ink inkOf(ColorRole colorRole, const Theme& theme) {
  const bool isEdit = colorRole >= ColorRole::kRemoved && !isRewiring(colorRole);
  return {theme[colorRole].fill, theme[colorRole].outline, isEdit ? 1.8F : 1.0F, colorRole == ColorRole::kRemoved};
}

void drawHue(std::size_t hue, const Rect& rect, const Theme& theme, Canvas& canvas) {
  BoxAppearance appearance;
  appearance.hues[hue] = 1;
  canvas.box(rect, 4, {fillOf(appearance, theme), theme[ColorRole::kSame].outline});
  canvas.box({rect.x + 2.5, rect.y + 2.5, 8, rect.height - 5}, 1, {theme.hues[hue]});
}

void drawBox(const SceneBox& box, bool showsAllText, const Theme& theme, Canvas& canvas) {
  const BoxAppearance& appearance = box.appearance;
  if (appearance.shape == Shape::kPortLabel) return drawPortLabel(box, showsAllText, theme, canvas);
  const Shade& shade = theme[appearance.colorRole];
  const double radius = cornerRadiusOf(box);
  Ink ink = inkOf(appearance.colorRole, theme);
  ink.fill = fillOf(appearance, theme);
  // Chips stand too close together for heavy outlines.
  if (isInMargin(appearance.shape)) ink.width = 1;
  if (isInMargin(appearance.shape)) drawTie(box, theme, canvas);
  if (isInMargin(appearance.shape) && isChange(box.tieColorRole)) ink.stroke = theme[box.tieColorRole].strong;
  ink.isDashed |= box.isTieDashed;
  const bool isPlainFrame = appearance.part && appearance.shape == Shape::kFrame && !isOneSided(appearance.colorRole);
  if (isPlainFrame) ink.stroke = theme[ColorRole::kQuiet].outline;
  if (appearance.shape == Shape::kFold && !appearance.part)
    canvas.box(box.rect.movedBy({4, 4}), radius, {shade.fill, theme.rule});
  if (appearance.shape != Shape::kCaption) canvas.box(box.rect, radius, ink);
  // An edge runs under its label.
  if (appearance.shape == Shape::kCaption && showsAllText) canvas.box(box.rect, 0, {theme.background});
  if (appearance.shape == Shape::kFrame && !isPlainFrame) {
    // What lies inside has colours of its own, so the frame's shows only at its head and rim.
    const double head = heightOf(appearance);
    canvas.box({box.rect.x + 4, box.rect.y + head, box.rect.width - 8, box.rect.height - head - 4}, radius / 2,
               {theme.background});
  }

  if (isCard(appearance.shape)) {
    const double height = appearance.shape == Shape::kFrame ? heightOf(appearance) : box.rect.height;
    drawStripe(appearance.hues, {box.rect.x, box.rect.y, box.rect.width, height}, theme, canvas);
    drawCardText(box, showsAllText, theme, canvas);
    if (appearance.heat > 0) drawAmountBand(box, theme, canvas);
  } else if (showsAllText) {
    drawPillText(box, theme, canvas);
  }
}

void drawGlyph(Glyph glyph, Point centre, ColorRole colorRole, const Theme& theme, Canvas& canvas) {
  const Shade& shade = theme[colorRole];
  if (!isRewiring(colorRole)) return drawGlyph(glyph, centre, shade.strong, theme, canvas);
  drawGlyphIn(glyph, centre, {kNoColor, shade.outline}, shade.strong, canvas);
}

void drawGlyph(Glyph glyph, Point centre, Color color, const Theme& theme, Canvas& canvas) {
  drawGlyphIn(glyph, centre, {color}, theme.background, canvas);
}

double badgeWidth(std::string_view text) { return std::max(kBadgeHeight, textWidth(Font::kBadge, text) + 6); }

void drawBadge(std::string_view text, Point centre, Color color, const Theme& theme, Canvas& canvas) {
  const double width = textWidth(Font::kBadge, text);
  const double half = badgeWidth(text) / 2;
  canvas.box({centre.x - half, centre.y - kBadgeRadius, 2 * half, 2 * kBadgeRadius}, kBadgeRadius,
             {theme.background, color});
  canvas.text({centre.x - width / 2, baselineAround(centre.y, Font::kBadge)}, text, Font::kBadge, theme.text);
}

}  // namespace opdiff
