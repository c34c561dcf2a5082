// How one box appears in one pane: its shape, colour role and lines of text, fitted to a bounded width.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/view/coloring.h"
#include "core/view/costs/part_mark.h"
#include "core/view/view.h"
#include "render/scene/fonts.h"
#include "render/scene/theme.h"

namespace opdiff {

enum class Shape : std::uint8_t {
  kNode,
  kFold,
  kPort,
  kFrame,      // a caller with its callees inside
  kCaption,    // names a callee in a frame, or the shape on an edge
  kPortLabel,  // the label of a port that only stubs leave
  // In a box's margin.
  kChip,
  kInputTag,  // stands for the stubs that end at the box
  kOutputTag,
};

constexpr bool isInMargin(Shape shape) { return shape >= Shape::kChip; }
constexpr bool isTag(Shape shape) { return shape == Shape::kInputTag || shape == Shape::kOutputTag; }
// It has a title and lines below that, where the others have one line.
constexpr bool isCard(Shape shape) { return shape == Shape::kNode || shape == Shape::kFold || shape == Shape::kFrame; }

// Says without colour what the colour says.
enum class Glyph : std::uint8_t { kNoGlyph, kTilde, kMinus, kPlus, kQuestion };

constexpr const char* textOf(Glyph glyph) { return std::array{"", "~", "−", "+", "?"}[static_cast<int>(glyph)]; }

struct TextLine {
  std::string text;
  Font font = Font::kText;
};

struct BoxAppearance {
  Shape shape = Shape::kNode;
  ColorRole colorRole = ColorRole::kSame;
  Glyph glyph = Glyph::kNoGlyph;
  // It opens or closes in place, which a triangle before its title shows.
  bool canToggle = false;
  std::vector<TextLine> lines;
  // In a tinted picture: its amount, which a card has in a band below its lines, and from 0 to 100 how large that is.
  std::string amount;
  int heat = 0;
  // Of a single graph that is coloured. A card shows their shares in a stripe.
  HueCounts hues{};
  // Where its result lies, which a card has in a badge after its title.
  std::string memory;
  // For a box of the map, in place of the amount and the heat.
  std::optional<PartMark> part;
};

// In points.
inline constexpr int kTextInset = 10;
inline constexpr int kLineHeight = 14;
inline constexpr int kChipHeight = 20;
inline constexpr int kAmountBandHeight = 18;
inline constexpr int kGlyphRoom = 18;
// From a box to the chips and tags beside it.
inline constexpr int kTieLength = 12;
// From a box's edge to the middle of a port's label, and past all of it.
inline constexpr int kBadgeOffset = 10;
inline constexpr int kPortRoom = 18;

// `sides` is the pane's: one side, or both for the overlay. The box must exist on one of them.
BoxAppearance appearanceOf(const View& view, const ViewBox& box, SideMask sides);

// The texts are printable.
BoxAppearance captionAppearance(const std::string& lead, const std::string& name);
// Names the first of the boxes that its stubs lead to, between `lead` and `port`, and counts the others.
BoxAppearance tagAppearance(const View& view, Shape shape, const std::string& lead, std::span<const BoxId> farEnds,
                            const std::string& port, SideMask sides);

// The role of something that changed on this side.
constexpr ColorRole changedColorRole(Side side) {
  return side == kBefore ? ColorRole::kChangedBefore : ColorRole::kChangedAfter;
}

// The marks of a node with this status, before whatever else a box's colour tells.
constexpr ColorRole colorRoleOf(NodeStatus status, Side side) {
  return std::array{ColorRole::kSame, changedColorRole(side), ColorRole::kRemoved,
                    ColorRole::kAdded}[static_cast<int>(status)];
}
constexpr Glyph glyphOf(NodeStatus status) {
  return std::array{Glyph::kNoGlyph, Glyph::kTilde, Glyph::kMinus, Glyph::kPlus}[static_cast<int>(status)];
}

inline Font fontOf(const PartMark& mark) { return mark.text == kSameMark ? Font::kText : Font::kTitle; }

// The room that its text needs.
int widthOf(const BoxAppearance& appearance);
int heightOf(const BoxAppearance& appearance);

// Between a frame's rim and what lies in it.
inline constexpr int kFrameInset = 14;
// That of all the closed boxes in a level of parts, such that a frame is as wide as its neighbours.
int widthOfParts(const View& view, const Level& level);

}  // namespace opdiff
