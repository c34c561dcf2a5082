// Turns NodeDefs into nodes, with their attributes, callees, result types and labels.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/tensorflow/op_table.h"
#include "core/read/tensorflow/op_traits.h"
#include "core/read/tensorflow/saver.h"
#include "core/read/tensorflow/wiring.h"

namespace opdiff::tf {

class AttrEntry;
class AttrValue;
class NodeDef;
class OpDef;
class TensorShapeProto;

// Null if the node has no such attribute.
const AttrValue* findValue(const NodeDef& node, std::string_view key);

// A graph that was decoded from one of a node's attributes, and takes that attribute's place.
struct Embedded {
  std::string_view key;
  GraphId graph = kNone;
  // What that makes of the node.
  OpClass opClass = OpClass::kCompute;
};

// Serves one GraphDef and its library.
class NodeConverter {
 public:
  // `producer` is the GraphDef's version.
  NodeConverter(ModuleBuilder& builder, int producer) : builder_(builder), producer_(producer) {}

  // Makes a function known, which must happen before any node is added. False if its name is taken.
  bool declareFunction(const OpDef& signature, GraphId graph);
  // kNone if there is none.
  GraphId functionNamed(std::string_view name) const;

  // Describes an op that is neither in the table nor a function.
  void declareOp(const OpDef& definition);
  // From now on, a constant without values is unknown and not zeros.
  void expectWeightsElsewhere() { weightsAreElsewhere_ = true; }
  // From now on, what the saver decides is bookkeeping.
  void setSaverChoices(const SaverChoices& saver) { saver_ = saver; }

  // Adds the node to the graph of `wiring`, and its name and inputs to `wiring`.
  NodeId add(const NodeDef& definition, std::uint32_t line, const Embedded& embedded, Wiring& wiring);
  // Of the node that was added last.
  std::span<const Callee> callees() const { return callees_; }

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

  // These fill `attributes_`, `callees_` and `constantPreview_`.
  void gatherAttributes(const NodeDef& definition, const Op& op, const Embedded& embedded);
  void gatherAttribute(const AttrEntry& entry, OpClass opClass);
  bool gatherCallees(const AttrEntry& entry);
  void gatherDefaults(const Op& op);
  void gatherDebugData(const NodeDef& definition);

  void addTypes(NodeId node, const NodeDef& definition, const Op& op);
  const TensorShapeProto* declaredShape(const NodeDef& definition, const Op& op) const;
  void label(Node& node, const NodeDef& definition);

  ModuleBuilder& builder_;
  int producer_;
  bool weightsAreElsewhere_ = false;
  SaverChoices saver_;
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
