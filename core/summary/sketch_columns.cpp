#include "core/summary/sketch_columns.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <ranges>

#include "core/diff/plumbing.h"
#include "core/graph/layers.h"
#include "core/graph/wrappers.h"
#include "core/summary/rewrite_words.h"
#include "core/view/navigate/rewrite_weight.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostOwnBoxes = 3;
constexpr std::size_t kMostNodesSketched = 200;
constexpr std::size_t kMostStepsBetweenBoxes = 400;
constexpr int kFarthestContext = 4;

// Picks and orders one side's nodes.
class ColumnFinder {
 public:
  ColumnFinder(const SummarySubject& subject, Side side, std::span<const NodePair> patch)
      : subject_(subject), side_(side), module_(subject.viewed.module(side)) {
    for (const NodePair& pair : patch | std::views::take(kMostNodesSketched)) {
      if (pair[side] != kNone) members_.push_back(pair[side]);
    }
    isOfQuantisation_ = std::ranges::any_of(patch | std::views::take(kMostNodesSketched), [&](NodePair pair) {
      return isWrapper(subject.viewed.module(latestSide(pair)), pair[latestSide(pair)]);
    });
    const bool allFollow =
        std::ranges::all_of(patch, [&](NodePair pair) { return onlyFollows(*subject.diff(), pair); });
    std::ranges::copy_if(members_, std::back_inserter(own_), [&](NodeId id) { return allFollow || !follows(id); });
  }

  SketchColumn run() && {
    keepOutermostGraph();
    dropPlumbing();
    sortAsDataFlows();
    SketchColumn column{.own = bunches()};
    if (own_.empty()) {
      if (const auto user = std::ranges::find_if(members_, [&](NodeId id) { return follows(id); });
          user != members_.end())
        column.user = *user;
      return column;
    }
    column.source = sourceOfOwn();
    column.user = userOf(own_.back());
    return column;
  }

 private:
  // The op that is quantised leads its patch, and is what that is about, though only its inputs may have changed.
  bool follows(NodeId id) const {
    return onlyFollows(*subject_.diff(), subject_.viewed.pairOf({side_, id})) &&
           !(isOfQuantisation_ && id == members_.front());
  }
  bool isOwn(NodeId id) const { return std::ranges::count(own_, id) > 0; }
  double weightOf(NodeId id) const {
    return weightOfNode(subject_.viewed.module(side_), id, subject_.makeups[side_].contracts[id]);
  }

  // What nothing calls comes last.
  std::size_t depthOfCalls(GraphId graph) const {
    std::size_t depth = 0;
    for (; graph != module_.entry() && depth < kMostNodesSketched; ++depth) {
      if (module_.callers(graph).empty()) return kMostNodesSketched;
      graph = module_.node(module_.callers(graph).front()).graph;
    }
    return depth;
  }

  void keepOutermostGraph() {
    if (own_.empty()) return;
    const auto rankOf = [&](NodeId id) { return std::pair(weightOf(id) == 0, depthOfCalls(module_.node(id).graph)); };
    const GraphId home = module_.node(std::ranges::min(own_, {}, rankOf)).graph;
    std::erase_if(own_, [&](NodeId id) { return module_.node(id).graph != home; });
  }

  // But not what an op has turned into.
  void dropPlumbing() {
    const auto isIdle = [&](NodeId id) {
      return isPlumbing(module_.node(id)) && subject_.diff()->findChange(side_, id, ChangeKind::kOp) == nullptr;
    };
    if (!std::ranges::all_of(own_, isIdle)) std::erase_if(own_, isIdle);
  }

  // Each as late as its users allow, so that a side branch stands by the op that it feeds.
  void sortAsDataFlows() {
    absl::flat_hash_map<NodeId, int> heights;
    for (const NodeId id : members_) heights[id] = 0;
    // As many rounds as there are nodes end a cycle too.
    bool hasGrown = true;
    for (std::size_t round = 0; hasGrown && round < members_.size(); ++round) {
      hasGrown = false;
      for (const NodeId id : members_) {
        for (const Edge& edge : module_.dataInputs(id)) {
          const auto above = heights.find(edge.producer);
          if (above == heights.end() || above->second > heights[id]) continue;
          above->second = heights[id] + 1;
          hasGrown = true;
        }
      }
    }
    std::ranges::sort(own_, {}, [&](NodeId id) { return std::pair(-heights[id], id); });
  }

  // The heaviest is the most telling. Of equals it is what an op has turned into, and then the rarest, as a tanh among
  // products.
  auto rankOfOwn(NodeId id) const {
    const auto alike =
        std::ranges::count(own_, module_.node(id).op, [&](NodeId each) { return module_.node(each).op; });
    return std::tuple(-weightOf(id), subject_.diff()->findChange(side_, id, ChangeKind::kOp) == nullptr, alike);
  }

  // The most telling op has its own box, and the others stand in runs around it, so no data flows upwards.
  std::vector<Bunch> bunches() const {
    if (own_.empty()) return {};
    const auto rankOf = [&](NodeId id) { return rankOfOwn(id); };
    const std::ptrdiff_t size = std::ssize(own_);
    const std::ptrdiff_t chief = std::ranges::min_element(own_, {}, rankOf) - own_.begin();
    // If it stands at one end, the op at the other end has a box too.
    const bool isAtEnd = chief == 0 || chief == size - 1;
    const std::array<std::ptrdiff_t, kMostOwnBoxes> ends{isAtEnd ? 1 : chief, isAtEnd ? size - 1 : chief + 1, size};
    std::vector<Bunch> all;
    for (std::ptrdiff_t start = 0; const std::ptrdiff_t end : ends) {
      if (end <= start) continue;
      Bunch& bunch = all.emplace_back(own_.begin() + std::exchange(start, end), own_.begin() + end);
      const auto first = std::ranges::min_element(bunch, {}, rankOf);
      std::rotate(bunch.begin(), first, first + 1);
    }
    return all;
  }

  // The most telling input of the first ops that have one, or the weight that was quantised.
  NodeId sourceOfOwn() const {
    for (const NodeId id : isOfQuantisation_ ? std::span(own_) : std::span<const NodeId>()) {
      for (const LayerWeight& weight : weightsOfLayer(module_, id)) {
        if (std::ranges::count(members_, weight.node) > 0) return weight.node;
      }
    }
    NodeId best = kNone;
    for (const NodeId id : own_) {
      for (const Edge& edge : module_.dataInputs(id)) {
        NodeId source = edge.producer;
        for (int step = 0; step < kFarthestContext && isPassage(source); ++step)
          source = module_.dataInputs(source).front().producer;
        if (!isOwn(source) && (best == kNone || (weightOf(best) == 0 && weightOf(source) > 0))) best = source;
      }
    }
    return best;
  }

  bool isPassage(NodeId id) const {
    return !isOwn(id) && onlySupplies(module_.node(id)) && !module_.dataInputs(id).empty();
  }

  NodeId userOf(NodeId id) const {
    for (int step = 0; step < kFarthestContext; ++step) {
      const std::span<const EdgeId> edges = module_.outputs(id);
      const auto edge = std::ranges::find_if(
          edges, [&](EdgeId each) { return !module_.edge(each).isControl() && !isOwn(module_.edge(each).consumer); });
      if (edge == edges.end()) return kNone;
      id = module_.edge(*edge).consumer;
      if (!isPassage(id)) return module_.node(id).synthetic ? kNone : id;
    }
    return kNone;
  }

  const SummarySubject& subject_;
  Side side_;
  const Module& module_;
  bool isOfQuantisation_ = false;
  std::vector<NodeId> members_;
  std::vector<NodeId> own_;
};

bool feeds(const ViewedModules& viewed, Side side, NodeId source, NodeId user) {
  return source != kNone && user != kNone && !arrowsBetween(viewed, side, {{source}, {user}}).empty();
}

// What feeds the node, and what uses it.
SketchColumn columnAround(const SummarySubject& subject, Side side, NodeId node) {
  const NodePair pair = subject.viewed.pairOf({side, node});
  return ColumnFinder(subject, side, {&pair, 1}).run();
}

// The partner of the nearest op before or around this one that has one.
NodeId partnerUpstream(const ViewedModules& viewed, Side side, NodeId node) {
  const Module& module = viewed.module(side);
  std::vector waiting{node};
  for (std::size_t next = 0; next < std::min(waiting.size(), kMostStepsBetweenBoxes); ++next) {
    const NodeId partner = viewed.diff->partner(side, waiting[next]);
    if (partner != kNone && !isPlumbing(viewed.node({side, waiting[next]}))) return partner;
    const auto visit = [&](NodeId other) {
      if (std::ranges::count(waiting, other) == 0) waiting.push_back(other);
    };
    const NodeId id = waiting[next];
    for (const Edge& edge : module.dataInputs(id)) visit(edge.producer);
    const std::span<const NodeId> callers = module.callers(module.node(id).graph);
    if (module.dataInputs(id).empty() && !callers.empty()) visit(callers.front());
  }
  return kNone;
}

// Where ops only came or went, the other side shows the edge that is there in their place. Beside a whole branch it
// shows the edge that the branch joins, or else the one that it leaves.
void showGap(const SummarySubject& subject, Side side, Sided<SketchColumn>& columns) {
  const ViewedModules& viewed = subject.viewed;
  const Side other = otherSide(side);
  SketchColumn& column = columns[side];
  SketchColumn& facing = columns[other];
  const auto partnerOf = [&](Side from, NodeId id) { return id == kNone ? kNone : viewed.diff->partner(from, id); };
  const auto show = [&](NodeId source, NodeId user) {
    const bool isEdge = source != user && feeds(viewed, side, source, user);
    column.source = isEdge ? source : kNone;
    column.user = isEdge ? user : kNone;
    return isEdge;
  };
  const NodeId source = partnerOf(other, facing.source);
  const NodeId user = partnerOf(other, facing.user) != kNone ? partnerOf(other, facing.user) : column.user;
  if (show(source, user)) return;
  const auto showJoin = [&] {
    if (user == kNone || !show(columnAround(subject, side, user).source, user)) return false;
    if (feeds(viewed, other, partnerOf(side, column.source), facing.user))
      facing.source = partnerOf(side, column.source);
    return true;
  };
  const auto showFork = [&](NodeId fork) {
    if (fork == kNone || !show(fork, columnAround(subject, side, fork).user)) return false;
    if (feeds(viewed, other, facing.source, partnerOf(side, column.user))) facing.user = partnerOf(side, column.user);
    return true;
  };
  // All results meet in the root, which says little of any.
  const bool isRoot = user != kNone && viewed.module(side).outputs(user).empty();
  if ((!isRoot && showJoin()) || showFork(source) || showJoin() || facing.own.empty()) return;
  const NodeId nearest = partnerUpstream(viewed, other, facing.own.back().front());
  if (nearest != kNone && !showFork(nearest)) show(columnAround(subject, side, nearest).source, nearest);
}

// Neighbours that face each other are taken for the same op, so two that are different ops are left out, unless a box
// would then stand alone.
void dropUnlikeNeighbours(const ViewedModules& viewed, Sided<SketchColumn>& columns) {
  const auto hasFewBoxes = [](const SketchColumn& column) {
    return column.own.size() == 1 && (column.source == kNone || column.user == kNone);
  };
  for (const auto neighbour : {&SketchColumn::user, &SketchColumn::source}) {
    NodeId& before = columns[kBefore].*neighbour;
    NodeId& after = columns[kAfter].*neighbour;
    if (before != kNone && after != kNone && viewed.node({kBefore, before}).op != viewed.node({kAfter, after}).op &&
        std::ranges::none_of(columns, hasFewBoxes))
      before = after = kNone;
  }
}

}  // namespace

std::vector<Sketch::Arrow> arrowsBetween(const ViewedModules& viewed, Side side, const std::vector<Bunch>& bunches) {
  std::vector<Sketch::Arrow> arrows;
  const Module& module = viewed.module(side);
  absl::flat_hash_map<NodeId, std::size_t> boxes;
  for (std::size_t box = 0; box < bunches.size(); ++box) {
    for (const NodeId id : bunches[box]) boxes[id] = box;
  }
  for (std::size_t to = 1; to < bunches.size(); ++to) {
    std::vector<NodeId> waiting = bunches[to];
    absl::flat_hash_set<NodeId> seen;
    for (std::size_t next = 0; next < std::min(waiting.size(), kMostStepsBetweenBoxes); ++next) {
      for (const Edge& edge : module.dataInputs(waiting[next])) {
        if (!seen.insert(edge.producer).second) continue;
        if (const auto from = boxes.find(edge.producer); from != boxes.end()) {
          const Sketch::Arrow arrow{from->second, to};
          if (arrow.from < to && std::ranges::count(arrows, arrow) == 0) arrows.push_back(arrow);
        } else if (isPlumbing(module.node(edge.producer))) {
          waiting.push_back(edge.producer);
        }
      }
    }
  }
  // One around boxes that a chain of arrows joins anyway is only clutter.
  const std::vector<Sketch::Arrow> all = arrows;
  std::erase_if(arrows, [&](Sketch::Arrow arrow) {
    std::size_t reached = arrow.from;
    while (std::ranges::count(all, Sketch::Arrow{reached, reached + 1}) > 0) ++reached;
    return arrow.to > arrow.from + 1 && reached >= arrow.to;
  });
  return arrows;
}

Sided<SketchColumn> columnsOfPatch(const SummarySubject& subject, std::span<const NodePair> patch) {
  Sided<SketchColumn> columns{ColumnFinder(subject, kBefore, patch).run(), ColumnFinder(subject, kAfter, patch).run()};
  dropUnlikeNeighbours(subject.viewed, columns);
  for (const Side side : kSides) {
    if (columns[side].own.empty()) showGap(subject, side, columns);
  }
  return columns;
}

}  // namespace opdiff
