// The few fonts of a picture, and measuring text in them. Needs a QGuiApplication; safe on any thread.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

class QFont;

namespace opdiff {

class NameCutter;

enum class Font : std::uint8_t { kHeading, kTitle, kBody, kText, kCode, kBadge, kHeadline, kFigure, kStrong };
inline constexpr int kFontCount = 9;

struct FontSpec {
  int size = 0;  // in points
  bool isBold = false;
  bool isMonospace = false;
};

FontSpec specOf(Font font);
// The preferred one first.
std::span<const char* const> familiesOf(Font font);
// Without hinting or kerning, so that text is as wide as textWidth says at every zoom.
QFont qtFont(Font font);

// `text` is UTF-8.
double textWidth(Font font, std::string_view text);

enum class Cut : std::uint8_t { kEnd, kStart };
// Replaces one end with "…" if the text is wider than `width`.
std::string fitText(Font font, std::string text, double width, Cut cut);
// Leaves out the words of a name that say least, if it is wider than `width`.
std::string fitName(Font font, std::string_view name, double width, const NameCutter& cutter);

}  // namespace opdiff
