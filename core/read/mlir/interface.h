// The names that a program gave to the arguments and results of a function that is called from outside.
#pragma once

#include <span>
#include <string_view>

#include "core/read/mlir/program.h"

namespace opdiff::mlir {

// Each is null, or a list with a dictionary for each argument or result.
struct SignatureAttributes {
  const Attr* arguments = nullptr;
  const Attr* results = nullptr;
};

// The function's `arg_attrs` and `res_attrs`, with each name under the key "interface.name", however a framework or one
// of its releases spells it. Names that a tool made up are left out. `siblings` are the functions of its module.
SignatureAttributes withInterfaceNames(const Operation& function, std::span<const Operation* const> siblings,
                                       Terms& terms);

}  // namespace opdiff::mlir
