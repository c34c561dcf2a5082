#include "core/read/hlo/assembler.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "core/read/hlo/summary.h"

namespace opdiff::hlo {
namespace {

constexpr Family kFamily{"HLO", NameTrust::kWithinRun};

// Header attributes that belong to the compile configuration, which protos and some text leave out.
constexpr auto kConfigurationKeys = std::to_array<std::string_view>(
    {"alias_passthrough_params", "allow_spmd_sharding_propagation_to_output",
     "allow_spmd_sharding_propagation_to_parameters", "num_partitions", "replica_count"});

// A header that writes one such setting would have written the others, had they not been at their defaults.
bool holdsConfiguration(const ModuleHeader& header) {
  return std::ranges::any_of(header.attributes, [](const auto& attribute) {
    return std::ranges::find(kConfigurationKeys, attribute.first) != kConfigurationKeys.end();
  });
}

std::int32_t positionFrom(std::string_view text) {
  const std::int64_t number = parseInteger(text).value_or(-1);
  return number >= 0 && number <= std::numeric_limits<std::int32_t>::max() ? static_cast<std::int32_t>(number) : -1;
}

}  // namespace

Assembler::Assembler(std::string format) : builder_(kFamily, std::move(format)) {}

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
  if (root == kNone) return;
  builder_.graph(graph).results = {root};

  const auto feedsRoot = [&](const Input& input) {
    return input.consumer == root && builder_.node(input.producer).opClass == OpClass::kParameter;
  };
  if (builder_.graph(graph).nodes.size() == 3 && inputs.size() == 2 && inputs[0].producer != inputs[1].producer &&
      std::ranges::all_of(inputs, feedsRoot) && traitsOf(builder_.node(root).op.view()).commutative) {
    trivialOps_[graph] = builder_.node(root).op;
  }
}

void Assembler::addComputationAttribute(GraphId graph, std::string_view key, std::string_view text) {
  for (const Attribute& attribute : canon_.canonical(key, text).attributes) {
    builder_.graph(graph).attributes.push_back(attribute);
  }
}

NodeId Assembler::addNode(const Node& node, const Type* type) {
  const NodeId id = builder_.addNode(node);
  builder_.addType(id, type);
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
  return addNode({.name = builder_.keep(name),
                  .op = op,
                  .identity = type->shape,
                  .graph = graph,
                  .opClass = traits.opClass,
                  .commutative = traits.commutative,
                  .ownsBuffer = traits.ownsBuffer,
                  .needsDetail = traits.needsDetail},
                 type);
}

NodeId Assembler::addDangling(GraphId graph, std::string_view name, const Type* type) {
  return addNode({.name = builder_.intern(name),
                  .op = builder_.intern("missing"),
                  .graph = graph,
                  .opClass = OpClass::kDangling,
                  .synthetic = true},
                 type);
}

void Assembler::addAttribute(NodeId node, std::string_view key, std::string_view text) {
  const CanonicalAttribute& canonical = canon_.canonical(key, text);
  Node& target = builder_.node(node);
  for (Attribute attribute : canonical.attributes) {
    if (attribute.facet == Facet::kPosition) {
      if (target.opClass == OpClass::kParameter || target.opClass == OpClass::kElement) {
        target.position = positionFrom(text);
      } else {
        attribute.facet = Facet::kMeaning;
      }
    }
    builder_.addAttribute(node, attribute);
  }
  if (canonical.detail.empty()) return;
  target.detail = canonical.detail;
  if (target.op == "compare") target.commutative = text == "EQ" || text == "NE";
}

void Assembler::addLiteral(NodeId node, const Literal& literal) {
  builder_.addAttribute(
      node, {builder_.intern("literal"), builder_.intern(literal.text.value), Facet::kConstant, literal.known});
  Node& target = builder_.node(node);
  if (target.opClass == OpClass::kConstant) target.detail = builder_.intern(literal.text.preview);
}

void Assembler::addCallee(NodeId node, std::size_t place, GraphId callee) {
  const Node& caller = builder_.node(node);
  // These go on with the callee of their async-start, which only some versions repeat.
  if (caller.op == "async-update" || caller.op == "async-done") return;
  const Symbol role = builder_.intern(calleeRole(caller.op.view(), place));
  builder_.addCallee(node, {role, callee});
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
  Signature signature{.result = computation.results.empty() ? nullptr : types_[computation.results.front()]};
  for (const NodeId id : computation.nodes) {
    const Node& node = builder_.node(id);
    const auto position = static_cast<std::size_t>(node.position);
    if (node.opClass != OpClass::kParameter || position >= computation.nodes.size()) continue;
    signature.parameters.resize(std::max(signature.parameters.size(), position + 1));
    signature.parameters[position] = types_[id];
  }
  return signature;
}

void Assembler::endModule(GraphId entry, const ModuleHeader& header) {
  for (const auto& [key, text] : header.attributes) addComputationAttribute(entry, key, text);
  builder_.graph(entry).kind = GraphKind::kTopLevel;
  // Entries are all called much the same, so those after the first are told apart by their module's name.
  if (Symbol& name = builder_.graph(entry).name; firstOfModule_ > 0 && !header.name.empty()) {
    name = builder_.intern(name.str().append(" (").append(header.name).append(")"));
  }
  std::vector<Attribute>& attributes = builder_.graph(entry).attributes;
  attributes.push_back(
      {builder_.intern("module_name"), builder_.intern(header.name), Facet::kMetadata, !header.name.empty()});
  if (header.entryLayout) {
    if (const std::string text = departures(*header.entryLayout, signatureOf(entry)); !text.empty()) {
      attributes.push_back({builder_.intern("entry_computation_layout"), builder_.intern(text), Facet::kLayout});
    }
  }
  const auto addUnknown = [&](std::string_view key) {
    attributes.push_back({.key = builder_.intern(key), .known = false});
  };
  std::ranges::for_each(header.unknownKeys, addUnknown);
  if (!holdsConfiguration(header)) std::ranges::for_each(kConfigurationKeys, addUnknown);

  const bool scheduled = std::ranges::any_of(attributes, [](const Attribute& a) { return a.key == "is_scheduled"; });
  for (; firstOfModule_ < builder_.graphCount(); ++firstOfModule_) {
    Graph& graph = builder_.graph(firstOfModule_);
    graph.scheduled = scheduled && graph.kind != GraphKind::kFusion;
  }
}

}  // namespace opdiff::hlo
