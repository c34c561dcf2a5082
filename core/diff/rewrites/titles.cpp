#include "core/diff/rewrites/titles.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/diff/rewrites/further_edits.h"
#include "core/diff/rewrites/quantised_ops.h"
#include "core/diff/rewrites/slot_edits.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostOpsInTitle = 5;

constexpr Action kBecame{"$0 → $1"};
constexpr Action kInlined{"$0 inlined"};
constexpr Action kJoinedFusion{"$0 merged into another"};
constexpr Action kReplaced{"$0 replaced"};
constexpr Action kAppeared{"$0 added"};
constexpr Action kDuplicated{"$0 duplicated"};
constexpr Action kCloned{"$0 cloned"};
constexpr Action kVanished{"$0 removed"};
constexpr Action kDeduplicated{"duplicate $0 merged"};
constexpr Action kLeft{"$0 moved out of its $1"};
constexpr Action kEntered{"$0 entered $1"};
constexpr Action kMovedToSibling{"$0 moved to another $1"};
constexpr Action kMovedAcross{"$0 moved from $1 to $2"};
constexpr Action kCheckpointing{.wording = "saving and restoring changed", .rank = RewriteRank::kCheckpointing};

enum class Repeats : std::uint8_t { kCounted, kHidden };

std::string opsText(const Module& module, const std::vector<NodeId>& nodes, Repeats repeats, NodeId essential = kNone);

std::string calleeOps(const Module& module, NodeId caller) {
  const std::vector<NodeId>& nodes = module.graph(module.callees(caller).front().graph).nodes;
  return opsText(module, {nodes.rbegin(), nodes.rend()}, Repeats::kHidden);
}

// The op, and for a caller what it calls: "call(silu)", "fusion(add + tanh)", "custom-call(TopK)".
std::string opText(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  if (node.needsDetail || module.callees(id).empty()) return opWithTarget(node);
  if (node.opClass == OpClass::kFusion) return node.op.str() + "(" + calleeOps(module, id) + ")";
  if (node.opClass != OpClass::kCall) return node.op.str();
  const Graph& callee = module.graph(module.callees(id).front().graph);
  const Symbol name = callee.title.empty() ? callee.stem : callee.title;
  return name == node.op ? name.str() : node.op.str() + "(" + name.str() + ")";
}

// "Conv2D + BiasAdd + Relu" for nodes that are listed users first. With nothing but plumbing, the first node's op.
// Where repeats are hidden so are callees, so this goes at most one call deep.
std::string opsText(const Module& module, const std::vector<NodeId>& nodes, Repeats repeats, NodeId essential) {
  std::vector<std::pair<std::string, std::int64_t>> ops;
  absl::flat_hash_map<std::string, std::size_t> places;
  for (const NodeId id : std::views::reverse(nodes)) {
    if (isPlumbing(module.node(id)) && id != essential) continue;
    const std::string op = repeats == Repeats::kHidden ? module.node(id).op.str() : opText(module, id);
    const auto [place, isNew] = places.try_emplace(op, ops.size());
    if (isNew) ops.emplace_back(op, 0);
    ++ops[place->second].second;
  }
  if (ops.empty()) return nodes.empty() ? "" : module.node(nodes.front()).op.str();

  const bool isCut = ops.size() > kMostOpsInTitle;
  if (isCut) {
    std::ranges::sort(ops, {}, [](const auto& op) { return std::pair(-op.second, std::string_view(op.first)); });
    ops.resize(kMostOpsInTitle - 1);
  }
  std::string text;
  for (const auto& [op, count] : ops) {
    text.append(text.empty() ? "" : " + ").append(op);
    if (count > 1 && repeats == Repeats::kCounted) text += "×" + withCommas(count);
  }
  return isCut ? text + " + …" : text;
}

class PatchDescriber {
 public:
  PatchDescriber(const Diff& diff, const Patch& patch)
      : diff_(diff), patch_(patch), head_(patch.nodes.front()), headSide_(patch.side) {}

  Description describe() const {
    switch (patch_.kind) {
      case PatchKind::kOutlining: return outlining();
      case PatchKind::kInlining: return inlining();
      case PatchKind::kReplacement: return replacement();
      case PatchKind::kMove: return move();
      case PatchKind::kGraph: return graph();
      case PatchKind::kSlot: return loneSlot();
      case PatchKind::kCheckpointing: return {RewriteKind::kAltered, {&kCheckpointing}};
      case PatchKind::kQuantisation: return describeQuantisedOp(diff_, patch_);
      case PatchKind::kEdit: break;
    }
    return describeEdit(diff_, head_);
  }

 private:
  const Module& module(Side side) const { return diff_.module(side); }
  const Node& head(Side side) const { return module(side).node(head_[side]); }

  // All its ops are at most copies of ops that were fused already and are still there, as in one more layer.
  bool isFurtherFusion() const {
    if (head_[kBefore] != kNone || head(kAfter).opClass != OpClass::kFusion) return false;
    const Graph& body = module(kAfter).graph(module(kAfter).callees(head_[kAfter]).front().graph);
    return std::ranges::all_of(body.nodes, [this](NodeId node) {
      if (module(kAfter).node(node).opClass == OpClass::kParameter) return true;
      const NodeId original = diff_.counterpart(kAfter, node);
      return diff_.partner(kAfter, node) == kNone &&
             (original == kNone || (isFused(kBefore, original) && diff_.partner(kBefore, original) != kNone));
    });
  }

  Description outlining() const {
    if (isFurtherFusion()) return {RewriteKind::kAdded, {&kAppeared, {opText(module(kAfter), head_[kAfter])}}};
    return {RewriteKind::kFused, {&kBecame, {calleeOps(module(kAfter), head_[kAfter]), head(kAfter).op.str()}}};
  }

  Description inlining() const {
    const std::string op = head(kBefore).op.str();
    if (head(kBefore).opClass != OpClass::kFusion)
      return {RewriteKind::kInlined, {&kInlined, {opText(module(kBefore), head_[kBefore])}}};
    const bool staysFused = std::ranges::any_of(patch_.nodes, [this](const NodePair& pair) {
      return pair[kBefore] != kNone && pair[kAfter] != kNone && isFused(kAfter, pair[kAfter]);
    });
    if (staysFused) return {RewriteKind::kFused, {&kJoinedFusion, {op}}};
    return {RewriteKind::kInlined, {&kBecame, {op, calleeOps(module(kBefore), head_[kBefore])}}};
  }

  bool isFused(Side side, NodeId node) const {
    return module(side).graph(module(side).node(node).graph).kind == GraphKind::kFusion;
  }

  bool changedOp() const { return diff_.findChange(headSide_, head_[headSide_], ChangeKind::kOp) != nullptr; }

  // The patch's nodes that only this side has in the head's graph, and the head if its op changed.
  std::vector<NodeId> ownNodes(Side side) const {
    GraphId graph = head(headSide_).graph;
    if (side != headSide_) graph = changedOp() ? head(side).graph : diff_.graphPartner(headSide_, graph);
    std::vector<NodeId> nodes;
    for (const NodePair& pair : patch_.nodes) {
      if (pair[side] == kNone || module(side).node(pair[side]).graph != graph) continue;
      const bool stays = pair[otherSide(side)] != kNone && !diff_.findChange(side, pair[side], ChangeKind::kMoved);
      if (!stays || pair == head_) nodes.push_back(pair[side]);
    }
    return nodes;
  }

  // A fused op that keeps no graph of its parts shows as one computation in the place of several.
  bool fuses() const {
    const auto computations = [this](Side side) {
      return std::ranges::count_if(ownNodes(side), [&](NodeId node) { return !isPlumbing(module(side).node(node)); });
    };
    return head_[kAfter] != kNone && !isPlumbing(head(kAfter)) && computations(kAfter) == 1 &&
           computations(kBefore) > 1;
  }

  Description replacement() const {
    Sided<std::string> ops;
    for (const Side side : kSides) {
      ops[side] = opsText(module(side), ownNodes(side), Repeats::kCounted, changedOp() ? head_[side] : kNone);
    }
    if (ops[kBefore] == ops[kAfter]) return {RewriteKind::kReplaced, {&kReplaced, {ops[kBefore]}}};
    if (!ops[kBefore].empty() && !ops[kAfter].empty()) {
      return {fuses() ? RewriteKind::kFused : RewriteKind::kReplaced, {&kBecame, {ops[kBefore], ops[kAfter]}}};
    }
    return oneSided();
  }

  // An op that only moved to another graph was neither added nor removed.
  Description oneSided() const {
    const Module& own = module(headSide_);
    std::vector<NodeId> lone;
    std::vector<NodeId> moved;
    for (const NodeId node : ownNodes(headSide_)) {
      const bool stays = node != head_[headSide_] && diff_.partner(headSide_, node) != kNone;
      if (!stays || !isPlumbing(own.node(node))) (stays ? moved : lone).push_back(node);
    }
    // The ops that the title names must be duplicates too, and not only a tuple of them.
    const auto isCopy = [this](NodeId node) { return diff_.counterpart(headSide_, node) != kNone; };
    const bool isDuplicate = isCopy(head_[headSide_]) && std::ranges::all_of(lone, [&](NodeId node) {
                               return isCopy(node) || isPlumbing(own.node(node));
                             });
    const bool isAfter = headSide_ == kAfter;
    const Action* action = isAfter       ? (isDuplicate ? &kDuplicated : &kAppeared)
                           : isDuplicate ? &kDeduplicated
                                         : &kVanished;
    RewriteKey key{action, {opsText(own, lone, Repeats::kCounted, changedOp() ? head_[headSide_] : kNone)}};
    if (!moved.empty()) key.also = opsText(own, moved, Repeats::kCounted) + " moved";
    return {isAfter ? RewriteKind::kAdded : RewriteKind::kRemoved, std::move(key)};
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

  Description move() const {
    std::vector<NodeId> moved;
    for (const NodePair& pair : patch_.nodes) {
      if (pair[kAfter] != kNone && diff_.findChange(kAfter, pair[kAfter], ChangeKind::kMoved)) {
        moved.push_back(pair[kAfter]);
      }
    }
    const std::string ops = opsText(module(kAfter), moved, Repeats::kHidden);
    const Sided<GraphId> graphs{head(kBefore).graph, head(kAfter).graph};
    const std::string from = placeOf(kBefore, graphs[kBefore]);
    const std::string to = placeOf(kAfter, graphs[kAfter]);
    if (encloses(kAfter, graphs[kAfter], graphs[kBefore])) return {RewriteKind::kMoved, {&kLeft, {ops, from}}};
    if (encloses(kBefore, graphs[kBefore], graphs[kAfter])) return {RewriteKind::kMoved, {&kEntered, {ops, to}}};
    if (from == to) return {RewriteKind::kMoved, {&kMovedToSibling, {ops, to}}};
    return {RewriteKind::kMoved, {&kMovedAcross, {ops, from, to}}};
  }

  Description loneSlot() const {
    RewriteKey key = loneSlotKey(diff_, patch_);
    std::vector<NodeId> work;
    for (const NodePair& pair : patch_.nodes) {
      if (pair[otherSide(headSide_)] == kNone && !isPlumbing(module(headSide_).node(pair[headSide_])))
        work.push_back(pair[headSide_]);
    }
    if (!work.empty()) key.also = opsText(module(headSide_), work, Repeats::kCounted) + " with it";
    return {headSide_ == kAfter ? RewriteKind::kAdded : RewriteKind::kRemoved, std::move(key)};
  }

  Description graph() const {
    const GraphId id = head(headSide_).graph;
    const bool isCalled = !module(headSide_).callers(id).empty();
    const Symbol title = module(headSide_).graph(id).title;
    const std::string what = !title.empty()                    ? "function " + title.str()
                             : isCalled                        ? "callee of " + placeOf(headSide_, id)
                             : id == module(headSide_).entry() ? "entry"
                                                               : "uncalled graph";
    const bool isDuplicate = isCalled && diff_.counterpart(headSide_, head_[headSide_]) != kNone;
    if (headSide_ == kAfter) return {RewriteKind::kAdded, {isDuplicate ? &kCloned : &kAppeared, {what}}};
    return {RewriteKind::kRemoved, {isDuplicate ? &kDeduplicated : &kVanished, {what}}};
  }

  const Diff& diff_;
  const Patch& patch_;
  NodePair head_;
  Side headSide_;
};

// "padding and shape changed", for what else befell the pairs of a patch that is told by its moves or its ops.
std::string hiddenEditsText(const Diff& diff, const Patch& patch) {
  std::vector<std::string> edits;
  for (const NodePair& pair : patch.nodes) {
    if (pair[kBefore] == kNone || pair[kAfter] == kNone) continue;
    if (pair == patch.nodes.front() || !isPlumbing(diff.module(kAfter).node(pair[kAfter])) ||
        diff.module(kAfter).node(pair[kAfter]).opClass == OpClass::kConstant)
      addEdits(diff, pair, edits);
  }
  return editsText(edits);
}

}  // namespace

Description describePatch(const Diff& diff, const Patch& patch) {
  const auto computes = [&](NodePair pair) {
    const Side side = latestSide(pair);
    return pair[otherSide(side)] == kNone && !isPlumbing(diff.module(side).node(pair[side]));
  };
  if (diff.module(kAfter).graph(0).isUnfolded && std::ranges::none_of(patch.nodes, computes)) {
    for (const NodePair& pair : patch.nodes) {
      if (std::optional<RewriteKey> key = constraintKey(diff, pair)) return {RewriteKind::kMoved, *std::move(key)};
    }
  }
  Description description = PatchDescriber(diff, patch).describe();
  const bool tellsEdits = patch.kind == PatchKind::kEdit || patch.kind == PatchKind::kSlot ||
                          patch.kind == PatchKind::kCheckpointing || patch.kind == PatchKind::kQuantisation;
  const std::string edits = tellsEdits ? "" : hiddenEditsText(diff, patch);
  std::string& also = description.key.also;
  if (!edits.empty()) also += (also.empty() ? "" : ", and ") + edits;
  return description;
}

}  // namespace opdiff
