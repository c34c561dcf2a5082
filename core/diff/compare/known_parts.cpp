#include "core/diff/compare/known_parts.h"

namespace opdiff {

bool knownPartsDiffer(Sided<const Module*> modules, Sided<const Attribute*> attributes) {
  using enum AttributePart::Known;
  Sided<AttributePart> undivided;
  Sided<std::span<const AttributePart>> parts;
  for (const Side side : kSides) {
    if (!attributes[side] || attributes[side]->facet == Facet::kConstant) return false;
    undivided[side] = {.known = attributes[side]->isKnown() ? kWholly : kNot, .whole = attributes[side]->value.hash()};
    parts[side] = modules[side]->parts(*attributes[side]);
    if (parts[side].empty()) parts[side] = {&undivided[side], 1};
  }
  while (!parts[kBefore].empty() && !parts[kAfter].empty()) {
    const AttributePart& before = parts[kBefore].front();
    const AttributePart& after = parts[kAfter].front();
    const bool areKnown = before.known == kWholly && after.known == kWholly;
    const bool goesInside = !areKnown && before.known != kNot && after.known != kNot;
    if ((areKnown && before.whole != after.whole) || (goesInside && before.frame != after.frame)) return true;
    for (const Side side : kSides) parts[side] = parts[side].subspan(goesInside ? 1 : parts[side].front().extent);
  }
  return false;
}

}  // namespace opdiff
