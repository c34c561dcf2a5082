// Names that a process makes up, such as a table's `shared_name`, a callback's `token` and a loop's `frame_name`. They
// differ between two traces of one program, so they are metadata, and what counts is which nodes have the same one.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/graph/module_builder.h"

namespace opdiff::tf {

// For the tables and callbacks of one GraphDef and its library.
class SharedNames {
 public:
  void add(std::string name, NodeId node) { users_[std::move(name)].push_back(node); }
  // Gives each node whose name is not its alone the attribute `shared_by`.
  void finish(ModuleBuilder& builder) const;

 private:
  std::map<std::string, std::vector<NodeId>> users_;
};

// For the loops of one graph. Its edges tell which nodes lie in one frame, so the names count only where they disagree.
class Frames {
 public:
  // Comes before the edges.
  void addEntrance(NodeId enter, Symbol frame) { entrances_.emplace_back(enter, frame); }
  void addEdge(ModuleBuilder& builder, NodeId producer, NodeId consumer);
  // Gives each Enter of a frame that has several names the attribute `frame`.
  void finish(ModuleBuilder& builder);

 private:
  NodeId frameOf(NodeId node);

  std::vector<std::pair<NodeId, Symbol>> entrances_;
  // A union-find forest. A node without an entry is a root.
  absl::flat_hash_map<NodeId, NodeId> parents_;
};

}  // namespace opdiff::tf
