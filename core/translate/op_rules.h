// The table that gives each StableHLO, MHLO, CHLO and Shardy op its opcode and its attributes in HLO.
#pragma once

#include <optional>
#include <string_view>

#include "core/translate/op_translation.h"

namespace opdiff::translate {

bool isHloDialect(std::string_view op);
// The name that the table knows an op by: "add" for stablehlo.add and mhlo.add, and the full name in any other
// dialect.
std::string_view ruleNameOf(std::string_view op);

// Adds the op to the draft. Returns its result, or the tuple of its results unless it has one. Nothing if it has no
// rule, or lacks what its rule needs.
std::optional<Value> addByRule(OpTranslation& op);

}  // namespace opdiff::translate
