// How a reader makes a Module. The parts of a node may be added at any time after it, so forward references can be
// resolved in a second pass.
//
//   ModuleBuilder builder(kFamily, "hlo-text");
//   const GraphId main = builder.addGraph({.name = builder.intern("main"), .kind = GraphKind::kTopLevel});
//   const NodeId x = builder.addNode({.name = builder.intern("x"), .op = builder.intern("iota"), .graph = main});
//   Module module = std::move(builder).finish();
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/graph/grouped_builder.h"
#include "core/graph/module.h"

namespace opdiff {

class ModuleBuilder;

// What changes when a builder takes a finished module up again.
struct Revision {
  // If not empty, the graphs to keep, which must include all that they call. They and their nodes are numbered anew, in
  // this order, and the module's warnings are dropped.
  std::span<const GraphId> only;
  // May rewrite an attribute that is withheld, for the reason that `gap` gives. `node` is kNone for a graph's.
  std::function<void(ModuleBuilder& builder, NodeId node, const Gap& gap, Attribute& attribute)> onWithheld;
};

class ModuleBuilder {
 public:
  ModuleBuilder(Family family, std::string format);
  // Goes on with a finished module, or with Module::copy of one. Its symbols, types, origins, gaps and tensors stay
  // valid, and so does every id unless graphs are dropped.
  explicit ModuleBuilder(Module module, const Revision& revision = {});
  // For a module without nodes so far, in which the symbols, types, origins, gaps and tensors of `module` are valid.
  static ModuleBuilder withTablesOf(const Module& module) { return withTablesOf(module, module.family()); }
  static ModuleBuilder withTablesOf(const Module& module, Family family);

  Symbol intern(std::string_view text) { return tables_.symbols.intern(text); }
  // See SymbolTable.
  Symbol keep(std::string_view text) { return tables_.symbols.keep(text); }
  // To be added to a node or a graph.
  Attribute attribute(std::string_view key, std::string_view value, Facet facet = Facet::kMeaning,
                      GapId gap = GapId::kGiven) {
    return {.key = intern(key), .value = intern(value), .facet = facet, .gap = gap};
  }
  // See ScopeTree.
  ScopeId scopeOf(std::string_view name) { return module_.scopes_.scopeOf(tables_.symbols, name); }
  // See FrameTree.
  FrameId addFrame(const FrameSpelling& spelling, FrameId caller = kNoFrame) {
    return module_.frames_.add(tables_.symbols, spelling, caller);
  }
  // See TypeTable.
  const Type* arrayType(std::string_view element, std::string_view dimensions, std::string_view layout,
                        std::optional<std::int64_t> bytes);
  const Type* quantisedType(const Type& stored, std::string_view text, std::shared_ptr<const Quantisation> how) {
    return tables_.types.quantised(tables_.symbols, stored, text, std::move(how));
  }
  const Type* namedType(const Type& plain, std::string_view namedDimensions) {
    return tables_.types.named(tables_.symbols, plain, namedDimensions);
  }
  const Type* tupleType(std::span<const Type* const> members);

  // A graph's `nodes` and `parameters` are filled in from its nodes; the reader sets `roots`.
  GraphId addGraph(Graph graph);
  // References last until the next graph or node is added.
  Graph& graph(GraphId id) { return module_.graphs_[id]; }
  Node& node(NodeId id) { return module_.nodes_[id]; }
  std::size_t graphCount() const { return module_.graphs_.size(); }
  std::size_t nodeCount() const { return module_.nodes_.size(); }
  // By default the entry is the first top-level graph, or else the first graph.
  void setEntry(GraphId id) { module_.entry_ = id; }

  // Saves regrowing the arrays, given an estimate of the module's size.
  void reserve(std::size_t nodes);
  NodeId addNode(const Node& node);
  // Each call takes the node's next port.
  void addType(NodeId node, const Type* type) { types_.add(node, type); }
  void addAttribute(NodeId node, const Attribute& attribute) { attributes_.add(node, attribute); }
  // What Module::parts will give for every attribute with this value, to be filled in if it is empty. The reference
  // lasts until the next call.
  std::vector<AttributePart>& parts(const Attribute& of) { return module_.parts_[std::pair(of.value, of.isKnown())]; }
  void addCallee(NodeId node, const Callee& callee);
  // Each call takes the consumer's next slot.
  void addInput(NodeId consumer, NodeId producer, std::int32_t port = 0, Symbol portName = {});
  void addControlInput(NodeId consumer, NodeId producer);
  // Gives each caller the effects of the nodes in its callees. Only for the nodes from `first` on, which must have got
  // their callees after all the others did.
  void spreadEffects(NodeId first);

  // The message may quote the file: it is made printable here. Past a few dozen, warnings are only counted.
  void warn(std::string_view message);
  // For an attribute whose value is withheld. Equal gaps get one id.
  GapId gap(const Gap& gap);
  // Says that a part of the input was not read. A warning alone would let two different inputs pass as the same.
  void addLostPart(const Gap& lost) { module_.lostParts_.push_back(gap(lost)); }
  // See Module::filesRead.
  void setFilesRead(std::vector<std::string> paths) { module_.filesRead_ = std::move(paths); }
  // For an attribute. kNone if it is null.
  TensorId addTensor(std::shared_ptr<const Tensor> tensor);

  // At least one graph must have been added.
  Module finish() &&;

 private:
  void keepOnly(std::span<const GraphId> graphs, std::vector<GraphId>& newGraphs, std::vector<NodeId>& newNodes);
  void finishGraphs();
  void finishEdges();
  void finishResults();

  Module module_;
  Module::Tables tables_;
  GroupedBuilder<const Type*> types_;
  GroupedBuilder<Attribute> attributes_;
  std::vector<Grouped<Callee>::Keyed> callees_;
  GroupedBuilder<Edge> inputs_;
  // They join `inputs_` last, which puts them after the data inputs.
  std::vector<Edge> controlEdges_;
  std::size_t unlistedWarnings_ = 0;
};

}  // namespace opdiff
