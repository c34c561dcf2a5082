// The type of one result, spelled as HLO spells it in every family: f32[8,16]{1,0}, (f32[], s32[4]).
// Any part may be unknown, and an unknown part never counts as a difference.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "core/graph/symbol.h"

namespace opdiff {

struct Quantisation;

// The dimensions of a bare number, which is no array.
inline constexpr std::string_view kBareNumber = " scalar";

struct Type {
  // "f32[8,16]{1,0}"; "f32" if only the element type is known; "?" if nothing is.
  Symbol text;
  // The text without layouts.
  Symbol shape;
  // The three parts of an array's text, each empty if unknown: "f32", "[8,16]" and "{1,0}". A scalar's dimensions are
  // "[]". A tuple has dimensions alone, joined from its members': "([],[4])". A scalar's plain layout is "{}", which
  // `text` leaves out. A size that only has a name is "?" here, and that name in `text` and `shape`: "f32[batch,4]".
  Symbol element;
  Symbol dimensions;
  Symbol layout;
  bool isTuple = false;
  std::vector<const Type*> members;
  std::optional<std::int64_t> bytes;
  // Set if the element says how its integers map to real numbers: "s8<0.05, zero -128>". No ElementType has that name.
  std::shared_ptr<const Quantisation> quantisation;

  // The element without its quantisation: "s8".
  std::string_view storedElement() const {
    return quantisation == nullptr ? element.view() : element.view().substr(0, element.view().find('<'));
  }
  // The dimensions with their names: "[batch,4]".
  std::string_view namedDimensions() const {
    return isShaped() ? shape.view().substr(element.empty() ? 1 : element.view().size()) : dimensions.view();
  }
  bool isUnknown() const { return !isTuple && element.empty() && dimensions.empty(); }
  // Whether it is an array, and the file gives its dimensions.
  bool isShaped() const { return !isTuple && !dimensions.empty() && dimensions != kBareNumber; }
};

// Owns a module's types, one object for each distinct text.
class TypeTable {
 public:
  // The parts are as in Type. `bytes` is absent unless every dimension and the element's size are known.
  const Type* array(SymbolTable& symbols, std::string_view element, std::string_view dimensions,
                    std::string_view layout, std::optional<std::int64_t> bytes);
  // An array like `plain`, whose unknown sizes have names. None may read as a number.
  const Type* named(SymbolTable& symbols, const Type& plain, std::string_view namedDimensions);
  // An array like `stored`. `text` spells the quantisation, and differs wherever that does.
  const Type* quantised(SymbolTable& symbols, const Type& stored, std::string_view text,
                        std::shared_ptr<const Quantisation> quantisation);
  const Type* tuple(SymbolTable& symbols, std::span<const Type* const> members);

 private:
  // Keyed by the interned text's address. Its elements never move.
  std::unordered_map<const char*, Type> types_;
};

}  // namespace opdiff
