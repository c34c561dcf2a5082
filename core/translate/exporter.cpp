#include "core/translate/exporter.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/graph/tensor.h"
#include "core/read/hlo/scanner.h"
#include "core/translate/constants.h"
#include "core/translate/liveness.h"
#include "core/translate/shardings.h"

namespace opdiff::translate {
namespace {

using Nodes = std::vector<NodeId>;

// How a computation takes and gives its values.
enum class Convention : std::uint8_t {
  kParameters,
  kOneParameter,  // a tuple, unless there is one value
  kLoopBody,      // the same, and it hands on what it captures
};

struct Call {
  NodeId caller = kNone;
  std::size_t place = 0;
  BlockId callee = kNone;
};

// What the computations of a module share.
struct Export {
  const Module& module;
  const Draft& draft;
  hlo::Assembler& assembler;
  Liveness live = livenessOf(module, draft);
  // By block. An owner sets its regions'.
  std::vector<Convention> conventions = std::vector(draft.blockCount(), Convention::kParameters);
  std::vector<Call> calls;
  // By node.
  std::vector<NodeId> written;
  std::vector<const Type*> types;
  // By value: its node, or one of them if it is copied.
  Nodes nodesOfValues = Nodes(draft.size(), kNone);
};

class ComputationWriter {
 public:
  ComputationWriter(Export& shared, BlockId id) : shared_(shared), id_(id) {}

  GraphId write() && {
    const Graph& graph = module_.graph(block_.written);
    graph_ = assembler_.beginComputation(graph.name.view());
    builder_.graph(graph_).stem = graph.kind == GraphKind::kRegion ? builder_.intern("region") : graph.stem;
    builder_.graph(graph_).aliases = graph.aliases;
    builder_.graph(graph_).attributes = block_.verbatim;
    // Nodes that only pass values stand for the region's owner, or for the function's terminator.
    const NodeId border =
        graph.kind == GraphKind::kRegion ? module_.callers(block_.written).front() : block_.terminator;
    written_ = border;
    addParameters();
    for (const Value value : block_.instructions) {
      if (!shared_.live.values[value] || nodes_.contains(value)) continue;
      if (isCopied(draft_[value]) && !draft_[value].isKept) continue;
      written_ = draft_[value].written;
      shared_.nodesOfValues[value] = nodes_[value] = addInstruction(draft_[value]);
    }
    written_ = block_.terminator == kNone ? border : block_.terminator;
    // A graph that returns nothing has no root in HLO either.
    const NodeId root = written_ == kNone ? kNone : addRoot();
    assembler_.endComputation(graph_, root, inputs_);
    return graph_;
  }

 private:
  NodeId add(std::string_view op, const Type* type, const Nodes& operands, const TextFields& attributes = {}) {
    const NodeId id = assembler_.addInstruction(graph_, nextName(), op, type);
    shared_.written.push_back(written_);
    shared_.types.push_back(type);
    builder_.node(id).isNameless = true;
    for (const NodeId operand : operands) inputs_.push_back({id, operand});
    for (const auto& [key, text] : attributes) assembler_.addAttribute(id, key, text);
    builder_.node(id).origin = module_.node(written_).origin;
    for (Attribute attribute : module_.attributes(written_)) {
      if (attribute.facet != Facet::kMetadata) continue;
      if (attribute.key == "location.name") attribute.key = builder_.intern("metadata.op_name");
      builder_.addAttribute(id, attribute);
    }
    return id;
  }

  // The written node's, with a number from its second use on.
  std::string nextName() {
    const Symbol name = module_.node(written_).name;
    const int count = nameCounts_[name]++;
    return count == 0 ? name.str() : absl::StrCat(name.str(), ".", count);
  }

  void annotate(NodeId node, const Annotations& annotations) {
    const std::vector<std::string>& shardings = annotations.shardings;
    if (!shardings.empty()) {
      const bool isWhole = shardings.size() == 1 && (!shared_.types[node]->isTuple || shardings[0].starts_with("{{"));
      assembler_.addAttribute(node, "sharding", isWhole ? shardings[0] : tupleSharding(shardings));
    }
    if (!annotations.frontend.empty())
      assembler_.addAttribute(node, "frontend_attributes", frontendText(annotations.frontend));
    for (const Attribute& attribute : annotations.verbatim) builder_.addAttribute(node, attribute);
  }

  NodeId addTuple(const Nodes& members) {
    std::vector<const Type*> types;
    types.reserve(members.size());
    for (const NodeId member : members) types.push_back(shared_.types[member]);
    return add("tuple", builder_.tupleType(types), members);
  }

  NodeId packed(const Nodes& members) { return members.size() == 1 ? members[0] : addTuple(members); }

  void addParameters() {
    std::vector<Value> values = block_.arguments;
    values.insert(values.end(), captures_.begin(), captures_.end());
    const bool isPacked = shared_.conventions[id_] != Convention::kParameters && values.size() != 1;
    const NodeId tuple =
        isPacked ? add("parameter", draft_.tupleTypeOf(values), {}, {{"parameter_number", "0"}}) : kNone;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Instruction& source = draft_[values[i]];
      const bool isOwn = i < block_.arguments.size();
      const NodeId border = std::exchange(written_, isOwn ? source.written : written_);
      const NodeId node = nodes_[values[i]] =
          isPacked ? add("get-tuple-element", source.type, {tuple}, {{"index", std::to_string(i)}})
                   : add("parameter", source.type, {}, {{"parameter_number", std::to_string(i)}});
      written_ = border;
      if (!isOwn) continue;
      shared_.nodesOfValues[values[i]] = node;
      builder_.node(node).detail = module_.node(source.written).detail;
      for (const auto& [key, text] : source.attributes) assembler_.addAttribute(node, key, text);
      annotate(node, source.annotations);
    }
  }

  NodeId addRoot() {
    Nodes results = nodesOf(block_.results);
    if (shared_.conventions[id_] == Convention::kLoopBody) append(captures_, results);
    const std::vector<std::string>& shardings = block_.resultShardings;
    if (results.size() == 1 && !block_.returnsTuple) {
      if (shardings.empty()) return results[0];
      return add("get-tuple-element", shared_.types[results[0]], {addTuple(results)},
                 {{"index", "0"}, {"sharding", shardings[0]}});
    }
    const NodeId root = addTuple(results);
    annotate(root, {shardings});
    return root;
  }

  void append(const std::vector<Value>& values, Nodes& nodes) {
    for (const Value value : values) {
      if (!nodes_.contains(value)) {
        const NodeId user = std::exchange(written_, draft_[value].written);
        shared_.nodesOfValues[value] = nodes_[value] = addConstant(draft_[value]);
        written_ = user;
      }
      nodes.push_back(nodes_[value]);
    }
  }

  Nodes nodesOf(const std::vector<Value>& values) {
    Nodes nodes;
    append(values, nodes);
    return nodes;
  }

  NodeId addInstruction(const Instruction& instruction) {
    if (instruction.op == "constant") return addConstant(instruction);
    Nodes operands = nodesOf(instruction.operands);
    // A loop that carries one value has no tuple.
    if (instruction.isResult && bareLoops_.contains(operands[0])) return operands[0];
    const Type* type = instruction.type;
    if (instruction.op == "select" || instruction.op == "clamp") spreadScalars(*type, operands);
    const bool isBare = passCaptures(instruction, operands);
    if (instruction.op == "while") type = shared_.types[operands[0]];
    const NodeId node = instruction.op == "broadcast" && operands.size() == 1
                            ? addBroadcast(instruction, operands[0])
                            : add(instruction.op, type, operands, instruction.attributes);
    if (isBare) bareLoops_.insert(node);
    annotate(node, instruction.annotations);
    for (std::size_t place = 0; place < instruction.callees.size(); ++place)
      shared_.calls.push_back({node, place, instruction.callees[place]});
    return node;
  }

  // Returns whether it is a loop with one value.
  bool passCaptures(const Instruction& owner, Nodes& operands) {
    if (owner.op == "while") {
      shared_.conventions[owner.callees[0]] = Convention::kLoopBody;
      shared_.conventions[owner.callees[1]] = Convention::kOneParameter;
      append(shared_.live.captures[owner.callees[0]], operands);
      return std::exchange(operands, {packed(operands)}).size() == 1;
    }
    for (const BlockId callee : owner.callees) {
      if (owner.op == "conditional") {
        shared_.conventions[callee] = Convention::kOneParameter;
        operands.push_back(packed(nodesOf(shared_.live.captures[callee])));
      } else {
        append(shared_.live.captures[callee], operands);
      }
    }
    return false;
  }

  void spreadScalars(const Type& result, Nodes& operands) {
    const std::optional<Numbers> sizes = dimensionsOf(result);
    for (NodeId& operand : operands) {
      const Type& type = *shared_.types[operand];
      if (sizes && !sizes->empty() && type.dimensions == "[]")
        operand = add("broadcast", draft_.arrayType(type.element.view(), *sizes), {operand});
    }
  }

  NodeId addAlong(std::string_view op, NodeId operand, const Numbers& sizes, const Numbers& axes) {
    const Type* type = draft_.arrayType(shared_.types[operand]->element.view(), sizes);
    return add(op, type, {operand}, {{"dimensions", listText(axes)}});
  }

  // HLO's keeps the order of the dimensions, and stretches none of size 1.
  NodeId addBroadcast(const Instruction& broadcast, NodeId operand) {
    Numbers axes = broadcast.numbers("dimensions");
    const std::optional<Numbers> sizes = dimensionsOf(*broadcast.type);
    std::optional<Numbers> from = dimensionsOf(*shared_.types[operand]);
    const auto isAxis = [&](std::int64_t axis) { return axis >= 0 && axis < std::ssize(*sizes); };
    if (!sizes || !from || from->size() != axes.size() || !std::ranges::all_of(axes, isAxis))
      return add("broadcast", broadcast.type, {operand}, broadcast.attributes);
    Numbers unstretched = *sizes;
    for (std::size_t i = 0; i < axes.size(); ++i) unstretched[axes[i]] = (*from)[i];
    if (!std::ranges::is_sorted(axes)) {
      Numbers order(axes.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, {}, [&](std::int64_t i) { return axes[i]; });
      std::ranges::sort(axes);
      std::ranges::transform(axes, from->begin(), [&](std::int64_t axis) { return unstretched[axis]; });
      operand = addAlong("transpose", operand, *from, order);
    }
    if (unstretched != *sizes) {
      const NodeId wider = addAlong("broadcast", operand, unstretched, axes);
      axes.clear();
      from->clear();
      for (std::int64_t axis = 0; axis < std::ssize(*sizes); ++axis) {
        if (unstretched[axis] != (*sizes)[axis]) continue;
        axes.push_back(axis);
        from->push_back(unstretched[axis]);
      }
      operand = addAlong("reshape", wider, *from, {});
    }
    return add("broadcast", broadcast.type, {operand}, {{"dimensions", listText(axes)}});
  }

  // Equal ones are one, and many equal elements are a broadcast.
  NodeId addConstant(const Instruction& constant) {
    if (!constant.elements) return addUnreadConstant(constant);
    const bool isShared = constant.annotations.empty();
    const auto key = std::pair(constant.type->shape, *constant.elements);
    if (const auto found = constants_.find(key); isShared && found != constants_.end()) return found->second;
    const std::int64_t count = *elementCount(*dimensionsOf(*constant.type));
    const bool isSpread = count > 1 && isSplat(constant);
    const std::string_view element = constant.type->element.view();
    const NodeId own = std::exchange(written_, constant.repeated == kNone ? written_ : constant.repeated);
    NodeId node = add("constant", isSpread ? draft_.arrayType(element, {}) : constant.type, {});
    written_ = own;
    assembler_.addLiteral(node, {constantText(*findElementType(element), isSpread ? 1 : count, *constant.elements)});
    if (isSpread) node = add("broadcast", constant.type, {node});
    annotate(node, constant.annotations);
    if (isShared) constants_[key] = node;
    return node;
  }

  NodeId addUnreadConstant(const Instruction& constant) {
    const NodeId node = add("constant", constant.type, {});
    Attribute literal = constant.literal;
    literal.key = builder_.intern("literal");
    builder_.addAttribute(node, literal);
    builder_.node(node).detail = module_.node(constant.written).detail;
    annotate(node, constant.annotations);
    return node;
  }

  Export& shared_;
  BlockId id_;
  const Module& module_ = shared_.module;
  const Draft& draft_ = shared_.draft;
  const Block& block_ = draft_.block(id_);
  const std::vector<Value>& captures_ = shared_.live.captures[id_];
  hlo::Assembler& assembler_ = shared_.assembler;
  ModuleBuilder& builder_ = assembler_.builder();
  GraphId graph_ = kNone;
  // The written node that nodes are being added for.
  NodeId written_ = kNone;
  std::vector<hlo::Input> inputs_;
  absl::flat_hash_map<Value, NodeId> nodes_;
  absl::flat_hash_map<std::pair<Symbol, std::string>, NodeId> constants_;
  absl::flat_hash_set<NodeId> bareLoops_;
  absl::flat_hash_map<Symbol, int> nameCounts_;
};

// What could not be translated stays withheld even where it is dead.
void withholdDeadParts(const Export& shared) {
  const auto withhold = [&](const std::vector<Attribute>& attributes) {
    for (const Attribute& attribute : attributes) {
      if (!attribute.isWithheld()) continue;
      shared.assembler.builder().addLostPart(
          {"untranslated value",
           "it lies in a branch that is never taken; compare StableHLO with StableHLO, or HLO with HLO"});
    }
  };
  for (Value value = 0; value < shared.draft.size(); ++value) {
    if (!shared.live.values[value]) withhold(shared.draft[value].annotations.verbatim);
  }
  for (BlockId id = 0; id < shared.draft.blockCount(); ++id) {
    if (!shared.live.blocks[id]) withhold(shared.draft.block(id).verbatim);
  }
}

}  // namespace

NodeMaps exportDraft(const Module& module, const Draft& draft, hlo::Assembler& assembler) {
  Export shared{module, draft, assembler};
  std::vector<GraphId> graphs(draft.blockCount(), kNone);
  for (BlockId id = 0; id < draft.blockCount(); ++id) {
    if (shared.live.blocks[id]) graphs[id] = ComputationWriter(shared, id).write();
  }
  for (const Call& call : shared.calls) assembler.addCallee(call.caller, call.place, graphs[call.callee]);
  for (BlockId id = 0; id < draft.blockCount(); ++id) {
    if (const auto& header = draft.block(id).header) assembler.endModule(graphs[id], *header);
    if (draft.block(id).written == module.entry()) assembler.builder().setEntry(graphs[id]);
  }
  withholdDeadParts(shared);

  NodeMaps maps{std::move(shared.written), draft.valuesOfNodes};
  for (NodeId& node : maps.translated) node = node == kNone ? kNone : shared.nodesOfValues[node];
  for (NodeId node = 0; node < maps.written.size(); ++node) {
    if (NodeId& translated = maps.translated[maps.written[node]]; translated == kNone) translated = node;
  }
  return maps;
}

std::string frontendText(const TextFields& attributes) {
  std::string text = "{";
  for (const auto& [key, value] : attributes)
    absl::StrAppend(&text, text.size() > 1 ? "," : "", hlo::inQuotes(key), "=", hlo::inQuotes(value));
  return text + "}";
}

}  // namespace opdiff::translate
