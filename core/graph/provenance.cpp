#include "core/graph/provenance.h"

#include <algorithm>
#include <ranges>

#include "core/graph/authored_name.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostLenders = 48;
constexpr std::size_t kMostFramesShown = 64;
constexpr std::size_t kMostCallers = 16;

std::string_view firstPart(std::string_view name) { return name.substr(0, name.find('/')); }

FrameId bestStack(const Origin& origin) { return origin.forward == kNoFrame ? origin.frame : origin.forward; }

void appendFrames(const FrameTree& frames, FrameId id, bool withLibraries, std::vector<FrameId>& stack) {
  for (; id != kNoFrame && stack.size() < kMostFramesShown; id = frames[id].caller) {
    if (withLibraries || !frames[id].isLibrary) stack.push_back(id);
  }
}

// "model.py:36", or ":36" if the line before it is in the same file.
std::string lineText(std::string_view location, std::string_view previous = {}) {
  const std::size_t colon = location.rfind(':');
  if (colon != std::string_view::npos && previous.substr(0, previous.rfind(':')) == location.substr(0, colon))
    return std::string(location.substr(colon));
  return std::string(withoutFolders(location));
}

std::string qualified(const Provenance& provenance, const std::string& lines) {
  return std::string(provenance.isOld ? "old " : "") + (provenance.isBorrowed() ? "near " : "") + lines +
         (provenance.isBackward ? ", backward" : "");
}

// A compiler writes a gradient's product anew, and drops its line. What reads it is the optimiser, so its operands say
// more.
NodeId nearestOperandWithStack(const Module& module, NodeId node) {
  std::vector<NodeId> queue{node};
  // NOLINTNEXTLINE(modernize-loop-convert): the queue grows
  for (std::size_t i = 0; i < queue.size() && i < kMostLenders; ++i) {
    if (module.node(queue[i]).origin.frame != kNoFrame) return queue[i];
    const std::span<const Edge> inputs = module.dataInputs(queue[i]);
    for (const Edge& edge : inputs.first(std::min(inputs.size(), kMostLenders))) queue.push_back(edge.producer);
  }
  return kNone;
}

// The nearest node with a line: what it holds, then what it reads, what reads it and what calls its graph.
NodeId nearestWithStack(const Module& module, NodeId node) {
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

std::string nameWithin(std::string_view call, std::string_view name) {
  const bool isRelative = !call.empty() && !name.empty() && firstPart(name) != firstPart(call);
  return isRelative ? std::string(call).append("/").append(name) : std::string(name);
}

std::string nameOfCall(const Module& module, GraphId graph) {
  std::vector<Symbol> calls;
  for (std::size_t depth = 0; depth < kMostCallers && !module.callers(graph).empty(); ++depth) {
    const Node& caller = module.node(module.callers(graph).front());
    if (caller.opClass == OpClass::kCall && !caller.origin.opName.empty()) calls.push_back(caller.origin.opName);
    graph = caller.graph;
  }
  std::string name;
  for (const Symbol call : calls | std::views::reverse) name = nameWithin(name, call.view());
  return name;
}

std::string wholeOpName(const Module& module, NodeId node) {
  const Symbol name = module.node(node).origin.opName;
  return name.empty() ? "" : nameWithin(nameOfCall(module, module.node(node).graph), name.view());
}

std::string wholeScope(const Module& module, NodeId node) {
  const Symbol name = module.node(node).origin.opName;
  const Symbol path = module.scope(node).path;
  if (name.empty()) return path.str();
  const std::string whole = wholeOpName(module, node);
  const std::size_t lastPart = name.view().size() - path.view().size() + (path.empty() ? 1 : 0);
  return whole.substr(0, whole.size() - std::min(whole.size(), lastPart));
}

std::vector<FrameId> shownStack(const Module& module, NodeId node) {
  const FrameTree& frames = module.frames();
  const FrameId own = bestStack(module.node(node).origin);
  std::vector<FrameId> stack;
  if (own == kNoFrame) return stack;
  appendFrames(frames, own, /*withLibraries=*/false, stack);
  for (std::size_t depth = 0; depth < kMostCallers; ++depth) {
    const std::span<const NodeId> callers = module.callers(module.node(node).graph);
    if (callers.size() != 1) break;
    node = callers.front();
    const FrameId call = frames.userFrame(module.node(node).origin.frame);
    if (module.node(node).opClass != OpClass::kCall || call == kNoFrame) continue;
    // Mostly the stack goes on through the call by itself.
    const auto isCall = [&](FrameId id) {
      return frames[id].function == frames[call].function && frames[id].file() == frames[call].file();
    };
    if (std::ranges::none_of(stack, isCall)) appendFrames(frames, call, /*withLibraries=*/false, stack);
  }
  if (stack.empty()) appendFrames(frames, own, /*withLibraries=*/true, stack);
  return stack;
}

bool isBackward(const Module& module, NodeId node) {
  const std::string scope = wholeScope(module, node);
  return marksBackward(scope) && scope.find("rematted_computation") == std::string::npos;
}

NodeId lenderOf(const Module& module, NodeId node) {
  const Node& own = module.node(node);
  if (own.origin.frame != kNoFrame) return node;
  const bool isArgument = own.opClass == OpClass::kParameter && module.callers(own.graph).empty();
  if (module.frames().empty() || isArgument) return kNone;
  const bool combines =
      own.opClass == OpClass::kCompute && module.callees(node).empty() && module.dataInputs(node).size() > 1;
  const NodeId operand = combines ? nearestOperandWithStack(module, node) : kNone;
  return operand != kNone ? operand : nearestWithStack(module, node);
}

std::string_view sourceLineOf(const Module& module, NodeId node) {
  const NodeId lender = lenderOf(module, node);
  const std::vector<FrameId> stack = lender == kNone ? std::vector<FrameId>() : shownStack(module, lender);
  return stack.empty() ? std::string_view() : module.frames()[stack.front()].location.view();
}

FrameId ownFrame(const Module& module, NodeId node) {
  const FrameId stack = bestStack(module.node(node).origin);
  const FrameId users = module.frames().userFrame(stack);
  return users == kNoFrame ? stack : users;
}

Provenance discreetProvenanceOf(const Module& module, NodeId node) {
  Provenance provenance{.scope = module.scope(node).path.str()};
  if (const FrameId id = ownFrame(module, node); id != kNoFrame)
    provenance.stack.push_back({module.frames()[id].location.str()});
  return provenance;
}

Provenance provenanceOf(const Module& module, NodeId node) {
  Provenance provenance{.scope = wholeScope(module, node)};
  const NodeId owner = lenderOf(module, node);
  if (owner == kNone) return provenance;
  for (const FrameId id : shownStack(module, owner))
    provenance.stack.push_back({module.frames()[id].location.str(), module.frames()[id].function.str()});
  if (owner != node) provenance.lender = module.node(owner).name.str();
  provenance.isBackward = isBackward(module, owner);
  return provenance;
}

std::string Provenance::briefText() const {
  if (stack.empty()) return {};
  const bool isVia = stack.front().location != location();
  return qualified(*this, lineText(location()) + (isVia ? " via " + lineText(stack.front().location, location()) : ""));
}

std::string Provenance::stackText(std::size_t mostLines) const {
  std::string text;
  std::string_view previous;
  std::size_t told = 0;
  for (const Line& line : stack) {
    if (line.location == previous) continue;
    if (++told > mostLines) break;
    text += (text.empty() ? "" : " from ") + lineText(line.location, previous);
    previous = line.location;
  }
  return stack.empty() ? text : qualified(*this, text);
}

}  // namespace opdiff
