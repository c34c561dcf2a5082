// Makes a Module from the parts of HLO modules. The text and proto readers both go through it, so whatever follows from
// a module's meaning is decided once.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/hlo/attributes.h"
#include "core/read/hlo/entry_layout.h"
#include "core/read/hlo/literal.h"
#include "core/read/hlo/metadata.h"
#include "core/read/hlo/opcodes.h"

namespace opdiff::hlo {

struct Input {
  NodeId consumer = kNone;
  NodeId producer = kNone;
  bool isControl = false;
};

struct ModuleHeader {
  std::string name;
  // Keys and values as XLA prints them.
  std::vector<std::pair<std::string, std::string>> attributes;
  std::optional<Signature> entryLayout;
  // Of the attributes that its encoding cannot hold.
  std::span<const std::string_view> unknownKeys;
};

class Assembler {
 public:
  explicit Assembler(std::string format);

  ModuleBuilder& builder() { return builder_; }
  MetadataWriter& metadata() { return metadata_; }

  // A name that is taken gets a number: "main#2".
  GraphId beginComputation(std::string_view name);
  // `inputs` are in the order of each consumer's operands. `root` is kNone only if there are no instructions.
  void endComputation(GraphId graph, NodeId root, std::span<const Input> inputs);
  void addComputationAttribute(GraphId graph, std::string_view key, std::string_view text);

  NodeId addInstruction(GraphId graph, std::string_view name, std::string_view opcode, const Type* type);
  // Stands for an operand that names no instruction.
  NodeId addDangling(GraphId graph, std::string_view name, const Type* type);
  // `text` is the value as XLA prints it.
  void addAttribute(NodeId node, std::string_view key, std::string_view text);
  void addLiteral(NodeId node, const Literal& literal);
  // `place` is as in calleeRole(). Both computations must have ended.
  void addCallee(NodeId node, std::size_t place, GraphId callee);

  // Ends the module that the computations since the last call belong to.
  void endModule(GraphId entry, const ModuleHeader& header);

  Module finish() && { return std::move(builder_).finish(); }

 private:
  struct Opcode {
    Symbol name;
    OpcodeTraits traits;
  };

  NodeId addNode(const Node& node, const Type* type);
  void markFusion(NodeId fusion, GraphId callee);
  Signature signatureOf(GraphId graph);

  ModuleBuilder builder_;
  AttributeCanon canon_{builder_};
  MetadataWriter metadata_{builder_};
  absl::flat_hash_map<std::string_view, Opcode> opcodes_;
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
