#include "core/view/outline/flow.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <ranges>

#include "core/diff/plumbing.h"
#include "core/graph/dependency_order.h"
#include "core/graph/wrappers.h"
#include "core/view/outline/inputs.h"
#include "core/view/outline/products.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostNodesOfReducer = 40;

// What lies upstream of a value, one bit each.
constexpr std::uint8_t kFollowsDot = 1;
// The nearest dot multiplies two activations.
constexpr std::uint8_t kIsScore = 2;

class FlowTracer {
 public:
  explicit FlowTracer(Flow& flow)
      : flow_(flow),
        module_(flow.module),
        isFound_(module_.graphs().size()),
        isOrdered_(module_.nodes().size()),
        upstream_(module_.nodes().size()),
        heights_(module_.graphs().size()),
        kindsOfGraphs_(module_.graphs().size()) {}

  void trace() {
    findFrom(module_.entry());
    for (const bool wantsUncalled : {true, false}) {
      for (GraphId graph = 0; graph < module_.graphs().size(); ++graph) {
        if (!wantsUncalled || module_.callers(graph).empty()) findFrom(graph);
      }
    }
    for (const GraphId graph : flow_.innerGraphs | std::views::reverse) {
      for (const NodeId node : module_.graph(graph).nodes) classify(node);
    }
    for (const GraphId graph : flow_.outerGraphs | std::views::reverse) follow(graph);
    for (const GraphId graph : flow_.outerGraphs) {
      const NodeId host = flow_.hosts[graph];
      if (host == kNone) continue;
      for (const NodeId node : flow_.orders[graph]) flow_.depths[node] += flow_.depths[host] - heights_[graph];
    }
    for (const NodeId input : inputsOf(flow_)) flow_.roles[input] = FlowRole::kInput;
    markPurposesOfProducts(flow_);
    markRouters(flow_);
  }

 private:
  void findFrom(GraphId start) {
    if (isFound_[start]) return;
    isFound_[start] = true;
    std::size_t inner = flow_.innerGraphs.size();
    std::size_t outer = flow_.outerGraphs.size();
    for (flow_.outerGraphs.push_back(start); outer < flow_.outerGraphs.size(); ++outer) {
      const GraphId graph = flow_.outerGraphs[outer];
      sortNodes(graph);
      for (const NodeId node : flow_.orders[graph]) findCallees(node, false);
    }
    for (; inner < flow_.innerGraphs.size(); ++inner) {
      for (const NodeId node : module_.graph(flow_.innerGraphs[inner]).nodes) findCallees(node, true);
    }
  }

  void findCallees(NodeId node, bool isInner) {
    for (const Callee& callee : module_.callees(node)) {
      if (isFound_[callee.graph]) continue;
      isFound_[callee.graph] = true;
      flow_.hosts[callee.graph] = node;
      const Graph& graph = module_.graph(callee.graph);
      const bool isReducer = callee.binding == Binding::kOpaque && graph.nodes.size() <= kMostNodesOfReducer &&
                             module_.node(node).opClass != OpClass::kCall && !flow_.isLoop(node);
      (isInner || isReducer || graph.kind == GraphKind::kFusion ? flow_.innerGraphs : flow_.outerGraphs)
          .push_back(callee.graph);
    }
  }

  void sortNodes(GraphId graph) {
    std::vector<NodeId>& order = flow_.orders[graph];
    order.reserve(module_.graph(graph).nodes.size());
    const auto enter = [&](NodeId node) {
      if (isOrdered_[node] || module_.node(node).graph != graph) return;
      isOrdered_[node] = true;
      stack_.emplace_back(node, 0);
    };
    for (const NodeId start : module_.graph(graph).nodes) {
      for (enter(start); !stack_.empty();) {
        const std::span<const Edge> inputs = module_.dataInputs(stack_.back().first);
        if (const std::size_t slot = stack_.back().second++; slot == inputs.size()) {
          order.push_back(stack_.back().first);
          stack_.pop_back();
        } else if (!isOrdered_[inputs[slot].producer] && !closesLoop(module_, inputs[slot].producer)) {
          enter(inputs[slot].producer);
        }
      }
    }
  }

  void classify(NodeId id) {
    const Node& node = module_.node(id);
    if (!isPlumbing(node)) {
      const auto [known, isNew] = kindsOfOps_.try_emplace({node.op, node.needsDetail ? node.detail : Symbol()});
      if (isNew) known->second = tellingOpOf(node);
      flow_.kinds[id] = known->second;
    }
    flow_.kindsInside[id] = setOf(flow_.kinds[id]);
    for (const Callee& callee : module_.callees(id)) flow_.kindsInside[id] |= kindsOfGraphs_[callee.graph];
    kindsOfGraphs_[node.graph] |= flow_.kindsInside[id];
  }

  bool isSupplied(const Edge& edge) const { return flow_.roles[edge.producer] == FlowRole::kSupplies; }

  template <typename Test>
  bool hasUser(NodeId node, const Test& test) const {
    return std::ranges::any_of(module_.outputs(node), [&](EdgeId edge) { return test(module_.edge(edge).consumer); });
  }

  static bool onlyMoves(const Node& node) { return isPlumbing(node) || node.opClass == OpClass::kCopy; }

  // A compiler wraps a broadcast or a copy in a fusion, which is then still no more than that.
  bool isFusedMove(NodeId id) const {
    if (module_.node(id).opClass != OpClass::kFusion || module_.callees(id).size() != 1) return false;
    const GraphId body = module_.callees(id).front().graph;
    return flow_.hosts[body] == id &&
           std::ranges::all_of(module_.graph(body).nodes, [&](NodeId inner) { return onlyMoves(module_.node(inner)); });
  }

  FlowRole roleOf(NodeId id) const {
    const Node& node = module_.node(id);
    if (node.opClass == OpClass::kParameter || node.opClass == OpClass::kConstant) return FlowRole::kSupplies;
    const auto supplied = [&](const Edge& edge) { return isSupplied(edge); };
    if (isWrapper(module_, id) && std::ranges::all_of(module_.dataInputs(id), supplied)) return FlowRole::kSupplies;
    if (!onlyMoves(node) && !isFusedMove(id)) return FlowRole::kComputes;
    const bool startsLoop =
        node.opClass == OpClass::kTuple && hasUser(id, [&](NodeId user) { return flow_.isLoop(user); });
    return startsLoop || std::ranges::all_of(module_.dataInputs(id), supplied) ? FlowRole::kSupplies
                                                                               : FlowRole::kPasses;
  }

  // It makes the entry's new value of a parameter from the old one.
  bool updatesWeight(NodeId id) const {
    const Type* type = module_.typeOf({id});
    const auto isOldValue = [&](const Edge& edge) {
      // A compiler copies a weight that is still read after it is overwritten.
      const std::span<const Edge> copied = module_.dataInputs(edge.producer);
      const bool isCopy = module_.node(edge.producer).opClass == OpClass::kCopy && copied.size() == 1;
      return module_.node(isCopy ? copied.front().producer : edge.producer).opClass == OpClass::kParameter &&
             module_.typeOf(edge.source()) == type;
    };
    const auto handsOut = [&](NodeId user) {
      return module_.outputs(user).empty() && module_.dataInputs(user).size() > 2;
    };
    return type != nullptr && type->dimensions != "[]" && std::ranges::any_of(module_.dataInputs(id), isOldValue) &&
           hasUser(id, handsOut);
  }

  // Its sum is taken, at most one conversion later.
  bool isSummed(NodeId id) const {
    const auto sums = [&](NodeId user) { return (flow_.kindsInside[user] & setOf(TellingOp::kReduction)) != 0; };
    return sums(id) || hasUser(id, [&](NodeId user) {
             return sums(user) || (module_.dataInputs(user).size() == 1 && hasUser(user, sums));
           });
  }

  void refineKind(NodeId id, GraphId graph) {
    using enum TellingOp;
    const std::span<const Edge> inputs = module_.dataInputs(id);
    const TellingOps inside = flow_.kindsInside[id];
    int fromDots = 0;
    for (const Edge& edge : inputs) {
      upstream_[id] |= upstream_[edge.producer];
      fromDots += upstream_[edge.producer] & kFollowsDot;
    }
    TellingOp refined = kOther;
    if ((inside & setOf(kDot)) != 0) {
      upstream_[id] = kFollowsDot | (fromDots >= 2 ? kIsScore : 0);
    } else if ((inside & setOf(kSoftmax)) != 0 || ((inside & setOf(kExponential)) != 0 && isSummed(id))) {
      refined = (upstream_[id] & kIsScore) != 0 ? kAttention : kSoftmax;
    } else if ((inside & setOf(kGather)) != 0 && !inputs.empty() && upstream_[id] == 0) {
      refined = std::ranges::any_of(inputs, [&](const Edge& edge) { return isSupplied(edge); }) ? kLookup : kOther;
    } else if (graph == module_.entry() && flow_.roles[id] == FlowRole::kComputes && updatesWeight(id)) {
      refined = kUpdate;
    }
    if (refined == kOther || flow_.callsFlow(id)) return;
    flow_.kinds[id] = refined;
    flow_.kindsInside[id] |= setOf(refined);
    kindsOfGraphs_[graph] |= setOf(refined);
  }

  void follow(GraphId graph) {
    for (const NodeId node : flow_.orders[graph]) classify(node);
    for (const NodeId node : flow_.orders[graph]) {
      flow_.roles[node] = roleOf(node);
      refineKind(node, graph);
      float before = 0;
      float inside = 0;
      for (const Edge& edge : module_.dataInputs(node)) before = std::max(before, flow_.depths[edge.producer]);
      for (const Callee& callee : module_.callees(node)) {
        if (flow_.hosts[callee.graph] == node) inside = std::max(inside, heights_[callee.graph]);
      }
      flow_.depths[node] = before + inside + 1;
      heights_[graph] = std::max(heights_[graph], flow_.depths[node]);
    }
  }

  Flow& flow_;
  const Module& module_;
  std::vector<bool> isFound_;
  std::vector<bool> isOrdered_;
  std::vector<std::pair<NodeId, std::size_t>> stack_;
  std::vector<std::uint8_t> upstream_;
  std::vector<float> heights_;
  std::vector<TellingOps> kindsOfGraphs_;
  absl::flat_hash_map<std::pair<Symbol, Symbol>, TellingOp> kindsOfOps_;
};

}  // namespace

Flow::Flow(const Module& flowing)
    : module(flowing),
      hosts(module.graphs().size(), kNone),
      orders(module.graphs().size()),
      roles(module.nodes().size(), FlowRole::kSupplies),
      kinds(module.nodes().size(), TellingOp::kOther),
      kindsInside(module.nodes().size()),
      depths(module.nodes().size()) {
  FlowTracer(*this).trace();
}

}  // namespace opdiff
