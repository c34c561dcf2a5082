#include "core/graph/module_builder.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/allowance.h"
#include "core/base/huge_pages.h"
#include "core/base/text.h"
#include "core/graph/forward_frames.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostWarnings = 50;
constexpr std::size_t kLongestWarning = 600;

void sortByKey(std::span<Attribute> attributes) {
  if (attributes.size() < 2) return;
  std::ranges::sort(attributes, [](const Attribute& a, const Attribute& b) {
    return a.key == b.key ? a.value.view() < b.value.view() : a.key.view() < b.key.view();
  });
}

void appendResults(const Module& module, NodeId root, std::vector<ValueRef>& results) {
  const std::span<const Edge> inputs = module.dataInputs(root);
  const std::span<const Type* const> types = module.types(root);
  if (module.node(root).opClass == OpClass::kResult) {
    results.push_back(inputs.empty() ? ValueRef() : inputs.front().source());
  } else if (module.node(root).opClass == OpClass::kTuple) {
    for (const Edge& edge : inputs) results.push_back(edge.source());
  } else if (types.size() == 1 && types[0]->isTuple) {
    for (std::int32_t i = 0; i < std::ssize(types[0]->members); ++i) results.push_back({root, 0, i});
  } else {
    results.push_back({root});
  }
}

}  // namespace

ModuleBuilder::ModuleBuilder(Family family, std::string format) {
  module_.family_ = family;
  module_.format_ = std::move(format);
}

ModuleBuilder::ModuleBuilder(Module module, const Revision& revision) : module_(std::move(module)) {
  // By old id, as the module's lists of types, attributes, callees and edges are until it is finished.
  std::vector<GraphId> newGraphs(graphCount(), kNone);
  std::vector<NodeId> newNodes(nodeCount(), kNone);
  if (revision.only.empty()) {
    std::iota(newGraphs.begin(), newGraphs.end(), 0);
    std::iota(newNodes.begin(), newNodes.end(), 0);
  } else {
    keepOnly(revision.only, newGraphs, newNodes);
  }
  const auto revised = [&](NodeId id, Attribute attribute) {
    // Adding a gap may move the others.
    if (revision.onWithheld && attribute.isWithheld())
      revision.onWithheld(*this, id, Gap(module_.gap(attribute.gap)), attribute);
    return attribute;
  };
  for (Graph& graph : module_.graphs_) {
    for (Attribute& attribute : graph.attributes) attribute = revised(kNone, attribute);
  }
  module_.dataInputCounts_.assign(nodeCount(), 0);
  for (NodeId old = 0; old < newNodes.size(); ++old) {
    const NodeId id = newNodes[old];
    if (id == kNone) continue;
    for (const Type* type : module_.types(old)) addType(id, type);
    for (const Attribute& attribute : module_.attributes(old)) addAttribute(id, revised(id, attribute));
    for (Callee callee : module_.callees(old)) {
      callee.graph = newGraphs[callee.graph];
      addCallee(id, callee);
    }
    for (const Edge& edge : module_.inputs(old)) {
      if (edge.isControl()) {
        addControlInput(id, newNodes[edge.producer]);
      } else {
        addInput(id, newNodes[edge.producer], edge.port, edge.portName);
      }
    }
  }
}

ModuleBuilder ModuleBuilder::withTablesOf(const Module& module, Family family) {
  ModuleBuilder builder(family, module.format_);
  builder.module_.gaps_ = module.gaps_;
  builder.module_.tensors_ = module.tensors_;
  builder.module_.tables_ = module.tables_;
  builder.module_.scopes_ = module.scopes_;
  builder.module_.frames_ = module.frames_;
  builder.module_.parts_ = module.parts_;
  return builder;
}

void ModuleBuilder::keepOnly(std::span<const GraphId> graphs, std::vector<GraphId>& newGraphs,
                             std::vector<NodeId>& newNodes) {
  std::vector<Graph> oldGraphs = std::exchange(module_.graphs_, {});
  std::vector<Node> oldNodes = std::exchange(module_.nodes_, {});
  for (const GraphId old : graphs) {
    const GraphId id = newGraphs[old] = addGraph(std::move(oldGraphs[old]));
    for (const NodeId member : std::exchange(graph(id).nodes, {})) {
      oldNodes[member].graph = id;
      newNodes[member] = addNode(oldNodes[member]);
    }
    for (NodeId& parameter : graph(id).parameters) parameter = newNodes[parameter];
    for (NodeId& root : graph(id).roots) root = newNodes[root];
  }
  for (Node& kept : module_.nodes_) {
    if (kept.captured != kNone) kept.captured = newNodes[kept.captured];
  }
  module_.entry_ = newGraphs[module_.entry_];
  module_.warnings_.clear();
}

const Type* ModuleBuilder::arrayType(std::string_view element, std::string_view dimensions, std::string_view layout,
                                     std::optional<std::int64_t> bytes) {
  return tables_.types.array(tables_.symbols, element, dimensions, layout, bytes);
}

const Type* ModuleBuilder::tupleType(std::span<const Type* const> members) {
  return tables_.types.tuple(tables_.symbols, members);
}

GraphId ModuleBuilder::addGraph(Graph graph) {
  module_.graphs_.push_back(std::move(graph));
  return static_cast<GraphId>(module_.graphs_.size() - 1);
}

void ModuleBuilder::reserve(std::size_t nodes) {
  reserveInHugePages(module_.nodes_, nodes);
  module_.dataInputCounts_.reserve(nodes);
  types_.reserve(nodes, nodes);
  inputs_.reserve(nodes, 2 * nodes);
  attributes_.reserve(nodes, 3 * nodes);
}

NodeId ModuleBuilder::addNode(const Node& node) {
  Allowance::spend(sizeof(Node));
  const auto id = static_cast<NodeId>(module_.nodes_.size());
  module_.nodes_.push_back(node);
  module_.dataInputCounts_.push_back(0);
  module_.graphs_[node.graph].nodes.push_back(id);
  return id;
}

void ModuleBuilder::addCallee(NodeId node, const Callee& callee) {
  Allowance::spend(sizeof(callee));
  callees_.emplace_back(node, callee);
}

void ModuleBuilder::addInput(NodeId consumer, NodeId producer, std::int32_t port, Symbol portName) {
  const auto slot = static_cast<std::int32_t>(module_.dataInputCounts_[consumer]++);
  inputs_.add(consumer, {producer, consumer, port, slot, portName});
}

void ModuleBuilder::addControlInput(NodeId consumer, NodeId producer) {
  controlEdges_.push_back({.producer = producer, .consumer = consumer, .slot = Edge::kControl});
}

void ModuleBuilder::spreadEffects(NodeId first) {
  // Those with an effect that their graphs have yet to learn of.
  std::vector<NodeId> pending;
  for (NodeId id = first; id < nodeCount(); ++id) {
    if (node(id).effect != Effect::kPure) pending.push_back(id);
  }
  if (pending.empty()) return;
  absl::flat_hash_map<GraphId, std::vector<NodeId>> callers;
  for (auto call = callees_.rbegin(); call != callees_.rend() && call->first >= first; ++call) {
    callers[call->second.graph].push_back(call->first);
  }
  absl::flat_hash_map<GraphId, Effect> ofGraphs;
  while (!pending.empty()) {
    const Node inner = node(pending.back());
    pending.pop_back();
    if (inner.effect <= ofGraphs[inner.graph]) continue;
    ofGraphs[inner.graph] = inner.effect;
    for (const NodeId caller : callers[inner.graph]) {
      node(caller).effect = std::max(node(caller).effect, inner.effect);
      pending.push_back(caller);
    }
  }
}

void ModuleBuilder::warn(std::string_view message) {
  if (module_.warnings_.size() < kMostWarnings) {
    module_.warnings_.push_back(shortened(printable(message), kLongestWarning));
  } else {
    ++unlistedWarnings_;
  }
}

GapId ModuleBuilder::gap(const Gap& gap) {
  std::vector<Gap>& gaps = module_.gaps_;
  auto index = static_cast<std::size_t>(std::ranges::find(gaps, gap) - gaps.begin());
  if (index == gaps.size() && index <= kMostCauses) {
    gaps.push_back(index < kMostCauses ? gap : Gap{"value", kFurtherCauses});
  }
  index = std::min(index, kMostCauses);
  return static_cast<GapId>(index + static_cast<std::size_t>(GapId::kFirstWithheld));
}

TensorId ModuleBuilder::addTensor(std::shared_ptr<const Tensor> tensor) {
  if (!tensor) return kNone;
  module_.tensors_.push_back(std::move(tensor));
  return static_cast<TensorId>(module_.tensors_.size() - 1);
}

Module ModuleBuilder::finish() && {
  const std::size_t count = nodeCount();
  module_.types_ = std::move(types_).finish(count);
  module_.attributes_ = std::move(attributes_).finish(count);
  for (NodeId id = 0; id < count; ++id) sortByKey(module_.attributes_[id]);
  finishGraphs();
  finishEdges();
  finishResults();
  for (const auto& [id, frame] : findForwardFrames(module_)) node(id).origin.forward = frame;
  module_.tables_.push_back(std::make_shared<const Module::Tables>(std::move(tables_)));
  if (unlistedWarnings_ > 0) {
    module_.warnings_.push_back("and " + counted(static_cast<std::int64_t>(unlistedWarnings_), "more warning"));
  }
  return std::move(module_);
}

void ModuleBuilder::finishGraphs() {
  for (Graph& graph : module_.graphs_) {
    if (graph.stem.empty()) graph.stem = graph.name;
    sortByKey(graph.attributes);
    graph.parameters.clear();
    for (const NodeId id : graph.nodes) {
      if (node(id).opClass == OpClass::kParameter && node(id).position >= 0) graph.parameters.push_back(id);
    }
    std::ranges::sort(graph.parameters, {}, [this](NodeId id) { return std::pair(node(id).position, id); });
  }
  if (module_.entry_ == kNone) {
    const auto top = std::ranges::find(module_.graphs_, GraphKind::kTopLevel, &Graph::kind);
    module_.entry_ = top == module_.graphs_.end() ? 0 : static_cast<GraphId>(top - module_.graphs_.begin());
  }

  std::vector<Grouped<NodeId>::Keyed> callers;
  callers.reserve(callees_.size());
  for (const auto& [caller, callee] : callees_) callers.emplace_back(callee.graph, caller);
  module_.callers_ = Grouped<NodeId>(graphCount(), callers);
  module_.callees_ = Grouped<Callee>(nodeCount(), callees_);
}

void ModuleBuilder::finishEdges() {
  for (const Edge& edge : controlEdges_) inputs_.add(edge.consumer, edge);
  module_.inputs_ = std::move(inputs_).finish(nodeCount());

  std::vector<Grouped<EdgeId>::Keyed> outputs;
  outputs.reserve(module_.edges().size());
  for (const Edge& edge : module_.edges()) outputs.emplace_back(edge.producer, module_.idOf(edge));
  module_.outputs_ = Grouped<EdgeId>(nodeCount(), outputs);
}

void ModuleBuilder::finishResults() {
  std::vector<std::uint32_t> starts{0};
  std::vector<ValueRef> results;
  for (const Graph& graph : module_.graphs_) {
    for (const NodeId root : graph.roots) {
      appendResults(module_, root, results);
      // Those of later blocks return other values for the same results.
      if (node(root).isTerminator) break;
    }
    starts.push_back(static_cast<std::uint32_t>(results.size()));
  }
  module_.results_ = Grouped<ValueRef>::fromRuns(std::move(starts), std::move(results));
}

}  // namespace opdiff
