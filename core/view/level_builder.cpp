#include "core/view/level_builder.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "core/view/fold/fold_summary.h"
#include "core/view/minor_links.h"
#include "core/view/ports.h"

namespace opdiff {
namespace {

class LevelBuilder {
 public:
  LevelBuilder(const UnionGraph& graph, const Chips& chips, std::uint32_t level, View& view)
      : graph_(graph), chips_(chips), level_(level), view_(view), boxOf_(graph.size(), kNone) {
    for (std::vector<BoxId>& holders : holderOf_) holders.assign(graph.size(), kNone);
  }

  void build(const std::vector<Piece>& pieces) {
    view_.levels[level_].firstBox = static_cast<BoxId>(view_.boxes.size());
    view_.levels[level_].firstLink = static_cast<LinkId>(view_.links.size());
    const std::size_t foldsBefore = view_.folds.size();
    for (const Piece& piece : pieces) piece.units.size() == 1 ? addNode(piece) : addFold(piece);
    for (const Arc& arc : graph_.arcs()) addLinks(arc);
    view_.levels[level_].endBox = static_cast<BoxId>(view_.boxes.size());
    view_.levels[level_].endLink = static_cast<LinkId>(view_.links.size());
    orderPorts(view_.levels[level_], view_);
    if (view_.folds.size() == foldsBefore) return;
    summariseFolds(graph_, foldsOfUnits(), view_);
    markMinorLinks(view_.levels[level_], view_);
  }

 private:
  BoxId append(Box box, const Piece& piece) {
    box.level = level_;
    box.key = piece.key;
    box.unfoldedFrom = piece.unfoldedFrom;
    view_.boxes.push_back(box);
    return static_cast<BoxId>(view_.boxes.size() - 1);
  }

  Box boxFor(UnitId unit, BoxKind kind) const {
    const Unit& own = graph_.unit(unit);
    return {.kind = kind,
            .sides = sidesOf(own.nodes),
            .status = own.status,
            .standsForChangedVariable = own.standsForChangedVariable,
            .nodes = own.nodes};
  }

  // Counts the unit's nodes in the box, unless another box has.
  void hold(UnitId unit, Side side, BoxId box) {
    if (holderOf_[side][unit] != kNone) return;
    holderOf_[side][unit] = box;
    view_.boxes[box].holds[side] += graph_.writtenNodes(unit, side);
  }

  void addNode(const Piece& piece) {
    const UnitId unit = piece.units.front();
    const bool isPort = std::ranges::all_of(kSides, [&](Side side) {
      const NodeId node = graph_.unit(unit).nodes[side];
      return node == kNone || graph_.viewed().node({side, node}).opClass == OpClass::kElement;
    });
    boxOf_[unit] = append(boxFor(unit, isPort ? BoxKind::kPort : BoxKind::kNode), piece);
    for (const Side side : kSides) hold(unit, side, boxOf_[unit]);
    for (const Arc& arc : graph_.inputs(unit)) {
      if (!arc.control && chips_.isChip(arc.from)) addChip(arc, piece);
    }
  }

  void addChip(const Arc& arc, const Piece& piece) {
    Box chip = boxFor(arc.from, BoxKind::kChip);
    chip.host = boxOf_[arc.to];
    chip.sides = sidesOf(arc.edges);
    chip.rewiredSides = changedSides(arc);
    const BoxId id = append(chip, piece);
    view_.boxes[id].key = mixHash(piece.key, id - chip.host);
    for (const UnitId unit : chips_.chainOf(arc.from)) {
      view_.boxes[id].standsForChangedVariable |= graph_.unit(unit).standsForChangedVariable;
      for (const Side side : kSides) {
        if (includes(chip.sides, side)) hold(unit, side, id);
      }
    }
  }

  void addFold(const Piece& piece) {
    const BoxId id = append({.kind = BoxKind::kFold, .fold = static_cast<std::uint32_t>(view_.folds.size())}, piece);
    view_.folds.push_back({piece.title, piece.repeats});
    for (const UnitId unit : piece.units) {
      boxOf_[unit] = id;
      view_.folds.back().members.push_back(graph_.unit(unit).nodes);
      view_.boxes[id].sides |= sidesOf(graph_.unit(unit).nodes);
    }
  }

  // The box that stands for a unit. A chip that no drawn user shows is in the fold of its first user.
  BoxId boxOn(Side side, UnitId unit) const {
    return holderOf_[side][unit] != kNone ? holderOf_[side][unit] : boxOf_[chips_.hostOf(unit, side)];
  }

  // The fold that hides each unit on each side.
  Sided<std::vector<BoxId>> foldsOfUnits() const {
    Sided<std::vector<BoxId>> folds;
    for (const Side side : kSides) {
      folds[side].assign(graph_.size(), kNone);
      for (UnitId unit = 0; unit < graph_.size(); ++unit) {
        if (graph_.unit(unit).nodes[side] == kNone || holderOf_[side][unit] != kNone) continue;
        folds[side][unit] = boxOn(side, unit);
      }
    }
    return folds;
  }

  SideMask changedSides(const Arc& arc) const {
    const Diff* diff = graph_.viewed().diff.get();
    SideMask changed = 0;
    for (const Side side : kSides) {
      if (diff && arc.edges[side] != kNone && diff->isEdgeChanged(side, arc.edges[side])) changed |= maskOf(side);
    }
    return changed;
  }

  bool isFold(BoxId box) const { return view_.boxes[box].kind == BoxKind::kFold; }
  bool isChip(BoxId box) const { return view_.boxes[box].kind == BoxKind::kChip; }

  void addLinks(const Arc& arc) {
    if (!arc.control && chips_.isChip(arc.from)) return;
    const bool touchesChip = chips_.isChip(arc.from) || chips_.isChip(arc.to);
    if (!touchesChip && !isFold(boxOf_[arc.from]) && !isFold(boxOf_[arc.to])) {
      view_.links.push_back({boxOf_[arc.from], boxOf_[arc.to], arc.edges, changedSides(arc), arc.control, false,
                             arc.priority, arc.isBridged});
      return;
    }
    for (const Side side : kSides) {
      if (arc.edges[side] != kNone) addToMergedLink(arc, side);
    }
  }

  void addToMergedLink(const Arc& arc, Side side) {
    const BoxId from = boxOn(side, arc.from);
    const BoxId to = boxOn(side, arc.to);
    if (from == to) return;
    const bool isBridged = arc.isBridged && !isFold(from);
    const PortKey port =
        isFold(from) || isBridged ? PortKey() : portKeyOf(graph_.viewed().module(side).edge(arc.edges[side]));
    const auto [found, isNew] =
        merged_.try_emplace(std::tuple(from, to, arc.control, isBridged, port), view_.links.size());
    // A chip stands in its user's row, so its edges can close cycles that the graph does not have.
    const ArcPriority priority =
        chips_.isChip(arc.from) || chips_.isChip(arc.to) ? ArcPriority::kLoopBack : arc.priority;
    if (isNew) {
      view_.links.push_back({.from = from,
                             .to = to,
                             .control = arc.control,
                             .isMinor = isChip(from) || isChip(to),
                             .priority = priority});
    }
    Link& link = view_.links[found->second];
    link.priority = std::max(link.priority, priority);
    link.isBridged |= arc.isBridged;
    if (link.edges[side] == kNone) link.edges[side] = arc.edges[side];
    if (!isFold(from) || !isFold(to)) link.changedSides |= changedSides(arc) & maskOf(side);
  }

  const UnionGraph& graph_;
  const Chips& chips_;
  std::uint32_t level_;
  View& view_;
  std::vector<BoxId> boxOf_;
  // By unit: the first box that draws it.
  Sided<std::vector<BoxId>> holderOf_;
  absl::flat_hash_map<std::tuple<BoxId, BoxId, bool, bool, PortKey>, std::size_t> merged_;
};

}  // namespace

void addBoxesAndLinks(const UnionGraph& graph, const Chips& chips, const std::vector<Piece>& pieces,
                      std::uint32_t level, View& view) {
  LevelBuilder(graph, chips, level, view).build(pieces);
}

}  // namespace opdiff
