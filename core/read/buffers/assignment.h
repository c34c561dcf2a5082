// Reads XLA's buffer assignment: the blocks of memory that a run is given, and where in them each value lies.
//
//   OPDIFF_ASSIGN_OR_RETURN(const BufferAssignment assignment, readAssignmentText(source));
//
// What is read is sound in itself: no value reaches out of its allocation. Whether it fits a module is the caller's to
// check. Views point into the source.
#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/read/source.h"

namespace opdiff {

// An instruction's result, or the member of it that `index` leads to.
struct ValueName {
  std::string_view instruction;
  absl::InlinedVector<std::int64_t, 2> index;
};

struct AssignedValue {
  ValueName name;
  std::uint32_t allocation = 0;
  std::int64_t offset = 0;
  std::int64_t size = 0;
  // With its layout. Only text gives it.
  std::string_view shape;
};

struct Allocation {
  std::int64_t size = 0;
  // Its memory space.
  std::int64_t colour = 0;
  // Which of the entry's parameters it holds, or a part of.
  std::optional<std::int64_t> parameter;
  bool isOutput = false;
  bool isConstant = false;
  // It lies on the stack of a reducer or the like.
  bool isThreadLocal = false;

  bool isTemp() const { return !parameter && !isOutput && !isConstant && !isThreadLocal; }
};

struct LiveRange {
  ValueName name;
  // Inclusive positions in the sequence.
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

struct LiveRanges {
  // The instructions in the order of running, with callees before their callers.
  std::vector<std::string_view> sequence;
  std::vector<LiveRange> ranges;
};

struct BufferAssignment {
  std::vector<Allocation> allocations;
  // By allocation.
  std::vector<AssignedValue> values;
  // The text of older releases ends with them.
  std::optional<LiveRanges> liveRanges;
  // Holds those names that are not in the source as they stand.
  std::shared_ptr<const void> storage;
};

// From an HloProto or an HloSnapshot, binary or text. Nothing if it has none, as an HloModuleProto never does.
absl::StatusOr<std::optional<BufferAssignment>> readAssignmentProto(const Source& source);
// `*-buffer-assignment.txt`
absl::StatusOr<BufferAssignment> readAssignmentText(const Source& source);
// `*-live-range.txt`
absl::StatusOr<LiveRanges> readLiveRangeText(const Source& source);

}  // namespace opdiff
