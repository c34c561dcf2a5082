// The attributes that HLO has too, and only spells in another way.
#pragma once

#include <string_view>

#include "core/translate/op_translation.h"

namespace opdiff::translate {

// Moves the attribute from the op's fields to its instruction, unless its value is of another kind than expected.
// `key` must be in the table.
void takeAttribute(OpTranslation& op, std::string_view key);

}  // namespace opdiff::translate
