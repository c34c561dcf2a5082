#include "core/read/hlo/proto_converter.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/hlo/proto_literal.h"
#include "core/read/hlo/proto_values.h"

namespace opdiff::hlo {
namespace {

// Newer versions put the computation's id in the high half, and not in every reference.
std::uint32_t localId(std::int64_t id) { return static_cast<std::uint32_t>(id); }

StackFrameTables tablesOf(const proto::StackFrames& index) {
  StackFrameTables tables{.files = {index.file_names().begin(), index.file_names().end()},
                          .functions = {index.function_names().begin(), index.function_names().end()}};
  for (const proto::Location& row : index.file_locations()) {
    tables.locations.push_back({row.file_name_id(), row.function_name_id(), row.line(), row.column()});
  }
  for (const proto::Frame& row : index.stack_frames())
    tables.frames.push_back({row.file_location_id(), row.parent_frame_id()});
  return tables;
}

class Converter {
 public:
  Converter(const Source& source, const proto::Module& module, const InstructionLines& lines, Assembler& assembler)
      : source_(source), module_(module), lines_(lines), assembler_(assembler) {}

  absl::Status convert(const PrintedAttributes& moreAttributes) {
    std::size_t count = 0;
    for (const proto::Computation& computation : module_.computations()) count += computation.instructions_size();
    if (count > kMostNodes) return source_.error("the file has more nodes than the limit of " + withCommas(kMostNodes));
    builder_.reserve(count);

    assembler_.metadata().setTables(tablesOf(module_.stack_frame_index()));
    for (const proto::ScheduleEntry& entry : module_.schedule().sequences()) sequences_[entry.key()] = &entry.value();
    for (const proto::Computation& computation : module_.computations())
      OPDIFF_RETURN_IF_ERROR(addComputation(computation));
    if (wholeSequenceCount_ < module_.schedule().sequences_size()) {
      assembler_.reportMissing("schedule", "the schedule does not fit the computations and their instructions");
    }
    for (const auto& [node, instruction] : callers_) addCallees(node, *instruction);

    const GraphId entry = findEntry();
    if (entry == kNone) {
      return absl::FailedPreconditionError(
          source_.error("the module has no entry computation; the file may be truncated").message());
    }
    ModuleHeader header{.name = module_.name(),
                        .attributes = attributesOf(module_),
                        .entryLayout = entryLayout(),
                        .form = Form::kProto};
    header.attributes.insert(header.attributes.end(), moreAttributes.begin(), moreAttributes.end());
    assembler_.endModule(entry, header);
    return absl::OkStatus();
  }

 private:
  // The oldest files name the entry, and give no ids.
  GraphId findEntry() {
    const auto& computations = module_.computations();
    if (module_.entry_computation_id() == 0 && !module_.entry_computation_name().empty()) {
      const auto named = std::ranges::find(computations, module_.entry_computation_name(), &proto::Computation::name);
      return named == computations.end() ? kNone : static_cast<GraphId>(named - computations.begin());
    }
    const auto found = graphs_.find(module_.entry_computation_id());
    return found == graphs_.end() ? kNone : found->second;
  }

  std::optional<Signature> entryLayout() {
    if (!module_.host_program_shape().has_result()) return std::nullopt;
    Signature signature{.result = typeOf(module_.host_program_shape().result())};
    for (const proto::Shape& shape : module_.host_program_shape().parameters())
      signature.parameters.push_back(typeOf(shape));
    return signature;
  }

  // Any instructions that the schedule leaves out come last.
  std::vector<const proto::Instruction*> inOrder(const proto::Computation& computation) {
    std::vector<const proto::Instruction*> instructions;
    for (const proto::Instruction& instruction : computation.instructions()) instructions.push_back(&instruction);
    const auto sequence = sequences_.find(computation.id());
    if (sequence == sequences_.end()) return instructions;
    absl::flat_hash_map<std::uint32_t, std::size_t> places;
    for (const std::int64_t id : sequence->second->instruction_ids()) places.try_emplace(localId(id), places.size());
    const auto isPlaced = [&](const proto::Instruction* each) { return places.contains(localId(each->id())); };
    if (places.size() == instructions.size() && std::ranges::all_of(instructions, isPlaced)) ++wholeSequenceCount_;
    std::ranges::stable_sort(instructions, {}, [&](const proto::Instruction* instruction) {
      const auto place = places.find(localId(instruction->id()));
      return place == places.end() ? places.size() : place->second;
    });
    return instructions;
  }

  absl::Status addComputation(const proto::Computation& computation) {
    const GraphId graph = assembler_.beginComputation(computation.name());
    if (!graphs_.try_emplace(computation.id(), graph).second) {
      builder_.warn(
          absl::StrFormat("computation '%s' has the id of another; calls go to the first", computation.name()));
    }
    for (const auto& [key, text] : attributesOf(computation)) assembler_.addComputationAttribute(graph, key, text);

    const std::vector<const proto::Instruction*> instructions = inOrder(computation);
    const auto first = static_cast<NodeId>(builder_.nodeCount());
    nodes_.clear();
    for (const proto::Instruction* instruction : instructions) {
      OPDIFF_RETURN_IF_ERROR(source_.checkStop());
      if (!nodes_.try_emplace(localId(instruction->id()), addInstruction(graph, *instruction)).second) {
        builder_.warn(
            absl::StrFormat("'%s' has the id of another instruction; operands mean the first", instruction->name()));
      }
    }

    std::vector<Input> inputs;
    for (NodeId node = first; const proto::Instruction* instruction : instructions) {
      for (const std::int64_t id : instruction->operand_ids()) inputs.push_back({node, producerFor(node, id)});
      for (const std::int64_t id : instruction->control_predecessor_ids()) {
        inputs.push_back({node, producerFor(node, id), true});
      }
      ++node;
    }
    const auto root = nodes_.find(localId(computation.root_id()));
    if (root == nodes_.end()) {
      assembler_.reportMissing("root", absl::StrFormat("computation '%s' has no root", computation.name()));
    }
    assembler_.endComputation(graph, root == nodes_.end() ? kNone : root->second, inputs);
    return absl::OkStatus();
  }

  NodeId producerFor(NodeId user, std::int64_t id) {
    const auto [found, isMissing] = nodes_.try_emplace(localId(id));
    if (isMissing) {
      const Node& node = builder_.node(user);
      assembler_.reportMissing(
          "operand",
          absl::StrFormat("'%s' uses instruction %d, which its computation does not have", node.name.view(), id));
      found->second = assembler_.addDangling(node.graph, absl::StrCat("#", id), shapes_.unknown());
    }
    return found->second;
  }

  NodeId addInstruction(GraphId graph, const proto::Instruction& instruction) {
    if (instruction.opcode().empty()) {
      assembler_.reportMissing("opcode", absl::StrFormat("'%s' has no opcode", instruction.name()));
    }
    if (const proto::Payload& payload = instruction.backend_config_payload();
        payload.has_id() && (payload.id() < 0 || payload.id() >= module_.payloads_size())) {
      assembler_.reportMissing("backend_config", absl::StrFormat("'%s' uses payload %d, which the module does not have",
                                                                 instruction.name(), payload.id()));
    }
    const NodeId node =
        assembler_.addInstruction(graph, instruction.name(), instruction.opcode(), typeOf(instruction.shape()));
    for (const auto& [key, text] : attributesOf(instruction, module_)) assembler_.addAttribute(node, key, text);
    // A proto does not write false, so this looks like a topk from before there were unstable ones.
    if (instruction.opcode() == "topk" && !instruction.is_stable()) assembler_.addStability(node, false, false);
    if (instruction.opcode() == "constant") {
      assembler_.addLiteral(node, instruction.has_literal() ? literalOf(instruction.literal()) : elidedLiteral());
    } else if (instruction.has_literal()) {
      assembler_.addLiteral(node, withShape(*typeOf(instruction.literal().shape()), literalOf(instruction.literal())));
    }
    addMetadata(node, instruction.metadata());
    if (const auto line = lines_.find(&instruction); line != lines_.end())
      builder_.node(node).origin.line = line->second;
    if (instruction.has_original_value()) {
      builder_.addAttribute(node, builder_.attribute("origin", "", Facet::kMetadata, GapId::kOmitted));
    }
    if (instruction.called_computation_ids_size() > 0) callers_.emplace_back(node, &instruction);
    return node;
  }

  void addMetadata(NodeId node, const proto::Metadata& metadata) {
    using std::to_string;
    const Metadata read = assembler_.metadata().read(std::to_array<MetadataField>({
        {"op_type", metadata.op_type()},
        {"op_name", metadata.op_name()},
        {"source_file", metadata.source_file()},
        {"source_line", to_string(metadata.source_line())},
        {"source_end_line", to_string(metadata.source_end_line())},
        {"source_column", to_string(metadata.source_column())},
        {"source_end_column", to_string(metadata.source_end_column())},
        {"stack_frame_id", to_string(metadata.stack_frame_id())},
        {"deduplicated_name", metadata.deduplicated_name()},
        {"scheduling_name", metadata.scheduling_name()},
        {"metadata_payload", payloadOf(metadata.metadata_payload(), module_)},
    }));
    assembler_.metadata().attach(node, read);
  }

  void addCallees(NodeId node, const proto::Instruction& instruction) {
    for (int place = 0; place < instruction.called_computation_ids_size(); ++place) {
      const std::int64_t id = instruction.called_computation_ids(place);
      if (const auto found = graphs_.find(id); found != graphs_.end()) {
        assembler_.addCallee(node, place, found->second);
      } else {
        assembler_.reportMissing(
            "computation",
            absl::StrFormat("'%s' calls computation %d, which the module does not have", instruction.name(), id));
        assembler_.addAttribute(node, calleeRole(instruction.opcode(), place), absl::StrCat("#", id));
      }
    }
  }

  const Type* typeOf(const proto::Shape& shape) {
    if (shape.element_type() == proto::Shape::PRIMITIVE_TYPE_INVALID) return shapes_.unknown();
    // Interned, since the parser keeps views into it.
    Scanner scanner(builder_.intern(textOf(shape)).view());
    return shapes_.parse(scanner);
  }

  const Source& source_;
  const proto::Module& module_;
  const InstructionLines& lines_;
  Assembler& assembler_;
  ModuleBuilder& builder_ = assembler_.builder();
  ShapeParser shapes_{builder_};
  // By the computation's id.
  absl::flat_hash_map<std::int64_t, GraphId> graphs_;
  absl::flat_hash_map<std::int64_t, const proto::Sequence*> sequences_;
  // Of those that order exactly the instructions of a computation.
  int wholeSequenceCount_ = 0;
  // Of the computation being read, by local id.
  absl::flat_hash_map<std::uint32_t, NodeId> nodes_;
  std::vector<std::pair<NodeId, const proto::Instruction*>> callers_;
};

}  // namespace

absl::Status convertModule(const Source& source, const proto::Module& module, const PrintedAttributes& moreAttributes,
                           const InstructionLines& lines, Assembler& assembler) {
  return Converter(source, module, lines, assembler).convert(moreAttributes);
}

}  // namespace opdiff::hlo
