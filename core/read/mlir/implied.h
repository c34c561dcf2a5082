// What the pretty forms of a few ops leave out or reorder, put back as the generic form has it.
#pragma once

#include <cstddef>
#include <vector>

#include "core/read/mlir/program.h"

namespace opdiff::mlir {

// `reduce(%x init: %c), (%y init: %d)` has the operands x, y, c, d, and its arguments are paired the same way.
void unpairReduce(Operation& reduce);

// The region of `reduce ... applies NAME`. Its operands must be unpaired already.
Region appliedRegion(Program& program, const Operation& reduce, const OpName* applied);

// The region of `tf_executor.island wraps OP`.
Region wrappedRegion(Program& program, Operation* wrapped);

// The value of `operandSegmentSizes` or `resultSegmentSizes`.
const Attr* segmentSizes(Terms& terms, const Shape& sizes);

// Of a tf_executor op that was written with `written`, not a function type.
std::vector<const IrType*> executorResultTypes(Program& program, const Operation& operation,
                                               const std::vector<const IrType*>& written, std::size_t count);

}  // namespace opdiff::mlir
