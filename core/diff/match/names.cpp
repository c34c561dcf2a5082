#include "core/diff/match/names.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/diff/compare/inputs.h"
#include "core/diff/match/groups.h"
#include "core/diff/match/weights.h"

namespace opdiff {
namespace {

bool goesByPosition(const Node& node) { return node.synthetic && node.position >= 0; }

Hash keyOf(const Node& node) {
  if (goesByPosition(node)) return mixHash(static_cast<Hash>(node.opClass), static_cast<Hash>(node.position));
  return mixHash(node.name.hash(), node.synthetic);
}

bool hasCaptures(const Module& module) {
  return std::ranges::any_of(module.nodes(), [](const Node& node) { return node.captured != kNone; });
}

bool namesValues(const Module* module) {
  return module->family().names == NameTrust::kStable &&
         std::ranges::any_of(module->attributes(), [](const Attribute& each) { return each.key == kValueName; });
}

// A pass makes a new constant for a new value.
bool hasOtherValue(const ModulePair& modules, Sided<NodeId> nodes) {
  const auto [before, after] = modules;
  if (before->node(nodes[kBefore]).opClass != OpClass::kConstant ||
      !std::ranges::equal(before->types(nodes[kBefore]), after->types(nodes[kAfter]), {}, &Type::text, &Type::text))
    return false;
  return std::ranges::any_of(before->attributes(nodes[kBefore]), [&](const Attribute& old) {
    const Attribute* now =
        old.facet == Facet::kConstant ? after->findAttribute(nodes[kAfter], old.key.view()) : nullptr;
    return now != nullptr && old.isKnown() && now->isKnown() && old.value != now->value;
  });
}

class NameMatcher {
 public:
  explicit NameMatcher(const ModulePair& modules)
      : modules_(modules), goesByCaptured_(hasCaptures(*modules[kBefore]) && hasCaptures(*modules[kAfter])) {
    for (const Side side : kSides) {
      sameNamed_[side].assign(modules[side]->nodes().size(), kNone);
      isGraphTaken_[side].resize(modules[side]->graphs().size());
      for (NodeId id = 0; goesByCaptured_ && id < modules[side]->nodes().size(); ++id) {
        const Node& node = modules[side]->node(id);
        if (capturedName(*modules[side], id) != node.name.view()) variables_[side][{node.graph, node.name}] = id;
      }
    }
  }

  std::vector<NodeId> run(NameScope scope) && {
    const bool isModuleWide = modules_[kBefore]->family().names == NameTrust::kWithinRun;
    goesByValues_ = scope == NameScope::kAsTrusted && std::ranges::any_of(modules_, namesValues);
    if (isModuleWide && scope == NameScope::kAsTrusted) pairUniqueNames();
    correspond({modules_[kBefore]->entry(), modules_[kAfter]->entry()});
    correspondBy(&Graph::name);
    pairWithinGraphs();
    correspondBy(&Graph::stem);
    pairWithinGraphs();
    return std::move(sameNamed_[kBefore]);
  }

 private:
  void pair(Sided<NodeId> nodes) {
    for (const Side side : kSides) sameNamed_[side][nodes[side]] = nodes[otherSide(side)];
  }

  void pairUniqueNames() {
    constexpr NodeId kRepeated = kNone - 1;
    absl::flat_hash_map<Hash, Sided<NodeId>> byName;
    byName.reserve(modules_[kBefore]->nodes().size());
    for (const Side side : kSides) {
      for (NodeId id = 0; id < modules_[side]->nodes().size(); ++id) {
        const Node& node = modules_[side]->node(id);
        if (goesByPosition(node)) continue;
        NodeId& named = byName.try_emplace(keyOf(node), Sided<NodeId>{kNone, kNone}).first->second[side];
        named = named == kNone ? id : kRepeated;
      }
    }
    for (const auto& [key, nodes] : byName) {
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
    absl::flat_hash_map<Symbol, std::vector<GraphId>> byName;
    for (auto id = static_cast<GraphId>(modules_[kAfter]->graphs().size()); id-- > 0;) {
      if (!isGraphTaken_[kAfter][id]) byName[modules_[kAfter]->graph(id).*key].push_back(id);
    }
    for (GraphId id = 0; id < modules_[kBefore]->graphs().size(); ++id) {
      const auto found = byName.find(modules_[kBefore]->graph(id).*key);
      if (isGraphTaken_[kBefore][id] || found == byName.end() || found->second.empty()) continue;
      correspond({id, found->second.back()});
      found->second.pop_back();
    }
  }

  void pairWithinGraphs() {
    for (; done_ < pending_.size(); ++done_) {
      const Sided<GraphId> graphs = pending_[done_];
      if (goesByValues_) pairNodesOf(graphs, &NameMatcher::keyOfValue);
      pairNodesOf(graphs, &NameMatcher::keyInGraph);
      for (const NodeId node : modules_[kBefore]->graph(graphs[kBefore]).nodes) correspondCallees(node);
    }
  }

  Hash keyOfValue(Side side, NodeId id) const {
    const Node& node = modules_[side]->node(id);
    const Attribute* name = modules_[side]->findAttribute(id, kValueName);
    if (name == nullptr) return keyOf(node);
    return mixHash(name->value.hash(), node.synthetic ? static_cast<Hash>(node.opClass) + 1 : 0);
  }

  // One more weight shifts the positions of all later ones.
  Hash keyInGraph(Side side, NodeId id) const {
    const Node& node = modules_[side]->node(id);
    if (!goesByCaptured_) return keyOf(node);
    if (node.captured != kNone) return hashBytes(usersName(side, node.captured));
    return node.synthetic ? keyOf(node) : mixHash(hashBytes(usersName(side, id)), 0);
  }

  // A variable without a name is numbered as it is made. Its users know it by its path, so "Variable_1/Read" becomes
  // "target/Read".
  std::string usersName(Side side, NodeId id) const {
    const Module& module = *modules_[side];
    const Node& node = module.node(id);
    for (ScopeId scope = node.origin.scope; scope != kRootScope; scope = module.scopes()[scope].parent) {
      const Symbol path = module.scopes()[scope].path;
      const auto found = variables_[side].find(std::pair(node.graph, path));
      if (found == variables_[side].end()) continue;
      return capturedName(module, found->second).append(node.name.view().substr(path.view().size()));
    }
    return capturedName(module, id);
  }

  // A name that a graph repeats is paired in the order of the files.
  void pairNodesOf(Sided<GraphId> graphs, Hash (NameMatcher::*keyOfNode)(Side, NodeId) const) {
    for (const Side side : kSides) {
      keyed_[side].clear();
      for (const NodeId id : modules_[side]->graph(graphs[side]).nodes) {
        if (sameNamed_[side][id] == kNone) keyed_[side].push_back({.key = (this->*keyOfNode)(side, id), .node = id});
      }
    }
    forEachGroup(groupOf(keyed_),
                 [this](const Group& group) { forEachPairInOrder(group, [&](Sided<NodeId> both) { pair(both); }); });
  }

  // Stems collide, and the callers tell which is which.
  void correspondCallees(NodeId caller) {
    if (sameNamed_[kBefore][caller] == kNone) return;
    const std::span<const Callee> before = modules_[kBefore]->callees(caller);
    const std::span<const Callee> after = modules_[kAfter]->callees(sameNamed_[kBefore][caller]);
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      const bool sameStem =
          modules_[kBefore]->graph(before[i].graph).stem == modules_[kAfter]->graph(after[i].graph).stem;
      if (before[i].role == after[i].role && sameStem) correspond({before[i].graph, after[i].graph});
    }
  }

  const ModulePair& modules_;
  bool goesByCaptured_;
  bool goesByValues_ = false;
  // Those whose users call them otherwise, by graph and name.
  Sided<absl::flat_hash_map<std::pair<GraphId, Symbol>, NodeId>> variables_;
  Sided<std::vector<NodeId>> sameNamed_;
  Sided<std::vector<bool>> isGraphTaken_;
  std::vector<Sided<GraphId>> pending_;
  std::size_t done_ = 0;
  Sided<std::vector<KeyedNode>> keyed_;
};

}  // namespace

std::vector<NodeId> findSameNamed(const ModulePair& modules, NameScope scope) {
  return NameMatcher(modules).run(scope);
}

bool areFromOneRun(const ModulePair& modules, const std::vector<NodeId>& sameNamed) {
  const auto [before, after] = modules;
  const auto sameDimensions = [](const Type* old, const Type* now) {
    return old->dimensions.empty() || now->dimensions.empty() || old->dimensions == now->dimensions;
  };
  std::size_t shared = 0;
  for (NodeId node = 0; node < sameNamed.size(); ++node) {
    if (sameNamed[node] == kNone) continue;
    if (before->node(node).op != after->node(sameNamed[node]).op) return false;
    const auto old = before->types(node);
    const auto now = after->types(sameNamed[node]);
    if (!old.empty() && !now.empty() && !std::ranges::equal(old, now, sameDimensions)) return false;
    if (hasOtherValue(modules, {node, sameNamed[node]})) return false;
    ++shared;
  }
  return 100 * shared > kSharedNamesPercent * std::min(before->nodes().size(), after->nodes().size());
}

bool isMostlyNameless(const Module* module) {
  std::int64_t lead = 0;
  for (const Node& node : module->nodes()) {
    if (!node.synthetic && !module->graph(node.graph).embedded) lead += node.isNameless ? 1 : -1;
  }
  return lead > 0;
}

bool areOneWeight(const ModulePair& modules, Sided<NodeId> nodes) {
  const auto valueOn = [&](Side side) {
    const std::span<const Attribute> attributes = modules[side]->attributes(nodes[side]);
    const auto value = std::ranges::find(attributes, Facet::kConstant, &Attribute::facet);
    const bool isWeight =
        value != attributes.end() && value->tensor != kNone && !value->value.view().starts_with("all ");
    return isWeight ? value->value : Symbol();
  };
  return std::ranges::max(nodes) != kNone && !valueOn(kBefore).empty() && valueOn(kBefore) == valueOn(kAfter);
}

bool weightsBelieNames(const Matching& matching) {
  const auto [before, after] = matching.modules();
  for (NodeId weight = 0; weight < before->nodes().size(); ++weight) {
    // One with a name of its own goes by that, as its users do.
    if (!before->node(weight).isNameless || before->outputs(weight).size() != 1) continue;
    const NodeId partner = matching.partner(kBefore, weight);
    if (!areOneWeight(matching.modules(), {weight, partner}) || after->outputs(partner).size() != 1) continue;
    const NodeId user = before->edge(before->outputs(weight).front()).consumer;
    if (!matching.isFree(kBefore, user) && matching.evidence(kBefore, user) == Evidence::kName &&
        matching.partner(kBefore, user) != after->edge(after->outputs(partner).front()).consumer)
      return true;
  }
  return false;
}

void pairSameNamed(const std::vector<NodeId>& sameNamed, Matching& matching) {
  for (NodeId id = 0; id < sameNamed.size(); ++id) {
    if (sameNamed[id] == kNone || !matching.areFree({id, sameNamed[id]})) continue;
    const Node& node = matching.module(kBefore).node(id);
    const bool byPosition = goesByPosition(node) && node.captured == kNone;
    matching.pair({id, sameNamed[id]}, byPosition ? Evidence::kPosition : Evidence::kName);
  }
}

}  // namespace opdiff
