#include "render/scene/box_appearance.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"
#include "core/view/box_names.h"
#include "core/view/costs/tint.h"
#include "core/view/label.h"
#include "render/scene/draw_box.h"

namespace opdiff {
namespace {

constexpr double kWidestNodeText = 236;
constexpr double kWidestFoldText = 376;
constexpr double kWidestChipText = 116;
constexpr double kWidestTagText = 140;
constexpr double kWidestCaption = 240;

bool isOnlyRewired(const Diff& diff, NodeRef ref) {
  return std::ranges::all_of(diff.changes(ref.side, ref.node), &Change::isRewiring);
}

bool isMarkedForVariable(const ViewBox& box) {
  return box.standsForChangedVariable && (box.status == NodeStatus::kSame || box.status == NodeStatus::kChanged);
}

ColorRole colorRoleOf(const View& view, const ViewBox& box, Side side) {
  if (box.kind == BoxKind::kFold) {
    if (box.status != NodeStatus::kSame) return colorRoleOf(box.status, side);
    const Fold& fold = view.folds[box.fold];
    return fold.changes[kBefore] + fold.changes[kAfter] > 0 ? ColorRole::kHoldsChanges : ColorRole::kQuiet;
  }
  const NodeRef ref{side, box.nodes[side]};
  if (isMarkedForVariable(box)) return changedColorRole(side);
  if (box.status == NodeStatus::kChanged && isOnlyRewired(*view.viewed.diff, ref))
    return side == kBefore ? ColorRole::kRewiredBefore : ColorRole::kRewiredAfter;
  if (box.status != NodeStatus::kSame) return colorRoleOf(box.status, side);
  const bool holdsChanges = std::ranges::any_of(kSides, [&](Side any) {
    return box.nodes[any] != kNone && view.viewed.changesInside({any, box.nodes[any]}) > 0;
  });
  if (holdsChanges) return ColorRole::kHoldsChanges;
  return box.kind == BoxKind::kChip ? ColorRole::kQuiet : ColorRole::kSame;
}

Shape shapeOf(const ViewBox& box) {
  constexpr std::array kByKind{Shape::kNode, Shape::kChip, Shape::kPort, Shape::kFold};
  return box.isOpen ? Shape::kFrame : kByKind[static_cast<int>(box.kind)];
}

// The overlay has one box for both partners, which tells each old value beside the new.
Label overlaid(const Label& before, Label after) {
  if (before.title != after.title) after.title = before.title + " → " + after.title;
  if (before.type != after.type && !before.type.empty()) after.type = before.type + " → " + after.type;
  if (before.memory != after.memory && !before.memory.empty()) after.notes.push_back("was: " + before.memory);
  for (const std::string& note : before.notes) {
    if (std::ranges::find(after.notes, note) == after.notes.end()) after.notes.push_back("was: " + note);
  }
  return after;
}

int titleExtras(const BoxAppearance& appearance) {
  const bool hasMark = appearance.part && !appearance.part->text.empty();
  return (hasMark ? static_cast<int>(textWidth(fontOf(*appearance.part), appearance.part->text)) + kTextInset : 0) +
         (appearance.glyph != Glyph::kNoGlyph ? kGlyphRoom : 0) + (appearance.canToggle ? kLineHeight : 0) +
         (appearance.memory.empty() ? 0 : static_cast<int>(badgeWidth(appearance.memory)) + kTextInset);
}

// As if every digit were the widest, so that a box's size does not depend on which layer's number it bears.
double reservedWidth(const TextLine& line) {
  std::string text = line.text;
  std::ranges::replace_if(text, [](char c) { return c >= '0' && c <= '9'; }, '4');
  return std::max(textWidth(line.font, text), textWidth(line.font, line.text));
}

bool canToggle(const View& view, const ViewBox& box, Side side) {
  if (box.kind != BoxKind::kNode || box.isOpen) return box.kind == BoxKind::kFold || box.isOpen;
  const Module& module = view.viewed.module(side);
  return std::ranges::any_of(module.callees(box.nodes[side]),
                             [&](const Callee& callee) { return module.graph(callee.graph).shorthand.empty(); });
}

// The one line of a chip or a port.
TextLine pillLine(const BoxAppearance& appearance, const Label& label, const NameCutter& cutter) {
  const Font font = appearance.shape == Shape::kPort ? Font::kBadge : Font::kText;
  const std::size_t nameSize = label.title.size() - label.spared;
  const std::string end = fitText(font, label.title.substr(nameSize), kWidestChipText, Cut::kEnd);
  const double room = kWidestChipText - std::min(textWidth(font, end), kWidestChipText / 4);
  std::string text = fitName(font, label.title.substr(0, nameSize), room, cutter) + end;
  if (!label.memory.empty()) text += " · " + label.memory;
  if (!label.notes.empty()) text += " · " + label.notes.front();
  if (appearance.heat > 0) text += " · " + appearance.amount;
  return {std::move(text), font};
}

}  // namespace

BoxAppearance appearanceOf(const View& view, const ViewBox& box, SideMask sides) {
  const SideMask shown = box.sides & sides;
  const Side side = latestSide(shown);
  const Glyph glyph = isMarkedForVariable(box) ? Glyph::kTilde : glyphOf(box.status);
  BoxAppearance appearance{shapeOf(box), colorRoleOf(view, box, side), glyph, canToggle(view, box, side)};
  if (box.fold != kNone && view.folds[box.fold].part != kNone) {
    appearance.part = partMarkOf(view, box, shown);
  } else {
    appearance.amount = amountTextOf(view, box, shown);
    appearance.heat = heatOf(view, box, shown);
  }
  if (view.colors) appearance.hues = view.colors->counts[&box - view.boxes.data()];
  Label label = labelOf(view, box, side);
  if (shown == kBothSides && box.status == NodeStatus::kChanged)
    label = overlaid(labelOf(view, box, kBefore), std::move(label));

  const NameCutter& cutter = view.names->cutter();
  if (!isCard(appearance.shape)) {
    appearance.lines = {pillLine(appearance, label, cutter)};
    return appearance;
  }
  const auto add = [&](Font font, std::string& text, double width, Cut cut) {
    if (!text.empty()) appearance.lines.push_back({fitText(font, std::move(text), width, cut), font});
  };
  const Level& level = view.levels[box.level];
  const double widest = level.holdsParts                                  ? widthOfParts(view, level) - 2 * kTextInset
                        : box.kind == BoxKind::kFold && !view.isIsolation ? kWidestFoldText
                                                                          : kWidestNodeText;
  appearance.lines.reserve(3 + label.notes.size());
  add(Font::kTitle, label.title, widest - titleExtras(appearance), Cut::kEnd);
  appearance.memory = std::move(label.memory);
  if (!label.name.empty()) appearance.lines.push_back({fitName(Font::kText, label.name, widest, cutter)});
  add(Font::kCode, label.type, widest, Cut::kEnd);
  for (std::string& note : label.notes) add(Font::kText, note, widest, Cut::kEnd);
  add(Font::kText, label.origin, widest, Cut::kStart);
  return appearance;
}

BoxAppearance captionAppearance(const std::string& lead, const std::string& name) {
  return {.shape = Shape::kCaption,
          .colorRole = ColorRole::kQuiet,
          .lines = {{lead + fitName(Font::kText, name, kWidestCaption, {})}}};
}

BoxAppearance tagAppearance(const View& view, Shape shape, const std::string& lead, std::span<const BoxId> farEnds,
                            const std::string& port, SideMask sides) {
  const ViewBox& far = view.boxes[farEnds.front()];
  const std::string name = destinationOf(view, far, latestSide(far.sides & sides));
  const std::string others = farEnds.size() > 1 ? " and " + withCommas(std::ssize(farEnds) - 1) + " more" : "";
  // A fold's title starts with what it is.
  const std::string fitted = far.kind == BoxKind::kFold
                                 ? fitText(Font::kText, name, kWidestTagText, Cut::kEnd)
                                 : fitName(Font::kText, name, kWidestTagText, view.names->cutter());
  return {.shape = shape, .lines = {{lead + fitted + port + others}}};
}

int widthOfParts(const View& view, const Level& level) {
  constexpr int kWidestPart = 300;
  constexpr int kNarrowestPart = 216;
  return std::max(kNarrowestPart, kWidestPart - 2 * kFrameInset * view.depthOf(level));
}

int widthOf(const BoxAppearance& appearance) {
  double width = isCard(appearance.shape) ? reservedWidth({appearance.amount, Font::kTitle}) : 0;
  for (const TextLine& line : appearance.lines) {
    width = std::max(width, reservedWidth(line) + (&line == appearance.lines.data() ? titleExtras(appearance) : 0));
  }
  const bool isPort = isInMargin(appearance.shape) || appearance.shape == Shape::kPort;
  return 2 * static_cast<int>(std::ceil(width / 2)) + 2 * (isPort ? kTextInset - 2 : kTextInset);
}

int heightOf(const BoxAppearance& appearance) {
  if (!isCard(appearance.shape)) return kChipHeight;
  return 14 + kLineHeight * static_cast<int>(appearance.lines.size()) + (appearance.heat > 0 ? kAmountBandHeight : 0);
}

}  // namespace opdiff
