#include "core/dump/elided_values.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/dump/content.h"
#include "core/graph/module_builder.h"
#include "core/graph/side.h"
#include "core/read/file_bytes.h"
#include "core/read/read_file.h"

namespace opdiff {
namespace {

using SharedModule = std::shared_ptr<const Module>;

// Another run with other constants leaves a proto that only its time gives away. XLA writes the text, its reports and
// then the proto; copying the folder may turn that order round.
constexpr std::chrono::seconds kLongestLead{1};
constexpr std::chrono::seconds kLongestDelay{60};

// Attributes that only one encoding has a place for tell nothing.
bool areAlike(Sided<const Module*> modules, Sided<NodeId> ids) {
  const auto& [text, proto] = modules;
  const auto& [own, other] = ids;
  const auto typeText = [](const Type* type) { return type->text; };
  const auto isSameInput = [&](const Edge& a, const Edge& b) {
    return text->node(a.producer).name == proto->node(b.producer).name;
  };
  const auto agrees = [&](const Attribute& attribute) {
    const Attribute* twin = proto->findAttribute(other, attribute.key.view());
    return twin == nullptr || !attribute.isKnown() || !twin->isKnown() || attribute.value == twin->value;
  };
  return text->node(own).op == proto->node(other).op &&
         std::ranges::equal(text->types(own), proto->types(other), {}, typeText, typeText) &&
         std::ranges::equal(text->dataInputs(own), proto->dataInputs(other), isSameInput) &&
         std::ranges::all_of(text->attributes(own), agrees);
}

// For each node of the text, the proto's. Nothing unless they are one module.
std::optional<std::vector<NodeId>> twinsIn(const Module& proto, const Module& text) {
  if (proto.nodes().size() != text.nodes().size()) return std::nullopt;
  const auto fullName = [](const Module& module, NodeId id) {
    return std::pair(module.graph(module.node(id).graph).name, module.node(id).name);
  };
  absl::flat_hash_map<std::pair<Symbol, Symbol>, NodeId> byName;
  for (NodeId id = 0; id < proto.nodes().size(); ++id) byName[fullName(proto, id)] = id;
  std::vector<NodeId> twins;
  for (NodeId id = 0; id < text.nodes().size(); ++id) {
    const auto found = byName.find(fullName(text, id));
    if (found == byName.end() || !areAlike({&text, &proto}, {id, found->second})) return std::nullopt;
    twins.push_back(found->second);
  }
  return twins;
}

// Copies a module, and lets `mend` rewrite each withheld attribute of a node.
template <typename Mend>
SharedModule mended(SharedModule original, const Mend& mend) {
  const Module& module = *original;
  ModuleBuilder builder(module.family(), std::string(module.format()));
  const auto carried = [&](Attribute attribute) {
    if (attribute.isWithheld()) attribute.gap = builder.gap(module.gap(attribute.gap));
    if (attribute.tensor != kNone) attribute.tensor = builder.addTensor(module.tensor(attribute.tensor));
    return attribute;
  };
  for (Graph graph : module.graphs()) {
    graph.nodes.clear();
    graph.parameters.clear();
    std::ranges::transform(graph.attributes, graph.attributes.begin(), carried);
    builder.addGraph(std::move(graph));
  }
  builder.setEntry(module.entry());
  builder.reserve(module.nodes().size());
  for (const Node& node : module.nodes()) {
    const NodeId id = builder.addNode(node);
    for (const Type* type : module.types(id)) builder.addType(id, type);
    for (const Attribute& given : module.attributes(id)) {
      Attribute attribute = carried(given);
      if (given.isWithheld()) mend(builder, id, attribute);
      builder.addAttribute(id, attribute);
    }
    for (const Callee& callee : module.callees(id)) builder.addCallee(id, callee);
    for (const Edge& edge : module.dataInputs(id)) builder.addInput(id, edge.producer, edge.port, edge.portName);
    for (const Edge& edge : module.controlInputs(id)) builder.addControlInput(id, edge.producer);
  }
  for (const std::string& warning : module.warnings()) builder.warn(warning);
  for (const GapId lost : module.lostParts()) builder.addLostPart(module.gap(lost));
  // The copy points to the original's symbols and types.
  const auto both =
      std::make_shared<const std::pair<SharedModule, Module>>(std::move(original), std::move(builder).finish());
  return {both, &both->second};
}

SharedModule withReason(SharedModule text, const std::string& reason) {
  const Gap gap{"constant", "HLO text prints a large one as {...}, and the proto beside it " + reason};
  return mended(std::move(text), [&](ModuleBuilder& builder, NodeId /*node*/, Attribute& attribute) {
    if (attribute.facet == Facet::kConstant) attribute.gap = builder.gap(gap);
  });
}

absl::StatusOr<SharedModule> fill(SharedModule text, absl::StatusOr<std::string> bytes, const std::stop_token& stop) {
  if (absl::IsAborted(bytes.status())) {
    return withReason(std::move(text),
                      "was written at another time; dump into an empty folder or, if they were only copied at "
                      "different times, touch both");
  }
  const absl::StatusOr<SharedModule> read = bytes.ok() ? readBytes("", *std::move(bytes), stop) : bytes.status();
  if (absl::IsCancelled(read.status())) return read.status();
  if (!read.ok()) return withReason(std::move(text), "cannot be read; dump with --xla_dump_large_constants=true");
  const Module& proto = **read;
  const std::optional<std::vector<NodeId>> twins = twinsIn(proto, *text);
  if (!twins) return withReason(std::move(text), "holds another module; dump into an empty folder");
  return mended(std::move(text), [&](ModuleBuilder& builder, NodeId node, Attribute& attribute) {
    const NodeId twin = (*twins)[node];
    const Attribute* given = proto.findAttribute(twin, attribute.key.view());
    if (given == nullptr || !given->isKnown()) return;
    attribute.value = builder.intern(given->value.view());
    attribute.gap = GapId::kGiven;
    if (given->tensor != kNone) attribute.tensor = builder.addTensor(proto.tensor(given->tensor));
    builder.node(node).detail = builder.intern(proto.node(twin).detail.view());
  });
}

}  // namespace

bool elidesValues(std::string_view text) { return text.find("{...}") != std::string_view::npos; }

absl::StatusOr<std::string> loadProto(const StageProto& proto, const std::stop_token& stop) {
  if (proto.delay < -kLongestLead || proto.delay > kLongestDelay) return absl::AbortedError("of another run");
  return withinMemory(proto.content->name(), [&] { return proto.content->load(stop); });
}

absl::StatusOr<SharedModule> withElidedValues(SharedModule text, absl::StatusOr<std::string> proto,
                                              const std::stop_token& stop) {
  return withinMemory("a dump's proto", [&] { return fill(std::move(text), std::move(proto), stop); });
}

}  // namespace opdiff
