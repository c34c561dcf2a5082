#include "core/dump/blame/node_history.h"

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "core/base/status.h"
#include "core/dump/blame/transition.h"
#include "core/dump/diff_stat.h"
#include "core/dump/step_reader.h"
#include "core/dump/step_walk.h"

namespace opdiff {
namespace {

// Transition::source, between the nodes of the two files.
NodeId writtenSource(const Transition& transition, NodeId written) {
  const NodeId node = transition.translation(kAfter).translatedNode(written);
  return node == kNone ? kNone : transition.translation(kBefore).writtenNode(transition.source(node));
}

// The ops behind a fusion, each followed back for as long as it can be.
class FusedOps {
 public:
  void addInterior(const ReadStep& at, NodeId fusion) {
    for (const Callee& callee : at.module->callees(fusion)) {
      if (at.module->graph(callee.graph).kind != GraphKind::kFusion) continue;
      hasInterior_ = true;
      for (const NodeId node : at.module->graph(callee.graph).nodes) add(*at.module, at.step, node);
    }
  }

  // For a fused op that keeps no graph of its parts.
  void addPatch(const Transition& transition, NodeId result) {
    const Transition::Occurrence patch = transition.patchOf(kAfter, result);
    if (hasInterior_ || !patch.isFusion || patch.nodes.front()[kAfter] != result) return;
    std::vector<NodeId> parts;
    for (const NodePair& pair : patch.nodes) {
      if (pair[kBefore] != kNone && (pair[kAfter] == kNone || pair[kAfter] == result)) parts.push_back(pair[kBefore]);
    }
    std::ranges::sort(parts);
    const Translation& before = transition.translation(kBefore);
    for (const NodeId part : parts) add(*before.written, transition.step(kBefore), before.writtenNode(part));
  }

  void stepBack(const Transition& transition) {
    std::erase_if(followed_, [&](std::size_t index) {
      const NodeId source = writtenSource(transition, ops_[index].node);
      if (source != kNone)
        describe(*transition.translation(kBefore).written, transition.step(kBefore), source, ops_[index]);
      return source == kNone;
    });
  }

  void skipTo(std::size_t step) {
    for (const std::size_t index : followed_) ops_[index].step = step;
  }

  bool areFollowed() const { return !followed_.empty(); }
  std::vector<OriginalOp> take() && { return std::move(ops_); }

 private:
  void add(const Module& module, std::size_t step, NodeId node) {
    if (module.node(node).opClass == OpClass::kParameter || module.node(node).synthetic) return;
    followed_.push_back(ops_.size());
    describe(module, step, node, ops_.emplace_back());
  }

  // An earlier step may lack the origin that a later one has.
  static void describe(const Module& module, std::size_t step, NodeId id, OriginalOp& op) {
    const Node& node = module.node(id);
    op = {step,
          id,
          node.name.str(),
          node.op.str(),
          node.origin.scope == kRootScope ? op.scope : module.scope(id).path.str(),
          node.origin.frame == kNoFrame ? op.location : module.frame(id).location.str()};
  }

  std::vector<OriginalOp> ops_;
  std::vector<std::size_t> followed_;
  bool hasInterior_ = false;
};

class Historian {
 public:
  Historian(const Timeline& timeline, DiffOptions options, const Progress& progress, const std::stop_token& stop)
      : timeline_(timeline), options_(std::move(options)), progress_(progress), stop_(stop) {}

  absl::StatusOr<NodeHistory> run(const ReadStep& start, NodeId node) && {
    fused_.addInterior(start, node);
    earliest_ = start;
    node_ = node;
    OPDIFF_RETURN_IF_ERROR(walk(start, kBefore));
    if (node_ != kNone) {
      const Node& first = earliest_.module->node(node_);
      history_.events.push_back({.step = earliest_.step,
                                 .node = node_,
                                 .graph = earliest_.module->graph(first.graph).name.str(),
                                 .name = first.name.str(),
                                 .op = first.op.str()});
    }
    earliest_ = {};
    std::ranges::reverse(history_.events);
    std::ranges::reverse(history_.skippedSteps);

    done_ = start.step;
    node_ = node;
    OPDIFF_RETURN_IF_ERROR(walk(start, kAfter));
    history_.originalOps = std::move(fused_).take();
    return std::move(history_);
  }

 private:
  absl::Status walk(const ReadStep& start, Side direction) {
    const bool isBack = direction == kBefore;
    std::vector<std::size_t> steps =
        isBack ? stepRange(0, start.step) : stepRange(start.step + 1, timeline_.steps.size());
    if (isBack) std::ranges::reverse(steps);
    const auto compare = [&](const StepVisit& visit, const std::stop_token& ending) -> absl::StatusOr<Delivery> {
      std::shared_ptr<const Diff> diff;
      Sided<Translation> sides;
      if (visit.current.module && visit.current.module != visit.last.module) {
        const ReadStep& before = isBack ? visit.current : visit.last;
        const ReadStep& after = isBack ? visit.last : visit.current;
        sides = inCommonTerms({before.module, after.module});
        OPDIFF_ASSIGN_OR_RETURN(diff, diffSteps(modulesOf(sides), options_, ending));
      }
      return [this, visit, diff, sides, isBack] { return advance(visit, diff.get(), sides, isBack); };
    };
    return walkSteps(timeline_, start, steps, Backlog::kFew, compare, stop_);
  }

  // False once there is nothing left to follow.
  bool advance(const StepVisit& visit, const Diff* diff, const Sided<Translation>& sides, bool isBack) {
    if (progress_) progress_(++done_, timeline_.steps.size() - 1);
    if (!visit.current.module) {
      history_.skippedSteps.push_back(visit.current.step);
      return true;
    }
    const bool isRepeat = visit.current.module == visit.last.module;
    if (!isRepeat && diff == nullptr) return false;  // another family
    if (!isBack) return isRepeat || stepForward({*diff, sides, {visit.last.step, visit.current.step}});
    earliest_ = visit.current;
    if (isRepeat) fused_.skipTo(visit.current.step);
    return isRepeat || stepBack({*diff, sides, {visit.current.step, visit.last.step}});
  }

  bool stepBack(const Transition& transition) {
    fused_.stepBack(transition);
    node_ = transition.translation(kAfter).translatedNode(node_);
    if (node_ != kNone) {
      fused_.addPatch(transition, node_);
      const NodeId source = transition.source(node_);
      record(transition.event({source, node_}));
      node_ = transition.translation(kBefore).writtenNode(source);
    }
    return node_ != kNone || fused_.areFollowed();
  }

  bool stepForward(const Transition& transition) {
    const NodeId node = transition.translation(kBefore).translatedNode(node_);
    if (node == kNone) {
      record(transition.dropped(node_));
      return false;
    }
    const NodeId heir = transition.heir(node);
    record(transition.event({node, heir}));
    node_ = transition.translation(kAfter).writtenNode(heir);
    return node_ != kNone;
  }

  void record(std::optional<NodeEvent> event) {
    if (event) history_.events.push_back(*std::move(event));
  }

  const Timeline& timeline_;
  DiffOptions options_;
  const Progress& progress_;
  const std::stop_token& stop_;
  // The node in the step that the walk has reached.
  NodeId node_ = kNone;
  ReadStep earliest_;
  std::size_t done_ = 0;
  FusedOps fused_;
  NodeHistory history_;
};

}  // namespace

std::string_view nameOf(EventKind kind) {
  constexpr std::array<std::string_view, 7> kNames{"present", "created", "changed", "renamed",
                                                   "moved",   "fused",   "removed"};
  return kNames[static_cast<std::size_t>(kind)];
}

absl::StatusOr<NodeHistory> historyOf(const Timeline& timeline, std::size_t step, NodeId node,
                                      const DiffOptions& options, const Progress& progress,
                                      const std::stop_token& stop) {
  if (step >= timeline.steps.size()) return absl::InvalidArgumentError("the timeline has no such step");
  OPDIFF_ASSIGN_OR_RETURN(const std::shared_ptr<const Module> module, readStep(timeline.steps[step], stop));
  if (node >= module->nodes().size()) {
    return absl::InvalidArgumentError(timeline.steps[step].file + ": the node is no longer in the file");
  }
  return Historian(timeline, options, progress, stop).run({step, module}, node);
}

}  // namespace opdiff
