// The few words that stand for an HLO computation.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/graph/symbol.h"

namespace opdiff::hlo {

// Without counters and clone marks: "region" for "region_2.7.clone".
std::string stemOf(std::string_view name);

// "multiply, subtract", from the opcodes inside a fusion, the root last.
std::string mainOpcodes(std::span<const Symbol> opcodes);

// "loop: multiply, subtract", from the fusion's kind as XLA writes it and its main opcodes.
std::string fusionSummary(std::string_view kind, std::string_view opcodes);

}  // namespace opdiff::hlo
