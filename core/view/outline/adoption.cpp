// A step is loose if its address is a part that has parts inside, as a residual add between two layers. It looks for an
// anchor, a neighbour in one of those: upstream, and failing that downstream. The loose steps on one side of one part
// form a cluster, which stands alone if it does real work, and otherwise joins its anchors.
#include "core/view/outline/adoption.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "core/view/outline/stretches.h"

namespace opdiff {
namespace {

// Before the first part or after the last, so many nodes are the preprocessing or the loss.
constexpr int kLeastNodesAtEnd = 3;
// A cluster that touches more parts is glue that is spread through the model.
constexpr std::size_t kMostPartsAtEnd = 4;

class Adopter {
 public:
  Adopter(const Flow& flow, const Addresses& addresses, bool makesParts, DraftTree& tree, std::vector<DraftId>& places)
      : flow_(flow),
        module_(flow.module),
        addresses_(addresses),
        makesParts_(makesParts),
        tree_(tree),
        places_(places),
        anchors_(places.size()),
        isLoose_(places.size()) {
    for (DraftId id = 0; id < tree.size(); ++id) hasParts_.push_back(!tree[id].children.empty());
  }

  void run() {
    for (const GraphId graph : flow_.outerGraphs) {
      placeSteps(graph);
      if (makesParts_) cutLongStretches(flow_, graph, tree_, places_);
      placeSupplies(graph);
    }
    for (const GraphId graph : flow_.innerGraphs) {
      for (const NodeId node : module_.graph(graph).nodes) {
        if (places_[node] == kNone) places_[node] = places_[flow_.hosts[graph]];
      }
    }
  }

 private:
  struct Anchor {
    NodeId node = kNone;
    bool isDownstream = false;
  };

  struct Cluster {
    int computing = 0;
    bool isWeighty = false;
    float depth = 0;
    std::set<DraftId> anchorPlaces;
    DraftId stretch = kNone;
  };

  // The part that it is loose in, its anchors' side, and the part inside that holds those.
  using ClusterKey = std::tuple<DraftId, bool, DraftId>;

  void offer(NodeId node, NodeId neighbour, bool isDownstream) {
    if (!flow_.isStep(neighbour) || places_[neighbour] == kNone) return;
    // All results meet in the root, which says nothing of any.
    if (isDownstream && flow_.roles[neighbour] == FlowRole::kPasses && module_.outputs(neighbour).empty()) return;
    Anchor offered{neighbour, isDownstream};
    if (places_[neighbour] == places_[node]) {
      offered = anchors_[neighbour];
    } else if (tree_.childTowards(places_[node], places_[neighbour]) == kNone) {
      return;
    }
    Anchor& own = anchors_[node];
    if (offered.node == kNone) return;
    const float lead = own.node == kNone ? 0 : flow_.depths[offered.node] - flow_.depths[own.node];
    const bool isNearer = isDownstream ? lead < 0 : lead > 0;
    const bool isDirect = offered.isDownstream == isDownstream;
    if (own.node == kNone || (own.isDownstream == offered.isDownstream ? isNearer : isDirect)) own = offered;
  }

  // The loop, for the tuple that it starts with.
  NodeId stepAt(NodeId user) const {
    const std::span<const EdgeId> outputs = module_.outputs(user);
    return flow_.isStep(user) || outputs.empty() ? user : module_.edge(outputs.front()).consumer;
  }

  void findAnchors(const std::vector<NodeId>& loose) {
    const auto lookUpstream = [&] {
      for (const NodeId node : loose) {
        if (anchors_[node].node != kNone) continue;
        for (const Edge& edge : module_.dataInputs(node)) offer(node, edge.producer, false);
      }
    };
    lookUpstream();
    for (const NodeId node : loose | std::views::reverse) {
      if (anchors_[node].node != kNone) continue;
      for (const EdgeId edge : module_.outputs(node)) offer(node, stepAt(module_.edge(edge).consumer), true);
    }
    lookUpstream();
  }

  ClusterKey clusterOf(NodeId node) const {
    const Anchor& anchor = anchors_[node];
    return {places_[node], anchor.isDownstream, tree_.childTowards(places_[node], places_[anchor.node])};
  }

  // Each cluster that stands alone gets its stretch.
  std::map<ClusterKey, Cluster> findClusters(const std::vector<NodeId>& loose) {
    std::map<ClusterKey, Cluster> clusters;
    for (const NodeId node : loose) {
      if (anchors_[node].node == kNone || addresses_.isUnnamed[node] || flow_.roles[node] != FlowRole::kComputes)
        continue;
      Cluster& cluster = clusters[clusterOf(node)];
      ++cluster.computing;
      cluster.isWeighty |= flow_.isWeighty(node);
      if (cluster.anchorPlaces.size() <= kMostPartsAtEnd) cluster.anchorPlaces.insert(places_[anchors_[node].node]);
      cluster.depth = flow_.depths[anchors_[node].node];
    }
    std::map<std::pair<DraftId, bool>, Cluster*> ends;
    for (auto& [key, cluster] : clusters) {
      const auto [outer, isDownstream, inner] = key;
      const bool hasEnds = tree_[outer].kind <= PartKind::kPhase || tree_[inner].kind == PartKind::kLoop;
      if (!hasEnds || cluster.anchorPlaces.size() > kMostPartsAtEnd || tree_[outer].phase == Phase::kOptimiser)
        continue;
      Cluster*& end = ends[{outer, isDownstream}];
      if (end == nullptr || (cluster.depth < end->depth) == isDownstream) end = &cluster;
    }
    for (const auto& [key, end] : ends) end->isWeighty |= end->computing >= kLeastNodesAtEnd;
    for (auto& [key, cluster] : clusters) {
      if (cluster.isWeighty) cluster.stretch = tree_.add(std::get<0>(key), PartKind::kStretch, "");
    }
    return clusters;
  }

  void placeSteps(GraphId graph) {
    const NodeId host = flow_.hosts[graph];
    std::vector<NodeId> loose;
    for (const NodeId node : flow_.orders[graph]) {
      if (!flow_.isStep(node) || places_[node] != kNone) continue;
      places_[node] = addresses_.ofNodes[node];
      const bool followsHost = host != kNone && places_[node] == addresses_.ofGraphs[graph];
      if ((hasParts_[places_[node]] || followsHost) && !flow_.isLoop(node)) loose.push_back(node);
    }
    findAnchors(loose);
    const std::map<ClusterKey, Cluster> clusters = makesParts_ ? findClusters(loose) : std::map<ClusterKey, Cluster>();
    std::vector<std::pair<NodeId, DraftId>> settled;
    for (const NodeId node : loose) {
      if (anchors_[node].node == kNone) {
        if (host != kNone && places_[node] == addresses_.ofGraphs[graph]) settled.emplace_back(node, places_[host]);
      } else if (const auto found = clusters.find(clusterOf(node));
                 found != clusters.end() && found->second.isWeighty) {
        settled.emplace_back(node, found->second.stretch);
      } else {
        isLoose_[node] = true;
      }
    }
    for (const auto& [node, place] : settled) places_[node] = place;
    joinAnchors(loose);
  }

  // The outermost loop that is or holds `inner`, and lies deeper than `outer`. kNone if there is none.
  DraftId loopBetween(DraftId outer, DraftId inner) const {
    DraftId loop = kNone;
    for (; tree_[inner].depth > tree_[outer].depth; inner = tree_[inner].parent) {
      if (tree_[inner].kind == PartKind::kLoop) loop = inner;
    }
    return loop;
  }

  // All the steps that it reads lie in the loop.
  bool readsOnly(NodeId node, DraftId loop) const {
    return std::ranges::all_of(module_.dataInputs(node), [&](const Edge& edge) {
      return !flow_.isStep(edge.producer) || loopBetween(tree_[loop].parent, places_[edge.producer]) == loop;
    });
  }

  void joinAnchors(const std::vector<NodeId>& loose) {
    std::map<std::tuple<DraftId, DraftId, bool>, DraftId> besideLoops;
    const auto firstBeside = static_cast<DraftId>(tree_.size());
    for (const NodeId node : loose) {
      // An anchor lies deeper in the tree, so this ends soon.
      NodeId anchor = node;
      while (isLoose_[anchor]) anchor = anchors_[anchor].node;
      // In a loop, it would seem to run on every turn. Only what hands out the loop's results is part of its state.
      const DraftId loop = loopBetween(places_[node], places_[anchor]);
      if (loop == kNone || (flow_.roles[node] == FlowRole::kPasses && readsOnly(node, loop))) {
        places_[node] = places_[anchor];
        continue;
      }
      const DraftId outer = flow_.isWeighty(node) ? places_[node] : tree_[loop].parent;
      const auto isBeside = [&](const Edge& edge) {
        return places_[edge.producer] != kNone && places_[edge.producer] >= firstBeside;
      };
      const std::span<const Edge> inputs = module_.dataInputs(node);
      if (!makesParts_) {
        places_[node] = outer;
      } else if (const auto earlier = std::ranges::find_if(inputs, isBeside);
                 earlier != inputs.end() && !flow_.isWeighty(node) &&
                 anchors_[earlier->producer].node == anchors_[node].node) {
        places_[node] = places_[earlier->producer];
      } else {
        const auto [stretch, isNew] = besideLoops.try_emplace({outer, loop, anchors_[node].isDownstream});
        if (isNew) stretch->second = tree_.add(outer, PartKind::kStretch, "");
        places_[node] = stretch->second;
      }
    }
  }

  // The forward pass has the first claim to a weight, and data the first to a constant.
  DraftId placeOfFirstUser(NodeId node) const {
    DraftId place = kNone;
    std::tuple<bool, Phase, bool, float> best;
    for (const EdgeId id : module_.outputs(node)) {
      const Edge& edge = module_.edge(id);
      const DraftId other = places_[edge.consumer];
      if (other == kNone || tree_[other].kind == PartKind::kDead) continue;
      const std::tuple claim(edge.isControl(), tree_[other].phase, !flow_.isStep(edge.consumer),
                             flow_.depths[edge.consumer]);
      if (place == kNone || claim < best) std::tie(place, best) = std::pair(other, claim);
    }
    return place;
  }

  bool isDead(NodeId id) const {
    const Node& node = module_.node(id);
    const Graph& graph = module_.graph(node.graph);
    const bool isOwed = node.opClass == OpClass::kParameter && node.graph != module_.entry();
    const bool isResult = node.isFetched || node.isExported || node.isTerminator || node.synthetic ||
                          (!graph.roots.empty() && graph.roots.front() == id);
    // Without declared results, whatever passes a value on may be one.
    const bool mayBeResult = graph.roots.empty() && !module_.inputs(id).empty() && node.opClass != OpClass::kConstant;
    return !isOwed && !isResult && !mayBeResult;
  }

  void placeSupplies(GraphId graph) {
    const NodeId host = flow_.hosts[graph];
    for (const NodeId node : flow_.orders[graph] | std::views::reverse) {
      if (places_[node] != kNone) continue;
      places_[node] = flow_.roles[node] == FlowRole::kInput ? tree_.childOf(kWholeModel, PartKind::kInputs, "")
                                                            : placeOfFirstUser(node);
      if (places_[node] == kNone && isDead(node)) places_[node] = tree_.childOf(kWholeModel, PartKind::kDead, "unused");
      if (places_[node] == kNone) places_[node] = host != kNone ? places_[host] : addresses_.ofGraphs[graph];
      // A variable lies in another graph than the function that reads it.
      const NodeId variable = module_.node(node).captured;
      const bool isRead = tree_[places_[node]].kind != PartKind::kDead && graph == module_.entry();
      if (variable != kNone && isRead && places_[variable] == kNone) places_[variable] = places_[node];
    }
  }

  const Flow& flow_;
  const Module& module_;
  const Addresses& addresses_;
  bool makesParts_;
  DraftTree& tree_;
  std::vector<DraftId>& places_;
  std::vector<Anchor> anchors_;
  // By node: it takes its anchor's place.
  std::vector<bool> isLoose_;
  // By part, as it was before any stretch was added here.
  std::vector<bool> hasParts_;
};

}  // namespace

void adoptNodes(const Flow& flow, const Addresses& addresses, bool makesParts, DraftTree& tree,
                std::vector<DraftId>& places) {
  Adopter(flow, addresses, makesParts, tree, places).run();
}

}  // namespace opdiff
