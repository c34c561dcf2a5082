#include "core/graph/provenance.h"

#include <algorithm>

namespace opdiff {
namespace {

constexpr std::size_t kMostLenders = 48;
constexpr std::size_t kMostFramesShown = 64;

void appendFrames(const FrameTree& frames, FrameId id, bool withLibraries, std::vector<FrameId>& stack) {
  for (; id != kNoFrame && stack.size() < kMostFramesShown; id = frames[id].caller) {
    if (withLibraries || !frames[id].isLibrary) stack.push_back(id);
  }
}

std::vector<FrameId> stackOf(const Module& module, NodeId node) {
  std::vector<FrameId> stack;
  appendFrames(module.frames(), module.node(node).origin.frame, /*withLibraries=*/false, stack);
  if (stack.empty()) appendFrames(module.frames(), module.node(node).origin.frame, /*withLibraries=*/true, stack);
  return stack;
}

// The nearest node with a line: what it holds, then what it reads, what reads it and what calls its graph.
NodeId lenderOf(const Module& module, NodeId node) {
  std::vector<NodeId> queue{node};
  const auto reach = [&](NodeId next) {
    if (queue.size() < kMostLenders && std::ranges::find(queue, next) == queue.end()) queue.push_back(next);
  };
  const auto few = [](auto all) { return all.first(std::min(all.size(), kMostLenders)); };
  // NOLINTNEXTLINE(modernize-loop-convert): the queue grows
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const NodeId at = queue[i];
    if (module.node(at).origin.frame != kNoFrame) return at;
    for (const Callee& callee : few(module.callees(at))) {
      for (const NodeId root : few(std::span(module.graph(callee.graph).roots))) reach(root);
    }
    for (const Edge& edge : few(module.dataInputs(at))) reach(edge.producer);
    for (const EdgeId edge : few(module.outputs(at))) reach(module.edge(edge).consumer);
    if (const auto callers = module.callers(module.node(at).graph); callers.size() == 1) reach(callers[0]);
  }
  return kNone;
}

}  // namespace

Provenance provenanceOf(const Module& module, NodeId node) {
  const NodeId owner = module.frames().empty() ? kNone : lenderOf(module, node);
  if (owner == kNone) return {};
  return {.stack = stackOf(module, owner), .lender = owner == node ? kNone : owner};
}

Symbol locationOf(const Module& module, const Provenance& provenance) {
  return provenance.isKnown() ? module.frames()[provenance.stack.front()].location : Symbol();
}

std::string briefText(const Module& module, const Provenance& provenance) {
  if (!provenance.isKnown()) return {};
  return (provenance.isBorrowed() ? "near " : "") +
         std::string(module.frames()[provenance.stack.front()].briefLocation()) +
         (provenance.isBackward ? ", backward" : "");
}

}  // namespace opdiff
