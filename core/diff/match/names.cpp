#include "core/diff/match/names.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

namespace opdiff {
namespace {

bool goesByPosition(const Node& node) { return node.synthetic && node.position >= 0; }

Hash keyOf(const Node& node) {
  if (goesByPosition(node)) return mixHash(static_cast<Hash>(node.opClass), static_cast<Hash>(node.position));
  return mixHash(node.name.hash(), node.synthetic);
}

bool tiesCaptures(const Module& module) {
  return std::ranges::any_of(module.nodes(), [](const Node& node) { return node.captured != kNone; });
}

class NamesakeFinder {
 public:
  explicit NamesakeFinder(const ModulePair& modules)
      : modules_(modules), goesByCaptured_(tiesCaptures(*modules[kBefore]) && tiesCaptures(*modules[kAfter])) {
    for (const Side side : kSides) {
      namesakes_[side].assign(modules[side]->nodes().size(), kNone);
      isGraphTaken_[side].resize(modules[side]->graphs().size());
    }
  }

  std::vector<NodeId> run(NameScope scope) && {
    const bool isModuleWide = modules_[kBefore]->family().names == NameTrust::kWithinRun;
    if (isModuleWide && scope == NameScope::kAsTrusted) pairUniqueNames();
    correspond({modules_[kBefore]->entry(), modules_[kAfter]->entry()});
    correspondBy(&Graph::name);
    pairWithinGraphs();
    correspondBy(&Graph::stem);
    pairWithinGraphs();
    return std::move(namesakes_[kBefore]);
  }

 private:
  void pair(Sided<NodeId> nodes) {
    for (const Side side : kSides) namesakes_[side][nodes[side]] = nodes[otherSide(side)];
  }

  void pairUniqueNames() {
    constexpr NodeId kRepeated = kNone - 1;
    absl::flat_hash_map<Hash, Sided<NodeId>> bearers;
    bearers.reserve(modules_[kBefore]->nodes().size());
    for (const Side side : kSides) {
      for (NodeId id = 0; id < modules_[side]->nodes().size(); ++id) {
        const Node& node = modules_[side]->node(id);
        if (goesByPosition(node)) continue;
        NodeId& bearer = bearers.try_emplace(keyOf(node), Sided<NodeId>{kNone, kNone}).first->second[side];
        bearer = bearer == kNone ? id : kRepeated;
      }
    }
    for (const auto& [key, nodes] : bearers) {
      if (nodes[kBefore] < kRepeated && nodes[kAfter] < kRepeated) pair(nodes);
    }
  }

  void correspond(Sided<GraphId> graphs) {
    if (isGraphTaken_[kBefore][graphs[kBefore]] || isGraphTaken_[kAfter][graphs[kAfter]]) return;
    for (const Side side : kSides) isGraphTaken_[side][graphs[side]] = true;
    pending_.push_back(graphs);
  }

  // Graphs that share a key correspond in the order of the files.
  void correspondBy(Symbol Graph::* key) {
    absl::flat_hash_map<Symbol, std::vector<GraphId>> bearers;
    for (auto id = static_cast<GraphId>(modules_[kAfter]->graphs().size()); id-- > 0;) {
      if (!isGraphTaken_[kAfter][id]) bearers[modules_[kAfter]->graph(id).*key].push_back(id);
    }
    for (GraphId id = 0; id < modules_[kBefore]->graphs().size(); ++id) {
      const auto found = bearers.find(modules_[kBefore]->graph(id).*key);
      if (isGraphTaken_[kBefore][id] || found == bearers.end() || found->second.empty()) continue;
      correspond({id, found->second.back()});
      found->second.pop_back();
    }
  }

  void pairWithinGraphs() {
    for (; done_ < pending_.size(); ++done_) {
      const Sided<GraphId> graphs = pending_[done_];
      pairNodesOf(graphs);
      for (const NodeId node : modules_[kBefore]->graph(graphs[kBefore]).nodes) correspondCallees(node);
    }
  }

  // One more weight shifts the positions of all later ones.
  Hash keyInGraph(const Module& module, NodeId id) const {
    const Node& node = module.node(id);
    return goesByCaptured_ && node.captured != kNone ? module.node(node.captured).name.hash() : keyOf(node);
  }

  // A name that a graph repeats is paired in the order of the files.
  void pairNodesOf(Sided<GraphId> graphs) {
    for (const Side side : kSides) {
      keyed_[side].clear();
      for (const NodeId id : modules_[side]->graph(graphs[side]).nodes) {
        if (namesakes_[side][id] == kNone) keyed_[side].emplace_back(keyInGraph(*modules_[side], id), id);
      }
      std::ranges::sort(keyed_[side]);
    }
    auto after = keyed_[kAfter].begin();
    for (const auto& [key, id] : keyed_[kBefore]) {
      while (after != keyed_[kAfter].end() && after->first < key) ++after;
      if (after != keyed_[kAfter].end() && after->first == key) pair({id, (after++)->second});
    }
  }

  // Stems collide, and the callers tell which is which.
  void correspondCallees(NodeId caller) {
    if (namesakes_[kBefore][caller] == kNone) return;
    const std::span<const Callee> before = modules_[kBefore]->callees(caller);
    const std::span<const Callee> after = modules_[kAfter]->callees(namesakes_[kBefore][caller]);
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      const bool sameStem =
          modules_[kBefore]->graph(before[i].graph).stem == modules_[kAfter]->graph(after[i].graph).stem;
      if (before[i].role == after[i].role && sameStem) correspond({before[i].graph, after[i].graph});
    }
  }

  const ModulePair& modules_;
  bool goesByCaptured_;
  Sided<std::vector<NodeId>> namesakes_;
  Sided<std::vector<bool>> isGraphTaken_;
  std::vector<Sided<GraphId>> pending_;
  std::size_t done_ = 0;
  Sided<std::vector<std::pair<Hash, NodeId>>> keyed_;
};

}  // namespace

std::vector<NodeId> findNamesakes(const ModulePair& modules, NameScope scope) {
  return NamesakeFinder(modules).run(scope);
}

void pairNamesakes(const std::vector<NodeId>& namesakes, Matching& matching) {
  for (NodeId id = 0; id < namesakes.size(); ++id) {
    if (namesakes[id] == kNone || !matching.areFree({id, namesakes[id]})) continue;
    const Node& node = matching.module(kBefore).node(id);
    const bool byPosition = goesByPosition(node) && node.captured == kNone;
    matching.pair({id, namesakes[id]}, byPosition ? Evidence::kPosition : Evidence::kName);
  }
}

}  // namespace opdiff
