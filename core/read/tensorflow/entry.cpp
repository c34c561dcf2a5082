#include "core/read/tensorflow/entry.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <string_view>
#include <vector>

#include "core/read/tensorflow/saver.h"

namespace opdiff::tf {
namespace {

// kNone unless the node is a plain call, as opposed to a loop or a branch.
GraphId calledBy(ModuleDraft& draft, NodeId node) {
  if (draft.builder.node(node).opClass != OpClass::kCall) return kNone;
  const auto call = std::ranges::lower_bound(draft.calls, node, {}, &ModuleDraft::Call::caller);
  return call != draft.calls.end() && call->caller == node ? call->callee : kNone;
}

// The callee of a function that makes one call and computes nothing itself, or else kNone.
GraphId wrappedBy(ModuleDraft& draft, GraphId graph) {
  GraphId wrapped = kNone;
  for (const NodeId id : draft.builder.graph(graph).nodes) {
    const Node& node = draft.builder.node(id);
    if (node.synthetic || node.op == "Identity" || node.op == "IdentityN" || node.op == "NoOp") continue;
    if (wrapped != kNone || calledBy(draft, id) == kNone) return kNone;
    wrapped = calledBy(draft, id);
  }
  return wrapped;
}

// What each graph comes to without its wrappers. Any number of functions may lead into one long chain of them.
using Unwrapped = absl::flat_hash_map<GraphId, GraphId>;

GraphId unwrapped(ModuleDraft& draft, GraphId graph, Unwrapped& known) {
  std::vector<GraphId> passed;
  while (known.try_emplace(graph, graph).second) {
    passed.push_back(graph);
    if (const GraphId inner = wrappedBy(draft, graph); inner != kNone) graph = inner;
  }
  graph = known[graph];
  for (const GraphId wrapper : passed) known[wrapper] = graph;
  return graph;
}

// Each signature's key with the function that it calls.
std::vector<std::pair<std::string_view, GraphId>> signatureFunctions(ModuleDraft& draft, GraphId top,
                                                                     std::span<const Served> served) {
  absl::flat_hash_map<std::string_view, GraphId> callees;
  for (const NodeId id : draft.builder.graph(top).nodes) {
    const GraphId callee = calledBy(draft, id);
    if (callee != kNone) callees.emplace(draft.builder.node(id).name.view(), callee);
  }
  std::vector<std::pair<std::string_view, GraphId>> functions;
  for (const auto& [signature, tensor] : served) {
    const auto found = callees.find(std::string_view(tensor).substr(0, tensor.find(':')));
    if (found != callees.end()) functions.emplace_back(signature, found->second);
  }
  return functions;
}

}  // namespace

GraphId largestOf(ModuleDraft& draft, std::span<const GraphId> graphs) {
  return *std::ranges::max_element(graphs, {}, [&](GraphId id) { return draft.builder.graph(id).nodes.size(); });
}

GraphId findOutermostFunction(ModuleDraft& draft, GraphId first) {
  absl::flat_hash_set<GraphId> called;
  for (auto call = draft.calls.rbegin(); call != draft.calls.rend() && call->callee >= first; ++call) {
    called.insert(call->callee);
  }
  std::vector<GraphId> candidates;
  Unwrapped known;
  for (GraphId id = first; id < draft.builder.graphCount(); ++id) {
    const Graph& graph = draft.builder.graph(id);
    if (called.contains(id) || graph.embedded || isSaverFunction(graph)) continue;
    candidates.push_back(unwrapped(draft, id, known));
  }
  // The order of a library differs between runs, so it must not break a tie.
  std::ranges::stable_sort(candidates, {}, [&draft](GraphId id) { return draft.builder.graph(id).stem.view(); });
  return candidates.empty() ? kNone : largestOf(draft, candidates);
}

GraphId findModel(ModuleDraft& draft, GraphId top, std::span<const Served> served) {
  const auto callees = signatureFunctions(draft, top, served);
  if (Unwrapped known; !callees.empty()) return unwrapped(draft, callees.front().second, known);
  const GraphId outermost = findOutermostFunction(draft, top + 1);
  return outermost == kNone ? top : outermost;
}

void titleSignatures(ModuleDraft& draft, GraphId top, std::span<const Served> served) {
  ModuleBuilder& builder = draft.builder;
  absl::flat_hash_set<GraphId> titled;
  Unwrapped known;
  for (const auto& [key, wrapper] : signatureFunctions(draft, top, served)) {
    const GraphId body = unwrapped(draft, wrapper, known);
    if (titled.insert(body).second) builder.graph(body).title = builder.intern(key);
    if (titled.insert(wrapper).second) builder.graph(wrapper).title = builder.intern(std::string(key) + " (signature)");
  }
  for (GraphId id = top + 1; id < builder.graphCount(); ++id) {
    Graph& graph = builder.graph(id);
    if (isSaverFunction(graph))
      graph.title = builder.intern(graph.stem.view().ends_with("save") ? "saving" : "restoring");
  }
}

}  // namespace opdiff::tf
