#include "core/read/tensorflow/shared_names.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/read/tensorflow/op_traits.h"

namespace opdiff::tf {

void SharedNames::finish(ModuleBuilder& builder) const {
  const auto isShared = [](const auto& entry) { return entry.second.size() > 1; };
  const bool areSeveral = std::ranges::count_if(users_, isShared) > 1;
  const auto rank = [&builder](NodeId id) {
    const Node& node = builder.node(id);
    return std::pair(builder.graph(node.graph).kind != GraphKind::kTopLevel, node.name.view());
  };
  for (const auto& [name, nodes] : users_) {
    if (nodes.size() < 2) continue;
    std::string text = counted(std::ssize(nodes), "node");
    // A node's name is needed only to tell one group from another.
    if (areSeveral) text += ", among them " + builder.node(*std::ranges::min_element(nodes, {}, rank)).name.str();
    const Attribute attribute{builder.intern("shared_by"), builder.intern(text)};
    for (const NodeId id : nodes) builder.addAttribute(id, attribute);
  }
}

void Frames::addEdge(ModuleBuilder& builder, NodeId producer, NodeId consumer) {
  if (entrances_.empty()) return;
  const Node& from = builder.node(producer);
  const bool crosses = from.op == "Exit" || from.op == "RefExit" || entersFrame(builder.node(consumer).op.view());
  if (crosses || from.opClass == OpClass::kDangling) return;
  const NodeId first = frameOf(producer);
  if (const NodeId second = frameOf(consumer); first != second) parents_[second] = first;
}

void Frames::finish(ModuleBuilder& builder) {
  struct Naming {
    Symbol first;
    bool isMixed = false;
  };
  absl::flat_hash_map<NodeId, Naming> namings;
  for (const auto& [enter, name] : entrances_) {
    Naming& naming = namings.try_emplace(frameOf(enter), Naming{name}).first->second;
    naming.isMixed = naming.isMixed || naming.first != name;
  }
  for (const auto& [enter, name] : entrances_) {
    if (namings[frameOf(enter)].isMixed) builder.addAttribute(enter, {builder.intern("frame"), name});
  }
}

NodeId Frames::frameOf(NodeId node) {
  NodeId root = node;
  for (auto link = parents_.find(root); link != parents_.end(); link = parents_.find(root)) root = link->second;
  while (node != root) node = std::exchange(parents_[node], root);
  return root;
}

}  // namespace opdiff::tf
