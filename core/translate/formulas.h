// The CHLO functions that XLA spells out in plainer ops as it exports them.
#pragma once

#include <optional>

#include "core/translate/op_translation.h"

namespace opdiff::translate {

// `op.made.op` is the function's name. It stays one instruction if the other side has that opcode. Nothing if no
// formula is known for the element type.
std::optional<Value> addFormula(OpTranslation& op);

}  // namespace opdiff::translate
