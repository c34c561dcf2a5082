#include "core/read/hlo/proto_attributes.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/text.h"
#include "core/base/text_map.h"
#include "core/read/hlo/opcodes.h"
#include "core/read/hlo/proto_values.h"
#include "core/read/hlo/scanner.h"
#include "core/read/hlo/unknown_fields.h"

namespace opdiff::hlo {
namespace {

namespace pb = google::protobuf;

// Keys with a meaning of their own.
constexpr std::string_view kNotAttribute = "-";
constexpr std::string_view kEachOfItsFields = "*";

// By the field's name, where XLA prints it under another.
constexpr auto kPrintedKeys = std::to_array<NameRow<std::string_view>>({
    // The reader takes these as the graph, or they have no meaning.
    {"name id pjrt_id user_provided_id computations entry_computation_id entry_computation_name host_program_shape "
     "schedule "
     "stack_frame_index payloads instructions program_shape root_id is_fusion_computation opcode shape literal "
     "metadata operand_ids control_predecessor_ids called_computation_ids",
     kNotAttribute},
    // These are printed by hand below.
    {"backend_config_payload domain_entry_sharding domain_exit_sharding", kNotAttribute},
    {"cholesky_options dot_dimension_numbers gather_dimension_numbers parameter_replication precision_config "
     "ragged_dot_dimension_numbers scatter_dimension_numbers triangular_solve_options",
     kEachOfItsFields},
    {"all_reduce_id", "channel_id"},
    {"collective_device_list iota_collective_device_list mesh_axes_replica_group_list", "replica_groups"},
    {"comparison_direction", "direction"},
    {"comparison_order", "order"},
    {"comparison_type", "type"},
    {"conv_kind", "convolution_kind"},
    {"convolution_dimension_numbers", "dim_labels"},
    {"custom_call_api_version", "api_version"},
    {"custom_call_schedule", "schedule"},
    {"dot_sparsity", "sparsity"},
    {"fusion_kind", "kind"},
    {"gather_slice_sizes", "slice_sizes"},
    {"lhs_batch_dimensions", "lhs_batch_dims"},
    {"lhs_contracting_dimensions", "lhs_contracting_dims"},
    {"lhs_ragged_dimensions", "lhs_ragged_dims"},
    {"operand_shapes_with_layout", "operand_layout_constraints"},
    {"output_operand_aliasing", "output_to_operand_aliasing"},
    {"padding_config", "padding"},
    {"replicated_at_leaf_buffers", "parameter_replication"},
    {"rhs_batch_dimensions", "rhs_batch_dims"},
    {"rhs_contracting_dimensions", "rhs_contracting_dims"},
    {"rhs_group_dimensions", "rhs_group_dims"},
    {"rng_algorithm", "algorithm"},
    {"slice_dimensions", "slice"},
    {"tuple_index", "index"},
});

std::string_view keyOf(const pb::FieldDescriptor& field) {
  const std::string_view* printed = findByName<kPrintedKeys>(toStd(field.name()));
  return printed == nullptr ? toStd(field.name()) : *printed;
}

using Instruction = proto::Instruction;

// A zero is absent from a proto, but these fields are printed for their opcodes all the same.
constexpr auto kAlwaysPrinted = std::to_array<NameRow<std::array<int, 2>>>({
    {"parameter", {Instruction::kParameterNumberFieldNumber}},
    {"get-tuple-element", {Instruction::kTupleIndexFieldNumber}},
    {"batch-norm-grad batch-norm-inference batch-norm-training",
     {Instruction::kEpsilonFieldNumber, Instruction::kFeatureIndexFieldNumber}},
    {"custom-call", {Instruction::kCustomCallApiVersionFieldNumber}},
    {"fft", {Instruction::kFftTypeFieldNumber}},
    {"reduce-precision", {Instruction::kExponentBitsFieldNumber, Instruction::kMantissaBitsFieldNumber}},
    {"rng-bit-generator", {Instruction::kRngAlgorithmFieldNumber}},
    {"rng-get-and-update-state", {Instruction::kDeltaFieldNumber}},
    {"scan", {Instruction::kNumCarriesFieldNumber}},
    {"topk", {Instruction::kKFieldNumber, Instruction::kLargestFieldNumber}},
});

bool isIgnored(const pb::FieldDescriptor& field) { return field.message_type() == proto::Ignored::descriptor(); }

// Of the fields that are no attributes as they stand, those that have a meaning, and the key that it goes by.
constexpr auto kKeysForUnknownParts = std::to_array<NameRow<std::string_view>>({
    {"backend_config_payload", "backend_config"},
    {"domain_entry_sharding domain_exit_sharding", "domain"},
    {"literal", "literal"},
    {"schedule", "schedule"},
});

void printField(const pb::Message& message, const pb::FieldDescriptor& field, PrintedAttributes& printed) {
  const std::string_view key = keyOf(field);
  if (key != kEachOfItsFields) {
    printed.emplace_back(key, fieldText(message, field));
    return;
  }
  const pb::Message& part = message.GetReflection()->GetMessage(message, &field);
  for (int i = 0; i < part.GetDescriptor()->field_count(); ++i)
    printField(part, *part.GetDescriptor()->field(i), printed);
}

PrintedAttributes printFields(const pb::Message& message, const std::vector<const pb::FieldDescriptor*>& fields,
                              UnknownFields unknown) {
  PrintedAttributes printed;
  for (const pb::FieldDescriptor* field : fields) {
    if (isIgnored(*field)) continue;
    if (const std::string_view key = keyOf(*field); key != kNotAttribute) {
      printField(message, *field, printed);
      unknown.addWithin(message, *field, key == kEachOfItsFields ? toStd(field->name()) : key);
    } else if (const std::string_view* owner = findByName<kKeysForUnknownParts>(toStd(field->name()))) {
      unknown.addWithin(message, *field, *owner);
    }
  }
  unknown.appendTo(printed);
  return printed;
}

PrintedAttributes printFields(const pb::Message& message) {
  UnknownFields unknown;
  unknown.addOwn(message);
  return printFields(message, presentFields(message), std::move(unknown));
}

PrintedAttributes::iterator find(PrintedAttributes& printed, std::string_view key) {
  return std::ranges::find(printed, key, &PrintedAttributes::value_type::first);
}

// Some opcodes keep a number of their own in a field that others use differently.
void respellSharedFields(const Instruction& instruction, PrintedAttributes& printed) {
  const std::string& opcode = instruction.opcode();
  if (instruction.dimensions_size() == 1 && (opcode == "iota" || opcode == "reshape")) {
    *find(printed, "dimensions") = {opcode == "iota" ? "iota_dimension" : "inferred_dimension",
                                    absl::StrCat(instruction.dimensions(0))};
  }
  if (instruction.dynamic_slice_sizes_size() > 0 && opcode.starts_with("collective-permute")) {
    find(printed, "dynamic_slice_sizes")->first = "slice_sizes";
  }
  if (opcode == "custom-call" && instruction.constrain_layout()) {
    printed.erase(find(printed, "constrain_layout"));
    if (instruction.operand_shapes_with_layout_size() == 0) printed.emplace_back("operand_layout_constraints", "{}");
  } else if (opcode == "custom-call" && instruction.operand_shapes_with_layout_size() > 0) {
    // XLA reads them only if it is told to.
    printed.erase(find(printed, "operand_layout_constraints"));
  }
}

// Some versions write a field's forerunner beside it.
void dropReplacedFields(const Instruction& instruction, std::vector<const pb::FieldDescriptor*>& fields) {
  const auto drop = [&](int number) { std::erase(fields, Instruction::descriptor()->FindFieldByNumber(number)); };
  if (instruction.has_collective_device_list() || instruction.has_iota_collective_device_list() ||
      instruction.has_mesh_axes_replica_group_list()) {
    drop(Instruction::kReplicaGroupsFieldNumber);
  }
  if (instruction.all_reduce_id() != 0 && instruction.channel_id() != 0) drop(Instruction::kAllReduceIdFieldNumber);
  if (instruction.is_cross_program_prefetch()) drop(Instruction::kIsCrossProgramPrefetchFieldNumber);
}

// The schema lacks the number of a comparison's order, so that is told by its value.
std::optional<std::string> orderIn(const pb::UnknownField& field) {
  if (field.type() != pb::UnknownField::TYPE_LENGTH_DELIMITED) return std::nullopt;
  const absl::string_view value = field.length_delimited();
  const std::string order = absl::StrReplaceAll(value, {{"ORDER", ""}});
  return order == "TOTAL" || order == "PARTIAL" ? std::optional(order) : std::nullopt;
}

// What a proto calls the entry, text calls the exit.
std::string domainText(const Instruction& instruction) {
  return absl::StrFormat(R"({kind="sharding",entry=%s,exit=%s})",
                         instruction.has_domain_exit_sharding() ? textOf(instruction.domain_exit_sharding()) : "{}",
                         instruction.has_domain_entry_sharding() ? textOf(instruction.domain_entry_sharding()) : "{}");
}

}  // namespace

std::string payloadOf(const proto::Payload& payload, const proto::Module& module) {
  if (!payload.has_id()) return payload.value();
  const bool exists = payload.id() >= 0 && payload.id() < module.payloads_size();
  return exists ? module.payloads(static_cast<int>(payload.id())) : absl::StrCat("missing payload ", payload.id());
}

PrintedAttributes attributesOf(const Instruction& instruction, const proto::Module& module) {
  std::vector<const pb::FieldDescriptor*> fields = presentFields(instruction);
  if (const auto* numbers = findByName<kAlwaysPrinted>(instruction.opcode())) {
    for (const int number : *numbers) {
      const pb::FieldDescriptor* field = Instruction::descriptor()->FindFieldByNumber(number);
      if (field != nullptr && std::ranges::find(fields, field) == fields.end()) fields.push_back(field);
    }
  }
  dropReplacedFields(instruction, fields);
  std::optional<std::string> order;
  UnknownFields unknown;
  unknown.addOwn(instruction, [&](const pb::UnknownField& field) {
    // The mode had the number that iota groups have now.
    if (field.number() == Instruction::kIotaCollectiveDeviceListFieldNumber) return hadGroupMode(instruction.opcode());
    return instruction.opcode() == "compare" && !order && (order = orderIn(field)).has_value();
  });
  unknown.addWithin(instruction.shape());

  PrintedAttributes printed = printFields(instruction, fields, std::move(unknown));
  respellSharedFields(instruction, printed);
  if (order) printed.emplace_back("order", *order);
  if (instruction.is_cross_program_prefetch() && !instruction.has_cross_program_prefetch_index()) {
    printed.emplace_back("cross_program_prefetch_index", "0");
  }
  if (instruction.has_backend_config_payload()) {
    printed.emplace_back("backend_config", inQuotes(payloadOf(instruction.backend_config_payload(), module)));
  }
  if (instruction.has_domain_entry_sharding() || instruction.has_domain_exit_sharding()) {
    printed.emplace_back("domain", domainText(instruction));
  }
  return printed;
}

PrintedAttributes attributesOf(const proto::Computation& computation) { return printFields(computation); }

PrintedAttributes attributesOf(const proto::Module& module) {
  PrintedAttributes printed = printFields(module);
  if (module.has_device_assignment()) {
    printed.emplace_back("replica_count", absl::StrCat(module.device_assignment().replica_count()));
    printed.emplace_back("num_partitions", absl::StrCat(module.device_assignment().computation_count()));
  }
  if (module.has_schedule()) printed.emplace_back("is_scheduled", "true");
  return printed;
}

}  // namespace opdiff::hlo
