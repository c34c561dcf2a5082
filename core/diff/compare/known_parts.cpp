#include "core/diff/compare/known_parts.h"

#include <algorithm>

namespace opdiff {
namespace {

// Up to the comma or the bracket that ends the first member.
void skipMember(std::string_view& text) {
  int depth = 0;
  bool isInString = false;
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') isInString = !isInString;
    const std::string_view two = text.substr(at, 2);
    if (isInString ? c == '\\' : two == "->" || two == "<=" || two == ">=") {
      ++at;
    } else if (!isInString) {
      depth += std::string_view("([{<").find(c) != std::string_view::npos ? 1 : 0;
      depth -= std::string_view(")]}>").find(c) != std::string_view::npos ? 1 : 0;
      if (depth < 0 || (depth == 0 && c == ',')) break;
    }
  }
  text.remove_prefix(std::min(at, text.size()));
}

}  // namespace

bool knownPartsDiffer(Sided<const Attribute*> attributes) {
  Sided<std::string_view> texts;
  for (const Side side : kSides) {
    if (!attributes[side] || attributes[side]->facet == Facet::kConstant) return false;
    texts[side] = attributes[side]->value.view();
    if (!attributes[side]->isKnown() && texts[side].find('?') == std::string_view::npos) return false;
  }
  const auto eitherStartsWith = [&](std::string_view start) {
    return texts[kBefore].starts_with(start) || texts[kAfter].starts_with(start);
  };
  while (true) {
    const auto common = std::ranges::mismatch(texts[kBefore], texts[kAfter]).in1 - texts[kBefore].begin();
    // A long text is cut there.
    if (texts[kBefore].substr(0, common).find("… hash ") != std::string_view::npos) return false;
    for (const Side side : kSides) texts[side].remove_prefix(common);
    if (!eitherStartsWith("?")) return texts[kBefore] != texts[kAfter] && !eitherStartsWith("…");
    for (const Side side : kSides) skipMember(texts[side]);
  }
}

}  // namespace opdiff
