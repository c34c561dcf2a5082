#include "core/diff/match/plain_module.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <ranges>

#include "core/graph/layers.h"
#include "core/graph/module_builder.h"
#include "core/graph/wrappers.h"

namespace opdiff {
namespace {

constexpr int kMostFollowers = 4;

bool onlyConverts(const Module& module, NodeId node) { return isWrapper(module, node) || isScale(module, node); }

Hash hashOfSetting(const Attribute& attribute) { return mixHash(attribute.key.hash(), attribute.value.hash()); }

class PlainModuleMaker {
 public:
  PlainModuleMaker(const Module& module, const Module& other)
      : module_(module),
        builder_(ModuleBuilder::withTablesOf(module)),
        plainIds_(module.nodes().size(), kNone),
        weights_(module.nodes().size()) {
    for (const Attribute& attribute : other.attributes()) otherSettings_.insert(hashOfSetting(attribute));
    for (NodeId id = 0; id < weights_.size(); ++id) {
      for (const LayerWeight& weight : weightsOfLayer(module, id)) {
        std::vector<std::int64_t> sizes = weight.dimensions;
        std::ranges::sort(sizes);
        weights_[id] += "[" + absl::StrJoin(sizes, ",") + "]";
      }
    }
  }

  PlainModule run() && {
    for (const Graph& graph : module_.graphs()) {
      builder_.addGraph({.name = graph.name, .stem = graph.stem, .kind = graph.kind, .shorthand = graph.shorthand});
    }
    builder_.setEntry(module_.entry());
    std::vector<std::tuple<int, NodeId, NodeId>> followers;
    for (NodeId id = 0; id < plainIds_.size(); ++id) {
      if (onlyConverts(module_, id) || onlyFeedsLayers(id)) continue;
      const auto [head, distance] = headOf(id);
      head == id ? addNode(id) : void(followers.emplace_back(distance, id, head));
    }
    std::ranges::sort(followers);
    for (const auto& [distance, id, head] : followers) {
      plainIds_[id] = plainIds_[head];
      if (plainIds_[id] != kNone) members_[plainIds_[id]].push_back(id);
    }
    for (NodeId id = 0; id < members_.size(); ++id) addInputs(id);
    for (GraphId graph = 0; graph < module_.graphs().size(); ++graph) addRoots(graph);
    return {std::move(builder_).finish(), std::move(members_)};
  }

 private:
  bool isLayer(NodeId id) const { return !weights_[id].empty(); }

  // The op that it follows at some remove, or else itself, with the number of steps to it.
  std::pair<NodeId, int> headOf(NodeId id) const {
    NodeId head = id;
    for (int distance = 0; distance <= kMostFollowers; ++distance) {
      if (const NodeId leader = leaderOf(module_, head); std::exchange(head, leader) == leader) return {head, distance};
    }
    return {id, 0};
  }

  // Weights and biases go by their layers.
  bool onlyFeedsLayers(NodeId id) const {
    if (constantBehind(module_, {id}) == kNone) return false;
    const std::vector<NodeId> users = plainUsersOf(module_, id);
    return !users.empty() && std::ranges::all_of(users, [&](NodeId user) { return isLayer(headOf(user).first); });
  }

  void addNode(NodeId id) {
    const Node& node = module_.node(id);
    const NodeId made = builder_.addNode({.name = node.name,
                                          .op = builder_.intern(isLayer(id) ? "layer" : plainOpOf(module_, id)),
                                          .origin = node.origin,
                                          .graph = node.graph,
                                          .position = node.position,
                                          .opClass = node.opClass,
                                          .synthetic = node.synthetic,
                                          .commutative = node.commutative || isSum(module_, id),
                                          .isNameless = node.isNameless});
    plainIds_[id] = made;
    members_.push_back({id});
    // Only one of two files may give the types of the values between its ops.
    const Type* type = module_.dataInputs(id).empty() ? module_.typeOf({id}) : nullptr;
    builder_.addType(made, builder_.arrayType("", type != nullptr ? type->dimensions.view() : weights_[id], "", {}));
    for (const Attribute& attribute : module_.attributes(id)) {
      if (otherSettings_.contains(hashOfSetting(attribute))) builder_.addAttribute(made, attribute);
    }
    for (const Callee& callee : module_.callees(id)) builder_.addCallee(made, {callee.role, callee.graph});
  }

  void addInputs(NodeId made) {
    const NodeId id = members_[made].front();
    for (const Edge* edge : plainInputsOf(module_, id)) {
      const ValueRef source = unwrapped(module_, edge->source());
      const bool isGiven = isLayer(id) && (module_.dataInputs(source.node).empty() &&
                                           module_.node(source.node).opClass != OpClass::kParameter);
      if (plainIds_[source.node] != kNone && !isGiven) builder_.addInput(made, plainIds_[source.node], source.port);
    }
  }

  void addRoots(GraphId graph) {
    for (const NodeId root : module_.graph(graph).roots) {
      if (const NodeId made = plainIds_[unwrapped(module_, {root}).node]; made != kNone)
        builder_.graph(graph).roots.push_back(made);
    }
  }

  const Module& module_;
  ModuleBuilder builder_;
  absl::flat_hash_set<Hash> otherSettings_;
  // By node. A follower has that of the node that it follows.
  std::vector<NodeId> plainIds_;
  // By node: the sizes of a layer's weights, in no order that a quantiser could change. Empty for other nodes.
  std::vector<std::string> weights_;
  std::vector<std::vector<NodeId>> members_;
};

class PairCollector {
 public:
  explicit PairCollector(const ModulePair& modules) : modules_(modules) {
    for (const Side side : kSides) isTaken_[side].resize(modules[side]->nodes().size());
  }

  void addMembers(Sided<std::span<const NodeId>> members, Evidence evidence) {
    add({members[kBefore].front(), members[kAfter].front()}, evidence);
    for (const NodeId old : members[kBefore].subspan(1)) {
      for (const NodeId now : members[kAfter].subspan(1)) {
        if (plainOpOf(*modules_[kBefore], old) == plainOpOf(*modules_[kAfter], now))
          add({old, now}, Evidence::kNeighbours);
      }
    }
    groups_.push_back(members);
  }

  std::vector<std::pair<NodePair, Evidence>> finish() && {
    for (const Sided<std::span<const NodeId>>& members : groups_) {
      const Sided<std::vector<NodeId>> constants{constantsOf(kBefore, members[kBefore]),
                                                 constantsOf(kAfter, members[kAfter])};
      for (std::size_t i = 0; i < std::min(constants[kBefore].size(), constants[kAfter].size()); ++i)
        add({constants[kBefore][i], constants[kAfter][i]}, Evidence::kNeighbours);
    }
    return std::move(pairs_);
  }

 private:
  void add(NodePair nodes, Evidence evidence) {
    if (isTaken_[kBefore][nodes[kBefore]] || isTaken_[kAfter][nodes[kAfter]]) return;
    for (const Side side : kSides) isTaken_[side][nodes[side]] = true;
    pairs_.emplace_back(nodes, evidence);
  }

  // A layer's weights and then its bias, wherever that is added.
  std::vector<NodeId> constantsOf(Side side, std::span<const NodeId> members) const {
    std::vector<NodeId> constants;
    for (const NodeId member : members) {
      if (isClamp(*modules_[side], member)) continue;
      for (const Edge* edge : plainInputsOf(*modules_[side], member)) {
        if (const NodeId constant = constantBehind(*modules_[side], edge->source()); constant != kNone)
          constants.push_back(constant);
      }
    }
    return constants;
  }

  const ModulePair& modules_;
  Sided<std::vector<bool>> isTaken_;
  std::vector<Sided<std::span<const NodeId>>> groups_;
  std::vector<std::pair<NodePair, Evidence>> pairs_;
};

}  // namespace

PlainModule plainModuleOf(const Module& module, const Module& other) { return PlainModuleMaker(module, other).run(); }

std::vector<std::pair<NodePair, Evidence>> pairsBehind(const ModulePair& modules, const Sided<PlainModule>& plain,
                                                       const Matching& ofPlain) {
  PairCollector collector(modules);
  for (const NodePair nodes : ofPlain.pairs()) {
    collector.addMembers({plain[kBefore].members[nodes[kBefore]], plain[kAfter].members[nodes[kAfter]]},
                         ofPlain.evidence(kBefore, nodes[kBefore]));
  }
  return std::move(collector).finish();
}

void unpairWrappersFromOps(Matching& matching) {
  for (const NodePair nodes : matching.pairs()) {
    const auto roleOf = [&](Side side) {
      return std::pair(wrapperOf(matching.module(side), nodes[side]), isScale(matching.module(side), nodes[side]));
    };
    if (matching.evidence(kBefore, nodes[kBefore]) != Evidence::kPinned && roleOf(kBefore) != roleOf(kAfter))
      matching.unpair(nodes);
  }
}

}  // namespace opdiff
