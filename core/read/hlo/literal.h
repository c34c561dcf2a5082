// The value of an HLO constant.
#pragma once

#include <span>
#include <string_view>

#include "core/graph/type.h"
#include "core/read/constant.h"
#include "core/read/hlo/shape_parser.h"

namespace opdiff::hlo {

struct Literal {
  ConstantText text;
  // False if any of it was left out, as in "{...}".
  bool known = true;
};

Literal elidedLiteral();

Literal tupleLiteral(std::span<const Literal> members);

// For a literal that is an attribute, whose shape is not its instruction's. An unknown shape adds nothing.
Literal withShape(const Type& type, Literal literal);

// Of a tuple whose members are each written with their shape: ( f32[2] {1, 2}, s32[] 3 ). Unknown if it is not one.
const Type* typeOfTupleLiteral(std::string_view text, ShapeParser& shapes, ModuleBuilder& builder);

// What cannot be read as values of `type` is kept as text.
Literal parseLiteral(std::string_view text, const Type& type, ShapeParser& shapes);

}  // namespace opdiff::hlo
