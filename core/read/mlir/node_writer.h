// Writes one operation or argument as a node: its types, origin, detail and canonical attributes.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/mlir/program.h"

namespace opdiff::mlir {

// The functions of one module that have a body.
using Functions = absl::flat_hash_map<std::string_view, GraphId>;

class NodeWriter {
 public:
  explicit NodeWriter(ModuleBuilder& builder) : builder_(builder) {}

  // A reference to one of `functions` becomes a callee and not an attribute, so that renaming it changes no node.
  NodeId addOperation(GraphId graph, std::string_view name, const Operation& operation, const Functions& functions);
  // `attributes` is a dictionary or null.
  NodeId addArgument(GraphId graph, std::string_view name, Value& argument, const Attr* attributes);
  NodeId addSynthetic(GraphId graph, std::string_view name, std::string_view op, OpClass opClass);
  void addPlain(NodeId node, std::string_view key, std::string_view value, Facet facet = Facet::kMeaning);

  // For a graph or a node that no op defines. The facet is that of the key without `prefix`.
  Attribute attribute(std::string_view prefix, const Field& field);
  const Type* typeOf(const IrType* type);
  std::size_t attributeCount() const { return attributeCount_; }

 private:
  struct Place {
    Symbol name;
    Origin origin;
  };

  struct Target {
    NodeId node;
    const OpName& op;
    const Functions& functions;
  };

  Symbol opOf(const OpName& name);
  void add(NodeId node, const Attribute& attribute);
  void addField(const Target& target, const Field& field);
  void addOwn(const Target& target, const Field& field, const OwnAttribute& rule);
  void addReferences(const Target& target, const std::string& key, const Attr& value, int depth);
  void addTensor(NodeId node, const Field& field);
  void addOrigin(NodeId node, const Location* location);
  void describe(NodeId id, const Operation& operation);

  ModuleBuilder& builder_;
  absl::flat_hash_map<const IrType*, const Type*> types_;
  absl::flat_hash_map<const OpName*, Symbol> ops_;
  std::vector<Place> places_;
  Symbol lastScope_;
  const Symbol nameKey_ = builder_.intern("location.name");
  const Symbol sourceKey_ = builder_.intern("location.source");
  std::size_t attributeCount_ = 0;
};

}  // namespace opdiff::mlir
