#include "core/diff/match/links.h"

#include <algorithm>
#include <numeric>

#include "core/diff/fingerprints.h"
#include "core/diff/match/weights.h"

namespace opdiff {
namespace {

constexpr std::uint32_t kFirstCalleeSlot = 1U << 21;

ValueRef operandOf(const Module& module, NodeId node, std::int32_t slot) {
  const std::span<const Edge> inputs = module.dataInputs(node);
  return slot >= 0 && slot < std::ssize(inputs) ? inputs[slot].source() : ValueRef();
}

// A call or a loop gives its callee its inputs as they are; a reduction or a sort gives it their elements.
bool passesInputsWhole(const Module& module, NodeId caller, GraphId callee) {
  const std::span<const Edge> inputs = module.dataInputs(caller);
  const std::vector<NodeId>& parameters = module.graph(callee).parameters;
  if (inputs.empty() || inputs.size() != parameters.size()) return false;
  const auto given = module.types(inputs.front().producer);
  const auto taken = module.types(parameters.front());
  if (given.size() != 1 || taken.size() != 1 || taken[0]->dimensions.empty()) return true;
  return given[0]->dimensions.empty() || given[0]->dimensions == taken[0]->dimensions;
}

// From a parameter to the argument of its only caller, or from a call to its callee's root.
ValueRef acrossCall(const Module& module, ValueRef value) {
  const Node& node = module.node(value.node);
  if (node.opClass == OpClass::kParameter) {
    const std::span<const NodeId> callers = module.callers(node.graph);
    if (callers.size() != 1 || !passesInputsWhole(module, callers[0], node.graph)) return {};
    return operandOf(module, callers[0], node.position);
  }
  if (node.opClass != OpClass::kCall && node.opClass != OpClass::kFusion) return {};
  if (module.callees(value.node).empty()) return {};
  const std::vector<NodeId>& roots = module.graph(module.callees(value.node).front().graph).roots;
  return value.port >= 0 && value.port < std::ssize(roots) ? ValueRef{roots[value.port]} : ValueRef();
}

// The next node up that carries the same value, or that alone it was made from.
ValueRef stepUp(const Module& module, ValueRef value) {
  if (const ValueRef across = acrossCall(module, value); across.node != kNone) return across;
  const std::span<const Edge> inputs = module.dataInputs(value.node);
  const Node& node = module.node(value.node);
  // A bundle hands each input on through the port with its number.
  if (inputs.size() > 1 && node.opClass == OpClass::kAdapter && module.types(value.node).size() == inputs.size()) {
    return operandOf(module, value.node, value.port);
  }
  // Constants after the first input only configure the op: a reduction's start, a permutation.
  const auto isConstant = [&](const Edge& edge) { return module.node(edge.producer).opClass == OpClass::kConstant; };
  if (inputs.empty() || inputs.size() > kLongestFixedList || !std::ranges::all_of(inputs.subspan(1), isConstant))
    return {};
  if (node.opClass == OpClass::kElement) {
    const ValueRef across = acrossCall(module, inputs[0].source());
    const NodeId packed = across.node == kNone ? inputs[0].producer : across.node;
    if (module.node(packed).opClass == OpClass::kTuple) return operandOf(module, packed, node.position);
  }
  return inputs[0].source();
}

void addLinks(const Module& module, MatchLink link, std::int32_t port, std::vector<MatchLink>& links) {
  links.push_back(link);
  ValueRef value{link.node, port};
  while (link.skips < kMostSkips && (value = stepUp(module, value)).node != kNone) {
    link.node = value.node;
    ++link.skips;
    links.push_back(link);
  }
}

}  // namespace

Links::Links(const Module& module) : tieBreaks_(module.nodes().size()) {
  for (NodeId node = 0; node < tieBreaks_.size(); ++node) {
    const Graph& graph = module.graph(module.node(node).graph);
    const Hash name = mixHash(module.node(node).name.hash(), graph.name.hash());
    tieBreaks_[node] = graph.scheduled ? node : static_cast<std::uint32_t>(name);
  }
  linkUp(module);
  linkDown();
}

void Links::linkUp(const Module& module) {
  std::vector<MatchLink>& links = links_[kUp];
  links.reserve(module.edges().size() * 3);
  starts_[kUp].reserve(module.nodes().size() + 1);
  starts_[kUp].push_back(0);
  for (NodeId node = 0; node < module.nodes().size(); ++node) {
    for (const Edge& edge : module.dataInputs(node)) {
      const MatchLink link{edge.producer, static_cast<std::uint32_t>(edge.slot) % kFirstCalleeSlot,
                           static_cast<std::uint32_t>(portHash(edge) % 64), 0, module.node(node).commutative};
      addLinks(module, link, edge.port, links);
    }
    for (const Callee& callee : module.callees(node)) {
      const std::vector<NodeId>& roots = module.graph(callee.graph).roots;
      for (std::size_t i = 0; i < std::min(roots.size(), kMostLinksRead); ++i) {
        const auto slot = static_cast<std::uint32_t>((callee.role.hash() + i) % (kFirstCalleeSlot - 1));
        addLinks(module, {roots[i], kFirstCalleeSlot + slot, 0, 0, false}, 0, links);
      }
    }
    for (const Edge& edge : module.controlInputs(node))
      links.push_back({edge.producer, MatchLink::kControlSlot, 0, 0, false});
    starts_[kUp].push_back(static_cast<std::uint32_t>(links.size()));
  }
}

void Links::linkDown() {
  const auto count = static_cast<NodeId>(tieBreaks_.size());
  std::vector<std::uint32_t>& starts = starts_[kDown];
  starts.resize(count + 1);
  userCounts_.resize(count);
  for (const MatchLink& link : links_[kUp]) {
    ++starts[link.node];
    userCounts_[link.node] += link.isDirect();
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  // Each list fills from its end.
  links_[kDown].resize(links_[kUp].size());
  for (const bool direct : {false, true}) {
    for (NodeId node = count; node-- > 0;) {
      for (const MatchLink& link : of(kUp, node)) {
        if (link.isDirect() != direct) continue;
        MatchLink& reversed = links_[kDown][--starts[link.node]] = link;
        reversed.node = node;
      }
    }
  }

  // Only the start of a long list is read, and which links those are must not depend on the order of the file.
  for (NodeId node = 0; node < count; ++node) {
    if (of(kDown, node).size() <= kMostLinksRead) continue;
    const auto first = links_[kDown].begin();
    std::sort(first + starts[node], first + starts[node + 1], [this](const MatchLink& a, const MatchLink& b) {
      return a.skips != b.skips ? a.skips < b.skips : tieBreak(a.node) < tieBreak(b.node);
    });
  }
}

}  // namespace opdiff
