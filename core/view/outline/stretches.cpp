#include "core/view/outline/stretches.h"

#include <algorithm>
#include <map>

#include "core/view/outline/blocks.h"
#include "core/view/outline/repeats.h"

namespace opdiff {
namespace {

// In nodes that compute. A part that its author named is cut more reluctantly.
constexpr std::size_t kLongestStretch = 16;
constexpr std::size_t kLongestNamedStretch = 160;
// Repeats that make up less than one part in this many are not worth a box.
constexpr std::size_t kSmallestRepeatShare = 16;
constexpr std::size_t kMostPartsOfOneFunction = 2;
constexpr std::size_t kPiecesWithoutRepeats = 3;
constexpr TellingOps kOpsPerWeight = setOf(TellingOp::kWeightGradient) | setOf(TellingOp::kUpdate);

class StretchCutter {
 public:
  StretchCutter(const Flow& flow, DraftTree& tree, std::vector<DraftId>& places, std::span<const NodeId> nodes)
      : flow_(flow), tree_(tree), places_(places), nodes_(nodes) {}

  void cut(DraftId part) {
    // The pieces of a stretch say more than it does, and take its place.
    const DraftId parent = tree_[part].kind == PartKind::kStretch ? tree_[part].parent : part;
    std::vector<Hash> ops;
    ops.reserve(nodes_.size());
    for (const NodeId node : nodes_) ops.push_back(mixHash(flow_.module.node(node).op.hash(), flow_.kindsInside[node]));
    std::vector<Repetition> runs = findRepeats(ops, nodes_.size() / kSmallestRepeatShare);
    std::erase_if(runs, [&](const Repetition& run) { return !isTelling(run); });
    std::size_t done = 0;
    for (std::size_t index = 0; index < runs.size(); ++index)
      done = cutRun(runs[index], done, index + 1 < runs.size() ? runs[index + 1].start : nodes_.size(), parent);
    if (done > 0) return move(done, nodes_.size(), parent, PartKind::kStretch, "");
    // One box would be no map.
    for (std::size_t piece = 0; part == kWholeModel && piece < kPiecesWithoutRepeats; ++piece) {
      move(piece * nodes_.size() / kPiecesWithoutRepeats, (piece + 1) * nodes_.size() / kPiecesWithoutRepeats, parent,
           PartKind::kStretch, "");
    }
  }

 private:
  // Of its ops, without the products that are weight gradients.
  TellingOps kindsBetween(std::size_t start, std::size_t end) const {
    TellingOps kinds = 0;
    for (const NodeId node : nodes_.subspan(start, end - start)) {
      const TellingOps own = flow_.kindsInside[node];
      kinds |= (own & setOf(TellingOp::kWeightGradient)) != 0 ? own & ~kProducts : own;
    }
    return kinds;
  }

  // Places the nodes from `start` to the end of the run's blocks, which it returns. That is at most `limit`.
  std::size_t cutRun(Repetition run, std::size_t start, std::size_t limit, DraftId parent) {
    const auto holdsLayer = [&](std::size_t from, std::size_t to) {
      return (kindsBetween(from, to) & kWeightyOps) != 0;
    };
    // What is done once for each weight is one step to its author, with the weights that are treated a little
    // otherwise.
    if (!holdsLayer(run.start, run.end()) && (kindsBetween(run.start, run.end()) & kOpsPerWeight) != 0) {
      const std::size_t first = run.start - start < run.period && !holdsLayer(start, run.start) ? start : run.start;
      const std::size_t end = holdsLayer(run.end(), limit) ? run.end() : limit;
      move(start, first, parent, PartKind::kStretch, "");
      move(first, end, parent, PartKind::kStretch, "");
      return end;
    }
    run.start -= start;
    const std::vector<std::size_t> bounds = boundsOfBlocks(flow_, nodes_.subspan(start, limit - start), run);
    move(start, start + bounds.front(), parent, PartKind::kStretch, "");
    const DraftId repeat = tree_.add(parent, PartKind::kRepeat, "");
    tree_[repeat].isPiece = true;
    for (std::size_t block = 1; block < bounds.size(); ++block)
      move(start + bounds[block - 1], start + bounds[block], repeat, PartKind::kStretch,
           "block " + std::to_string(block));
    return start + bounds.back();
  }

  bool isTelling(const Repetition& run) const {
    constexpr std::size_t kShortestBlock = 4;
    constexpr std::size_t kShortestPair = 10;
    const bool isLayer = (kindsBetween(run.start, run.start + run.period) & kWeightyOps) != 0;
    return run.repeats > 2 ? isLayer || run.period >= kShortestBlock : isLayer && run.period >= kShortestPair;
  }

  void move(std::size_t start, std::size_t end, DraftId parent, PartKind kind, std::string name) {
    if (start == end) return;
    const DraftId piece = tree_.add(parent, kind, std::move(name));
    tree_[piece].isPiece = true;
    for (const NodeId node : nodes_.subspan(start, end - start)) places_[node] = piece;
  }

  const Flow& flow_;
  DraftTree& tree_;
  std::vector<DraftId>& places_;
  std::span<const NodeId> nodes_;
};

}  // namespace

void cutLongStretches(const Flow& flow, GraphId graph, DraftTree& tree, std::vector<DraftId>& places) {
  const std::vector<NodeId>& order = flow.orders[graph];
  if (order.size() <= kLongestStretch) return;
  std::map<DraftId, std::vector<NodeId>> byPart;
  auto last = byPart.end();
  for (const NodeId node : order) {
    if (flow.roles[node] != FlowRole::kComputes || flow.isLoop(node)) continue;
    if (last == byPart.end() || last->first != places[node]) last = byPart.try_emplace(places[node]).first;
    last->second.push_back(node);
  }
  const auto firstPiece = static_cast<DraftId>(tree.size());
  for (const auto& [part, nodes] : byPart) {
    // A function that is all there is names nothing.
    const bool isWhole =
        tree[part].isFunction && byPart.size() <= kMostPartsOfOneFunction && graph == flow.module.entry();
    const std::size_t longest =
        tree[part].kind == PartKind::kScope && !isWhole ? kLongestNamedStretch : kLongestStretch;
    if (nodes.size() > longest && tree[part].phase != Phase::kOptimiser)
      StretchCutter(flow, tree, places, nodes).cut(part);
  }
  // What only passes a value on goes with the value.
  for (const NodeId node : order) {
    if (flow.roles[node] != FlowRole::kPasses) continue;
    DraftId latest = 0;
    for (const Edge& edge : flow.module.dataInputs(node)) {
      if (flow.isStep(edge.producer)) latest = std::max(latest, places[edge.producer]);
    }
    const DraftId around = tree[places[node]].kind == PartKind::kStretch ? tree[places[node]].parent : places[node];
    if (latest >= firstPiece && tree.childTowards(around, latest) != kNone) places[node] = latest;
  }
}

}  // namespace opdiff
