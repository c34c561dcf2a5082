// A draft's constants, and what ops give for them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/translate/draft.h"

namespace opdiff::translate {

// `elements` are as in Instruction, but may be repeated.
Instruction constantOf(const Type* type, std::string elements);
// With this number in every element. Nothing if the type cannot hold it.
std::optional<Instruction> splatOf(const Type* type, std::string_view number);
// From the `value` of a written constant.
Instruction writtenConstant(const Module& module, const Type* type, const Attribute& value);

// Whether it is a constant whose elements are known and all alike.
bool isSplat(const Instruction& instruction);
// The same, and they are this real number.
bool isSplatOf(const Instruction& instruction, double number);
// The elements of a constant of integers or truth values.
std::optional<Numbers> integersOf(const Instruction& instruction);

// The constant that an op gives if XLA's exporter folds it: its operands are constants, and it is one of the cheap ops.
std::optional<Instruction> evaluated(Draft& draft, const Instruction& instruction);

}  // namespace opdiff::translate
