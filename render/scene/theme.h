// Colours. A scene says what each thing is (its ColorRole), and a Theme says how that appears.
#pragma once

#include <array>
#include <cstdint>

#include "core/view/view_options.h"

namespace opdiff {

// 0xAARRGGBB
using Color = std::uint32_t;
inline constexpr Color kNoColor = 0;

enum class ColorRole : std::uint8_t {
  kSame,
  kQuiet,  // an unchanged chip, tag or fold
  kHoldsChanges,
  kRemoved,
  kAdded,
  kChangedBefore,
  kChangedAfter,
  // Only its inputs changed, so the edge carries the mark and the node is lighter.
  kRewiredBefore,
  kRewiredAfter,
};
inline constexpr int kColorRoleCount = 9;

constexpr bool isChange(ColorRole colorRole) { return colorRole >= ColorRole::kHoldsChanges; }

struct Shade {
  Color fill = kNoColor;
  Color outline = kNoColor;
  // For edges and glyphs.
  Color strong = kNoColor;
};

struct Theme {
  const Shade& operator[](ColorRole colorRole) const { return shades[static_cast<int>(colorRole)]; }

  std::array<Shade, kColorRoleCount> shades;
  Color background = 0xffffffff;
  Color panel = 0xfff6f8fa;
  Color rule = 0xffd8dee4;
  Color text = 0xff1f2328;
  Color faintText = 0xff4f5862;
  Color accent = 0xff0969da;
  // Behind what is chosen.
  Color accentFill = 0xffddf4ff;
  // For the largest amount of a metric. No palette marks a change in this hue.
  Color heat = 0xff7339d6;
  bool isDark = false;
  // For a single graph's kinds of op or devices. None is a palette's green, red, yellow or grey.
  std::array<Color, 6> hues{0xff7c3aed, 0xffe0329f, 0xff2451d6, 0xff38bde6, 0xffa9846a, 0xff6b2a5e};
  Palette palette = Palette::kClassic;
};

Theme themeFor(Palette palette, bool isDark = false);

// The colour of a box's amount, for a heat from 1 to 100.
Color heatColor(int heat, const Theme& theme);

// The ground of a part of the map, for a depth from 1 to 100: amber for a change, and the tint's hue for an amount.
Color partColor(int depth, bool isOfChange, const Theme& theme);

// `percent` of the way from one colour to the other.
Color mixed(Color from, Color to, Color percent);

}  // namespace opdiff
