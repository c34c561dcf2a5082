// Draws one box, and the small marks that the legend repeats.
#pragma once

#include "render/scene/canvas.h"
#include "render/scene/scene.h"

namespace opdiff {

// Without `showsAllText`, its words are left to far_titles.h.
void drawBox(const SceneBox& box, bool showsAllText, const Theme& theme, Canvas& canvas);

double cornerRadiusOf(const SceneBox& box);
// Its colour role's. Only a box that marks no change takes on the tint.
Color fillOf(const BoxAppearance& appearance, const Theme& theme);

// For a box that marks no change, when it is too small to have an outline: its chief hue, or else `plain`.
Color colorFromAfar(const BoxAppearance& appearance, Color plain, const Theme& theme);

// The ground and outline of a box or a swatch. What was edited, removed or added has a heavy outline, and what was
// removed a dashed one.
Ink inkOf(ColorRole colorRole, const Theme& theme);
// The ground and stripe of a swatch, as a box with this hue has them.
void drawHue(std::size_t hue, const Rect& rect, const Theme& theme, Canvas& canvas);

// A glyph in its role's colour. That of a rewiring is hollow.
void drawGlyph(Glyph glyph, Point centre, ColorRole colorRole, const Theme& theme, Canvas& canvas);
void drawGlyph(Glyph glyph, Point centre, Color color, const Theme& theme, Canvas& canvas);

inline constexpr double kBadgeHeight = 15;
double badgeWidth(std::string_view text);

// A port's or slot's number in a small ring.
void drawBadge(std::string_view text, Point centre, Color color, const Theme& theme, Canvas& canvas);

}  // namespace opdiff
