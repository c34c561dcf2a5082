// Turns the names by which one graph's nodes refer to each other into edges.
//
// An input is `node`, `node:port`, `node:output:index` or `^node`, and may name a later node, so the edges are made
// once the whole graph has been declared. Local damage becomes a warning, and a node that is missing is withheld.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/tensorflow/op_table.h"
#include "core/read/tensorflow/shared_names.h"

namespace opdiff::tf {

class Wiring {
 public:
  Wiring(ModuleBuilder& builder, GraphId graph) : builder_(builder), graph_(graph) {}

  GraphId graph() const { return graph_; }

  // Lets inputs name the node. The outputs' names must last until connect().
  void declare(NodeId node, std::span<const NamedPort> outputs = {});
  // kNone if no node of that name has been declared.
  NodeId find(std::string_view name) const;
  void addInput(NodeId consumer, std::string_view input);
  void addEntrance(NodeId enter, Symbol frame) { frames_.addEntrance(enter, frame); }
  void connect();

  // "line 12: node 'add' of function 'f' WHAT"
  void warnAbout(NodeId node, std::string_view what);

 private:
  struct Producer {
    NodeId node = kNone;
    // Its part of `outputs_`.
    std::uint32_t firstOutput = 0;
    std::uint32_t outputCount = 0;
  };
  struct Input {
    NodeId consumer = kNone;
    // Where its text ends in `inputText_`.
    std::size_t end = 0;
  };

  void connect(NodeId consumer, std::string_view input);
  Producer producerNamed(std::string_view name, NodeId consumer);
  std::int32_t portOf(const Producer& producer, std::string_view portName) const;

  ModuleBuilder& builder_;
  GraphId graph_;
  absl::flat_hash_map<std::string_view, Producer> producers_;
  std::vector<NamedPort> outputs_;
  std::vector<Input> inputs_;
  std::string inputText_;
  Frames frames_;
};

}  // namespace opdiff::tf
