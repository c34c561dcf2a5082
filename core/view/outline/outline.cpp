#include "core/view/outline/outline.h"

#include <algorithm>
#include <queue>
#include <ranges>

#include "core/base/text.h"
#include "core/graph/interface.h"
#include "core/view/outline/gathering.h"
#include "core/view/outline/placement.h"
#include "core/view/outline/shaping.h"
#include "core/view/outline/titles.h"

namespace opdiff {
namespace {

// What is less interesting stays closed, even if there is room.
constexpr double kLeastInterest = 0.08;
// A part's first block tells of all of them.
constexpr double kInterestOfExample = 0.8;
// It mirrors the forward pass, which is what the author wrote.
constexpr double kInterestOfBackward = 0.5;
constexpr double kAboveAnyInterest = 2;

double shareOf(std::int64_t some, std::int64_t all) {
  return all == 0 ? 0 : static_cast<double>(some) / static_cast<double>(all);
}

// Numbers the parts of a shaped tree, and gives them their words.
class PartWriter {
 public:
  explicit PartWriter(const DraftTree& tree) : tree_(tree), partOfDraft_(tree.size(), kNone) {
    for (std::vector<std::pair<DraftId, PartId>> waiting{{kWholeModel, kNone}}; !waiting.empty();) {
      const auto [id, parent] = waiting.back();
      waiting.pop_back();
      const Draft& draft = tree[id];
      partOfDraft_[id] = static_cast<PartId>(parts_.size());
      if (parent != kNone) parts_[parent].children.push_back(partOfDraft_[id]);
      drafts_.push_back(id);
      parts_.push_back({.kind = draft.kind,
                        .phase = draft.phase,
                        .title = titleOfDraft(tree, id),
                        .contents = contentsOfDraft(tree, id, latestSide(draft.whole.sides())),
                        .contentsBefore = contentsOfDraft(tree, id, kBefore),
                        .kinds = kindsIn(draft.whole.ofSide[kBefore].ops) | kindsIn(draft.whole.ofSide[kAfter].ops),
                        .isRange = draft.isRange,
                        .parent = parent,
                        .sides = draft.whole.sides(),
                        .writtenNodes = {draft.whole.ofSide[kBefore].written, draft.whole.ofSide[kAfter].written},
                        .changes = draft.whole.changes});
      for (const DraftId child : draft.children | std::views::reverse) waiting.emplace_back(child, partOfDraft_[id]);
    }
    weigh();
  }

  // That of the nodes which were placed in this draft.
  PartId innermost(DraftId id) const {
    while (tree_[id].heir != kNone) id = tree_[id].heir;
    return partOfDraft_[id];
  }

  std::vector<Part> parts() && { return std::move(parts_); }

 private:
  const Census& censusOf(PartId id) const { return tree_[drafts_[id]].whole; }

  void weigh() {
    Census model;
    for (const PartId id : parts_[kWholeModel].children) {
      if (!standsApart(parts_[id].kind)) model.add(censusOf(id));
    }
    parts_[kWholeModel].interest = 1;
    for (PartId id = 1; id < parts_.size(); ++id) {
      Part& part = parts_[id];
      const Part& outer = parts_[part.parent];
      const double changed = shareOf(part.changes, model.changes);
      part.interest = std::max(shareOf(censusOf(id).size(), model.size()), changed);
      if (part.phase == Phase::kBackward) part.interest *= kInterestOfBackward;
      if (outer.kind == PartKind::kRepeat && !standsOut(censusOf(id), censusOf(part.parent))) {
        const bool isExample = id == part.parent + 1 && !part.isRange;
        part.interest = isExample ? outer.interest * kInterestOfExample : 0;
      }
      if (standsApart(part.kind) || outer.interest == 0 || isMonotonous(id) || isLightLayer(id)) part.interest = 0;
    }
    bringLoopsToLight();
  }

  // The scopes inside an upsampling or a normalisation are the framework's.
  bool isLightLayer(PartId id) const {
    const Part& part = parts_[id];
    return part.kind == PartKind::kScope && part.phase != Phase::kOptimiser && part.changes == 0 &&
           (part.kinds & kWeightyOps) == 0 && (parts_[part.parent].kinds & kWeightyOps) != 0;
  }

  // Its blocks would show nothing that its title does not.
  bool isMonotonous(PartId id) const {
    return parts_[id].kind == PartKind::kRepeat && std::ranges::none_of(parts_[id].children, [&](PartId block) {
             const bool hasInsides = !parts_[block].isRange && !parts_[block].children.empty();
             return hasInsides || standsOut(censusOf(block), censusOf(id));
           });
  }

  // What holds a loop, or a part that one side lacks, opens first. While it is closed, it names the loop.
  void bringLoopsToLight() {
    std::vector<PartId> loops(parts_.size(), kNone);
    for (auto id = static_cast<PartId>(parts_.size()); id-- > 1;) {
      Part& part = parts_[id];
      if (loops[id] != kNone) {
        for (std::string* text : {&part.contents, &part.contentsBefore})
          *text = "holds " + parts_[loops[id]].title + (text->empty() ? "" : " · " + *text);
      }
      const PartId loop = part.kind == PartKind::kLoop ? id : loops[id];
      PartId& outer = loops[part.parent];
      if (loop != kNone && (outer == kNone || censusOf(loop).size() >= censusOf(outer).size())) outer = loop;
      const bool isLoneLayer =
          part.sides != parts_[part.parent].sides && holdsAny(censusOf(id).latest().ops, kWeightyOps);
      if (part.kind != PartKind::kLoop && !isLoneLayer) continue;
      const double urgency = 2 * kLeastInterest + shareOf(censusOf(id).size(), censusOf(kWholeModel).size());
      for (PartId at = part.parent; at != kWholeModel && !standsApart(parts_[at].kind); at = parts_[at].parent)
        parts_[at].interest = std::max(parts_[at].interest, urgency);
    }
  }

  const DraftTree& tree_;
  std::vector<Part> parts_;
  std::vector<DraftId> drafts_;
  std::vector<PartId> partOfDraft_;
};

}  // namespace

namespace {

// As the NoOp that waits for all that a function reads. It lies in some part, which a new layer then does not change.
bool onlyAwaitsLoneNodes(const ViewedModules& viewed, NodeRef ref) {
  const auto isControl = [](const Change& change) { return change.kind == ChangeKind::kControl; };
  if (!std::ranges::all_of(viewed.diff->changes(ref.side, ref.node), isControl)) return false;
  return std::ranges::all_of(kSides, [&](Side side) {
    const Module& module = viewed.module(side);
    return std::ranges::all_of(module.inputs(viewed.pairOf(ref)[side]), [&](const Edge& edge) {
      return !viewed.diff->isEdgeChanged(side, module.idOf(edge)) || viewed.diff->partner(side, edge.producer) == kNone;
    });
  });
}

}  // namespace

bool countsAsChange(const ViewedModules& viewed, NodeRef ref) {
  const NodeStatus status = viewed.status(ref);
  if (status == NodeStatus::kChanged && onlyAwaitsLoneNodes(viewed, ref)) return false;
  if (status != NodeStatus::kChanged || !isArgument(viewed.module(ref.side), ref.node))
    return status != NodeStatus::kSame;
  const auto argumentsOn = [&](Side side) {
    return viewed.module(side).graph(viewed.module(side).entry()).parameters.size();
  };
  return argumentsOn(kBefore) == argumentsOn(kAfter) ||
         std::ranges::any_of(viewed.diff->changes(ref.side, ref.node),
                             [](const Change& change) { return change.facet != Facet::kPosition; });
}

Outline::Outline(const ViewedModules& viewed) {
  DraftTree tree;
  partOf_ = placeNodes(viewed, tree);
  shapeTree(tree);
  PartWriter writer(tree);
  std::vector<PartId> innermost;
  innermost.reserve(tree.size());
  for (DraftId id = 0; id < tree.size(); ++id) innermost.push_back(writer.innermost(id));
  parts_ = std::move(writer).parts();

  for (const Side side : kSides) {
    std::vector<Grouped<NodeId>::Keyed> keyed;
    keyed.reserve(partOf_[side].size());
    for (PartId& part : partOf_[side]) keyed.emplace_back(part = innermost[part], keyed.size());
    nodes_[side] = Grouped<NodeId>(parts_.size(), keyed);
  }
  ends_.resize(parts_.size());
  for (auto id = static_cast<PartId>(parts_.size()); id-- > 0;)
    ends_[id] = parts_[id].children.empty() ? id + 1 : ends_[parts_[id].children.back()];

  const Module& latest = viewed.module(viewed.isPair() ? kAfter : kBefore);
  const Graph& entry = latest.graph(latest.entry());
  if (tree[kWholeModel].name.empty())
    parts_[kWholeModel].title = printable((entry.title.empty() ? entry.stem : entry.title).view());
  parts_[kWholeModel].key = hashBytes("outline");
  for (const Part& outer : parts_) {
    std::vector<std::string*> titles;
    for (const PartId child : outer.children) {
      Part& part = parts_[child];
      const Side side = latestSide(part.sides);
      if (part.kind == PartKind::kInputs) {
        part.title = titleOfInputs(viewed.module(side), nodesOf(child, side));
        part.contents = shapesOfInputs(viewed.module(side), nodesOf(child, side));
        part.contentsBefore = shapesOfInputs(viewed.module(kBefore), nodesOf(child, kBefore));
      }
      titles.push_back(&part.title);
    }
    tellApart(titles);
    for (const PartId child : outer.children) parts_[child].key = mixHash(outer.key, hashBytes(parts_[child].title));
  }
}

std::span<const NodeId> Outline::nodesOf(PartId id, Side side) const {
  const std::span<const NodeId> last = nodes_[side][ends_[id] - 1];
  return {nodes_[side][id].data(), last.data() + last.size()};
}

PartId Outline::childTowards(PartId outer, PartId inner) const {
  return *std::prev(std::ranges::upper_bound(parts_[outer].children, inner));
}

std::vector<bool> Outline::openedWithin(std::size_t mostBoxes, const std::function<double(PartId)>& shareOfCost) const {
  std::vector<bool> isOpen(parts_.size());
  // Of equals, the first.
  std::priority_queue<std::pair<double, std::int64_t>> waiting;
  std::size_t boxes = 0;
  for (waiting.emplace(1, kWholeModel); !waiting.empty();) {
    const auto id = static_cast<PartId>(-waiting.top().second);
    waiting.pop();
    const std::vector<PartId>& children = parts_[id].children;
    if (id != kWholeModel && (children.empty() || boxes + children.size() > mostBoxes)) continue;
    isOpen[id] = true;
    boxes += children.size();
    for (const PartId child : children) {
      const double interest = parts_[child].interest;
      const double share = shareOfCost && interest > 0 ? shareOfCost(child) : 0;
      const double urgency = share >= kLeastInterest ? kAboveAnyInterest + share : interest;
      if (urgency >= kLeastInterest) waiting.emplace(urgency, -std::int64_t{child});
    }
  }
  return isOpen;
}

}  // namespace opdiff
