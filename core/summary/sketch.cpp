#include "core/summary/sketch.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/diff/plumbing.h"
#include "core/summary/leading_rewrites.h"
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

// The nodes that one box stands for.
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
    return value.empty() ? "no " + key : key + " = " + value;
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
  return {.op = sketchText(op.starts_with("stablehlo.") ? op.substr(op.find('.') + 1) : op),
          .note = sketchText(change.empty() ? plainNoteOn(viewed.module(ref.side), ref.node) : change),
          .status = isContext ? NodeStatus::kSame : viewed.status(ref),
          .isContext = isContext,
          .link = linkToNode(ref)};
}

Sketch::Box boxOfBunch(const ViewedModules& viewed, Side side, const Bunch& bunch) {
  // One that came or went says more than one that was paired.
  const auto lone = std::ranges::find_if(bunch, [&](NodeId id) { return viewed.diff->partner(side, id) == kNone; });
  Sketch::Box box = boxOfNode(viewed, {side, lone != bunch.end() ? *lone : bunch.front()});
  if (bunch.size() == 1) return box;
  std::vector<std::string_view> ops;
  for (const NodeId id : bunch) {
    const std::string_view op = viewed.node({side, id}).op.view();
    if (std::ranges::count(ops, op) == 0) ops.push_back(op);
  }
  if (ops.size() == 1) {
    box.op += " × " + withCommas(std::ssize(bunch));
  } else {
    box.op = counted(std::ssize(bunch), "more op");
    box.note = sketchText(absl::StrJoin(ops, ", ", [](std::string* out, std::string_view op) { out->append(op); }));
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
    sortByDepth();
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

  void sortByDepth() {
    absl::flat_hash_map<NodeId, std::size_t> depths;
    for (const NodeId id : members_) depths[id] = 0;
    // As many rounds as there are nodes end a cycle too.
    bool hasGrown = true;
    for (std::size_t round = 0; hasGrown && round < members_.size(); ++round) {
      hasGrown = false;
      for (const NodeId id : members_) {
        for (const Edge& edge : module_.dataInputs(id)) {
          const auto above = depths.find(edge.producer);
          if (above == depths.end() || above->second < depths[id]) continue;
          depths[id] = above->second + 1;
          hasGrown = true;
        }
      }
    }
    std::ranges::sort(own_, {}, [&](NodeId id) { return std::pair(depths[id], id); });
  }

  std::vector<Bunch> bunches() const {
    std::vector<Bunch> all;
    for (const NodeId id : own_) {
      const auto like = std::ranges::find(all, module_.node(id).op,
                                          [&](const Bunch& bunch) { return module_.node(bunch.front()).op; });
      if (like == all.end() || own_.size() <= kMostOwnBoxes) {
        all.push_back({id});
      } else {
        like->push_back(id);
      }
    }
    if (all.size() <= kMostOwnBoxes) return all;
    // The heaviest keep their boxes, and of equals the rarest, as a tanh among products.
    std::vector<Bunch*> ranked;
    ranked.reserve(all.size());
    for (Bunch& bunch : all) ranked.push_back(&bunch);
    std::ranges::stable_sort(ranked, {},
                             [&](const Bunch* bunch) { return std::pair(-weightOf(bunch->front()), bunch->size()); });
    const std::span<Bunch*> rest = std::span(ranked).subspan(kMostOwnBoxes - 1);
    std::ranges::sort(rest);
    for (Bunch* bunch : rest.subspan(1))
      std::ranges::copy(std::exchange(*bunch, {}), std::back_inserter(*rest.front()));
    std::erase_if(all, [](const Bunch& bunch) { return bunch.empty(); });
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

// They pass through plumbing.
std::vector<Sketch::Arrow> arrowsBetween(const ViewedModules& viewed, Side side, const std::vector<Bunch>& bunches) {
  std::vector<Sketch::Arrow> arrows;
  // Bunches feed each other every way, so they are only shown to run in turn.
  if (std::ranges::any_of(bunches, [](const Bunch& bunch) { return bunch.size() > 1; })) {
    for (std::size_t to = 1; to < bunches.size(); ++to) arrows.push_back({to - 1, to});
    return arrows;
  }
  const Module& module = viewed.module(side);
  absl::flat_hash_map<NodeId, std::size_t> boxes;
  for (std::size_t box = 0; box < bunches.size(); ++box) boxes[bunches[box].front()] = box;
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

}  // namespace

Sided<Sketch> sketchOfPatch(const SummarySubject& subject, std::span<const NodePair> patch) {
  const ViewedModules& viewed = subject.viewed;
  Sided<SketchColumn> columns{ColumnFinder(subject, kBefore, patch).run(), ColumnFinder(subject, kAfter, patch).run()};
  // Where ops only came or went, the other side shows the gap between their neighbours.
  for (const Side side : kSides) {
    if (!columns[side].own.empty()) continue;
    const Side other = otherSide(side);
    const auto partnerOf = [&](NodeId id) { return id == kNone ? kNone : viewed.diff->partner(other, id); };
    columns[side].source = partnerOf(columns[other].source);
    if (const NodeId user = partnerOf(columns[other].user); user != kNone) columns[side].user = user;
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
  }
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
