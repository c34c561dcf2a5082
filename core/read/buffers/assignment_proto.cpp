#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>
#include <google/protobuf/arena.h>

#include <utility>

#include "core/base/status.h"
#include "core/read/buffers/assignment.h"
#include "core/read/buffers/assignment.pb.h"
#include "core/read/hlo/hlo.h"
#include "core/read/proto_scanner.h"
#include "core/read/protobuf.h"

namespace opdiff {
namespace buffers {
namespace {

using InstructionNames = absl::flat_hash_map<std::int64_t, std::string_view>;

template <typename Visit>
void forEachBody(std::string_view message, std::uint32_t number, const Visit& visit) {
  WireScanner scanner(message);
  while (const std::optional<WireField> field = scanner.next()) {
    if (field->isBytes(number)) visit(field->body);
  }
}

// Parsing the module would copy all the fields that the schema lacks, the constants among them.
InstructionNames scanNames(std::string_view module) {
  InstructionNames names;
  forEachBody(module, proto::Module::kComputationsFieldNumber, [&](std::string_view computation) {
    forEachBody(computation, proto::Computation::kInstructionsFieldNumber, [&](std::string_view instruction) {
      std::string_view name;
      std::uint64_t id = 0;
      WireScanner scanner(instruction);
      while (const std::optional<WireField> field = scanner.next()) {
        if (field->isBytes(proto::Instruction::kNameFieldNumber)) name = field->body;
        if (field->number == proto::Instruction::kIdFieldNumber) id = field->value;
      }
      names.try_emplace(static_cast<std::int64_t>(id), name);
    });
  });
  return names;
}

absl::StatusOr<InstructionNames> parseBinary(const Source& source, std::string_view bytes, proto::Wrapper& wrapper) {
  std::string_view module;
  std::string_view assignment;
  bool isCut = false;
  WireScanner scanner(bytes);
  while (const std::optional<WireField> field = scanner.next()) {
    isCut = field->cut;
    if (field->isBytes(proto::Wrapper::kHloModuleFieldNumber)) module = field->body;
    if (field->isBytes(proto::Wrapper::kBufferAssignmentFieldNumber)) assignment = field->body;
  }
  // The parser says where.
  if (isCut || !scanner.rest().empty()) OPDIFF_RETURN_IF_ERROR(parseBinaryProto(source, bytes, wrapper));
  if (assignment.empty()) return InstructionNames();
  OPDIFF_RETURN_IF_ERROR(parseBinaryProto(source, assignment, *wrapper.mutable_buffer_assignment()));
  return scanNames(module);
}

absl::StatusOr<InstructionNames> parseText(const Source& source, std::string_view text, proto::Wrapper& wrapper) {
  OPDIFF_RETURN_IF_ERROR(parseTextProto(source, text, wrapper));
  InstructionNames names;
  for (const proto::Computation& computation : wrapper.hlo_module().computations()) {
    for (const proto::Instruction& each : computation.instructions()) names.try_emplace(each.id(), each.name());
  }
  return names;
}

class AssignmentConverter {
 public:
  AssignmentConverter(const Source& source, const proto::Assignment& message, const InstructionNames& names)
      : source_(source), message_(message), names_(names) {}

  absl::StatusOr<BufferAssignment> convert() && {
    for (const proto::Value& value : message_.logical_buffers()) values_.try_emplace(value.id(), &value);
    for (const proto::Allocation& allocation : message_.buffer_allocations()) {
      OPDIFF_RETURN_IF_ERROR(addAllocation(allocation));
    }
    return std::move(assignment_);
  }

 private:
  absl::Status damaged(std::string_view what) const {
    return source_.error(absl::StrFormat("the buffer assignment is damaged: allocation %d %s; copy or write it again",
                                         assignment_.allocations.size(), what));
  }

  absl::Status addAllocation(const proto::Allocation& allocation) {
    if (allocation.size() < 0) return damaged("has a negative size");
    for (const proto::Placement& placement : allocation.assigned()) {
      OPDIFF_RETURN_IF_ERROR(addValue(placement, allocation.size()));
    }
    Allocation& added = assignment_.allocations.emplace_back(Allocation{.size = allocation.size(),
                                                                        .colour = allocation.color(),
                                                                        .isOutput = allocation.maybe_live_out(),
                                                                        .isConstant = allocation.is_constant(),
                                                                        .isThreadLocal = allocation.is_thread_local()});
    if (allocation.is_entry_computation_parameter()) added.parameter = allocation.parameter_number();
    return absl::OkStatus();
  }

  absl::Status addValue(const proto::Placement& placement, std::int64_t room) {
    const auto found = values_.find(placement.logical_buffer_id());
    if (found == values_.end()) return damaged("holds a value that is not listed");
    const proto::Value& value = *found->second;
    if (placement.offset() < 0 || value.size() < 0 || value.size() > room - placement.offset()) {
      return damaged("is too small for its values");
    }
    const proto::Location& location = value.defined_at();
    std::string_view instruction = location.instruction_name();
    if (instruction.empty()) {
      const auto named = names_.find(location.instruction_id());
      if (named == names_.end()) return damaged("holds a value of no instruction");
      instruction = named->second;
    }
    assignment_.values.push_back({.name = {instruction, {location.shape_index().begin(), location.shape_index().end()}},
                                  .allocation = static_cast<std::uint32_t>(assignment_.allocations.size()),
                                  .offset = placement.offset(),
                                  .size = value.size()});
    return absl::OkStatus();
  }

  const Source& source_;
  const proto::Assignment& message_;
  const InstructionNames& names_;
  // By id.
  absl::flat_hash_map<std::int64_t, const proto::Value*> values_;
  BufferAssignment assignment_;
};

}  // namespace
}  // namespace buffers

absl::StatusOr<std::optional<BufferAssignment>> readAssignmentProto(const Source& source) {
  const bool isBinary = looksLikeHloProto(source.bytes);
  if (!isBinary && !looksLikeHloProtoText(source.bytes)) {
    return source.error("this is not an HloProto; give the file that --xla_dump_hlo_as_proto writes");
  }
  const std::string_view bytes = hloProtoWithin(source.bytes);
  if (bytes.empty()) return std::nullopt;

  const auto arena = std::make_shared<google::protobuf::Arena>();
  buffers::proto::Wrapper& wrapper = *buffers::proto::Wrapper::default_instance().New(arena.get());
  OPDIFF_ASSIGN_OR_RETURN(const buffers::InstructionNames names, isBinary ? buffers::parseBinary(source, bytes, wrapper)
                                                                          : buffers::parseText(source, bytes, wrapper));
  if (wrapper.buffer_assignment().buffer_allocations().empty()) return std::nullopt;
  OPDIFF_ASSIGN_OR_RETURN(BufferAssignment assignment,
                          buffers::AssignmentConverter(source, wrapper.buffer_assignment(), names).convert());
  assignment.storage = arena;
  return assignment;
}

}  // namespace opdiff
