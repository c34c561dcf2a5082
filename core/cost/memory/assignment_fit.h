// Finds a buffer assignment's values in a module, and refuses an assignment that is not whole or not the module's.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/cost/memory/value_flow.h"
#include "core/graph/module.h"
#include "core/read/buffers/assignment.h"
#include "core/read/source.h"

namespace opdiff {

struct FittedValue {
  // Null for the values of thread-local allocations, which are left out.
  const Type* type = nullptr;
  NodeId maker = kNone;
  // Its place in the order of definition, or kNone if it lies in a graph that the schedule lacks.
  FlowValueId rank = kNone;
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  bool isArgument = false;
  bool isResult = false;
};

struct FittedAssignment {
  // As in BufferAssignment::values.
  std::vector<FittedValue> values;
  // Empty if the module has none.
  std::vector<NodeId> schedule;
};

// The live ranges follow from the module's schedule. `ranges`, which were read from `rangesFile`, must agree with them.
// Both may be null.
absl::StatusOr<FittedAssignment> fitAssignment(const Module& module, const BufferAssignment& assignment,
                                               const Source& file, const LiveRanges* ranges, const Source* rangesFile);

// The error for a file that does not fit, for this reason.
absl::Status misfitError(const Source& file, std::string_view reason);

}  // namespace opdiff
