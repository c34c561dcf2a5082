// Turns the text of HLO shapes into a module's types: f32[8,<=16]{1,0:T(8,128)}, (s32[], token[]), b(f32[4]).
#pragma once

#include <string_view>

#include "core/base/text_map.h"
#include "core/graph/module_builder.h"
#include "core/read/hlo/scanner.h"

namespace opdiff::hlo {

// Whether a shape comes next. Moves past nothing but white space.
bool atShape(Scanner& scanner);

class ShapeParser {
 public:
  explicit ShapeParser(ModuleBuilder& builder) : builder_(builder) {}

  // Never null, even if the scanner fails. The scanner's text must outlive the parser.
  const Type* parse(Scanner& scanner) { return parse(scanner, 0, true); }
  // For a shape that a literal follows, where the braces of "f32[1] {0}" are not a layout.
  const Type* parseBeforeLiteral(Scanner& scanner) { return parse(scanner, 0, false); }

  const Type* unknown() { return builder_.arrayType("", "", "", std::nullopt); }

 private:
  const Type* parse(Scanner& scanner, int depth, bool layoutMayStandApart);
  // Null, with nothing taken, unless it is an array that has been written just so before.
  const Type* takeKnown(Scanner& scanner);
  const Type* parseTuple(Scanner& scanner, int depth);
  const Type* makeArray(std::string_view element, std::string_view dimensions, std::string_view layout);

  ModuleBuilder& builder_;
  // By their text as written.
  TextMap<const Type*> arrays_;
};

}  // namespace opdiff::hlo
