#include "core/diff/rewrites/titles.h"

#include <algorithm>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostOpsInTitle = 5;

// Nodes that an engineer leaves out when saying what a patch computes.
bool isPlumbing(const Node& node) {
  switch (node.opClass) {
    case OpClass::kParameter:
    case OpClass::kConstant:
    case OpClass::kResult:
    case OpClass::kDangling:
    case OpClass::kTuple:
    case OpClass::kElement:
    case OpClass::kAdapter: return true;
    default: return node.synthetic;
  }
}

enum class Repeats : std::uint8_t { kCounted, kHidden };

// "Conv2D + BiasAdd + Relu" for nodes that are listed users first. With nothing but plumbing, the first node's op.
std::string opsText(const Module& module, const std::vector<NodeId>& nodes, Repeats repeats, NodeId essential = kNone) {
  std::vector<std::pair<Symbol, std::int64_t>> ops;
  for (auto id = nodes.rbegin(); id != nodes.rend(); ++id) {
    const Node& node = module.node(*id);
    if (isPlumbing(node) && *id != essential) continue;
    const auto known = std::ranges::find(ops, node.op, &std::pair<Symbol, std::int64_t>::first);
    if (known != ops.end()) {
      ++known->second;
    } else {
      ops.emplace_back(node.op, 1);
    }
  }
  if (ops.empty()) return nodes.empty() ? "" : module.node(nodes.front()).op.str();

  const bool isCut = ops.size() > kMostOpsInTitle;
  if (isCut) {
    std::ranges::sort(ops, {}, [](const auto& op) { return std::pair(-op.second, op.first.view()); });
    ops.resize(kMostOpsInTitle - 1);
  }
  std::string text;
  for (const auto& [op, count] : ops) {
    text.append(text.empty() ? "" : " + ").append(op.view());
    if (count > 1 && repeats == Repeats::kCounted) text += "×" + withCommas(count);
  }
  return isCut ? text + " + …" : text;
}

class Titler {
 public:
  Titler(const Diff& diff, const Patch& patch)
      : diff_(diff), patch_(patch), head_(patch.nodes.front()), headSide_(head_[kBefore] == kNone ? kAfter : kBefore) {}

  Title title() const {
    switch (patch_.kind) {
      case PatchKind::kOutlining: return outlining();
      case PatchKind::kInlining: return inlining();
      case PatchKind::kReplacement: return replacement();
      case PatchKind::kMove: return move();
      case PatchKind::kGraph: return graph();
      case PatchKind::kEdit: break;
    }
    return editTitle(diff_, head_);
  }

 private:
  const Module& module(Side side) const { return diff_.module(side); }
  const Node& head(Side side) const { return module(side).node(head_[side]); }

  std::string calleeOps(Side side) const {
    const std::vector<NodeId>& nodes = module(side).graph(module(side).callees(head_[side]).front().graph).nodes;
    return opsText(module(side), {nodes.rbegin(), nodes.rend()}, Repeats::kHidden);
  }

  Title outlining() const { return {RewriteKind::kFused, calleeOps(kAfter) + " → " + head(kAfter).op.str()}; }

  Title inlining() const {
    const std::string op = head(kBefore).op.str();
    if (head(kBefore).opClass != OpClass::kFusion) return {RewriteKind::kInlined, op + " inlined"};
    const bool staysFused = std::ranges::any_of(patch_.nodes, [this](const NodePair& pair) {
      return pair[kBefore] != kNone && pair[kAfter] != kNone && isFused(kAfter, pair[kAfter]);
    });
    if (staysFused) return {RewriteKind::kFused, op + " merged into another"};
    return {RewriteKind::kInlined, op + " → " + calleeOps(kBefore)};
  }

  bool isFused(Side side, NodeId node) const {
    return module(side).graph(module(side).node(node).graph).kind == GraphKind::kFusion;
  }

  // The patch's nodes that only this side has, without the insides of callees, and its head if the op changed.
  std::vector<NodeId> ownNodes(Side side) const {
    std::vector<NodeId> nodes;
    for (const NodePair& pair : patch_.nodes) {
      if (pair[side] == kNone || (pair[otherSide(side)] != kNone && pair != head_)) continue;
      if (nodes.empty() || module(side).node(pair[side]).graph == module(side).node(nodes.front()).graph) {
        nodes.push_back(pair[side]);
      }
    }
    return nodes;
  }

  Title replacement() const {
    const bool changedOp = head_[kBefore] != kNone && head_[kAfter] != kNone;
    Sided<std::string> ops;
    for (const Side side : kSides) {
      ops[side] = opsText(module(side), ownNodes(side), Repeats::kCounted, changedOp ? head_[side] : kNone);
    }
    if (ops[kBefore] == ops[kAfter]) return {RewriteKind::kReplaced, ops[kBefore] + " replaced"};
    if (!ops[kBefore].empty() && !ops[kAfter].empty()) {
      return {RewriteKind::kReplaced, ops[kBefore] + " → " + ops[kAfter]};
    }
    const bool isDuplicate = diff_.counterpart(headSide_, head_[headSide_]) != kNone;
    if (headSide_ == kAfter) return {RewriteKind::kAdded, ops[kAfter] + (isDuplicate ? " duplicated" : " added")};
    return {RewriteKind::kRemoved, isDuplicate ? "duplicate " + ops[kBefore] + " merged" : ops[kBefore] + " removed"};
  }

  // "fusion", "while body", or the name of a graph that nothing calls.
  std::string placeOf(Side side, GraphId graph) const {
    const std::span<const NodeId> callers = module(side).callers(graph);
    if (callers.empty()) return module(side).graph(graph).stem.str();
    const std::string op = module(side).node(callers.front()).op.str();
    const std::span<const Callee> callees = module(side).callees(callers.front());
    return callees.size() == 1 ? op : op + " " + std::ranges::find(callees, graph, &Callee::graph)->role.str();
  }

  // Whether the graph's partner calls `callee`, a graph of the other side.
  bool encloses(Side side, GraphId graph, GraphId callee) const {
    const Module& other = module(otherSide(side));
    const std::span<const NodeId> callers = other.callers(callee);
    if (callers.empty()) return false;
    return graph == module(side).entry() || other.node(callers.front()).graph == diff_.graphPartner(side, graph);
  }

  Title move() const {
    std::vector<NodeId> moved;
    for (const NodePair& pair : patch_.nodes) {
      if (pair[kAfter] != kNone && findChange(diff_, kAfter, pair[kAfter], ChangeKind::kMoved)) {
        moved.push_back(pair[kAfter]);
      }
    }
    const std::string ops = opsText(module(kAfter), moved, Repeats::kHidden);
    const Sided<GraphId> graphs{head(kBefore).graph, head(kAfter).graph};
    const std::string from = placeOf(kBefore, graphs[kBefore]);
    const std::string to = placeOf(kAfter, graphs[kAfter]);
    if (encloses(kAfter, graphs[kAfter], graphs[kBefore])) return {RewriteKind::kMoved, ops + " left " + from};
    if (encloses(kBefore, graphs[kBefore], graphs[kAfter])) return {RewriteKind::kMoved, ops + " entered " + to};
    if (from == to) return {RewriteKind::kMoved, ops + " moved to another " + to};
    return {RewriteKind::kMoved, ops + " moved from " + from + " to " + to};
  }

  Title graph() const {
    const GraphId id = head(headSide_).graph;
    const bool isCalled = !module(headSide_).callers(id).empty();
    const std::string what = isCalled ? "callee of " + placeOf(headSide_, id) : "uncalled graph";
    const bool isDuplicate = isCalled && diff_.counterpart(headSide_, head_[headSide_]) != kNone;
    if (headSide_ == kAfter) return {RewriteKind::kAdded, what + (isDuplicate ? " cloned" : " added")};
    return {RewriteKind::kRemoved, isDuplicate ? "duplicate " + what + " merged" : what + " removed"};
  }

  const Diff& diff_;
  const Patch& patch_;
  NodePair head_;
  Side headSide_;
};

}  // namespace

Title titleOf(const Diff& diff, const Patch& patch) { return Titler(diff, patch).title(); }

}  // namespace opdiff
