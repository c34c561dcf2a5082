#include "core/graph/module_builder.h"

#include <algorithm>
#include <utility>

#include "core/base/allowance.h"
#include "core/base/huge_pages.h"
#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostWarnings = 50;
constexpr std::size_t kMostGaps = 20;
constexpr std::size_t kLongestWarning = 600;

void sortByKey(std::span<Attribute> attributes) {
  if (attributes.size() < 2) return;
  std::ranges::sort(attributes, [](const Attribute& a, const Attribute& b) {
    return a.key == b.key ? a.value.view() < b.value.view() : a.key.view() < b.key.view();
  });
}

}  // namespace

ModuleBuilder::ModuleBuilder(Family family, std::string format) {
  module_.family_ = family;
  module_.format_ = std::move(format);
}

ModuleBuilder::ModuleBuilder(Module module) : module_(std::move(module)) {
  for (NodeId id = 0; id < nodeCount(); ++id) {
    for (const Type* type : module_.types(id)) addType(id, type);
    for (const Attribute& attribute : module_.attributes(id)) addAttribute(id, attribute);
    for (const Callee& callee : module_.callees(id)) addCallee(id, callee);
    for (const Edge& edge : module_.dataInputs(id)) inputs_.add(id, edge);
    for (const Edge& edge : module_.controlInputs(id)) controlEdges_.push_back(edge);
  }
  for (Graph& graph : module_.graphs_) graph.parameters.clear();
}

const Type* ModuleBuilder::arrayType(std::string_view element, std::string_view dimensions, std::string_view layout,
                                     std::optional<std::int64_t> bytes) {
  return module_.typeTable_.array(module_.symbolTable_, element, dimensions, layout, bytes);
}

const Type* ModuleBuilder::tupleType(std::span<const Type* const> members) {
  return module_.typeTable_.tuple(module_.symbolTable_, members);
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
  if (index == gaps.size() && index <= kMostGaps) {
    gaps.push_back(index < kMostGaps ? gap : Gap{"value", "there are more causes than can be listed"});
  }
  index = std::min(index, kMostGaps);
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
  if (unlistedWarnings_ > 0) {
    module_.warnings_.push_back("and " + counted(static_cast<std::int64_t>(unlistedWarnings_), "more warning"));
  }
  return std::move(module_);
}

void ModuleBuilder::finishGraphs() {
  for (Graph& graph : module_.graphs_) {
    if (graph.stem.empty()) graph.stem = graph.name;
    sortByKey(graph.attributes);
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

}  // namespace opdiff
