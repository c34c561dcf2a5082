// Writes one operation or argument as a node: its prototype, with its own name, types and origin.
#pragma once

#include <string_view>

#include "core/graph/module_builder.h"
#include "core/read/mlir/origins.h"
#include "core/read/mlir/program.h"
#include "core/read/mlir/prototypes.h"

namespace opdiff::mlir {

class NodeWriter {
 public:
  explicit NodeWriter(ModuleBuilder& builder) : builder_(builder), prototypes_(builder) {}

  Prototypes& prototypes() { return prototypes_; }
  NodeId addOperation(GraphId graph, Symbol name, const Operation& operation);
  // `attributes` is a dictionary or null.
  NodeId addArgument(GraphId graph, Symbol name, Value& argument, const Attr* attributes);
  NodeId addSynthetic(GraphId graph, std::string_view name, std::string_view op, OpClass opClass);
  void addPlain(NodeId node, std::string_view key, std::string_view value);

  const Type* typeOf(const IrType* type);

 private:
  const Type* newType(const IrType* type);
  void markUndecodedType(NodeId node);

  ModuleBuilder& builder_;
  Prototypes prototypes_;
  OriginWriter origins_{builder_};
  const Type* absentType_ = nullptr;
  const Symbol argumentOp_ = builder_.intern("argument");
};

}  // namespace opdiff::mlir
