// Turns NodeDefs into nodes, with their attributes, callees, result types and labels.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/tensorflow/op_table.h"
#include "core/read/tensorflow/op_traits.h"
#include "core/read/tensorflow/wiring.h"

namespace opdiff::tf {

class AttrEntry;
class AttrValue;
class NodeDef;
class OpDef;
class TensorShapeProto;

// Serves one GraphDef and its library.
class NodeConverter {
 public:
  // `producer` is the GraphDef's version.
  NodeConverter(ModuleBuilder& builder, int producer) : builder_(builder), producer_(producer) {}

  // Makes a function known, which must happen before any node is added. False if its name is taken.
  bool declareFunction(const OpDef& signature, GraphId graph);

  // Adds the node to the graph of `wiring`, and its name and inputs to `wiring`.
  NodeId add(const NodeDef& definition, std::uint32_t line, Wiring& wiring);

  // An attribute that names no callee, such as a function's own.
  Attribute convertAttribute(const AttrEntry& entry, OpClass opClass = OpClass::kCompute);

  // `element` is empty and `shape` null where they are unknown.
  const Type* convertType(std::string_view element, const TensorShapeProto* shape);

 private:
  struct Op {
    OpTraits traits;
    std::optional<OpDefinition> definition;
    std::vector<Attribute> defaults;
    // Set if the op is the name of a function.
    GraphId function = kNone;
  };

  Op makeOp(OpTraits traits, std::optional<OpDefinition> definition, GraphId function);
  const Op& opNamed(Symbol name);
  GraphId functionNamed(std::string_view name) const;

  // These fill `attributes_`, `callees_` and `constantPreview_`.
  void gatherAttributes(const NodeDef& definition, const Op& op);
  void gatherAttribute(const AttrEntry& entry, OpClass opClass);
  bool gatherCallees(const AttrEntry& entry);
  void gatherDefaults(const Op& op);
  void gatherDebugData(const NodeDef& definition);

  void addTypes(NodeId node, const NodeDef& definition, const Op& op);
  const TensorShapeProto* declaredShape(const NodeDef& definition, const Op& op) const;
  void label(Node& node, const NodeDef& definition);

  ModuleBuilder& builder_;
  int producer_;
  absl::flat_hash_map<std::string_view, GraphId> functions_;
  absl::node_hash_map<Symbol, Op> ops_;

  // Of the node being added. They are members so that their memory is used again.
  std::vector<std::pair<std::string_view, int>> keys_;  // each with its index in the NodeDef
  std::vector<Attribute> attributes_;
  std::vector<Callee> callees_;
  std::string constantPreview_;
  Ports ports_;
  std::vector<std::int64_t> sizes_;
};

}  // namespace opdiff::tf
