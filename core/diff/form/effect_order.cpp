#include "core/diff/form/effect_order.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

namespace opdiff {

// A priority queue for distinct moments: a bit for each, and above those, levels with a bit for each word in use.
class MomentQueue {
 public:
  explicit MomentQueue(std::size_t count) {
    do {
      count = count / kWordBits + 1;
      levels_.emplace_back(count);
    } while (count > 1);
  }

  bool empty() const { return levels_.back().front() == 0; }

  void push(Moment moment) {
    for (std::vector<std::uint64_t>& level : levels_) {
      std::uint64_t& word = level[moment / kWordBits];
      if (std::exchange(word, word | std::uint64_t{1} << moment % kWordBits) != 0) return;
      moment /= kWordBits;
    }
  }

  Moment takeLatest() {
    Moment latest = 0;
    for (const std::vector<std::uint64_t>& level : levels_ | std::views::reverse)
      latest = latest * kWordBits + static_cast<Moment>(std::bit_width(level[latest])) - 1;
    Moment at = latest;
    for (std::vector<std::uint64_t>& level : levels_) {
      level[at / kWordBits] ^= std::uint64_t{1} << at % kWordBits;
      if (level[at / kWordBits] != 0) break;
      at /= kWordBits;
    }
    return latest;
  }

 private:
  static constexpr Moment kWordBits = 64;

  std::vector<std::vector<std::uint64_t>> levels_;
};

class ConflictFinder {
 public:
  using Access = EffectOrder::Access;

  ConflictFinder(const EffectOrder& order, const Module& module, TermGraph& terms)
      : points_(order.points_),
        module_(module),
        terms_(terms),
        resources_(points_.size()),
        states_(points_.size()),
        queue_(points_.size()) {}

  bool run(std::size_t mostSteps) && {
    const std::vector<Moment> effects = awaitedEffects();
    for (const Moment moment : effects) noteResources(moment);
    for (const Moment moment : effects) {
      if (mayConflict(moment)) findConflicts(moment);
      if (steps_ > mostSteps) return false;
    }
    for (auto& [term, uses] : added_) {
      uses.insert(uses.begin(), terms_.uses(term).begin(), terms_.uses(term).end());
      terms_.setUses(term, uses);
    }
    return true;
  }

 private:
  enum State : std::uint8_t { kUnseen, kOpen, kCovered };

  // An effect that no end waits for is never run.
  std::vector<Moment> awaitedEffects() const {
    std::vector<bool> isAwaited(points_.size());
    std::vector<Moment> effects;
    for (auto moment = static_cast<Moment>(points_.size()); moment-- > 0;) {
      if (!isAwaited[moment] && points_[moment].access != Access::kAwaits) continue;
      if (points_[moment].term != kNone) effects.push_back(moment);
      for (const Moment earlier : points_[moment].earlier) {
        if (earlier != kNone) isAwaited[earlier] = true;
      }
    }
    return effects;
  }

  bool writes(Moment moment) const {
    return points_[moment].access == Access::kWrites || points_[moment].access == Access::kWritesAll;
  }

  // Leaves the list empty if it may touch any.
  void noteResources(Moment moment) {
    std::vector<Hash>& resources = resources_[moment];
    const auto [term, access, earlier] = points_[moment];
    for (const Use& use :
         access == Access::kReads || access == Access::kWrites ? terms_.uses(term) : std::span<Use>()) {
      const TermValue value = terms_.resolved(use.value);
      const Term& source = terms_[value.term];
      if (use.isConstraint() || source.origin == kNone) continue;
      const Node& node = module_.node(source.origin);
      const Type* type = module_.typeOf({source.origin, source.kind == TermKind::kOp ? value.port : 0});
      const bool isRoot = source.kind == TermKind::kInput || node.law == Law::kResource;
      const bool isValue = type != nullptr && !type->element.empty() && type->element != "resource";
      if (isRoot && !isValue) {
        resources.push_back(node.law == Law::kHandle ? nameOfVariable(source.origin) : value.term);
      } else if (!isValue || source.kind == TermKind::kChoice || source.kind == TermKind::kExit) {
        // It may be a handle, and it may be any.
        if (isValue && !passesHandles(source.origin)) continue;
        resources.clear();
        break;
      }
    }
    std::ranges::sort(resources);
    // Moments come in from the latest to the earliest.
    for (const Hash resource : resources) earliest_[resource] = moment;
    if (resources.empty() && access != Access::kAwaits) earliestOfAny_ = moment;
    if (!writes(moment)) return;
    written_.insert(resources.begin(), resources.end());
    mayWriteAny_ |= resources.empty();
  }

  bool passesHandles(NodeId node) const {
    return std::ranges::any_of(module_.types(node), [](const Type* type) { return type->element == "resource"; });
  }

  Hash nameOfVariable(NodeId node) const {
    Hash hash = 0;
    for (const Attribute& attribute : module_.attributes(node)) {
      if (attribute.isSpelling) hash += mixHash(attribute.key.hash(), attribute.value.hash());
    }
    return hash;
  }

  bool mayConflict(Moment moment) const {
    if (writes(moment) || mayWriteAny_) return true;
    const auto isWritten = [this](Hash resource) { return written_.contains(resource); };
    return resources_[moment].empty() ? !written_.empty() : std::ranges::any_of(resources_[moment], isWritten);
  }

  bool shareResource(Moment one, Moment other) const {
    return resources_[one].empty() || resources_[other].empty() ||
           std::ranges::find_first_of(resources_[one], resources_[other]) != resources_[one].end();
  }

  // Whether all that conflicts with `later` conflicts with `earlier` too, which then stands for all that it follows.
  bool covers(Moment earlier, Moment later) const {
    return writes(earlier) &&
           (resources_[earlier].empty() ||
            (!resources_[later].empty() && std::ranges::includes(resources_[earlier], resources_[later])));
  }

  void reach(Moment from, State state) {
    for (const Moment moment : points_[from].earlier) {
      if (moment == kNone || states_[moment] >= state) continue;
      if (states_[moment] == kUnseen) queue_.push(moment);
      openCount_ += state == kOpen ? 1 : states_[moment] == kOpen ? -1 : 0;
      states_[moment] = state;
    }
  }

  // Latest first, so that a point is known to be covered before it is taken.
  void findConflicts(Moment later) {
    const TermId term = points_[later].term;
    Moment earliest = resources_[later].empty() ? 0 : earliestOfAny_;
    for (const Hash resource : resources_[later]) earliest = std::min(earliest, earliest_[resource]);
    reach(later, kOpen);
    while (!queue_.empty()) {
      const Moment moment = queue_.takeLatest();
      const State state = std::exchange(states_[moment], kUnseen);
      ++steps_;
      if (openCount_ == 0) continue;
      openCount_ -= state == kOpen ? 1 : 0;
      if (moment < earliest) continue;
      const TermId earlier = points_[moment].term;
      const bool conflicts = state == kOpen && earlier != kNone && shareResource(moment, later);
      if (conflicts && writes(moment)) added_[term].push_back({{earlier}, Use::kFollows});
      if (conflicts && !writes(moment) && writes(later)) added_[earlier].push_back({{term}, Use::kPrecedes});
      reach(moment, conflicts && covers(moment, later) ? kCovered : state);
    }
  }

  std::span<const EffectOrder::Point> points_;
  const Module& module_;
  TermGraph& terms_;
  // By moment, sorted.
  std::vector<std::vector<Hash>> resources_;
  absl::flat_hash_set<Hash> written_;
  bool mayWriteAny_ = false;
  // The first effect on each resource, and the first that may be on any.
  absl::flat_hash_map<Hash, Moment> earliest_;
  Moment earliestOfAny_ = kNone;
  std::map<TermId, std::vector<Use>> added_;
  std::size_t steps_ = 0;

  // Of the search in hand.
  std::vector<State> states_;
  MomentQueue queue_;
  std::int64_t openCount_ = 0;
};

bool EffectOrder::attach(const Module& module, TermGraph& terms, std::size_t mostSteps) const {
  return ConflictFinder(*this, module, terms).run(mostSteps);
}

}  // namespace opdiff
