#include "core/diff/compare/graphs.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/diff/alignment.h"
#include "core/diff/compare/values.h"
#include "core/diff/fingerprints.h"

namespace opdiff {
namespace {

class GraphComparer {
 public:
  GraphComparer(const Matching& matching, const Rules& rules, Comparison& comparison)
      : matching_(matching),
        rules_(rules),
        comparison_(comparison),
        places_{placesInGraphs(matching.module(kBefore)), placesInGraphs(matching.module(kAfter))},
        reordered_(matching.module(kBefore).nodes().size()) {}

  std::vector<bool> run() && {
    // The entries carry their modules' attributes, so these are compared even if the entries are not partners. A
    // model opens on one of its functions, which carries none.
    const Sided<GraphId> entries{matching_.module(kBefore).entry(), matching_.module(kAfter).entry()};
    const bool headModules = std::ranges::any_of(kSides, [&](Side side) {
      return graph(side, entries).exportedNames.empty() && matching_.module(side).callers(entries[side]).empty();
    });
    if (headModules) compareAttributes(entries);
    for (GraphId id = 0; id < matching_.module(kBefore).graphs().size(); ++id) {
      const Sided<GraphId> graphs{id, matching_.graphPartner(kBefore, id)};
      if (graphs[kAfter] == kNone) continue;
      if (!headModules || (graphs[kBefore] != entries[kBefore] && graphs[kAfter] != entries[kAfter]))
        compareAttributes(graphs);
      compareNames(graphs);
      compareResults(graphs);
      compareOrderOfResults(graphs);
      compareOrder(graphs);
      comparison_.addGraphs(graphs, findings_);
    }
    compareEntries(entries);
    for (const Side side : kSides) reportEmptyGraphs(side);
    return std::move(reordered_);
  }

 private:
  const Graph& graph(Side side, Sided<GraphId> graphs) const { return matching_.module(side).graph(graphs[side]); }
  std::string nodeName(Side side, NodeId node) const { return matching_.module(side).node(node).name.str(); }
  Sided<std::string> graphNames(Sided<GraphId> graphs) const {
    return {graph(kBefore, graphs).name.str(), graph(kAfter, graphs).name.str()};
  }

  void compareAttributes(Sided<GraphId> graphs) {
    forEachAttribute({graph(kBefore, graphs).attributes, graph(kAfter, graphs).attributes}, [&](auto attributes) {
      compareAttribute(rules_, matching_.modules(), attributes, /*sameOp=*/true, findings_);
      comparison_.addGraphs(graphs, findings_);
    });
  }

  void compareNames(Sided<GraphId> graphs) {
    // A region has no name in its file. The one it is given follows from its owner's.
    if (graph(kBefore, graphs).kind == GraphKind::kRegion) return;
    if (graph(kBefore, graphs).name == graph(kAfter, graphs).name) return;
    recordDifference(rules_, Aspect::kNames, findings_,
                     [&] { return Change{ChangeKind::kNames, "name", graphNames(graphs), Facet::kMetadata}; });
  }

  // A result that was removed or added is already reported as a node.
  void compareResults(Sided<GraphId> graphs) {
    const std::vector<NodeId>& before = graph(kBefore, graphs).roots;
    const std::vector<NodeId>& after = graph(kAfter, graphs).roots;
    for (std::size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
      if (matching_.partner(kBefore, before[i]) == after[i]) continue;
      if (!stays(kBefore, before[i]) || !stays(kAfter, after[i])) continue;
      Sided<std::string> names{nodeName(kBefore, before[i]), nodeName(kAfter, after[i])};
      if (names[kBefore] == names[kAfter])
        names[kAfter] += ", which was " + nodeName(kBefore, matching_.partner(kAfter, after[i]));
      findings_.changes.push_back({ChangeKind::kAttr, "root", std::move(names)});
    }
  }

  // Results that only have names may make room for another, but those that stay must keep their order.
  void compareOrderOfResults(Sided<GraphId> graphs) {
    const Module& module = matching_.module(kBefore);
    NodeId last = kNone;
    for (const NodeId root : graph(kBefore, graphs).roots) {
      const Node& node = module.node(root);
      if (node.opClass != OpClass::kResult || node.position >= 0 || matching_.isFree(kBefore, root)) continue;
      const NodeId previous = std::exchange(last, root);
      if (previous == kNone) continue;
      const NodePair now{matching_.partner(kBefore, root), matching_.partner(kBefore, previous)};
      if (places_[kAfter][now[0]] > places_[kAfter][now[1]]) continue;
      findings_.changes.push_back({ChangeKind::kAttr,
                                   "order of results",
                                   {nodeName(kBefore, previous) + ", then " + nodeName(kBefore, root),
                                    nodeName(kAfter, now[0]) + ", then " + nodeName(kAfter, now[1])}});
      return;
    }
  }

  // Whether the file writes the node, and its partner lies in its graph's partner.
  bool stays(Side side, NodeId id) const {
    const Node& node = matching_.module(side).node(id);
    if (node.synthetic || matching_.isFree(side, id)) return false;
    return matching_.module(otherSide(side)).node(matching_.partner(side, id)).graph ==
           matching_.graphPartner(side, node.graph);
  }

  // The nodes before that lie outside a longest common order.
  std::vector<NodeId> displacedNodes(GraphId before, bool withElements) {
    stayers_.clear();
    newPlaces_.clear();
    for (const NodeId node : matching_.module(kBefore).graph(before).nodes) {
      if (!stays(kBefore, node)) continue;
      if (!withElements && matching_.module(kBefore).node(node).opClass == OpClass::kElement) continue;
      stayers_.push_back(node);
      newPlaces_.push_back(places_[kAfter][matching_.partner(kBefore, node)]);
    }
    if (std::ranges::is_sorted(newPlaces_)) return {};
    std::vector<NodeId> displaced = stayers_;
    for (const std::uint32_t kept : longestIncreasing(newPlaces_)) displaced[kept] = kNone;
    std::erase(displaced, kNone);
    return displaced;
  }

  void compareOrder(Sided<GraphId> graphs) {
    const std::vector<NodeId> moved = displacedNodes(graphs[kBefore], true);
    if (moved.empty()) return;
    // Taking a tuple's element runs nothing, so it is no step of a schedule.
    const bool areScheduled = graph(kBefore, graphs).scheduled && graph(kAfter, graphs).scheduled;
    const std::vector<NodeId> displaced = areScheduled ? displacedNodes(graphs[kBefore], false) : std::vector<NodeId>();
    if (displaced.empty()) {
      for (const NodeId node : moved) reordered_[node] = true;
      return compareEffects();
    }
    recordDifference(rules_, Aspect::kSchedule, findings_, [&] {
      const auto step = [&](Side side, NodeId node) {
        return nodeName(side, node) + " at step " + std::to_string(places_[side][node]);
      };
      const auto others = static_cast<std::int64_t>(displaced.size()) - 1;
      return Change{ChangeKind::kAttr,
                    "schedule",
                    {step(kBefore, displaced.front()), step(kAfter, matching_.partner(kBefore, displaced.front())) +
                                                           (others ? ", and " + withCommas(others) + " more" : "")},
                    Facet::kSchedule};
    });
  }

  // Equal for nodes before that nothing but their places tells apart.
  Hash partOf(NodeId id) const {
    const Module& module = matching_.module(kBefore);
    Hash hash = mixHash(module.node(id).op.hash(), module.node(id).device.hash());
    for (const Attribute& attribute : module.attributes(id)) {
      if (rules_.counts(attribute)) hash = mixHash(mixHash(hash, attribute.key.hash()), attribute.value.hash());
    }
    for (const Type* type : module.types(id)) hash = mixHash(hash, type->text.hash());
    for (const Callee& callee : module.callees(id)) hash = mixHash(hash, callee.graph);
    for (const Edge& edge : module.inputs(id)) hash = mixHash(mixHash(hash, edge.producer), portHash(edge));
    for (const EdgeId output : module.outputs(id)) {
      const Edge& edge = module.edge(output);
      const Hash slot = module.node(edge.consumer).commutative ? 0 : static_cast<Hash>(edge.slot);
      hash = mixHash(mixHash(mixHash(hash, edge.consumer), portHash(edge)), slot);
    }
    return hash;
  }

  // The stayers with effects and their partners. The matcher may pair twins crosswise, so those are paired in order.
  std::vector<Sided<NodeId>> effectfulPairs() const {
    std::vector<Sided<NodeId>> pairs;
    absl::flat_hash_map<Hash, std::vector<std::size_t>> twins;
    for (const NodeId node : stayers_) {
      if (matching_.module(kBefore).node(node).effect == Effect::kPure) continue;
      twins[partOf(node)].push_back(pairs.size());
      pairs.push_back({node, matching_.partner(kBefore, node)});
    }
    std::vector<NodeId> partners;
    for (const auto& [part, indices] : twins) {
      partners.clear();
      for (const std::size_t index : indices) partners.push_back(pairs[index][kAfter]);
      std::ranges::sort(partners, {}, [this](NodeId node) { return places_[kAfter][node]; });
      for (std::size_t i = 0; i < indices.size(); ++i) pairs[indices[i]][kAfter] = partners[i];
    }
    return pairs;
  }

  // Reports the first two nodes that traded places though one writes what the other may use. Needs displacedNodes.
  void compareEffects() {
    const auto nowFollows = [this](const Sided<NodeId>& one, const Sided<NodeId>& other) {
      return places_[kAfter][one[kAfter]] > places_[kAfter][other[kAfter]];
    };
    // Of those so far, the ones that now come last.
    const Sided<NodeId>* lastWriter = nullptr;
    const Sided<NodeId>* lastUser = nullptr;
    for (const Sided<NodeId>& pair : effectfulPairs()) {
      const bool writes = matching_.module(kBefore).node(pair[kBefore]).effect == Effect::kWrites;
      const Sided<NodeId>* earlier = writes ? lastUser : lastWriter;
      if (earlier != nullptr && nowFollows(*earlier, pair)) return reportTradedEffects(*earlier, pair);
      if (writes) lastWriter = &pair;
      if (lastUser == nullptr || nowFollows(pair, *lastUser)) lastUser = &pair;
    }
  }

  void reportTradedEffects(Sided<NodeId> first, Sided<NodeId> second) {
    recordDifference(rules_, Aspect::kSchedule, findings_, [&] {
      const auto text = [this](Side side, Sided<NodeId> pair) {
        const Node& node = matching_.module(side).node(pair[side]);
        return (node.needsDetail ? node.detail : node.op).str() + " " + node.name.str();
      };
      return Change{ChangeKind::kAttr,
                    "order of side effects",
                    {text(kBefore, first) + ", then " + text(kBefore, second),
                     text(kAfter, second) + ", then " + text(kAfter, first)},
                    Facet::kSchedule};
    });
  }

  // Two modules may hold the same graphs and start from different ones.
  void compareEntries(Sided<GraphId> entries) {
    const GraphId partner = matching_.graphPartner(kBefore, entries[kBefore]);
    if (partner == entries[kAfter] || partner == kNone) return;
    if (matching_.graphPartner(kAfter, entries[kAfter]) == kNone) return;
    findings_.changes.push_back({ChangeKind::kAttr, "entry", graphNames(entries)});
    comparison_.addGraphs(entries, findings_);
  }

  // A graph that only one side has shows in its nodes, unless it has none.
  void reportEmptyGraphs(Side side) {
    const Module& module = matching_.module(side);
    for (GraphId id = 0; id < module.graphs().size(); ++id) {
      if (!module.graph(id).nodes.empty() || matching_.graphPartner(side, id) != kNone) continue;
      findings_.changes.push_back({ChangeKind::kAttr, "graph", oriented(side, module.graph(id).name.str(), {})});
      comparison_.addGraphs(oriented(side, id, matching_.module(otherSide(side)).entry()), findings_);
    }
  }

  const Matching& matching_;
  const Rules& rules_;
  Comparison& comparison_;
  Sided<std::vector<std::uint32_t>> places_;
  std::vector<bool> reordered_;
  Findings findings_;
  std::vector<NodeId> stayers_;
  std::vector<std::uint32_t> newPlaces_;
};

}  // namespace

std::vector<bool> compareGraphs(const Matching& matching, const Rules& rules, Comparison& comparison) {
  return GraphComparer(matching, rules, comparison).run();
}

std::vector<std::uint32_t> placesInGraphs(const Module& module) {
  std::vector<std::uint32_t> places(module.nodes().size());
  for (const Graph& graph : module.graphs()) {
    for (std::uint32_t i = 0; i < graph.nodes.size(); ++i) places[graph.nodes[i]] = i;
  }
  return places;
}

}  // namespace opdiff
