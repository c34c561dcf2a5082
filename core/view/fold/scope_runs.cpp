#include "core/view/fold/scope_runs.h"

#include <algorithm>
#include <queue>

namespace opdiff {
namespace {

class ScopeWalk {
 public:
  ScopeWalk(const Outline& outline, const std::vector<ScopeGroup>& groups)
      : outline_(outline),
        groupOf_(outline.graph.size(), kNone),
        waitingFor_(outline.graph.size()),
        groups_(groups.size()) {
    for (std::uint32_t group = 0; group < groups.size(); ++group) {
      for (const UnitId unit : groups[group].units) groupOf_[unit] = group;
    }
    for (const ScopeGroup& group : groups) {
      for (const UnitId unit : group.units) countInputs(unit);
    }
    for (const ScopeGroup& group : groups) {
      for (const UnitId unit : group.units) {
        if (waitingFor_[unit] == 0) markReady(unit);
      }
    }
  }

  std::vector<Run> runs() && {
    std::vector<Run> runs;
    while (!queue_.empty()) {
      const std::uint32_t group = std::get<2>(queue_.top());
      queue_.pop();
      Run run;
      for (std::vector<UnitId>& ready = groups_[group].ready; !ready.empty();) {
        run.push_back(ready.back());
        ready.pop_back();
        release(run.back());
      }
      if (!run.empty()) runs.push_back(std::move(run));
    }
    return runs;
  }

 private:
  struct Group {
    std::vector<UnitId> ready;
    std::size_t arcsFromOthers = 0;
  };

  bool isInside(const Arc& arc) const {
    return outline_.isForward(arc) && groupOf_[arc.from] != kNone && groupOf_[arc.to] != kNone;
  }

  void countInputs(UnitId unit) {
    for (const Arc& arc : outline_.graph.inputs(unit)) {
      if (!isInside(arc)) continue;
      ++waitingFor_[unit];
      if (groupOf_[arc.from] != groupOf_[unit]) ++groups_[groupOf_[unit]].arcsFromOthers;
    }
  }

  // A scope that can be finished in one run goes before one that would have to wait halfway.
  void offer(UnitId unit) {
    queue_.emplace(groups_[groupOf_[unit]].arcsFromOthers > 0, outline_.place[unit], groupOf_[unit]);
  }

  void markReady(UnitId unit) {
    groups_[groupOf_[unit]].ready.push_back(unit);
    offer(unit);
  }

  void release(UnitId unit) {
    for (const Arc& arc : outline_.graph.outputs(unit)) {
      if (!isInside(arc)) continue;
      if (groupOf_[arc.to] != groupOf_[unit] && --groups_[groupOf_[arc.to]].arcsFromOthers == 0) offer(arc.to);
      if (--waitingFor_[arc.to] == 0) markReady(arc.to);
    }
  }

  using Offer = std::tuple<bool, std::uint32_t, std::uint32_t>;

  const Outline& outline_;
  std::vector<std::uint32_t> groupOf_;
  std::vector<std::uint32_t> waitingFor_;
  std::vector<Group> groups_;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> queue_;
};

}  // namespace

std::vector<Run> runsByScope(const Outline& outline, const std::vector<ScopeGroup>& groups) {
  return ScopeWalk(outline, groups).runs();
}

Run inFileOrder(const Outline& outline, std::span<const UnitId> units) {
  std::vector<std::uint32_t> waitingFor(outline.graph.size(), kNone);
  for (const UnitId unit : units) waitingFor[unit] = 0;
  const auto isInside = [&](const Arc& arc) {
    return outline.isForward(arc) && waitingFor[arc.from] != kNone && waitingFor[arc.to] != kNone;
  };
  std::priority_queue<UnitId, std::vector<UnitId>, std::greater<>> ready;
  for (const UnitId unit : units) {
    waitingFor[unit] = static_cast<std::uint32_t>(std::ranges::count_if(outline.graph.inputs(unit), isInside));
    if (waitingFor[unit] == 0) ready.push(unit);
  }
  Run order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const Arc& arc : outline.graph.outputs(order.back())) {
      if (isInside(arc) && --waitingFor[arc.to] == 0) ready.push(arc.to);
    }
  }
  return order;
}

}  // namespace opdiff
