// stablehlo.custom_call, and the Shardy ops that HLO writes as custom calls.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/translate/op_translation.h"

namespace opdiff::translate {

std::optional<Value> addCustomCall(OpTranslation& op);
std::optional<Value> addShardingConstraint(OpTranslation& op);
// A call of its body, between custom calls that turn global shapes into local ones and back.
std::optional<Value> addManualComputation(OpTranslation& op);

// One of Shardy's markers, which has a side effect so that it stays.
Instruction shardyMarker(std::string_view target, const Type* type, std::vector<Value> operands, TextFields frontend);

}  // namespace opdiff::translate
