#include "core/diff/causes.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <ranges>
#include <tuple>

#include "core/base/commonest.h"
#include "core/diff/plumbing.h"
#include "core/diff/written_ops.h"
#include "core/graph/borders.h"

namespace opdiff {
namespace {

// How far a constant may lie behind its casts and broadcasts.
constexpr int kMostLiteralSteps = 4;
// A new cast that retypes at most this many nodes before it meets an earlier change was only made to fit that one.
constexpr std::size_t kMostNodesOfFittingCast = 3;
// A compiler that computes in a wider type than the source's leaves so many ops in a row without a cast.
constexpr std::int8_t kMostOpsBetweenCasts = 3;
// How many nodes before a change are searched for the op that was written there.
constexpr std::size_t kMostNodesBeforeChange = 24;

using CausesByFollower = absl::flat_hash_map<NodePair, NodePair>;

// All of it happens on one side, and what the other lacks is called new. A node is disturbed if it is retyped or a new
// cast.
class CauseFinder {
 public:
  CauseFinder(const Diff& diff, Side side) : diff_(diff), side_(side), module_(diff.module(side)) {
    for (NodeId node = 0; node < module_.nodes().size(); ++node) {
      if (isDisturbed(node)) disturbed_.push_back(node);
    }
    casts_ = castsInCompiledCode();
  }

  bool hasWrittenCast() const {
    return std::ranges::any_of(disturbed_, [this](NodeId id) { return isNewCast(id) && written_.isLone(side_, id); });
  }

  CausesByFollower run() && {
    if (casts_.empty() && std::ranges::none_of(disturbed_, [this](NodeId node) { return isRetyped(node); })) return {};
    const std::vector<First> firsts = findFirsts();
    const std::vector<bool> leads = leadingCasts();

    startAfresh();
    causes_.assign(module_.nodes().size(), kNoCause);
    for (const bool leading : {true, false}) {
      for (std::size_t i = 0; i < casts_.size(); ++i) {
        if (leads[i] == leading) startFromCasts(casts_[i], leading);
      }
    }
    const bool allConform = casts_.empty() && !firsts.empty() && firsts.front().conforms;
    for (const First& first : firsts) {
      if (!isReached_[first.node]) startFrom(first, /*mayLead=*/!first.conforms || allConform);
    }
    CausesByFollower found;
    for (NodeId node = 0; node < causes_.size(); ++node) {
      if (causes_[node] == kNoCause || causes_[node][side_] == node) continue;
      if (isCompiled() ? diff_.status(side_, node) != NodeStatus::kSame : isRetyped(node))
        found[pairOf(node)] = causes_[node];
    }
    return found;
  }

 private:
  static constexpr NodePair kNoCause{kNone, kNone};

  struct Entries {
    int count = 0;
    std::int64_t news = 0;
  };

  // A disturbed node that no other explains.
  struct First {
    NodeId node = kNone;
    bool conforms = false;
    // The op that was put in or taken out just before it, or kNoCause.
    NodePair written = kNoCause;
  };

  // The source has a new cast, and a compiler has worked on the result.
  bool isCompiled() const { return !slack_.empty(); }

  NodePair pairOf(NodeId node) const { return oriented(side_, node, diff_.partner(side_, node)); }

  void startAfresh() {
    isReached_.assign(module_.nodes().size(), false);
    entries_.assign(module_.graphs().size(), {});
  }

  bool isRetyped(NodeId node) const {
    if (diff_.status(side_, node) != NodeStatus::kChanged) return false;
    return std::ranges::any_of(diff_.changes(side_, node), [](const Change& change) {
      const auto [before, after] = change.types;
      return change.kind == ChangeKind::kType && before != nullptr && after != nullptr && before->shape != after->shape;
    });
  }

  bool isReshaped(NodeId node) const {
    if (!isRetyped(node)) return false;
    return std::ranges::any_of(diff_.changes(side_, node), [](const Change& change) {
      const auto [before, after] = change.types;
      return before != nullptr && after != nullptr && before->dimensions != after->dimensions;
    });
  }

  bool isNewCast(NodeId node) const { return isOpNew(diff_, side_, node) && isCast(module_, node); }

  bool isOfGradient(NodeId node) const {
    return isBackward(module_, node) || wholeScope(module_, node).find("rematted_computation") != std::string::npos;
  }

  bool isDisturbed(NodeId node) const { return isRetyped(node) || isNewCast(node); }

  // It has no type of its own that could have changed, or is new, or lies between two casts of one source line, as a
  // mean that is summed up in a wider type does.
  bool handsOn(NodeId from, NodeId to) const {
    const Node& node = module_.node(to);
    const NodeStatus lone = side_ == kAfter ? NodeStatus::kAdded : NodeStatus::kRemoved;
    if (diff_.status(side_, to) == lone || node.isTerminator || node.opClass == OpClass::kTuple ||
        node.opClass == OpClass::kResult || node.opClass == OpClass::kLoopBack)
      return true;
    if (isCompiled() && slack_[to] >= 0) return true;
    return !isRetyped(from) && node.origin.frame != kNoFrame && node.origin.frame == module_.node(from).origin.frame;
  }

  // Its type is taken from elsewhere in the source: it is a constant, a broadcast or part of a gradient.
  bool onlyConforms(NodeId node) const {
    const Node& own = module_.node(node);
    if (own.opClass == OpClass::kParameter) return !module_.callers(own.graph).empty();
    if (isPlumbing(own) || isOfGradient(node)) return true;
    if (isCompiled() && isCast(module_, node) && isCompilersCast(module_, node)) return true;
    for (int step = 0; step < kMostLiteralSteps && module_.dataInputs(node).size() == 1; ++step)
      node = module_.dataInputs(node).front().producer;
    return module_.dataInputs(node).empty() && module_.node(node).opClass != OpClass::kParameter &&
           module_.callees(node).empty();
  }

  // It spells out its shape, which the zeros that a loop stacks its results in only conform to.
  bool isAuthorsReshape(NodeId id) const {
    const Node& node = module_.node(id);
    if (node.law != Law::kReshape || node.origin.frame == kNoFrame || module_.dataInputs(id).empty() || !isReshaped(id))
      return false;
    return !isOfGradient(id) && !isPlumbing(module_.node(module_.dataInputs(id).front().producer));
  }

  // The nodes that its value goes to next, also across a border. A callee is entered again only with other news.
  template <typename Visit>
  void forEachNext(NodeId node, std::int64_t news, Visit visit) {
    for (const EdgeId id : module_.outputs(node)) {
      const Edge& edge = module_.edge(id);
      if (edge.isControl()) continue;
      // Compiled code is followed op by op, so a fusion is reached from its root.
      if (!isCompiled() || module_.node(edge.consumer).opClass != OpClass::kFusion) visit(edge.consumer);
      for (const Callee& callee : module_.callees(edge.consumer)) {
        const std::vector<NodeId>& parameters = module_.graph(callee.graph).parameters;
        if (module_.graph(callee.graph).kind == GraphKind::kFusion && edge.slot < std::ssize(parameters)) {
          visit(parameters[edge.slot]);
          continue;
        }
        Entries& entries = entries_[callee.graph];
        if (entries.count > kMostOpsBetweenCasts || (entries.count > 0 && entries.news == news)) continue;
        entries = {entries.count + 1, news};
        for (const NodeId parameter : parameters) visit(parameter);
      }
    }
    const Node& own = module_.node(node);
    const std::vector<NodeId>& roots = module_.graph(own.graph).roots;
    if (own.opClass != OpClass::kResult && (roots.empty() || roots.front() != node)) return;
    for (const NodeId caller : module_.callers(own.graph)) visit(caller);
  }

  // Breadth first. Calls `onStep(from, to)` for each step that a change can take, before `to` counts as reached.
  template <typename OnStep>
  void spread(std::vector<NodeId> queue, OnStep onStep) {
    for (const NodeId node : queue) isReached_[node] = true;
    for (std::size_t i = 0; i < queue.size(); ++i) {
      forEachNext(queue[i], /*news=*/0, [&, from = queue[i]](NodeId to) {
        if (!isRetyped(to) && !handsOn(from, to)) return;
        onStep(from, to);
        if (!isReached_[to]) queue.push_back(to);
        isReached_[to] = true;
      });
    }
  }

  // The new casts of the forward pass by their stacks, in the order of the source. Empty unless the code is compiled:
  // a compiler copies and reorders them, adds its own, and may leave the types of the ops as they were.
  std::vector<std::vector<NodeId>> castsInCompiledCode() {
    if (module_.frames().empty()) return {};
    std::vector<NodeId> all;
    std::ranges::copy_if(disturbed_, std::back_inserter(all), [this](NodeId node) { return isNewCast(node); });
    const auto widensBack = [this](NodeId cast) {
      return isCompilersCast(module_, cast) && isNewCast(module_.dataInputs(cast).front().producer);
    };
    if (!hasFusions(module_) && std::ranges::none_of(all, widensBack)) return {};
    std::map<FrameId, std::vector<NodeId>> copiesOf;
    for (const NodeId cast : all) {
      if (written_.isLone(side_, cast) && !onlyConforms(cast))
        copiesOf[module_.node(cast).origin.frame].push_back(cast);
    }
    if (copiesOf.empty()) return {};
    std::vector<std::vector<NodeId>> casts;
    casts.reserve(copiesOf.size());
    for (auto& [stack, copies] : copiesOf) casts.push_back(std::move(copies));
    std::ranges::stable_sort(
        casts, [this](FrameId one, FrameId other) { return isWrittenEarlier(module_.frames(), one, other); },
        [this](const std::vector<NodeId>& copies) { return module_.node(copies.front()).origin.frame; });
    measureSlack(std::move(all));
    return casts;
  }

  bool computes(NodeId id) const {
    const Node& node = module_.node(id);
    return !isPlumbing(node) && !movesElements(node.law) && node.law != Law::kIdentity &&
           node.opClass != OpClass::kFusion;
  }

  void measureSlack(std::vector<NodeId> queue) {
    startAfresh();
    slack_.assign(module_.nodes().size(), -1);
    for (const NodeId cast : queue) slack_[cast] = kMostOpsBetweenCasts;
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows
    for (std::size_t i = 0; i < queue.size(); ++i) {
      forEachNext(queue[i], slack_[queue[i]], [&, from = queue[i]](NodeId to) {
        const auto left = static_cast<std::int8_t>(slack_[from] - (computes(to) ? 1 : 0));
        if (left <= slack_[to]) return;
        slack_[to] = left;
        queue.push_back(to);
      });
    }
  }

  // For each stack's casts, whether some op computes in their type on account of them alone. A weight's cast that only
  // fits an activation has no such op.
  std::vector<bool> leadingCasts() {
    if (casts_.empty()) return {};
    constexpr std::uint32_t kSeveral = kNone - 1;
    startAfresh();
    std::vector<std::uint32_t> sources(module_.nodes().size(), kNone);
    std::vector<NodeId> queue;
    const auto reach = [&](NodeId node, std::uint32_t source) {
      if (sources[node] == source || sources[node] == kSeveral) return;
      sources[node] = sources[node] == kNone ? source : kSeveral;
      queue.push_back(node);
    };
    for (std::uint32_t i = 0; i < casts_.size(); ++i) {
      for (const NodeId cast : casts_[i]) reach(cast, i);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the queue grows
    for (std::size_t i = 0; i < queue.size(); ++i) {
      forEachNext(queue[i], sources[queue[i]], [&, from = queue[i]](NodeId to) {
        if (isRetyped(to) || handsOn(from, to)) reach(to, sources[from]);
      });
    }
    std::vector<bool> leads(casts_.size());
    for (const NodeId node : queue) {
      if (sources[node] != kSeveral && computes(node) && module_.node(node).law != Law::kDynamicSlice &&
          !isOfGradient(node))
        leads[sources[node]] = true;
    }
    return leads;
  }

  // A file lists its nodes as they were traced, so of two that could explain a change, the first does.
  std::vector<First> findFirsts() {
    startAfresh();
    std::vector<bool> isFed(module_.nodes().size());
    spread(disturbed_, [&](NodeId /*from*/, NodeId to) { isFed[to] = true; });
    std::vector<First> firsts;
    for (const NodeId node : disturbed_) {
      const NodePair written = isReshaped(node) ? writtenBefore(node) : kNoCause;
      // A new slice starts a change even where it goes straight to a loop, whose other state conforms.
      const NodeId added = written[side_];
      if (isFed[node] && (added == kNone || isReached_[added] || isBackward(module_, node))) continue;
      firsts.push_back({.node = node, .conforms = written == kNoCause && onlyConforms(node), .written = written});
    }
    std::ranges::stable_sort(firsts, {}, [this](const First& first) {
      const Origin& origin = module_.node(first.node).origin;
      const bool hasTwin = origin.forward != kNoFrame && isNewCast(first.node) && !isBackward(module_, first.node);
      return std::tuple(first.conforms, first.written == kNoCause && !hasTwin,
                        first.conforms && !isAuthorsReshape(first.node),
                        module_.node(first.node).graph != module_.entry());
    });
    return firsts;
  }

  // The nodes that its value comes from, also across the border of a fusion or a call.
  template <typename Visit>
  static void forEachPrevious(const Module& module, NodeId id, Visit visit) {
    const Node& node = module.node(id);
    const std::span<const NodeId> callers = module.callers(node.graph);
    if (node.opClass == OpClass::kFusion && !module.callees(id).empty()) {
      for (const NodeId root : module.graph(module.callees(id).front().graph).roots) visit(root);
    } else if (node.opClass == OpClass::kParameter && callers.size() == 1) {
      const std::span<const Edge> arguments = argumentsOf(module, callers[0], module.callees(callers[0]).front());
      if (node.position >= 0 && node.position < std::ssize(arguments)) visit(arguments[node.position].producer);
    } else {
      for (const Edge& edge : module.dataInputs(id) | std::views::take(kMostNodesBeforeChange)) visit(edge.producer);
    }
  }

  // The nearest op before a pair that only one side's source has, and that changes the shape of what it reads.
  NodePair writtenBefore(NodeId node) const {
    for (const Side side : {side_, otherSide(side_)}) {
      const Module& module = diff_.module(side);
      std::vector<NodeId> queue{side == side_ ? node : diff_.partner(side_, node)};
      const auto reach = [&](NodeId next) {
        const bool isLone = diff_.partner(side, next) == kNone;
        if (queue.size() < kMostNodesBeforeChange && diff_.status(side, next) != NodeStatus::kSame &&
            (isLone || isPlumbing(module.node(next))))
          queue.push_back(next);
      };
      // NOLINTNEXTLINE(modernize-loop-convert): the queue grows
      for (std::size_t i = 0; i < queue.size(); ++i) {
        const NodeId at = queue[i];
        if (written_.isLone(side, at) && changesShape(module, at) && !isBackward(module, at))
          return oriented(side, at, diff_.partner(side, at));
        forEachPrevious(module, at, reach);
      }
    }
    return kNoCause;
  }

  // Not so a broadcast or a tuple, which take their shapes from their users, unless the broadcast is reshaped to tile.
  static bool changesShape(const Module& module, NodeId id) {
    const Node& node = module.node(id);
    const Type* from = module.typeOf(module.dataInputs(id).front().source());
    const Type* to = module.typeOf({id});
    if (from == nullptr || to == nullptr || from->dimensions == to->dimensions) return false;
    if (node.law != Law::kBroadcast || module.outputs(id).size() != 1)
      return !isPlumbing(node) || node.law == Law::kReshape;
    const Node& user = module.node(module.edge(module.outputs(id).front()).consumer);
    return user.opClass == OpClass::kAdapter && user.law != Law::kBroadcast && user.origin.frame == node.origin.frame;
  }

  // The node itself, unless it reads, or used to read, a node that only one side has.
  NodePair causeAt(NodeId node) const {
    const NodePair pair = pairOf(node);
    for (const Side side : {side_, otherSide(side_)}) {
      for (const Edge& edge :
           pair[otherSide(side_)] == kNone ? std::span<const Edge>() : diff_.module(side).dataInputs(pair[side])) {
        const NodeStatus status = diff_.status(side, edge.producer);
        const bool isLone = status == NodeStatus::kAdded || status == NodeStatus::kRemoved;
        if (isLone && !isPlumbing(diff_.module(side).node(edge.producer))) return oriented(side, edge.producer, kNone);
      }
    }
    return pair;
  }

  // What these reach before any other start does, and the cause of the first other change that they run into.
  std::pair<std::vector<NodeId>, NodePair> claimFrom(std::vector<NodeId> own) {
    NodePair met = kNoCause;
    spread(own, [&](NodeId /*from*/, NodeId to) {
      if (!isReached_[to]) own.push_back(to);
      if (isReached_[to] && met == kNoCause) met = causes_[to];
    });
    return {std::move(own), met};
  }

  void startFromCasts(std::vector<NodeId> copies, bool leads) {
    std::erase_if(copies, [this](NodeId cast) { return isReached_[cast]; });
    if (copies.empty()) return;
    // One without a partner tells its own line.
    std::ranges::stable_partition(copies, [this](NodeId cast) { return diff_.partner(side_, cast) == kNone; });
    const auto [own, met] = claimFrom(copies);
    blame(own, !leads && met != kNoCause ? met : pairOf(copies.front()));
  }

  void startFrom(const First& first, bool mayLead) {
    const auto [own, met] = claimFrom({first.node});
    const bool fits = first.conforms || (isNewCast(first.node) && own.size() <= kMostNodesOfFittingCast + 1);
    NodePair cause = fits ? met : kNoCause;
    // What a checkpoint computes again changes for the same reason as the first time.
    if (const auto twin = byStack_.find(module_.node(first.node).origin.forward); twin != byStack_.end())
      cause = twin->second;
    if (cause == kNoCause && mayLead) cause = first.written == kNoCause ? causeAt(first.node) : first.written;
    blame(own, cause);
  }

  // The first of the nodes is where the others were reached from.
  void blame(const std::vector<NodeId>& nodes, NodePair cause) {
    for (const NodeId node : nodes) causes_[node] = cause;
    const FrameId stack = module_.node(nodes.front()).origin.frame;
    if (stack != kNoFrame && cause != kNoCause) byStack_.try_emplace(stack, cause);
  }

  const Diff& diff_;
  Side side_;
  const Module& module_;
  WrittenOps written_{diff_};
  std::vector<NodeId> disturbed_;
  std::vector<std::vector<NodeId>> casts_;
  // By node, in compiled code: how many more ops after it may compute in a new cast's type unseen. Negative if it does
  // not.
  std::vector<std::int8_t> slack_;
  std::vector<bool> isReached_;
  // By graph.
  std::vector<Entries> entries_;
  std::vector<NodePair> causes_;
  // Those of the nodes that a change was followed from.
  absl::flat_hash_map<FrameId, NodePair> byStack_;
};

// A cast that was taken out, and all that was made to fit it, is only on the side before.
CausesByFollower findCauses(const Diff& diff) {
  CauseFinder after(diff, kAfter);
  if (!after.hasWrittenCast() && !diff.module(kBefore).frames().empty()) {
    if (CauseFinder before(diff, kBefore); before.hasWrittenCast()) return std::move(before).run();
  }
  return std::move(after).run();
}

}  // namespace

Causes::Causes(const Diff& diff) : causes_(findCauses(diff)) {
  for (const auto& [follower, cause] : causes_) ++followers_[cause];
}

std::int64_t Causes::followersOf(std::span<const NodePair> nodes) const {
  std::int64_t count = 0;
  for (const NodePair& node : nodes) {
    if (const auto found = followers_.find(node); found != followers_.end()) count += found->second;
  }
  return count;
}

std::vector<Start> startsOf(const Diff& diff, const EditLines& lines) {
  const Causes causes(diff);
  if (causes.empty()) return {};
  const WrittenOps written(diff);
  std::vector<Start> starts;
  absl::flat_hash_map<NodePair, std::size_t> byCause;
  for (const Rewrite& rewrite : diff.rewrites()) {
    std::map<std::string, std::size_t> byLine;
    for (const NodePair& node : rewrite.patches | std::views::join) {
      const std::int64_t followers = causes.followersOf({&node, 1});
      if (followers == 0) continue;
      // A cast that was taken out may be paired with whatever stands in its place now.
      const bool went = node[kBefore] != kNone && node[kAfter] != kNone && written.isLone(kBefore, node[kBefore]) &&
                        !written.isLone(kAfter, node[kAfter]);
      const NodePair told = went ? NodePair{node[kBefore], kNone} : node;
      Provenance provenance = lines.of({&told, 1});
      const auto [entry, isNew] = byLine.try_emplace(std::string(provenance.location()), starts.size());
      if (isNew) starts.push_back({.rewrite = &rewrite, .provenance = std::move(provenance)});
      starts[entry->second].nodes.push_back(node);
      starts[entry->second].followers += followers;
      byCause[node] = entry->second;
    }
  }
  std::vector<std::map<const Rewrite*, std::int64_t>> sequels(starts.size());
  for (const Rewrite& rewrite : diff.rewrites()) {
    for (const NodePair& node : rewrite.patches | std::views::join) {
      const auto start = causes.follows(node) ? byCause.find(causes.causeOf(node)) : byCause.end();
      if (start != byCause.end()) ++sequels[start->second][&rewrite];
    }
  }
  for (std::size_t i = 0; i < starts.size(); ++i)
    starts[i].sequel = sequels[i].empty() ? starts[i].rewrite : commonestFirst(sequels[i]).front().first;
  std::ranges::stable_sort(starts, std::greater(), &Start::followers);
  return starts;
}

}  // namespace opdiff
