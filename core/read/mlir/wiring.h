// Connects the nodes of one function, with every edge inside one graph.
//
// A value that a region takes from outside becomes a synthetic parameter of the region, after its arguments. Beside the
// owner, a synthetic tuple gathers those values in the same order and feeds the owner's next slot. So a region that
// captures another value differs, and the captured values come before the owner in a drawing.
#pragma once

#include <map>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/mlir/node_writer.h"
#include "core/read/mlir/program.h"

namespace opdiff::mlir {

class Wiring {
 public:
  Wiring(ModuleBuilder& builder, NodeWriter& writer) : builder_(builder), writer_(writer) {}

  void addRegion(GraphId graph, NodeId owner, Symbol role, const Region& region);
  void addOperation(GraphId graph, NodeId node, const Operation& operation);

  // Adds the edges that had to wait: captures, and uses above their definitions. False if that would pass kMostNodes.
  bool connect();

 private:
  struct Output {
    NodeId node = kNone;
    std::int32_t port = 0;

    auto operator<=>(const Output&) const = default;
  };

  struct User {
    GraphId graph = kNone;
    NodeId node = kNone;
    const Operation* operation = nullptr;
  };

  struct Capture {
    NodeId inside = kNone;
    Output outside;
  };

  struct Nested {
    NodeId owner = kNone;
    Symbol role;
    const Region* blocks = nullptr;
    // By where the value is defined.
    std::map<Output, Capture> captures;
    // The same values, for CaptureOrder to sort.
    std::vector<const Value*> values;
  };

  void addEdge(NodeId user, const Value& value, Output output);
  Output outputIn(GraphId graph, const Value& value);
  Output danglingIn(GraphId graph, const Value& value);
  void gatherCaptures(const Nested& region);

  ModuleBuilder& builder_;
  NodeWriter& writer_;
  std::vector<User> users_;
  std::map<GraphId, Nested> regions_;
  std::map<std::pair<GraphId, const Value*>, NodeId> dangling_;
};

}  // namespace opdiff::mlir
