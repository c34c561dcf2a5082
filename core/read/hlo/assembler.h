// Makes a Module from the parts of HLO modules. The text and proto readers both go through it, so whatever follows from
// a module's meaning is decided once.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/text_map.h"
#include "core/graph/module_builder.h"
#include "core/read/hlo/attributes.h"
#include "core/read/hlo/custom_calls.h"
#include "core/read/hlo/device_use.h"
#include "core/read/hlo/entry_layout.h"
#include "core/read/hlo/literal.h"
#include "core/read/hlo/metadata.h"
#include "core/read/hlo/module_settings.h"
#include "core/read/hlo/opcodes.h"
#include "core/read/work/rules.h"

namespace opdiff::hlo {

inline constexpr Family kFamily{"HLO", NameTrust::kWithinRun, &work::kHloRules};

struct Input {
  NodeId consumer = kNone;
  NodeId producer = kNone;
  bool isControl = false;
};

class Assembler {
 public:
  // `elided` says why a file of this format may lack a constant's value.
  Assembler(std::string format, Gap elided);
  // For a module that is translated from another, whose tables the builder has. It must have no nodes yet.
  explicit Assembler(ModuleBuilder builder) : builder_(std::move(builder)) {}

  ModuleBuilder& builder() { return builder_; }
  MetadataWriter& metadata() { return metadata_; }

  // A name that is taken gets a number: "main#2".
  GraphId beginComputation(std::string_view name);
  // `inputs` are in the order of each consumer's operands. `root` is kNone only if there are no instructions.
  void endComputation(GraphId graph, NodeId root, std::span<const Input> inputs);
  void addComputationAttribute(GraphId graph, std::string_view key, std::string_view text);

  NodeId addInstruction(GraphId graph, std::string_view name, std::string_view opcode, const Type* type);
  // As it was given.
  const Type* typeOf(NodeId node) const { return types_[node]; }
  // Stands for an operand that names no instruction.
  NodeId addDangling(GraphId graph, std::string_view name, const Type* type);
  // `text` is the value as XLA prints it.
  void addAttribute(NodeId node, std::string_view key, std::string_view text);
  // The same, if the file does not say whether the node has it.
  void omitAttribute(NodeId node, std::string_view key, std::string_view text);
  void addLiteral(NodeId node, const Literal& literal);
  // A topk is stable unless it says otherwise. `isRecorded` is false if the file may predate the attribute.
  void addStability(NodeId topK, bool isStable, bool isRecorded);
  // `place` is as in calleeRole(). Both computations must have ended.
  void addCallee(NodeId node, std::size_t place, GraphId callee);

  // Of a computation that has ended. A parameter that it lacks is null.
  Signature signatureOf(GraphId graph);

  // Ends the module that the computations since the last call belong to.
  void endModule(GraphId entry, const ModuleHeader& header);

  // Warns that the file lacks something: an operand, a callee, the entry. `what` is a noun, as in a Gap.
  void reportMissing(std::string_view what, std::string_view warning);

  Module finish() &&;

 private:
  struct Opcode {
    Symbol name;
    OpcodeTraits traits;
  };

  NodeId addNode(const Node& node, const Type* type);
  void markFusion(NodeId fusion, GraphId callee);
  void addTypes(GraphId graph, std::span<const Input> inputs);
  // Whether the attribute is one of `orders_`, and was put there.
  bool holdsBackOrder(NodeId comparison, std::string_view key, std::string_view text);
  void addOrders(std::span<const Input> inputs);
  void nameArguments(GraphId entry, std::string_view module);

  ModuleBuilder builder_;
  AttributeCanon canon_{builder_};
  MetadataWriter metadata_{builder_};
  // Of the module being read.
  CustomCalls customCalls_;
  DeviceUse devices_;
  Gap elided_;
  TextMap<Opcode> opcodes_;
  // By comparison, until its operands are known: its `type` and its `order`, either of which may be empty.
  absl::flat_hash_map<NodeId, std::array<Symbol, 2>> orders_;
  // Of the module being read, with their CanonicalAttribute::roundedKey.
  std::vector<std::pair<NodeId, Symbol>> rounded_;
  // Likewise, with their CanonicalAttribute::written.
  std::vector<std::pair<NodeId, Attribute>> written_;
  // Of the module being read: the computations of async-starts that hold one op.
  absl::flat_hash_set<GraphId> wrappers_;
  // The entry and the name of each module.
  std::vector<std::pair<GraphId, std::string>> modules_;
  absl::flat_hash_map<Symbol, int> nameCounts_;
  // By node.
  std::vector<const Type*> types_;
  // By graph: the opcode that is applied to its two parameters, if that is all it does.
  std::vector<Symbol> trivialOps_;
  // By graph, for those of fusions.
  std::vector<Symbol> mainOpcodes_;
  GraphId firstOfModule_ = 0;
};

}  // namespace opdiff::hlo
