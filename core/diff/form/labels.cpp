#include "core/diff/form/labels.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/diff/fingerprints.h"
#include "core/graph/borders.h"
#include "core/graph/element_type.h"

namespace opdiff {
namespace {

bool isOptional(const Attribute& attribute) { return attribute.isDefault || attribute.facet == Facet::kInterface; }

absl::flat_hash_set<Symbol> optionalKeysOf(const Module& module) {
  absl::flat_hash_set<Symbol> keys;
  const auto add = [&](std::span<const Attribute> attributes) {
    for (const Attribute& attribute : attributes) {
      if (isOptional(attribute)) keys.insert(attribute.key);
    }
  };
  for (const Graph& graph : module.graphs()) add(graph.attributes);
  add(module.attributes());
  return keys;
}

bool isScheduled(const Module* module) { return std::ranges::any_of(module->graphs(), &Graph::scheduled); }

// A bitcast, or a call of code that is handed the buffers.
bool readsMemory(const Node& node) {
  return node.needsDetail || (node.opClass == OpClass::kAdapter && node.law == Law::kNothing);
}

}  // namespace

bool fixesLayouts(const Node& node) {
  return readsMemory(node) || node.opClass == OpClass::kParameter || node.effect != Effect::kPure ||
         node.purity > Purity::kPartial || (node.opClass == OpClass::kFusion && node.hasFixedNumbers);
}

bool fixesRootLayout(const Module& module, GraphId graph) {
  const auto isBinding = [&](NodeId caller) { return fixesLayouts(module.node(caller)); };
  return returnsRoot(module, graph) &&
         (isPublic(module, graph) || std::ranges::any_of(module.callers(graph), isBinding));
}

TermLabels::TermLabels(const ModulePair& modules, const Rules& rules)
    : rules_(rules), anchors_(modules), isScheduled_(std::ranges::any_of(modules, isScheduled)) {
  const absl::flat_hash_set<Symbol> before = optionalKeysOf(*modules[kBefore]);
  for (const Symbol key : optionalKeysOf(*modules[kAfter])) {
    if (before.contains(key)) sharedKeys_.insert(key);
  }
}

bool TermLabels::counts(const Attribute& attribute) const {
  if (attribute.facet == Facet::kMetadata || rules_.excuse(attribute)) return false;
  return !isOptional(attribute) || sharedKeys_.contains(attribute.key);
}

Hash TermLabels::ofAttributes(std::span<const Attribute> attributes) const {
  Hash hash = 0;
  for (const Attribute& attribute : attributes) {
    if (counts(attribute)) hash += mixHash(attribute.key.hash(), attribute.value.hash());
  }
  return hash;
}

Hash TermLabels::ofAnnotations(std::span<const Attribute> attributes) const {
  Hash hash = 0;
  for (const Attribute& attribute : attributes) {
    const bool isImplied = attribute.isSpelling || attribute.goesWithCall || attribute.facet == Facet::kPosition;
    if (!isImplied && !attribute.isDefault) hash += ofAttributes({&attribute, 1});
  }
  return hash;
}

Hash TermLabels::ofNode(const Module& module, NodeId id) const {
  const Node& node = module.node(id);
  Hash hash = mixHash(opHash(node), static_cast<Hash>(node.position)) + ofDevice(node.device);
  // A dataflow graph may record its shapes in one place and not in another.
  if (!module.graph(node.graph).isDataflow || module.dataInputs(id).empty()) {
    for (const Type* type : module.types(id)) hash = mixHash(hash, fixesLayouts(node) ? ofType(type) : ofValue(type));
  }
  // Only where an op has an effect does its identifier tie it to another.
  const bool isAnonymous = node.effect == Effect::kPure && node.purity <= Purity::kPartial && !node.hasFixedNumbers;
  for (const Attribute& attribute : module.attributes(id)) {
    if (!counts(attribute) || (attribute.isSpelling && (isOrdering(node.law) || attribute.facet == Facet::kPosition)))
      continue;
    hash += mixHash(attribute.key.hash(),
                    isAnonymous && attribute.facet == Facet::kIdentifier ? 0 : attribute.value.hash());
  }
  if (const std::string layouts = layoutsSeenBy(module, id); !layouts.empty() && !rules_.ignores(Aspect::kLayout))
    hash += hashBytes(layouts);
  return hash + anchors_.nameOfInput(node).hash();
}

bool TermLabels::hasFreeLayout(const Type* type) const {
  if (type->text == type->shape) return true;
  if (type->isTuple)
    return std::ranges::all_of(type->members, [this](const Type* each) { return hasFreeLayout(each); });
  const std::string_view layout = type->layout.view();
  return !isScheduled_ && layout.starts_with('{') &&
         std::ranges::all_of(layout, [](char c) { return absl::ascii_isdigit(c) || c == ',' || c == '{' || c == '}'; });
}

std::string TermLabels::layoutsSeenBy(const Module& module, NodeId id) const {
  const Node& node = module.node(id);
  std::string text;
  if (!fixesLayouts(node)) return text;
  for (const Edge& edge : module.dataInputs(id)) {
    const Type* type = module.typeOf(edge.source());
    if (type != nullptr && type->text != type->shape && (readsMemory(node) || hasFreeLayout(type)))
      text.append(text.empty() ? "" : ", ").append(type->text.view());
  }
  return text;
}

std::optional<std::int64_t> TermLabels::numberIn(const Module& module, NodeId id) const {
  if (module.node(id).opClass != OpClass::kConstant) return std::nullopt;
  const std::span<const Attribute> attributes = module.attributes(id);
  const auto value = std::ranges::find(attributes, Facet::kConstant, &Attribute::facet);
  std::int64_t number = 0;
  if (value == attributes.end() || !value->isKnown() || !absl::SimpleAtoi(toAbsl(value->value.view()), &number))
    return std::nullopt;
  // A quantized constant is written as it is stored.
  const Type* type = module.typeOf({id});
  const bool isNumber = type != nullptr && findElementType(type->element.view()) != nullptr;
  return isNumber && counts(*value) && ofAttributes(attributes) == ofAttributes({&*value, 1}) ? std::optional(number)
                                                                                              : std::nullopt;
}

bool TermLabels::withholds(std::span<const Attribute> attributes) const {
  return std::ranges::any_of(
      attributes, [this](const Attribute& each) { return each.isWithheld() && !each.isDefault && counts(each); });
}

}  // namespace opdiff
