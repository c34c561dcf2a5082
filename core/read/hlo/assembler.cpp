#include "core/read/hlo/assembler.h"

#include <algorithm>
#include <iterator>
#include <limits>
#include <utility>

#include "core/base/text.h"
#include "core/read/hlo/interface.h"
#include "core/read/hlo/summary.h"

namespace opdiff::hlo {
namespace {

std::int32_t positionFrom(std::string_view text) {
  const std::int64_t number = parseInteger(text).value_or(-1);
  return number >= 0 && number <= std::numeric_limits<std::int32_t>::max() ? static_cast<std::int32_t>(number) : -1;
}

}  // namespace

Assembler::Assembler(std::string format, Gap elided)
    : builder_(kFamily, std::move(format)), elided_(std::move(elided)) {}

GraphId Assembler::beginComputation(std::string_view name) {
  Symbol unique = builder_.intern(name);
  if (const int count = ++nameCounts_[unique]; count > 1) {
    unique = builder_.intern(std::string(name) + "#" + std::to_string(count));
  }
  trivialOps_.emplace_back();
  mainOpcodes_.emplace_back();
  return builder_.addGraph({.name = unique, .stem = builder_.intern(stemOf(name))});
}

void Assembler::endComputation(GraphId graph, NodeId root, std::span<const Input> inputs) {
  for (const Input& input : inputs) {
    if (input.isControl) {
      builder_.addControlInput(input.consumer, input.producer);
    } else {
      builder_.addInput(input.consumer, input.producer);
    }
  }
  addTypes(graph, inputs);
  if (!orders_.empty()) addOrders(inputs);
  if (root == kNone) return;
  builder_.graph(graph).roots = {root};

  const auto feedsRoot = [&](const Input& input) {
    return input.consumer == root && builder_.node(input.producer).opClass == OpClass::kParameter;
  };
  if (builder_.graph(graph).nodes.size() == 3 && inputs.size() == 2 && inputs[0].producer != inputs[1].producer &&
      std::ranges::all_of(inputs, feedsRoot) && traitsOf(builder_.node(root).op.view()).commutative) {
    trivialOps_[graph] = builder_.node(root).op;
  }
}

// A layout that is not written matches any other, except at a bitcast, where it decides the values.
void Assembler::addTypes(GraphId graph, std::span<const Input> inputs) {
  for (const Input& input : inputs) {
    if (input.isControl || builder_.node(input.consumer).op != "bitcast") continue;
    for (const NodeId id : {input.producer, input.consumer}) {
      const Type& type = *types_[id];
      if (type.dimensions.empty() || !type.layout.empty()) continue;
      types_[id] = builder_.arrayType(type.element.view(), type.dimensions.view(), layoutOf(type), type.bytes);
    }
  }
  for (const NodeId id : builder_.graph(graph).nodes) builder_.addType(id, types_[id]);
}

void Assembler::addOrders(std::span<const Input> inputs) {
  for (const Input& input : inputs) {
    const auto found = input.isControl ? orders_.end() : orders_.find(input.consumer);
    if (found == orders_.end()) continue;
    std::string unusual;
    for (const Symbol written : found->second) {
      const std::string order = written == "TOTAL" ? "TOTALORDER" : written.str();
      if (order.empty() || order == unusual || isUsualOrder(order, types_[input.producer]->element.view())) continue;
      unusual += unusual.empty() ? order : " " + order;
    }
    if (!unusual.empty()) builder_.addAttribute(input.consumer, builder_.attribute("type", unusual));
    orders_.erase(found);
  }
}

void Assembler::addComputationAttribute(GraphId graph, std::string_view key, std::string_view text) {
  for (const Attribute& attribute : canon_.canonical(key, text).attributes) {
    builder_.graph(graph).attributes.push_back(attribute);
  }
}

NodeId Assembler::addNode(const Node& node, const Type* type) {
  const NodeId id = builder_.addNode(node);
  types_.push_back(type);
  return id;
}

NodeId Assembler::addInstruction(GraphId graph, std::string_view name, std::string_view opcode, const Type* type) {
  auto found = opcodes_.find(opcode);
  if (found == opcodes_.end()) {
    const Symbol interned = builder_.intern(opcode);
    found = opcodes_.emplace(interned.view(), Opcode{interned, traitsOf(opcode)}).first;
  }
  const auto& [op, traits] = found->second;
  const NodeId node = addNode({.name = builder_.keep(name),
                               .op = op,
                               .identity = type->shape,
                               .graph = graph,
                               .opClass = traits.opClass,
                               .effect = traits.hasEffect ? Effect::kWrites : Effect::kPure,
                               .law = traits.law,
                               .purity = traits.purity,
                               .commutative = traits.commutative,
                               .ownsBuffer = traits.ownsBuffer,
                               .needsDetail = traits.needsDetail,
                               .hasFixedNumbers = op == "async-start"},
                              type);
  if (traits.opClass == OpClass::kCollective) devices_.addInstruction(node, opcode);
  return node;
}

NodeId Assembler::addDangling(GraphId graph, std::string_view name, const Type* type) {
  return addNode({.name = builder_.intern(name),
                  .op = builder_.intern("missing"),
                  .graph = graph,
                  .opClass = OpClass::kDangling,
                  .synthetic = true},
                 type);
}

bool Assembler::holdsBackOrder(NodeId comparison, std::string_view key, std::string_view text) {
  if (key != "type" && key != "order") return false;
  Symbol& order = orders_[comparison][key == "order" ? 1 : 0];
  if (!order.empty()) return false;
  order = builder_.intern(text);
  return true;
}

void Assembler::addAttribute(NodeId node, std::string_view key, std::string_view text) {
  Node& target = builder_.node(node);
  if (target.op == "compare" && holdsBackOrder(node, key, text)) return;
  if (key == "mode" && hadGroupMode(target.op.view())) return;
  if (target.op == "topk" && key == "is_stable") return addStability(node, text == "true", true);
  if (key == "direction" && target.op == "compare") target.law = lawOfComparison(text);
  const CanonicalAttribute& canonical = canon_.canonical(key, text);
  for (Attribute attribute : canonical.attributes) {
    attribute.isSpelling |= attribute.isKnown() && isSpelling(target, key);
    attribute.goesWithCall = target.opClass == OpClass::kFusion && key == "kind";
    // XLA keeps such a collective as it keeps a side effect.
    if (key == "constrain_layout") target.purity = Purity::kWrites;
    if (fixesNumbers(attribute, *types_[node])) target.hasFixedNumbers = true;
    if (attribute.facet == Facet::kPosition) {
      if (target.opClass == OpClass::kParameter || target.opClass == OpClass::kElement) {
        target.position = positionFrom(text);
      } else {
        attribute.facet = Facet::kMeaning;
      }
    }
    devices_.addAttribute(node, attribute);
    builder_.addAttribute(node, customCalls_.adopt(builder_, node, attribute));
  }
  if (!canonical.roundedKey.empty()) rounded_.emplace_back(node, canonical.roundedKey);
  if (canonical.written) written_.emplace_back(node, *canonical.written);
  if (canonical.tripCount) {
    target.tripCount = *canonical.tripCount;
    target.detail = builder_.intern(counted(target.tripCount, "iteration"));
  }
  if (canonical.detail.empty()) return;
  target.detail = canonical.detail;
  if (target.op == "compare") target.commutative = text == "EQ" || text == "NE";
}

void Assembler::omitAttribute(NodeId node, std::string_view key, std::string_view text) {
  for (const Attribute& attribute : canon_.canonical(key, text).attributes) {
    builder_.addAttribute(node, {.key = attribute.key, .facet = attribute.facet, .gap = GapId::kOmitted});
  }
}

void Assembler::addStability(NodeId topK, bool isStable, bool isRecorded) {
  const Gap unsaid{"topk",
                   "a proto writes an unstable one as older versions wrote a stable one; compare text with text, or "
                   "protos with protos"};
  builder_.addAttribute(topK, {.key = builder_.intern("is_stable"),
                               .value = builder_.intern(isStable ? "true" : "false"),
                               .isDefault = isStable || !isRecorded,
                               .gap = isRecorded ? GapId::kGiven : builder_.gap(unsaid)});
}

void Assembler::addLiteral(NodeId node, const Literal& literal) {
  const Attribute attribute{.key = builder_.intern("literal"),
                            .value = builder_.intern(literal.text.value),
                            .facet = Facet::kConstant,
                            .gap = literal.known ? GapId::kGiven : builder_.gap(elided_),
                            .tensor = builder_.addTensor(literal.text.tensor)};
  if (!customCalls_.hold(node, attribute)) builder_.addAttribute(node, attribute);
  Node& target = builder_.node(node);
  if (target.opClass == OpClass::kConstant) target.detail = builder_.intern(literal.text.preview);
}

void Assembler::addCallee(NodeId node, std::size_t place, GraphId callee) {
  const Node& caller = builder_.node(node);
  // These go on with the callee of their async-start, which only some versions repeat.
  if (caller.op == "async-update" || caller.op == "async-done") return;
  const Symbol role = builder_.intern(calleeRole(caller.op.view(), place));
  const auto [binding, firstOperand] = bindingOf(caller.op.view(), place);
  builder_.addCallee(node, {role, callee, binding, firstOperand});
  if (const Graph& wrapped = builder_.graph(callee); caller.op == "async-start" && !wrapped.roots.empty()) {
    const NodeId root = wrapped.roots.front();
    builder_.node(node).detail = builder_.node(root).op;
    const auto isPlain = [&](NodeId id) { return id == root || builder_.node(id).opClass == OpClass::kParameter; };
    if (!wrappers_.contains(callee) && std::ranges::all_of(wrapped.nodes, isPlain)) wrappers_.insert(callee);
  }
  if (caller.opClass == OpClass::kFusion) {
    if (place == 0) markFusion(node, callee);
  } else if (caller.opClass != OpClass::kCall && caller.op != "map" && (role == "to_apply" || role == "scatter")) {
    builder_.graph(callee).shorthand = trivialOps_[callee];
  }
}

void Assembler::markFusion(NodeId fusion, GraphId callee) {
  // Any number of fusions may share a computation.
  if (Graph& fused = builder_.graph(callee); std::exchange(fused.kind, GraphKind::kFusion) != GraphKind::kFusion) {
    std::vector<Symbol> opcodes;
    opcodes.reserve(fused.nodes.size());
    for (const NodeId id : fused.nodes) {
      builder_.node(id).ownsBuffer = false;
      opcodes.push_back(builder_.node(id).op);
    }
    mainOpcodes_[callee] = builder_.intern(mainOpcodes(opcodes));
  }
  Symbol& detail = builder_.node(fusion).detail;
  detail = builder_.intern(fusionSummary(detail.view(), mainOpcodes_[callee].view()));
}

Signature Assembler::signatureOf(GraphId graph) {
  const Graph& computation = builder_.graph(graph);
  Signature signature{.result = computation.roots.empty() ? nullptr : types_[computation.roots.front()]};
  for (const NodeId id : computation.nodes) {
    const Node& node = builder_.node(id);
    const auto position = static_cast<std::size_t>(node.position);
    if (node.opClass != OpClass::kParameter || position >= computation.nodes.size()) continue;
    signature.parameters.resize(std::max(signature.parameters.size(), position + 1));
    signature.parameters[position] = types_[id];
  }
  return signature;
}

void Assembler::nameArguments(GraphId entry, std::string_view module) {
  const auto add = [this](NodeId node, std::string_view key, std::string_view name) {
    if (!name.empty()) builder_.addAttribute(node, builder_.attribute(key, name, Facet::kInterface));
  };
  for (const NodeId id : builder_.graph(entry).nodes) {
    if (builder_.node(id).opClass != OpClass::kParameter) continue;
    // The identifier is all that a file without metadata has, so one with metadata gives it too.
    if (const std::string_view name = metadata_.opNameOfParameter(id).view(); namesArgument(name)) {
      add(id, "interface.name", name);
      add(id, "interface.identifier", identifierOfArgument(name));
    } else if (!metadata_.hasOpNames()) {
      add(id, "interface.identifier", identifierOfParameter(builder_.node(id).name.view(), module));
    }
  }
}

void Assembler::endModule(GraphId entry, const ModuleHeader& header) {
  for (const auto& [key, text] : header.attributes) addComputationAttribute(entry, key, text);
  builder_.graph(entry).kind = GraphKind::kTopLevel;
  // Entries are all called much the same, so those after the first are told apart by their module's name.
  if (Symbol& name = builder_.graph(entry).name; firstOfModule_ > 0 && !header.name.empty()) {
    name = builder_.intern(name.str().append(" (").append(header.name).append(")"));
  }
  std::vector<Attribute>& attributes = builder_.graph(entry).attributes;
  attributes.push_back(builder_.attribute("module_name", header.name, Facet::kMetadata,
                                          header.name.empty() ? GapId::kOmitted : GapId::kGiven));
  if (header.entryLayout) {
    if (const std::string text = departures(*header.entryLayout, signatureOf(entry)); !text.empty()) {
      attributes.push_back(builder_.attribute("entry_computation_layout", text, Facet::kLayout));
    }
  }
  std::ranges::copy(unknownSettings(header, std::exchange(devices_, {}), builder_), std::back_inserter(attributes));
  modules_.emplace_back(entry, header.name);
  if (header.hasEntry) nameArguments(entry, header.name);
  for (const auto& [node, key] : std::exchange(rounded_, {})) {
    if (isPrintedText(header)) builder_.addAttribute(node, {.key = key, .gap = GapId::kOmitted});
  }
  // XLA prints no such digits, so in printed text they are an edit, which tells it from the text that it was made from.
  for (const auto& [node, written] : std::exchange(written_, {}))
    builder_.addAttribute(node,
                          isPrintedText(header) ? written : Attribute{.key = written.key, .gap = GapId::kOmitted});
  std::exchange(customCalls_, {}).finish(builder_, header.form);

  const bool scheduled = std::ranges::any_of(attributes, [](const Attribute& a) { return a.key == "is_scheduled"; });
  for (; firstOfModule_ < builder_.graphCount(); ++firstOfModule_) {
    Graph& graph = builder_.graph(firstOfModule_);
    graph.scheduled = scheduled && graph.kind != GraphKind::kFusion;
  }
  // Shorthand does not tell the order of their parameters, and one op has no other.
  for (const GraphId id : std::exchange(wrappers_, {})) builder_.graph(id).scheduled = false;
}

void Assembler::reportMissing(std::string_view what, std::string_view warning) {
  builder_.warn(warning);
  builder_.addLostPart(
      {"missing " + std::string(what), "the file is cut short, or only a part of the module; compare the whole of it"});
}

Module Assembler::finish() && {
  for (const auto& [entry, name] : modules_) {
    if (name.empty()) continue;
    builder_.graph(entry).aliases = {builder_.intern(name)};
    // Among several modules, the name says which one a caller gets.
    if (modules_.size() < 2) continue;
    builder_.graph(entry).attributes.push_back(
        builder_.attribute("interface.module", steadyModuleName(name), Facet::kInterface));
  }
  builder_.spreadEffects(0);
  return std::move(builder_).finish();
}

}  // namespace opdiff::hlo
