#include "core/summary/interface.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <functional>

#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/cost/metric.h"
#include "core/cost/stage.h"
#include "core/graph/cost_rules.h"
#include "core/graph/element_type.h"
#include "core/graph/interface.h"
#include "core/graph/layers.h"
#include "core/view/outline/inputs.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestValueName = 60;
constexpr std::size_t kMostValuesListed = 3;
// A smaller constant is mostly a coefficient.
constexpr std::int64_t kFewestElementsOfWeight = 8;

bool isResource(const Type* type) { return type != nullptr && type->element == "resource"; }

// Null unless its elements are floats.
const ElementType* floatElementOf(const Type* type) {
  const ElementType* element = type == nullptr ? nullptr : findElementType(type->element.view());
  return element != nullptr && element->kind == ElementType::Kind::kFloat ? element : nullptr;
}

// 0 unless it is an array of floats whose size is known.
std::int64_t floatsIn(const Type* type) {
  const ElementType* element = floatElementOf(type);
  if (element == nullptr || !type->bytes || type->dimensions == "[]") return 0;
  return *type->bytes / static_cast<std::int64_t>(element->size());
}

// An op that makes a variable declares the shape that no type gives: "[3,3,8]". One that is fed a handle declares the
// handle's own, which is a scalar.
void takeDeclaredShape(const Module& module, const Type& read, ModelValue& value) {
  const Attribute* shape = module.findAttribute(value.node, "shape");
  const Attribute* declared = module.findAttribute(value.node, "dtype");
  const ElementType* element = findElementType(read.element.view());
  if (shape == nullptr || element == nullptr || !shape->value.view().starts_with('[')) return;
  if (declared == nullptr || absl::AsciiStrToLower(toAbsl(declared->value.view())).ends_with("resource")) return;
  std::int64_t count = 1;
  for (const absl::string_view text :
       absl::StrSplit(toAbsl(shape->value.view()), absl::ByAnyChar("[], "), absl::SkipEmpty())) {
    std::int64_t size = 0;
    if (!absl::SimpleAtoi(text, &size) || size < 0) return;
    count = saturatingProduct(count, size);
  }
  value.lacksShape = false;
  value.type = printable(shortened(read.element.str() + shape->value.str(), kLongestValueName));
  value.bytes = saturatingProduct(count, static_cast<std::int64_t>(element->size()));
  value.floats = element->kind == ElementType::Kind::kFloat && shape->value != "[]" ? count : 0;
}

class InterfaceFinder {
 public:
  InterfaceFinder(const Module& module, const Makeup& makeup, std::span<const NodeId> fed)
      : module_(module),
        makeup_(makeup),
        fed_(fed.begin(), fed.end()),
        entry_(module.graph(module.entry())),
        isTraining_(makeup.hasBackwardPass && makeup.updatesWeights) {}

  ModelInterface run() && {
    findOutputs();
    if (isTraining_) markWhatTheNetworkReads();
    areUnnamedWeights_ = looksLikeUnnamedWeights();
    for (const NodeId id : entry_.parameters) sortParameter(id);
    for (const NodeId id : entry_.nodes) {
      const Node& node = module_.node(id);
      if (node.opClass == OpClass::kParameter && std::ranges::count(listed(node), id) == 0) sortParameter(id);
    }
    if (found_.weights.empty() && found_.state.empty()) findFrozenWeights();
    countParameters();
    found_.mayListWeights = found_.weights.empty() && makeup_.convolutions + makeup_.matrixProducts > 0 &&
                            std::ranges::any_of(found_.inputs, [&](const ModelValue& input) {
                              return input.floats > 0 && !fed_.contains(input.node);
                            });
    return std::move(found_);
  }

 private:
  // Where Graph::parameters would have it.
  std::span<const NodeId> listed(const Node& node) const {
    const bool isListed = node.position >= 0 && node.position < std::ssize(entry_.parameters);
    return isListed ? std::span(entry_.parameters).subspan(node.position, 1) : std::span<const NodeId>();
  }

  void findOutputs() {
    for (const ValueRef& result : module_.results(module_.entry())) {
      if (result.node == kNone) continue;
      const Type* type = module_.typeOf(result);
      if (type != nullptr && result.member >= 0 && result.member < std::ssize(type->members))
        type = type->members[result.member];
      found_.outputs.push_back(modelValueOf(module_, result.node, type));
      if (type != nullptr) resultShapes_.insert(type->shape);
    }
    if (!entry_.roots.empty()) return;
    // A GraphDef declares none, so they are the values that nothing reads.
    for (const NodeId id : entry_.nodes) {
      const Node& node = module_.node(id);
      const auto isRead = [&](EdgeId edge) { return !module_.edge(edge).isControl(); };
      if (module_.dataInputs(id).empty() || module_.types(id).empty() || node.checkpoints) continue;
      const bool readsVariable = isVariable(module_.dataInputs(id).front().producer);
      if (!readsVariable && std::ranges::none_of(module_.outputs(id), isRead))
        found_.outputs.push_back(modelValueOf(module_, id, module_.typeOf({id})));
    }
    const auto isWanted = [&](const ModelValue& value) {
      return module_.node(value.node).isFetched || module_.node(value.node).isExported;
    };
    if (std::ranges::any_of(found_.outputs, isWanted)) std::erase_if(found_.outputs, std::not_fn(isWanted));
  }

  void markWhatTheNetworkReads() {
    isRead_.resize(module_.nodes().size());
    std::vector<NodeId> waiting;
    std::ranges::copy_if(entry_.nodes, std::back_inserter(waiting), [&](NodeId id) { return makeup_.contracts[id]; });
    while (!waiting.empty()) {
      const NodeId id = waiting.back();
      waiting.pop_back();
      for (const Edge& edge : module_.dataInputs(id)) {
        if (!isRead_[edge.producer]) waiting.push_back(edge.producer);
        isRead_[edge.producer] = true;
      }
    }
  }

  bool isVariable(NodeId id) const {
    const Node& node = module_.node(id);
    return node.opClass == OpClass::kParameter &&
           (node.external == External::kCapture || node.captured != kNone || isResource(module_.typeOf({id})));
  }

  // A handle says nothing of its variable, but the ops that read it do.
  const Type* typeHeldBy(NodeId id) const {
    const Type* own = module_.typeOf({id});
    if (own != nullptr && !isResource(own)) return own;
    for (const EdgeId edge : module_.outputs(id)) {
      const NodeId user = module_.edge(edge).consumer;
      const Type* type = module_.typeOf({user});
      if (module_.node(user).opClass == OpClass::kAdapter && type != nullptr && !isResource(type)) return type;
    }
    return nullptr;
  }

  // No argument beside the data is handed back, as a cache is, or has the data's batch for a further dimension.
  bool looksLikeUnnamedWeights() const {
    if (makeup_.convolutions + makeup_.matrixProducts < 2) return false;
    const auto firstSizeOf = [&](NodeId id) { return leadingSizeOf(module_, id); };
    return std::ranges::all_of(entry_.parameters, [&](NodeId id) {
      const Type* type = module_.typeOf({id});
      if (fed_.contains(id) || floatsIn(type) == 0) return true;
      const bool isBatch = std::ranges::count(type->dimensions.view(), ',') > 1 && makeup_.convolutions == 0 &&
                           std::ranges::count(fed_, firstSizeOf(id), firstSizeOf) > 0;
      return valueNameOf(module_, id).empty() && !resultShapes_.contains(type->shape) && !isBatch;
    });
  }

  void sortParameter(NodeId id) {
    const Type* type = typeHeldBy(id);
    ModelValue value = modelValueOf(module_, id, type);
    value.lacksShape = isVariable(id) && (type == nullptr || !type->isShaped());
    if (value.lacksShape && type != nullptr) takeDeclaredShape(module_, *type, value);
    const bool isHandedBack =
        isTraining_ && !entry_.isDataflow && type != nullptr && resultShapes_.contains(type->shape);
    const std::string_view name = givenNameOf(module_, id);
    const bool isLeafBesideData = !isTraining_ && !fed_.empty() && !fed_.contains(id) && value.floats > 0 &&
                                  (areUnnamedWeights_ || argumentTreeOf(name) != name);
    // What the map shows as an input is one here too.
    if (!isVariable(id) &&
        (fed_.contains(id) || (!isNamedAsWeight(module_, id) && !isHandedBack && !isLeafBesideData))) {
      found_.inputs.push_back(std::move(value));
      return;
    }
    const bool holdsFloats = value.floats > 0 || (value.lacksShape && floatElementOf(type) != nullptr);
    (holdsFloats && (!isTraining_ || isRead_[id]) ? found_.weights : found_.state).push_back(std::move(value));
  }

  void findFrozenWeights() {
    if (makeup_.convolutions + makeup_.matrixProducts == 0) return;
    for (const NodeId id : entry_.nodes) {
      const Node& node = module_.node(id);
      // A format that lists its weights apart from its ops has synthetic nodes for them.
      if (node.opClass != OpClass::kConstant || module_.outputs(id).empty() || !(entry_.isDataflow || node.synthetic))
        continue;
      if (const std::int64_t count = realElementsOf(module_, id); count >= kFewestElementsOfWeight)
        found_.weights.emplace_back(modelValueOf(module_, id, module_.typeOf({id}))).floats = count;
    }
  }

  void countParameters() {
    if (std::ranges::any_of(found_.weights, &ModelValue::lacksShape)) return;
    // Until then an argument has the shape of all its shards together.
    const bool isPartitioned = makeup_.collectives > 0 && pendingPartitions(module_) == 1;
    for (const ModelValue& weight : found_.weights) {
      const std::int64_t tiles = isPartitioned ? placementOf(module_, weight.node).tiles : 1;
      found_.shards = std::max(found_.shards, tiles);
      found_.parameters = saturatingSum(found_.parameters, saturatingProduct(weight.floats, tiles));
    }
  }

  const Module& module_;
  const Makeup& makeup_;
  absl::flat_hash_set<NodeId> fed_;
  const Graph& entry_;
  bool isTraining_;
  bool areUnnamedWeights_ = false;
  ModelInterface found_;
  absl::flat_hash_set<Symbol> resultShapes_;
  // By node, for a training step.
  std::vector<bool> isRead_;
};

}  // namespace

std::string ModelValue::text() const {
  if (name.empty()) return type.empty() ? "a value" : type;
  return type.empty() ? name : name + " " + type;
}

ModelInterface interfaceOf(const Module& module, const Makeup& makeup, std::span<const NodeId> fed) {
  return InterfaceFinder(module, makeup, fed).run();
}

ModelValue modelValueOf(const Module& module, NodeId node, const Type* type) {
  ModelValue value{.node = node, .name = printable(shortened(valueNameOf(module, node), kLongestValueName))};
  if (type == nullptr || type->isUnknown()) return value;
  value.type = printable(shortened(type->shape.view(), kLongestValueName));
  value.bytes = type->bytes.value_or(0);
  value.floats = floatsIn(type);
  return value;
}

std::string valuesText(std::span<const ModelValue> values) {
  std::vector<std::string> texts;
  while (!values.empty() && texts.size() < kMostValuesListed) {
    const std::string text = values.front().text();
    const auto alike =
        std::ranges::find_if(values, [&](const ModelValue& each) { return each.text() != text; }) - values.begin();
    texts.push_back(alike > 1 ? withCommas(alike) + " × " + text : text);
    values = values.subspan(alike);
  }
  return absl::StrJoin(texts, ", ") + (values.empty() ? "" : " and " + withCommas(std::ssize(values)) + " more");
}

std::string parameterCountText(std::int64_t parameters) {
  std::string text = amountText(Metric::kFlops, parameters);
  // Models are measured in billions.
  if (text.ends_with('G')) text.back() = 'B';
  return text;
}

}  // namespace opdiff
