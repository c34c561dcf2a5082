// An HloSnapshot holds an HloProto, which holds an HloModuleProto, each in field 1. None has a magic number, so a file
// is told by how many times field 1 must be opened to reach a module.
#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <google/protobuf/arena.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/status.h"
#include "core/read/hlo/hlo.h"
#include "core/read/hlo/hlo.pb.h"
#include "core/read/hlo/proto_converter.h"
#include "core/read/hlo/proto_literal.h"
#include "core/read/hlo/unknown_fields.h"
#include "core/read/proto_bulk.h"
#include "core/read/proto_scanner.h"
#include "core/read/protobuf.h"

namespace opdiff {
namespace hlo {
namespace {

// By the number of messages around the module.
constexpr auto kFormatNames = std::to_array<std::string_view>({"hlo-module-proto", "hlo-proto", "hlo-snapshot"});

// The fields that tell a format come early, and a file of another format may have millions.
constexpr int kMostFieldsSniffed = 8;

// Empty if it is not among the first fields.
std::string_view earlyField(std::string_view message, std::uint32_t number) {
  WireScanner scanner(message);
  for (int i = 0; i < kMostFieldsSniffed; ++i) {
    const std::optional<WireField> field = scanner.next();
    if (!field) break;
    if (field->isBytes(number)) return field->body;
  }
  return {};
}

bool isBinaryModule(std::string_view message) {
  const std::string_view computation = earlyField(message, proto::Module::kComputationsFieldNumber);
  const std::string_view instruction = earlyField(computation, proto::Computation::kInstructionsFieldNumber);
  const std::string_view opcode = earlyField(instruction, proto::Instruction::kOpcodeFieldNumber);
  return !opcode.empty() && !earlyField(instruction, proto::Instruction::kShapeFieldNumber).empty() &&
         std::ranges::all_of(opcode,
                             [](char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c) || c == '-'; });
}

std::optional<std::size_t> binaryDepth(std::string_view bytes) {
  for (std::size_t depth = 0; depth < kFormatNames.size(); ++depth, bytes = earlyField(bytes, 1)) {
    if (isBinaryModule(bytes)) return depth;
  }
  return std::nullopt;
}

// An HloUnoptimizedSnapshot is written as a length, a message that starts as an HloProto does, and the arguments'
// bytes. Returns that message, or nothing for any other file.
std::string_view unoptimisedSnapshotIn(std::string_view bytes) {
  const std::uint64_t length = takeVarint(bytes).value_or(0);
  const std::string_view message = bytes.substr(0, length);
  return message.starts_with('\n') && isBinaryModule(earlyField(message, 1)) ? message : std::string_view();
}

std::optional<std::size_t> textDepth(std::string_view text) {
  TextScanner scanner(text);
  for (int i = 0; i < kMostFieldsSniffed; ++i) {
    const std::optional<TextField> field = scanner.next();
    if (!field) break;
    if (field->name == "computations" || field->name == "entry_computation_name") return 0;
    if (field->name == "hlo_module") return 1;
    if (field->name == "hlo") return 2;
    if (field->isBlock) break;
  }
  return std::nullopt;
}

// The message that the file is, within a snapshot.
google::protobuf::Message& outermost(proto::Snapshot& snapshot, std::size_t depth) {
  if (depth == 0) return *snapshot.mutable_hlo()->mutable_hlo_module();
  if (depth == 1) return *snapshot.mutable_hlo();
  return snapshot;
}

// Fields that are written as lists in brackets cannot be counted off like this, and get no lines.
InstructionLines linesOf(const proto::Module& module, std::string_view text, std::size_t depth) {
  std::vector<std::string_view> parts{text};
  if (depth == 2) parts = textFieldBodies(parts, "hlo");
  if (depth >= 1) parts = textFieldBodies(parts, "hlo_module");
  const std::vector<std::string_view> computations = textFieldBodies(parts, "computations");
  if (std::cmp_not_equal(computations.size(), module.computations_size())) return {};
  InstructionLines lines;
  LineCounter counter(text);
  for (int i = 0; i < module.computations_size(); ++i) {
    const auto& instructions = module.computations(i).instructions();
    const std::vector<std::string_view> bodies = textFieldBodies({&computations[i], 1}, "instructions");
    if (std::cmp_not_equal(bodies.size(), instructions.size())) continue;
    for (int j = 0; j < instructions.size(); ++j)
      lines[&instructions[j]] = counter.lineAt(bodies[j].data() - text.data());
  }
  return lines;
}

absl::StatusOr<Module> readProto(const Source& source, std::optional<std::size_t> depth, bool isText,
                                 bool keepsSchedule = true) {
  if (!depth) return source.error("this is not an HloProto, an HloModuleProto or an HloSnapshot");
  Assembler assembler(absl::StrFormat("%s%s", kFormatNames[*depth], isText ? "-text" : ""),
                      {"constant",
                       "the proto was written without its literal; write the module again with its constants, as "
                       "--xla_dump_hlo_as_proto does"});
  {
    // Freed before the Module is finished, which needs memory of its own.
    google::protobuf::Arena arena;
    proto::Snapshot& snapshot = *proto::Snapshot::default_instance().New(&arena);
    google::protobuf::Message& message = outermost(snapshot, *depth);
    std::vector<SkippedField> skipped;
    OPDIFF_RETURN_IF_ERROR(isText ? parseTextProto(source, source.bytes, message, &skipped)
                                  : parseAroundBulk(source, source.bytes, message, leadsToElements));
    if (!keepsSchedule) snapshot.mutable_hlo()->mutable_hlo_module()->clear_schedule();
    const proto::Module& module = snapshot.hlo().hlo_module();
    const InstructionLines lines = isText ? linesOf(module, source.bytes, *depth) : InstructionLines();
    const PrintedAttributes unknown = accountForSkipped(skipped, source.bytes, lines, assembler.builder());
    OPDIFF_RETURN_IF_ERROR(convertModule(source, module, unknown, lines, assembler));
  }
  return std::move(assembler).finish();
}

}  // namespace
}  // namespace hlo

bool looksLikeHloProto(std::string_view bytes) {
  return hlo::binaryDepth(bytes) || !hlo::unoptimisedSnapshotIn(bytes).empty();
}

absl::StatusOr<Module> readHloProto(const Source& source) {
  Source message = source;
  if (!hlo::binaryDepth(source.bytes)) message.bytes = hlo::unoptimisedSnapshotIn(source.bytes);
  return hlo::readProto(message, hlo::binaryDepth(message.bytes), /*isText=*/false);
}

bool looksLikeHloProtoText(std::string_view bytes) { return hlo::textDepth(bytes).has_value(); }

absl::StatusOr<Module> readHloProtoText(const Source& source) {
  return hlo::readProto(source, hlo::textDepth(source.bytes), /*isText=*/true);
}

std::string_view hloProtoWithin(std::string_view bytes) {
  const std::optional<std::size_t> binaryDepth = hlo::binaryDepth(bytes);
  const std::size_t depth = binaryDepth ? *binaryDepth : hlo::textDepth(bytes).value_or(0);
  if (depth < 2) return depth == 1 ? bytes : std::string_view();
  if (binaryDepth) return hlo::earlyField(bytes, 1);
  const std::vector<std::string_view> bodies = textFieldBodies({&bytes, 1}, "hlo");
  return bodies.empty() ? std::string_view() : bodies.front();
}

absl::StatusOr<Module> readHloProtoUnscheduled(const Source& source) {
  const bool isText = !looksLikeHloProto(source.bytes) && looksLikeHloProtoText(source.bytes);
  return hlo::readProto(source, isText ? hlo::textDepth(source.bytes) : hlo::binaryDepth(source.bytes).value_or(1),
                        isText, /*keepsSchedule=*/false);
}

}  // namespace opdiff
