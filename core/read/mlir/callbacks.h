// Ops that call back into the host's language. Their code is no part of the module.
#pragma once

#include <string_view>

#include "core/read/mlir/program.h"

namespace opdiff::mlir {

// What to call the op's callback: a custom call's target, say. Empty if it has none.
std::string_view callbackOf(const Operation& operation);

// A process knows a callback by its address or by a counter. Replaces these, so that two traces of a program agree.
void renumberCallbacks(Program& program);

}  // namespace opdiff::mlir
