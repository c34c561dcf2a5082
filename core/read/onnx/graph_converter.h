// Turns a graph or a function into nodes and edges. Its inputs, initializers and outputs become synthetic nodes.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/status/status.h>

#include <span>
#include <string_view>
#include <vector>

#include "core/read/onnx/draft.h"
#include "core/read/onnx/node_attributes.h"
#include "core/read/onnx/opsets.h"
#include "core/read/onnx/origins.h"
#include "core/read/onnx/values.h"

namespace opdiff::onnx {

// Serves one graph. It makes another for each subgraph, as deep as those nest, which the parser has bounded.
class GraphConverter {
 public:
  // `outer` is null unless it is a subgraph.
  GraphConverter(Draft& draft, Opsets& opsets, Origins& origins, GraphId graph, Values* outer = nullptr);

  absl::Status convert(const GraphProto& graph);
  absl::Status convert(const FunctionProto& function);

 private:
  // A node that has yet to get its inputs.
  struct Declared {
    NodeId id = kNone;
    const Op* op = nullptr;
    // The attribute that holds a Constant's value.
    const AttributeProto* held = nullptr;
  };

  bool isTop() const { return builder_.graph(graph_).kind == GraphKind::kTopLevel; }
  void noteTypes(const List<ValueInfoProto>& infos);
  const Type* declaredType(std::string_view name) const;
  void define(std::string_view name, const Value& value);

  NodeId addSynthetic(std::string_view name, std::string_view op, OpClass opClass, const Type* type);
  void markAsInterface(NodeId id);
  template <typename Proto>
  absl::Status addInitializer(std::string_view name, const Proto& tensor);
  void addInput(std::string_view name, const Type* type);
  void addOutput(std::string_view name, const Type* type);

  absl::Status addNodes(const Nodes& nodes);
  Symbol nameOf(const NodeProto& node);
  Declared declare(const NodeProto& node);
  absl::Status connect(const NodeProto& node, const Declared& declared);
  void label(const NodeProto& node, const Declared& declared);
  absl::Status addSubgraphs(const Declared& declared);

  Draft& draft_;
  ModuleBuilder& builder_;
  Opsets& opsets_;
  Origins& origins_;
  GraphId graph_;
  Values values_;
  NodeAttributes attributes_;
  TextMap<const Type*> declaredTypes_;
  absl::flat_hash_set<Symbol> nodeNames_;
  // Of the node being connected, by position.
  std::vector<Value> inputs_;
  // In a Loop's body: what its condition is on entry, if that is known.
  Symbol condition_;
  // The graph's own.
  std::vector<Value> parameters_;
  std::vector<Value> outputs_;
};

}  // namespace opdiff::onnx
