#include "core/summary/sketch.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "core/base/text.h"
#include "core/cost/trip_count.h"
#include "core/diff/plumbing.h"
#include "core/summary/rewrite_words.h"
#include "core/view/navigate/rewrite_weight.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostOwnBoxes = 3;
constexpr std::size_t kMostNodesSketched = 200;
constexpr std::size_t kMostStepsBetweenBoxes = 400;
constexpr int kFarthestContext = 4;
constexpr std::size_t kLongestSketchText = 60;
constexpr std::size_t kLongestSketchKey = 16;
constexpr std::size_t kMostScheduledBoxes = 4;

// The nodes that one box stands for, the most telling first.
using Bunch = std::vector<NodeId>;

struct SketchColumn {
  NodeId source = kNone;
  // From the top.
  std::vector<Bunch> own;
  NodeId user = kNone;
};

std::string sketchText(std::string_view text) { return printable(shortened(text, kLongestSketchText)); }

// What is different about it. May be empty.
std::string changeNoteOn(const Diff& diff, NodeRef ref) {
  const bool isOtherOp = diff.findChange(ref.side, ref.node, ChangeKind::kOp) != nullptr;
  if (isOtherOp || diff.findChange(ref.side, ref.node, ChangeKind::kMoved) != nullptr) return "";
  for (const Change& change : diff.changes(ref.side, ref.node)) {
    const std::string& value = change.values[ref.side];
    const auto [before, after] = change.types;
    if (before != nullptr && after != nullptr && before->shape != after->shape)
      return change.types[ref.side]->shape.str();
    if (change.kind == ChangeKind::kType || change.kind == ChangeKind::kDevice) return value;
    if (change.kind != ChangeKind::kAttr) continue;
    if (change.facet == Facet::kDonation) return value.empty() ? "not donated" : "donated";
    // The title has the whole key, and here it must leave room for the value.
    const std::string key = shortened(change.key, kLongestSketchKey);
    return value.empty() ? "no " + key : absl::StrCat(key, " = ", value);
  }
  return "";
}

// What tells it from its like. May be empty.
std::string plainNoteOn(const Module& module, NodeId id) {
  const Node& node = module.node(id);
  const Type* type = module.typeOf({id});
  const bool hasShape = type != nullptr && type->isShaped();
  // Its kind, as in "loop: add, tanh", would take the room of its ops.
  if (const std::size_t colon = node.detail.view().find(": ");
      node.opClass == OpClass::kFusion && colon != std::string_view::npos)
    return std::string(node.detail.view().substr(colon + 2));
  if (isLoop(module, id)) {
    const bool isTuple = type != nullptr && type->isTuple;
    return counted(isTuple ? std::ssize(type->members) : std::ssize(module.types(id)), "carry", "carries");
  }
  if (node.opClass == OpClass::kCall && node.detail.empty() && !module.callees(id).empty())
    return module.graph(module.callees(id).front().graph).stem.str();
  const bool isScalar = node.opClass == OpClass::kConstant && (!hasShape || type->dimensions == "[]");
  if (!node.detail.empty() &&
      (node.needsDetail || isScalar || !module.callees(id).empty() || node.op.view().starts_with('_')))
    return node.detail.str();
  if (hasShape) return type->shape.str();
  return module.family().names == NameTrust::kStable ? std::string(module.scope(id).name) : "";
}

Sketch::Box boxOfNode(const ViewedModules& viewed, NodeRef ref, bool isContext = false) {
  const std::string_view op = viewed.node(ref).op.view();
  // Whatever happened to a neighbour is another rewrite's story.
  const std::string change = isContext ? "" : changeNoteOn(*viewed.diff, ref);
  return {.op = sketchText(withoutDialect(op)),
          .note = sketchText(change.empty() ? plainNoteOn(viewed.module(ref.side), ref.node) : change),
          .status = isContext ? NodeStatus::kSame : viewed.status(ref),
          .isContext = isContext,
          .link = linkToNode(ref)};
}

Sketch::Box boxOfBunch(const ViewedModules& viewed, Side side, const Bunch& bunch) {
  Sketch::Box box = boxOfNode(viewed, {side, bunch.front()});
  if (bunch.size() == 1) return box;
  std::vector<std::string> others;
  for (const NodeId id : bunch | std::views::drop(1)) {
    std::string op = withoutDialect(viewed.node({side, id}).op.view());
    if (std::ranges::count(others, op) == 0) others.push_back(std::move(op));
  }
  if (others == std::vector{box.op}) {
    box.op += " × " + withCommas(std::ssize(bunch));
  } else {
    box.op += " + " + withCommas(std::ssize(bunch) - 1) + " more";
    box.note = sketchText(absl::StrJoin(others, ", "));
  }
  return box;
}

// Picks and orders one side's nodes.
class ColumnFinder {
 public:
  ColumnFinder(const SummarySubject& subject, Side side, std::span<const NodePair> patch)
      : subject_(subject), side_(side), module_(subject.viewed.module(side)) {
    for (const NodePair& pair : patch | std::views::take(kMostNodesSketched)) {
      if (pair[side] != kNone) members_.push_back(pair[side]);
    }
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
  bool follows(NodeId id) const { return onlyFollows(*subject_.diff(), subject_.viewed.pairOf({side_, id})); }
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

  // The most telling input of the first ops that have one.
  NodeId sourceOfOwn() const {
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
  std::vector<NodeId> members_;
  std::vector<NodeId> own_;
};

// By box, counted from the bottom, where the results stand level. Partners share a row.
Sided<std::vector<int>> rowsFromBottom(const Diff& diff, const Sided<SketchColumn>& columns) {
  Sided<std::vector<int>> rows;
  Sided<std::span<const Bunch>> left{columns[kBefore].own, columns[kAfter].own};
  const auto waitsForPartner = [&](Side side) {
    const std::span<const Bunch> others = left[otherSide(side)];
    if (others.empty() || left[side].back().size() > 1) return false;
    return std::ranges::count(others.first(others.size() - 1), Bunch{diff.partner(side, left[side].back().front())}) >
           0;
  };
  for (int row = 0; !left[kBefore].empty() || !left[kAfter].empty(); ++row) {
    const bool placesBefore = !left[kBefore].empty() && !waitsForPartner(kBefore);
    const bool placesAfter = !left[kAfter].empty() && (!placesBefore || !waitsForPartner(kAfter));
    for (const Side side : kSides) {
      if (!(side == kBefore ? placesBefore : placesAfter)) continue;
      rows[side].insert(rows[side].begin(), row);
      left[side] = left[side].first(left[side].size() - 1);
    }
  }
  return rows;
}

// Each stands for edges of the graph, which may pass through plumbing.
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

// Keeps the boxes that arrows join to the one at `chief`.
void keepConnected(std::size_t chief, Sketch& sketch) {
  std::vector<bool> isKept(sketch.boxes.size());
  isKept[chief] = true;
  for (std::size_t round = 0; round < isKept.size(); ++round) {
    for (const auto [from, to] : sketch.arrows) {
      if (isKept[from] || isKept[to]) isKept[from] = isKept[to] = true;
    }
  }
  std::erase_if(sketch.arrows, [&](Sketch::Arrow arrow) { return !isKept[arrow.from]; });
  for (std::size_t box = isKept.size(); box-- > 0;) {
    if (isKept[box]) continue;
    sketch.boxes.erase(sketch.boxes.begin() + static_cast<std::ptrdiff_t>(box));
    for (Sketch::Arrow& arrow : sketch.arrows) {
      arrow.from -= arrow.from > box ? 1 : 0;
      arrow.to -= arrow.to > box ? 1 : 0;
    }
  }
}

// Of its own boxes the heaviest that has an arrow, and of equals the last.
std::size_t chiefBoxOf(const SummarySubject& subject, const Sketch& sketch) {
  return std::ranges::max(std::views::iota(std::size_t{0}, sketch.boxes.size()), {}, [&](std::size_t box) {
    const NodeRef ref = sketch.boxes[box].link.node;
    const auto touches = [&](Sketch::Arrow arrow) { return arrow.from == box || arrow.to == box; };
    return std::tuple(
        !sketch.boxes[box].isContext, std::ranges::any_of(sketch.arrows, touches),
        weightOfNode(subject.viewed.module(ref.side), ref.node, subject.makeups[ref.side].contracts[ref.node]), box);
  });
}

// A neighbour whose op or type changed must not look the same.
void markChangedNeighbours(const ViewedModules& viewed, Sided<Sketch>& sketches) {
  for (Sketch::Box& before : sketches[kBefore].boxes) {
    const auto after = std::ranges::find(sketches[kAfter].boxes, before.row, &Sketch::Box::row);
    if (!before.isContext || after == sketches[kAfter].boxes.end() || !after->isContext ||
        (before.note == after->note && before.op == after->op))
      continue;
    before.status = viewed.status(before.link.node);
    after->status = viewed.status(after->link.node);
  }
}

}  // namespace

Sided<Sketch> sketchOfPatch(const SummarySubject& subject, std::span<const NodePair> patch) {
  const ViewedModules& viewed = subject.viewed;
  Sided<SketchColumn> columns{ColumnFinder(subject, kBefore, patch).run(), ColumnFinder(subject, kAfter, patch).run()};
  dropUnlikeNeighbours(viewed, columns);
  for (const Side side : kSides) {
    if (columns[side].own.empty()) showGap(subject, side, columns);
  }
  const Sided<std::vector<int>> rows = rowsFromBottom(*viewed.diff, columns);
  int height = 0;
  for (const int row : rows | std::views::join) height = std::max(height, row + 1);
  const int top = columns[kBefore].source != kNone || columns[kAfter].source != kNone ? 1 : 0;

  Sided<Sketch> sketches;
  for (const Side side : kSides) {
    const SketchColumn& column = columns[side];
    std::vector<Bunch> bunches;
    const auto add = [&](const Bunch& bunch, int row, bool isContext) {
      if (bunch.front() == kNone) return;
      bunches.push_back(bunch);
      sketches[side].boxes.push_back(isContext ? boxOfNode(viewed, {side, bunch.front()}, true)
                                               : boxOfBunch(viewed, side, bunch));
      sketches[side].boxes.back().row = row;
    };
    add({column.source}, 0, true);
    for (std::size_t box = 0; box < column.own.size(); ++box)
      add(column.own[box], top + height - 1 - rows[side][box], false);
    if (column.user != column.source) add({column.user}, top + height, true);
    sketches[side].arrows = arrowsBetween(viewed, side, bunches);
    if (!bunches.empty()) keepConnected(chiefBoxOf(subject, sketches[side]), sketches[side]);
  }
  markChangedNeighbours(viewed, sketches);
  return sketches;
}

std::optional<Sided<Sketch>> sketchOfSchedule(const SummarySubject& subject, Sided<GraphId> graphs) {
  const ViewedModules& viewed = subject.viewed;
  Sided<std::vector<NodeId>> orders;
  for (const Side side : kSides) {
    if (!viewed.module(side).graph(graphs[side]).scheduled) return std::nullopt;
    std::ranges::copy_if(
        viewed.module(side).graph(graphs[side]).nodes, std::back_inserter(orders[side]),
        [&](NodeId id) { return viewed.diff->partner(side, id) != kNone && !isPlumbing(viewed.node({side, id})); });
  }
  const auto arePartners = [&](NodeId before, NodeId after) { return viewed.diff->partner(kBefore, before) == after; };
  const auto parting = std::ranges::mismatch(orders[kBefore], orders[kAfter], arePartners);
  if (parting.in1 == orders[kBefore].end() || parting.in2 == orders[kAfter].end()) return std::nullopt;
  const Sided<NodeId> moved{*parting.in1, viewed.diff->partner(kBefore, *parting.in1)};
  Sided<Sketch> sketches;
  for (const Side side : kSides) {
    const auto skipped = parting.in1 - orders[kBefore].begin();
    for (const NodeId id : orders[side] | std::views::drop(skipped) | std::views::take(kMostScheduledBoxes)) {
      const std::size_t index = sketches[side].boxes.size();
      Sketch::Box& box = sketches[side].boxes.emplace_back(boxOfNode(viewed, {side, id}));
      box.row = static_cast<int>(index);
      box.status = id == moved[side] ? NodeStatus::kChanged : NodeStatus::kSame;
      if (index > 0) sketches[side].arrows.push_back({index - 1, index});
    }
  }
  return sketches;
}

}  // namespace opdiff
