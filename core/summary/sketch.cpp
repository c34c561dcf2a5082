#include "core/summary/sketch.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "core/base/text.h"
#include "core/cost/trip_count.h"
#include "core/diff/plumbing.h"
#include "core/summary/rewrite_words.h"
#include "core/summary/sketch_columns.h"
#include "core/view/navigate/rewrite_weight.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestSketchText = 60;
constexpr std::size_t kLongestSketchKey = 16;
constexpr std::size_t kMostScheduledBoxes = 4;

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
  const Sided<SketchColumn> columns = columnsOfPatch(subject, patch);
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
