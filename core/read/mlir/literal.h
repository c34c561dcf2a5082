// The numbers and tensors that MLIR text spells out.
#pragma once

#include <string>
#include <string_view>

#include "core/read/mlir/terms.h"

namespace opdiff::mlir {

// Appends one number, or half of a complex one. A float may be its bits in hexadecimal, and an integer may fill the
// sign bit. False if `text` is no such number.
bool appendLiteral(const ElementType& type, std::string_view text, std::string& bytes);

// `body` is what stands between the brackets of dense<...>. Null if it does not fit the type.
const Attr* parseDense(Terms& terms, const IrType* type, std::string_view body);

}  // namespace opdiff::mlir
