#include "core/view/fold/part_runs.h"

#include <algorithm>
#include <queue>

namespace opdiff {
namespace {

class PartWalk {
 public:
  PartWalk(const RankedGraph& ranked, const std::vector<PartGroup>& groups)
      : ranked_(ranked),
        groupOf_(ranked.graph.size(), kNone),
        waitingFor_(ranked.graph.size()),
        groups_(groups.size()) {
    for (std::uint32_t group = 0; group < groups.size(); ++group) {
      for (const UnionNodeId node : groups[group].nodes) groupOf_[node] = group;
    }
    for (const PartGroup& group : groups) {
      for (const UnionNodeId node : group.nodes) countInputs(node);
    }
    for (const PartGroup& group : groups) {
      for (const UnionNodeId node : group.nodes) {
        if (waitingFor_[node] == 0) markReady(node);
      }
    }
  }

  std::vector<Run> runs() && {
    std::vector<Run> runs;
    while (!queue_.empty()) {
      const std::uint32_t group = std::get<2>(queue_.top());
      queue_.pop();
      Run run;
      for (std::vector<UnionNodeId>& ready = groups_[group].ready; !ready.empty();) {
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
    std::vector<UnionNodeId> ready;
    std::size_t edgesFromOthers = 0;
  };

  bool isInside(const UnionEdge& edge) const {
    return ranked_.isForward(edge) && groupOf_[edge.from] != kNone && groupOf_[edge.to] != kNone;
  }

  void countInputs(UnionNodeId node) {
    for (const UnionEdge& edge : ranked_.graph.inputs(node)) {
      if (!isInside(edge)) continue;
      ++waitingFor_[node];
      if (groupOf_[edge.from] != groupOf_[node]) ++groups_[groupOf_[node]].edgesFromOthers;
    }
  }

  // A part that can be finished in one run goes before one that would have to wait halfway.
  void offer(UnionNodeId node) {
    queue_.emplace(groups_[groupOf_[node]].edgesFromOthers > 0, ranked_.place[node], groupOf_[node]);
  }

  void markReady(UnionNodeId node) {
    groups_[groupOf_[node]].ready.push_back(node);
    offer(node);
  }

  void release(UnionNodeId node) {
    for (const UnionEdge& edge : ranked_.graph.outputs(node)) {
      if (!isInside(edge)) continue;
      if (groupOf_[edge.to] != groupOf_[node] && --groups_[groupOf_[edge.to]].edgesFromOthers == 0) offer(edge.to);
      if (--waitingFor_[edge.to] == 0) markReady(edge.to);
    }
  }

  using Offer = std::tuple<bool, std::uint32_t, std::uint32_t>;

  const RankedGraph& ranked_;
  std::vector<std::uint32_t> groupOf_;
  std::vector<std::uint32_t> waitingFor_;
  std::vector<Group> groups_;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> queue_;
};

}  // namespace

std::vector<Run> runsByPart(const RankedGraph& ranked, const std::vector<PartGroup>& groups) {
  return PartWalk(ranked, groups).runs();
}

Run inFileOrder(const RankedGraph& ranked, std::span<const UnionNodeId> nodes) {
  std::vector<std::uint32_t> waitingFor(ranked.graph.size(), kNone);
  for (const UnionNodeId node : nodes) waitingFor[node] = 0;
  const auto isInside = [&](const UnionEdge& edge) {
    return ranked.isForward(edge) && waitingFor[edge.from] != kNone && waitingFor[edge.to] != kNone;
  };
  std::priority_queue<UnionNodeId, std::vector<UnionNodeId>, std::greater<>> ready;
  for (const UnionNodeId node : nodes) {
    waitingFor[node] = static_cast<std::uint32_t>(std::ranges::count_if(ranked.graph.inputs(node), isInside));
    if (waitingFor[node] == 0) ready.push(node);
  }
  Run order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const UnionEdge& edge : ranked.graph.outputs(order.back())) {
      if (isInside(edge) && --waitingFor[edge.to] == 0) ready.push(edge.to);
    }
  }
  return order;
}

}  // namespace opdiff
