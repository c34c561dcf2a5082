// Turns VHLO, the versioned dialect of portable artifacts, back into the StableHLO that it was written from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/read/mlir/program.h"

namespace opdiff::mlir {

// "dot_general_v2" gives "stablehlo.dot_general". A return is "stablehlo.return" until restoreReturns sees its owner.
std::string stableHloName(std::string_view vhloOp);

// Both are for an op that was VHLO, the second once its regions have been read.
void restoreAttributes(Terms& terms, std::vector<Field>& attributes);
void restoreReturns(Program& program, Operation& operation);

// Connects through a cast that only joins VHLO to another dialect. False for any other op.
bool bypassCast(Operation& operation);

}  // namespace opdiff::mlir
