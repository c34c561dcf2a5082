#include "core/view/outline/shaping.h"

#include <algorithm>

#include "core/view/outline/gathering.h"

namespace opdiff {
namespace {

// In nodes that compute. A scope of so few needs no parts.
constexpr std::int64_t kLargestPlainScope = 12;

class Shaper {
 public:
  explicit Shaper(DraftTree& tree) : tree_(tree) {}

  void shape() {
    for (auto id = static_cast<DraftId>(tree_.size()); id-- > 0;) sumUp(id);
    for (std::vector waiting{kWholeModel}; !waiting.empty();) {
      const DraftId id = waiting.back();
      waiting.pop_back();
      if (isMinorScope(id)) tree_.flatten(id);
      // Gathering may leave one child.
      for (bool isDone = false; !isDone; isDone = id == kWholeModel || !absorbOnlyChild(id)) {
        while (absorbOnlyChild(id)) continue;
        settleOwnNodes(id);
        gatherChildren(tree_, id);
      }
      std::ranges::copy(tree_[id].children, std::back_inserter(waiting));
    }
  }

 private:
  void sumUp(DraftId id) {
    Draft& part = tree_[id];
    part.whole = part.own;
    std::erase_if(part.children, [&](DraftId child) { return tree_[child].whole.isEmpty(); });
    for (const DraftId child : part.children) {
      part.whole.add(tree_[child].whole);
      part.holdsLoop |= tree_[child].holdsLoop || tree_[child].kind == PartKind::kLoop;
    }
  }

  // A layer's insides, unless the layer is most of the model.
  bool isMinorScope(DraftId id) const {
    const Draft& part = tree_[id];
    const auto isLayer = [&](DraftId child) { return holdsAny(tree_[child].whole.latest().ops, kWeightyOps); };
    return part.kind == PartKind::kScope && !part.holdsLoop && !part.isRange &&
           part.whole.size() <= kLargestPlainScope && 2 * part.whole.size() < tree_[kWholeModel].whole.size() &&
           std::ranges::count_if(part.children, isLayer) < 2;
  }

  static void joinNames(Draft& outer, const Draft& inner) {
    if (inner.kind == PartKind::kStretch || (inner.kind == PartKind::kScope && outer.kind == PartKind::kLoop)) return;
    if (outer.kind == PartKind::kModel || outer.isFunction) {
      outer.name = outer.name.substr(0, outer.kind == PartKind::kPhase ? outer.name.find(" · ") : 0);
      outer.name += outer.name.empty() ? inner.name : " · " + inner.name;
    } else if (inner.kind != PartKind::kScope ||
               (outer.kind == PartKind::kPhase && outer.name.find(" · ") == std::string::npos)) {
      outer.name += " · " + inner.name;
    }
    outer.isFunction = inner.isFunction;
  }

  bool absorbOnlyChild(DraftId id) {
    Draft& outer = tree_[id];
    std::vector<DraftId> main;
    std::ranges::copy_if(outer.children, std::back_inserter(main),
                         [&](DraftId child) { return !standsApart(tree_[child].kind); });
    if (main.size() != 1 || !isStray(outer.own) || outer.kind == PartKind::kRepeat) return false;
    Draft& inner = tree_[main.front()];
    const bool isCounted = inner.kind == PartKind::kLoop || inner.kind == PartKind::kRepeat;
    const bool isHeld = outer.kind == PartKind::kModel || outer.kind == PartKind::kLoop || standsApart(outer.kind);
    if (isHeld && (isCounted || inner.kind == PartKind::kPhase || inner.children.empty())) return false;
    if (inner.kind == PartKind::kLoop && outer.own.size() > 0) return false;
    if (inner.kind == PartKind::kRepeat) return absorbRepeat(outer, inner, id);
    joinNames(outer, inner);
    if (isCounted) std::tie(outer.kind, outer.counts) = std::pair(inner.kind, inner.counts);
    takeOver(id, main.front());
    return true;
  }

  // Only once it has its blocks and its title.
  bool absorbRepeat(Draft& outer, const Draft& inner, DraftId id) {
    if (!outer.own.isEmpty() || inner.counts[kBefore] < 0) return false;
    outer.prefix = std::exchange(outer.name, inner.name);
    std::tie(outer.kind, outer.counts) = std::pair(inner.kind, inner.counts);
    takeOver(id, outer.children.front());
    gatherChildren(tree_, id);
    return false;
  }

  void takeOver(DraftId id, DraftId child) {
    Draft& outer = tree_[id];
    Draft& inner = tree_[child];
    outer.own.add(inner.own);
    // Nodes that it had handed to this child come back.
    DraftId heir = outer.heir;
    while (heir != kNone && heir != child) heir = tree_[heir].heir;
    if (heir == child) outer.heir = kNone;
    inner.heir = id;
    std::erase(outer.children, child);
    std::ranges::move(std::exchange(inner.children, {}), std::back_inserter(outer.children));
  }

  // Only a part without children holds nodes itself.
  void settleOwnNodes(DraftId id) {
    Draft& part = tree_[id];
    if (part.children.empty() || part.own.isEmpty()) return;
    DraftId last = kNone;
    for (const DraftId child : part.children) {
      const Draft& own = tree_[child];
      const bool mayTake = mayTakeIn(own, part.own) && (part.own.sides() & ~own.whole.sides()) == 0;
      if (mayTake && (last == kNone || own.whole.latest().lastDepth > tree_[last].whole.latest().lastDepth))
        last = child;
    }
    const bool holdsState = part.kind == PartKind::kLoop && !holdsAny(part.own.latest().ops, kWeightyOps);
    const bool joinsLast = last != kNone && part.kind != PartKind::kLoop && isStray(part.own);
    part.heir = joinsLast ? last : tree_.add(id, PartKind::kStretch, std::string(holdsState ? kLoopState : ""));
    tree_[part.heir].own.add(part.own);
    tree_[part.heir].whole.add(std::exchange(part.own, {}));
  }

  DraftTree& tree_;
};

}  // namespace

void shapeTree(DraftTree& tree) { Shaper(tree).shape(); }

}  // namespace opdiff
