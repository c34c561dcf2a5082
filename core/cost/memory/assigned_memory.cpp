// Exact memory, from a buffer assignment.
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "core/base/saturating.h"
#include "core/base/status.h"
#include "core/cost/memory/assignment_fit.h"
#include "core/cost/memory/occupancy.h"
#include "core/cost/memory_sources.h"
#include "core/read/buffers/assignment.h"

namespace opdiff {
namespace {

// What an allocation's values say of it.
struct AllocationContents {
  std::int64_t space = 0;
  // Where the last value ends.
  std::int64_t extent = 0;
  // It lies in one of a TPU's own spaces, which are laid out beforehand and by other rules.
  bool isOnChip = false;
  // The argument, or else the result.
  const FittedValue* owner = nullptr;
};

// A GPU's colours are not always memory spaces, so the host's is told by the layout too.
std::vector<AllocationContents> contentsOf(const BufferAssignment& assignment, const FittedAssignment& fitted) {
  std::vector<AllocationContents> all;
  all.reserve(assignment.allocations.size());
  for (const Allocation& allocation : assignment.allocations) all.push_back({.space = allocation.colour});
  for (std::size_t i = 0; i < assignment.values.size(); ++i) {
    const AssignedValue& value = assignment.values[i];
    const FittedValue& fit = fitted.values[i];
    AllocationContents& contents = all[value.allocation];
    contents.extent = std::max(contents.extent, value.offset + value.size);
    if (fit.type != nullptr && spaceOf(*fit.type) == kHostSpace) contents.space = kHostSpace;
    contents.isOnChip |= contents.space != 0 && fit.type != nullptr && isTiled(*fit.type);
    if (fit.isArgument || (fit.isResult && contents.owner == nullptr)) contents.owner = &fit;
  }
  return all;
}

// The compiler makes an allocation as large as its values need.
absl::Status checkExtents(const BufferAssignment& assignment, const std::vector<AllocationContents>& contents,
                          const Source& file) {
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < contents.size(); ++i) {
    const Allocation& allocation = assignment.allocations[i];
    sum = saturatingSum(sum, allocation.size);
    if (contents[i].isOnChip || allocation.size == contents[i].extent) continue;
    return misfitError(file, absl::StrFormat("allocation %d has %d bytes, but its values take %d", i, allocation.size,
                                             contents[i].extent));
  }
  return sum < kSaturated ? absl::OkStatus() : misfitError(file, "the allocations are larger than any memory");
}

// The compiler puts a value at the start of its allocation, or at the first aligned place after another value. No file
// gives the alignment, but any power of two that divides all the offsets will do, and so the largest does.
absl::Status checkOffsets(const BufferAssignment& assignment, const std::vector<AllocationContents>& contents,
                          const Source& file) {
  std::vector<std::uint64_t> offsetBits(assignment.allocations.size());
  for (const AssignedValue& value : assignment.values) offsetBits[value.allocation] |= value.offset;
  absl::flat_hash_set<std::pair<std::uint32_t, std::uint64_t>> places;
  for (const AssignedValue& value : assignment.values) {
    const std::uint64_t bits = offsetBits[value.allocation];
    if (bits == 0) continue;
    const std::uint64_t slack = (std::uint64_t{1} << std::countr_zero(bits)) - 1;
    places.emplace(value.allocation, (value.offset + value.size + slack) & ~slack);
  }
  for (const AssignedValue& value : assignment.values) {
    if (value.offset == 0 || contents[value.allocation].isOnChip) continue;
    if (places.contains(std::pair<std::uint32_t, std::uint64_t>(value.allocation, value.offset))) continue;
    return misfitError(file, absl::StrFormat("allocation %d has a value where XLA would put none", value.allocation));
  }
  return absl::OkStatus();
}

void addTotals(const BufferAssignment& assignment, const std::vector<AllocationContents>& contents, Memory& memory) {
  std::map<std::int64_t, std::int64_t> spaces;
  for (std::size_t i = 0; i < contents.size(); ++i) {
    const Allocation& allocation = assignment.allocations[i];
    const bool isNeeded = allocation.parameter || allocation.isOutput || allocation.isTemp();
    if (isNeeded && allocation.size > 0) spaces[contents[i].space] += allocation.size;
    if (contents[i].space == kHostSpace) continue;
    if (allocation.parameter) memory.argument += allocation.size;
    if (allocation.isOutput) memory.output += allocation.size;
    if (allocation.parameter && allocation.isOutput) memory.alias += allocation.size;
    if (allocation.isTemp()) memory.temp += allocation.size;
    if (allocation.isConstant && !isNeeded) memory.constants += allocation.size;
  }
  memory.total = memory.argument + memory.output - memory.alias + memory.temp;
  for (const auto& [number, bytes] : spaces) memory.spaces.push_back({number, bytes});
}

void addFixedBuffers(const BufferAssignment& assignment, const std::vector<AllocationContents>& contents,
                     Memory& memory) {
  for (std::size_t i = 0; i < contents.size(); ++i) {
    const Allocation& allocation = assignment.allocations[i];
    const FittedValue* owner = contents[i].owner;
    if (owner == nullptr || allocation.size == 0 || contents[i].space == kHostSpace) continue;
    memory.buffers.push_back({.kind = allocation.parameter ? Buffer::Kind::kArgument : Buffer::Kind::kOutput,
                              .node = owner->maker,
                              .shape = owner->type->shape.str(),
                              .bytes = allocation.size,
                              .last = static_cast<std::uint32_t>(memory.schedule.size() - 1),
                              .isDonated = allocation.parameter && allocation.isOutput});
  }
}

// In the order of their definitions, whatever the file's is.
std::vector<Occupant> occupantsOf(const BufferAssignment& assignment, const std::vector<AllocationContents>& contents,
                                  const FittedAssignment& fitted) {
  std::vector<Occupant> occupants(fitted.values.size());
  for (std::size_t i = 0; i < fitted.values.size(); ++i) {
    const AssignedValue& value = assignment.values[i];
    const FittedValue& fit = fitted.values[i];
    if (fit.rank == kNone || !assignment.allocations[value.allocation].isTemp()) continue;
    if (contents[value.allocation].space == kHostSpace) continue;
    occupants[fit.rank] = {value.allocation, value.offset, value.size, fit.first, fit.last, fit.maker, fit.type};
  }
  return occupants;
}

absl::StatusOr<Memory> assignedMemory(const Module& module, const BufferAssignment& assignment, const Source& file,
                                      const LiveRanges* ranges, const Source* rangesFile) {
  OPDIFF_ASSIGN_OR_RETURN(FittedAssignment fitted, fitAssignment(module, assignment, file, ranges, rangesFile));
  const std::vector<AllocationContents> contents = contentsOf(assignment, fitted);
  OPDIFF_RETURN_IF_ERROR(checkExtents(assignment, contents, file));
  OPDIFF_RETURN_IF_ERROR(checkOffsets(assignment, contents, file));
  Memory memory;
  addTotals(assignment, contents, memory);
  if (fitted.schedule.empty()) return memory;

  memory.schedule = std::move(fitted.schedule);
  addFixedBuffers(assignment, contents, memory);
  if (const auto clash = addTemporaries(occupantsOf(assignment, contents, fitted), memory)) {
    return misfitError(file,
                       absl::StrFormat("'%s' and '%s' are given the same bytes at the same time",
                                       module.node(clash->first).name.view(), module.node(clash->second).name.view()));
  }
  drawCurve(memory);
  memory.gaps = memory.total - memory.curve[memory.peak];
  return memory;
}

}  // namespace

absl::StatusOr<std::optional<Memory>> memoryFromProto(const Module& module, const Source& proto) {
  OPDIFF_ASSIGN_OR_RETURN(const std::optional<BufferAssignment> assignment, readAssignmentProto(proto));
  if (!assignment) return std::nullopt;
  OPDIFF_ASSIGN_OR_RETURN(Memory memory, assignedMemory(module, *assignment, proto, nullptr, nullptr));
  return memory;
}

absl::StatusOr<Memory> memoryFromSideFile(const Module& module, const Source& assignment, const Source* liveRanges) {
  OPDIFF_ASSIGN_OR_RETURN(const BufferAssignment read, readAssignmentText(assignment));
  if (read.liveRanges) return assignedMemory(module, read, assignment, &*read.liveRanges, &assignment);
  if (liveRanges == nullptr) return assignedMemory(module, read, assignment, nullptr, nullptr);
  OPDIFF_ASSIGN_OR_RETURN(const LiveRanges ranges, readLiveRangeText(*liveRanges));
  return assignedMemory(module, read, assignment, &ranges, liveRanges);
}

}  // namespace opdiff
