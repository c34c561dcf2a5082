#include "core/view/fold/graph_cutter.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "core/cost/trip_count.h"
#include "core/view/fold/fold_titles.h"
#include "core/view/fold/isolation.h"
#include "core/view/fold/shown_nodes.h"
#include "core/view/outline/titles.h"

namespace opdiff {
namespace {

constexpr std::size_t kGroupsOfFold = 12;
// So few nodes are simply drawn.
constexpr std::size_t kMostNodesOfStray = 2;
// A fold with this many changes starts out in a few groups, which show where in the model the changes lie.
constexpr std::ptrdiff_t kChangesOfCrowdedFold = 300;
constexpr std::size_t kGroupsOfCrowdedFold = 4;
// Further loops and inputs are only named by their folds.
constexpr std::size_t kMostLandmarksShown = 12;
constexpr std::size_t kMostLandmarksNamed = 2;

class GraphCutter {
 public:
  GraphCutter(const RankedGraph& ranked, const ViewOptions& options, const Cutting& cutting)
      : ranked_(ranked), viewed_(ranked.graph.viewed()), options_(options), cutting_(cutting) {
    findLandmarks();
  }

  GraphCut cut() && {
    const std::vector<std::size_t> largest = largestFolds();
    std::vector<NodeGroup> groups;
    for (std::vector<NodeGroup> waiting = firstGroups(); !waiting.empty();) {
      NodeGroup group = std::move(waiting.back());
      waiting.pop_back();
      group.key = keyOfGroup(cutting_.path, ranked_.graph, group.nodes);
      const std::size_t size = group.nodes.size();
      const bool isOutgrown = std::ranges::any_of(group.nodes, [&](UnionNodeId node) { return size > largest[node]; });
      group.isOpen = size > 1 && isAskedFramed(group);
      const bool dissolves = size > 1 && !group.isOpen && (isOutgrown || options_.dissolved.contains(group.key));
      if (dissolves) cut_.dissolvedKeys.push_back(group.key);
      for (NodeGroup& inner :
           dissolves || group.isOpen ? unfold(ranked_, group, kGroupsOfFold) : std::vector<NodeGroup>()) {
        inner.unfoldedFrom = dissolves ? group.key : 0;
        inner.frame = dissolves ? group.frame : static_cast<std::uint32_t>(groups.size());
        waiting.push_back(std::move(inner));
      }
      if (!dissolves) groups.push_back(std::move(group));
    }
    sortByRank(std::move(groups));
    giveTitles();
    return std::move(cut_);
  }

 private:
  // The boxes that stand for a node and its partner here.
  std::vector<UnionNodeId> nodesOf(const std::optional<NodeRef>& ref) const {
    std::vector<UnionNodeId> nodes;
    if (!ref) return nodes;
    for (const Side side : kSides) {
      if (const UnionNodeId node = ranked_.graph.idOf({side, viewed_.pairOf(*ref)[side]}); node != kNone)
        nodes.push_back(node);
    }
    return nodes;
  }

  std::vector<bool> focusedNodes() const {
    const std::vector<UnionNodeId> centres = nodesOf(options_.focus);
    return options_.pathEnd ? showPathsBetween(ranked_, centres, nodesOf(options_.pathEnd))
                            : showAround(ranked_, centres, options_.radius, options_.direction);
  }

  // By node: the size above which a fold that holds it must open.
  std::vector<std::size_t> largestFolds() const {
    std::vector<std::size_t> largest(ranked_.graph.size(), ranked_.graph.size());
    const auto limit = [&](NodeRef ref, std::size_t size) {
      for (const UnionNodeId node : nodesOf(ref)) {
        std::size_t& own = largest[ranked_.chips.hostOf(node, ref.side)];
        own = std::min(own, size);
      }
    };
    for (const Opening& opening : options_.openings) limit(opening.node, opening.largerThan);
    for (const NodeRef caller : options_.openedCallers) limit(caller, 1);
    return largest;
  }

  bool isAskedFramed(const NodeGroup& group) const {
    if (options_.opened.contains(group.key)) return true;
    return std::ranges::any_of(options_.openings, [&](const Opening& opening) {
      const std::size_t size = group.nodes.size();
      if (!opening.isFramed || size <= opening.largerThan || size > 2 * opening.largerThan + 1) return false;
      return std::ranges::any_of(nodesOf(opening.node),
                                 [&](UnionNodeId node) { return std::ranges::count(group.nodes, node) > 0; });
    });
  }

  // The model's inputs and its loops, by the node that shows each.
  void findLandmarks() {
    for (UnionNodeId node = 0; node < ranked_.graph.size(); ++node) {
      const NodeRef ref = latestOf(ranked_.graph.node(node).pair);
      PartId id = ranked_.part[node];
      const bool loops = isLoop(viewed_.module(ref.side), ref.node);
      while (loops && id != kWholeModel && ranked_.outline.part(id).kind != PartKind::kLoop)
        id = ranked_.outline.part(id).parent;
      if (!loops && ranked_.outline.part(id).kind != PartKind::kInputs) continue;
      landmarks_.emplace(ranked_.chips.hostOf(node, ref.side),
                         id == kWholeModel ? "while" : ranked_.outline.part(id).title);
    }
  }

  // Into how many groups a fold is cut from the start.
  std::size_t piecesOf(const NodeGroup& group, bool showsNothing) const {
    const std::size_t size = group.nodes.size();
    if (size == ranked_.order.size()) return kGroupsOfFold;
    if (cutting_.isFocused) return 1;
    const auto changes =
        std::ranges::count_if(group.nodes, [&](UnionNodeId node) { return ranked_.showsChange[node]; });
    const auto isWritten = [&](UnionNodeId node) { return !ranked_.graph.latestNode(node).synthetic; };
    if (size <= kMostNodesOfStray || changes >= kChangesOfCrowdedFold) return kGroupsOfCrowdedFold;
    if (size <= kGroupsOfFold && std::ranges::none_of(group.nodes, isWritten)) return size;
    return showsNothing ? (kGroupsOfFold * size + ranked_.order.size() / 2) / ranked_.order.size() : 1;
  }

  // None if the graph has none of its nodes, as a loop's condition beside its body.
  std::vector<NodeGroup> isolatedGroups(const Isolation& isolation) const {
    std::vector<bool> members(ranked_.graph.size());
    std::vector<bool> pinned(members.size());
    const auto mark = [&](NodeRef ref, std::vector<bool>& flags) {
      for (const Side side : kSides) {
        const UnionNodeId node = ranked_.graph.idOf({side, viewed_.pairOf(ref)[side]});
        if (node != kNone) flags[ranked_.chips.hostOf(node, side)] = true;
      }
    };
    for (const NodePair& pair : isolation.nodes) mark(latestOf(pair), members);
    mark(latestOf(isolation.nodes.front()), pinned);
    for (const NodeRef caller : options_.openedCallers) {
      mark(caller, members);
      mark(caller, pinned);
    }
    if (std::ranges::count(members, true) == 0) return {};
    return isolate(ranked_, members, pinned, isolation.mostBoxes);
  }

  // What the graph is cut into before anything is opened.
  std::vector<NodeGroup> firstGroups() const {
    if (options_.isolation) {
      if (std::vector<NodeGroup> groups = isolatedGroups(*options_.isolation); !groups.empty()) return groups;
    }
    std::vector<bool> shown = cutting_.isFocused ? focusedNodes() : showChanges(ranked_, cutting_.room);
    const bool showsNothing = std::ranges::count(shown, true) == 0;
    std::size_t landmarks = 0;
    for (const auto& [node, title] : landmarks_) {
      if (!cutting_.isFocused && ++landmarks <= kMostLandmarksShown) shown[node] = true;
    }
    std::vector<NodeGroup> groups;
    NodeGroup dead;
    for (const UnionNodeId node : ranked_.order) {
      if (shown[node]) {
        groups.push_back({{node}});
      } else if (ranked_.graph.isDead(node)) {
        dead.nodes.push_back(node);
        shown[node] = true;
      }
    }
    for (NodeGroup& group : foldAround(ranked_, shown)) {
      const std::size_t pieces = piecesOf(group, showsNothing);
      std::ranges::move(pieces > 1 ? unfold(ranked_, group, pieces) : std::vector{std::move(group)},
                        std::back_inserter(groups));
    }
    if (!dead.nodes.empty()) groups.push_back(std::move(dead));
    return groups;
  }

  // A frame starts no later than what lies in it, and was made first.
  void sortByRank(std::vector<NodeGroup> groups) {
    std::vector<std::uint32_t> order(groups.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {},
                             [&](std::uint32_t index) { return ranked_.place[groups[index].nodes.front()]; });
    std::vector<std::uint32_t> newIndex(groups.size());
    for (std::uint32_t index = 0; index < order.size(); ++index) newIndex[order[index]] = index;
    for (const std::uint32_t index : order) {
      NodeGroup& group = cut_.groups.emplace_back(std::move(groups[index]));
      if (group.frame != kNone) group.frame = newIndex[group.frame];
    }
  }

  std::string gistOf(const NodeGroup& group) const {
    std::vector<std::string> names;
    for (const UnionNodeId node : group.nodes) {
      const auto found = landmarks_.find(node);
      if (found != landmarks_.end() && std::ranges::count(names, found->second) == 0) names.push_back(found->second);
      if (names.size() > kMostLandmarksNamed) {
        names.back() = "…";
        break;
      }
    }
    return names.empty() ? "" : "holds " + absl::StrJoin(names, ", ");
  }

  // The pieces of one part differ in what they compute.
  void titleLikeFoldsByOps() {
    std::map<std::string, int> uses;
    for (const NodeGroup& group : cut_.groups) ++uses[group.title];
    for (NodeGroup& group : cut_.groups) {
      if (group.nodes.size() > 1 && uses[group.title] > 1) group.title = titleByOps(ranked_, group.nodes);
    }
  }

  void giveTitles() {
    std::map<std::uint32_t, std::vector<std::string*>> byFrame;
    for (NodeGroup& group : cut_.groups) {
      if (group.nodes.size() == 1) continue;
      const bool isDead =
          std::ranges::all_of(group.nodes, [&](UnionNodeId node) { return ranked_.graph.isDead(node); });
      group.title = isDead ? "unused constants" : titleOfFold(ranked_, group.nodes);
      group.gist = gistOf(group);
      byFrame[group.frame].push_back(&group.title);
    }
    if (options_.isolation) titleLikeFoldsByOps();
    for (const auto& [frame, titles] : byFrame) tellApart(titles);
  }

  const RankedGraph& ranked_;
  const ViewedModules& viewed_;
  const ViewOptions& options_;
  Cutting cutting_;
  std::map<UnionNodeId, std::string> landmarks_;
  GraphCut cut_;
};

}  // namespace

GraphCut cutGraph(const RankedGraph& ranked, const ViewOptions& options, const Cutting& cutting) {
  return GraphCutter(ranked, options, cutting).cut();
}

BoxKey keyOfGroup(BoxKey path, const UnionGraph& graph, const std::vector<UnionNodeId>& nodes) {
  const NodePair& first = graph.node(nodes.front()).pair;
  return mixHash(mixHash(path, Hash{first[kBefore]} << 32 | first[kAfter]), nodes.size());
}

}  // namespace opdiff
