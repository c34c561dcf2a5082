#include "core/translate/drafter.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <utility>

#include "core/translate/constants.h"
#include "core/translate/function_attributes.h"
#include "core/translate/op_rules.h"

namespace opdiff::translate {
namespace {

using Values = std::vector<Value>;

class Drafter {
 public:
  Drafter(const Module& module, const Target& target, Draft& draft)
      : context_{module, target, draft}, values_(module.nodes().size()), functions_(module.graphs().size(), kNone) {}

  void run() && {
    draft_.valuesOfNodes.assign(module_.nodes().size(), kNone);
    context_.meshes = meshesOf(module_.graph(module_.entry()));
    for (GraphId id = 0; id < functions_.size(); ++id) {
      if (module_.graph(id).kind != GraphKind::kRegion) functions_[id] = draft_.addBlock(id);
    }
    for (GraphId id = 0; id < functions_.size(); ++id) {
      if (functions_[id] == kNone) continue;
      addFunction(id, functions_[id]);
      // XLA exports a composite's decomposition for the composite, and may do so again as a function of the module.
      const auto isComposite = [this](NodeId caller) { return module_.node(caller).op.view().ends_with(".composite"); };
      if (std::ranges::any_of(module_.callers(id), isComposite) &&
          context_.target.hasUncalled(module_.graph(id).name.view()))
        addFunction(id, draft_.addBlock(id));
    }
  }

 private:
  void addFunction(GraphId id, BlockId block) {
    FunctionAttributes attributes(context_, id);
    draft_.place.block = block;
    for (const NodeId parameter : module_.graph(id).parameters) {
      OpTranslation argument = startArgument(parameter);
      attributes.takeArgument(argument);
      finishArgument(argument);
    }
    draft_.block(block).results = addOps(id);
    std::move(attributes).finish();
  }

  OpTranslation startArgument(NodeId node) {
    draft_.place.written = node;
    return {context_, node, Fields(module_.attributes(node)), {.op = "parameter", .type = typeOf(node)}};
  }

  void finishArgument(OpTranslation& argument) {
    const Value value = argument.add();
    draft_.block(draft_.place.block).arguments.push_back(value);
    define(argument.node, {value});
  }

  const Type* typeOf(NodeId node) const {
    const std::span<const Type* const> types = module_.types(node);
    return types.size() == 1 ? types[0] : draft_.builder().tupleType(types);
  }

  void define(NodeId node, const Values& results) {
    values_[node].assign(results.begin(), results.end());
    if (draft_.valuesOfNodes[node] == kNone && !results.empty()) draft_.valuesOfNodes[node] = results[0];
  }

  // One that is not defined by now is withheld.
  Value valueOf(const Edge& edge) {
    const auto& results = values_[edge.producer];
    if (edge.port >= 0 && edge.port < std::ssize(results)) return results[edge.port];
    const Attribute name = draft_.builder().attribute("operand", module_.node(edge.producer).name.view());
    return draft_.add(
        {.op = "missing",
         .type = draft_.builder().arrayType("", "", "", std::nullopt),
         .annotations = {.verbatim = {draft_.untranslated(name, module_.node(edge.consumer).op.view())}}});
  }

  // Without the tuples of what its regions capture.
  Values operandsOf(NodeId node) {
    Values operands;
    for (const Edge& edge : module_.dataInputs(node)) {
      if (module_.node(edge.producer).law != Law::kCaptures) operands.push_back(valueOf(edge));
    }
    return operands;
  }

  // Into the block in hand. Returns the graph's results.
  Values addOps(GraphId id) {
    const Graph& graph = module_.graph(id);
    const NodeId root = graph.roots.empty() ? kNone : graph.roots.front();
    for (const NodeId node : graph.nodes) {
      if (!module_.node(node).synthetic && node != root) addOp(node);
    }
    Block& block = draft_.block(draft_.place.block);
    if (root == kNone) {
      block.verbatim.push_back(
          draft_.untranslated(draft_.builder().attribute("results", "?"), "a block without a return"));
      return {};
    }
    draft_.place.written = root;
    if (block.written == id) block.terminator = root;
    Fields fields(module_.attributes(root));
    context_.takeRest(fields, module_.node(root).op.view(), block.verbatim);
    return operandsOf(root);
  }

  void bindCaptures(NodeId owner, const Graph& region) {
    const auto isCaptured = [this](NodeId node) { return module_.node(node).law == Law::kCaptured; };
    const auto first = std::ranges::find_if(region.parameters, isCaptured);
    if (first == region.parameters.end()) return;
    const std::span<const Edge> inputs = module_.dataInputs(owner);
    const auto tuples = std::ranges::find_if(
        inputs, [this](const Edge& edge) { return module_.node(edge.producer).law == Law::kCaptures; });
    auto parameter = first;
    for (const Edge& edge : module_.dataInputs(tuples[region.capturesIndex].producer))
      define(*parameter++, {valueOf(edge)});
  }

  // An argument that `given` has a value for is that value, and no argument of the block. Recurses only as deep as
  // regions nest, which the reader limits.
  BlockId addRegion(NodeId owner, GraphId id, const Values& given = {}) {
    bindCaptures(owner, module_.graph(id));
    const Draft::Place outer = draft_.place;
    const BlockId block = draft_.place.block = draft_.addBlock(id);
    std::size_t index = 0;
    for (const NodeId parameter : module_.graph(id).parameters) {
      if (module_.node(parameter).law == Law::kCaptured) break;
      OpTranslation argument = startArgument(parameter);
      if (index < given.size() && given[index] != kNone) {
        define(parameter, {given[index]});
      } else {
        finishArgument(argument);
      }
      ++index;
    }
    draft_.block(block).results = addOps(id);
    draft_.place = outer;
    return block;
  }

  void addOp(NodeId node) {
    draft_.place.written = node;
    OpTranslation op{
        context_, node, Fields(module_.attributes(node)), {.type = typeOf(node), .operands = operandsOf(node)}};
    op.fields.takeIf("results", "none");
    if (!module_.controlInputs(node).empty()) op.fields.add(draft_.builder().attribute("control inputs", "?"));
    const std::string_view name = ruleNameOf(module_.node(node).op.view());
    if (name == "while" && isLoop(op)) return addLoop(op);
    if ((name == "case" || name == "if") && addOnlyBranch(op, name == "if")) return;
    if (name == "sort" && addNarrowedSort(op)) return;

    addCallees(op);
    const Instruction plain = op.made;
    std::optional<Value> value = addByRule(op);
    if (!value) value = addUntranslated(node, plain);
    if (draft_[*value].op != "results") draft_.valuesOfNodes[node] = *value;
    define(node, resultsOf(op, *value));
  }

  void addCallees(OpTranslation& op) {
    for (const Callee& callee : module_.callees(op.node)) {
      const BlockId function = functions_[callee.graph];
      op.made.callees.push_back(function != kNone ? function : addRegion(op.node, callee.graph));
      // Any attribute can name a function.
      const std::string_view role = callee.role.view();
      if (function != kNone && role != "callee" && role != "decomposition" && !role.starts_with("called_computations"))
        op.fields.add(draft_.builder().attribute(role, module_.graph(callee.graph).name.view()));
    }
  }

  // It keeps its name, with a dot that no opcode has.
  Value addUntranslated(NodeId node, Instruction plain) {
    plain.op = module_.node(node).op.str();
    if (plain.op.find('.') == std::string::npos) plain.op.insert(0, "mlir.");
    plain.annotations.verbatim = {draft_.untranslated(draft_.builder().attribute(plain.op, "?"), "this module")};
    for (const Attribute& attribute : module_.attributes(node)) {
      if (attribute.facet != Facet::kMetadata) plain.annotations.verbatim.push_back(attribute);
    }
    return draft_.add(std::move(plain));
  }

  Values resultsOf(const OpTranslation& op, Value value) {
    const std::size_t count = module_.types(op.node).size();
    if (count == 1) return {value};
    if (draft_[value].op == "results") return draft_[value].operands;
    Values results;
    results.reserve(count);
    for (std::size_t i = 0; i < std::min(count, draft_[value].type->members.size()); ++i)
      results.push_back(op.addResult(value, i));
    return results;
  }

  // Whether all its parts agree on what it carries.
  bool isLoop(const OpTranslation& op) const {
    const std::span<const Callee> callees = module_.callees(op.node);
    const std::size_t count = op.made.operands.size();
    const auto takesAll = [&](const Callee& callee) {
      const auto isOwn = [this](NodeId node) { return module_.node(node).law != Law::kCaptured; };
      return functions_[callee.graph] == kNone &&
             std::cmp_equal(std::ranges::count_if(module_.graph(callee.graph).parameters, isOwn), count);
    };
    return callees.size() == 2 && std::ranges::all_of(callees, takesAll) && module_.types(op.node).size() == count &&
           module_.results(callees[1].graph).size() == count;
  }

  // What the body only hands on is not carried: both regions use the value from outside.
  void addLoop(OpTranslation& op) {
    const GraphId condition = module_.callees(op.node)[0].graph;
    const GraphId body = module_.callees(op.node)[1].graph;
    Values results = std::exchange(op.made.operands, {});
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (module_.results(body)[i].node != module_.graph(body).parameters[i])
        op.made.operands.push_back(std::exchange(results[i], kNone));
    }
    op.made.op = "while";
    op.made.type = draft_.tupleTypeOf(op.made.operands);
    op.made.callees = {addRegion(op.node, body, results), addRegion(op.node, condition, results)};
    Values& carried = draft_.block(op.made.callees[0]).results;
    for (std::size_t i = 0; i < carried.size(); ++i) {
      if (results[i] != kNone) carried[i] = kNone;
    }
    std::erase(carried, kNone);
    const Block& test = draft_.block(op.made.callees[1]);
    if (test.results.size() == 1 && isSplatOf(draft_[test.results[0]], 0) && !test.isKept && isPlain(op.node))
      return define(op.node, operandsOf(op.node));
    const Value loop = draft_.valuesOfNodes[op.node] = op.add();
    std::size_t index = 0;
    for (Value& result : results) {
      if (result == kNone) result = op.addResult(loop, index++);
    }
    define(op.node, results);
  }

  bool isPlain(NodeId node) const {
    return std::ranges::all_of(module_.attributes(node), [](const Attribute& each) {
      return each.facet == Facet::kMetadata || each.key == "results";
    });
  }

  // Leaves out each operand that the comparator does not look at, and whose result nothing uses. False if there is
  // none.
  bool addNarrowedSort(OpTranslation& op) {
    const std::span<const Callee> callees = module_.callees(op.node);
    const Values all = op.made.operands;
    if (callees.size() != 1 || functions_[callees[0].graph] != kNone || module_.types(op.node).size() != all.size() ||
        op.fields.peek("mhlo.sharding") || op.fields.peek("sdy.sharding")) {
      return false;
    }
    const std::vector<NodeId>& parameters = module_.graph(callees[0].graph).parameters;
    if (parameters.size() != 2 * all.size()) return false;
    std::vector<bool> isNeeded(all.size());
    for (const EdgeId edge : module_.outputs(op.node)) isNeeded[module_.edge(edge).port] = true;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (!module_.outputs(parameters[i]).empty()) isNeeded[i / 2] = true;
    }
    const std::size_t count = std::ranges::count(isNeeded, true);
    if (count == 0 || count == all.size()) return false;
    Values unused;
    op.made.operands.clear();
    for (std::size_t i = 0; i < all.size(); ++i) {
      unused.insert(unused.end(), 2, isNeeded[i] ? kNone : all[i]);
      if (isNeeded[i]) op.made.operands.push_back(all[i]);
    }
    op.made.type = count == 1 ? draft_[op.made.operands[0]].type : draft_.tupleTypeOf(op.made.operands);
    op.made.callees = {addRegion(op.node, callees[0].graph, unused)};
    const Value sorted = draft_.valuesOfNodes[op.node] = *addByRule(op);
    Values results = all;
    for (std::size_t i = 0, index = 0; i < all.size(); ++i) {
      if (isNeeded[i]) results[i] = count == 1 ? sorted : op.addResult(sorted, index++);
    }
    define(op.node, results);
    return true;
  }

  // Inlines the branch that a constant picks.
  bool addOnlyBranch(OpTranslation& op, bool isIf) {
    const std::span<const Callee> callees = module_.callees(op.node);
    const auto index = op.made.operands.size() == 1 ? integersOf(draft_[op.made.operands[0]]) : std::nullopt;
    if (!index || index->size() != 1 || callees.empty() || !isPlain(op.node)) return false;
    if (std::ranges::any_of(callees, [this](const Callee& each) { return functions_[each.graph] != kNone; }))
      return false;
    // An index out of range picks the last.
    const auto place = static_cast<std::size_t>(isIf ? 1 - index->front() : index->front());
    const Callee& taken = callees[std::min(place, callees.size() - 1)];
    for (const Callee& callee : callees) {
      if (&callee != &taken) addRegion(op.node, callee.graph);
    }
    bindCaptures(op.node, module_.graph(taken.graph));
    define(op.node, addOps(taken.graph));
    return true;
  }

  Context context_;
  const Module& module_ = context_.module;
  Draft& draft_ = context_.draft;
  // By node and port.
  std::vector<absl::InlinedVector<Value, 2>> values_;
  // By graph; kNone for a region.
  std::vector<BlockId> functions_;
};

}  // namespace

void draftModule(const Module& module, const Target& target, Draft& draft) { Drafter(module, target, draft).run(); }

}  // namespace opdiff::translate
