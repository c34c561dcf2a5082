#include "core/graph/layers.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include <algorithm>
#include <array>

#include "core/base/saturating.h"
#include "core/base/text.h"
#include "core/graph/cost_rules.h"
#include "core/graph/dimensions.h"
#include "core/graph/tensor.h"
#include "core/graph/wrappers.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestWayOfWeight = 8;
constexpr int kBitsOfByte = 8;

bool isFloat(const ElementType* element) { return element != nullptr && element->kind == ElementType::Kind::kFloat; }

const ElementType* storedElementOf(const Type* type) {
  return type == nullptr ? nullptr : findElementType(type->storedElement());
}

bool isLookup(const Module& module, NodeId node) {
  const std::string op = absl::AsciiStrToLower(toAbsl(plainOpOf(module, node)));
  return op.ends_with("gather") || op.ends_with("gatherv2") || op.ends_with("embedding_lookup");
}

// The nodes from `value` up to its constant, or nothing if it is none.
std::vector<NodeId> wayToConstant(const Module& module, ValueRef value) {
  std::vector<NodeId> way{value.node};
  while (valueAttributeOf(module, way.back()) == nullptr) {
    const Node& node = module.node(way.back());
    const bool handsOn = node.opClass == OpClass::kAdapter || node.law == Law::kIdentity || movesElements(node.law) ||
                         isWrapper(module, way.back());
    if (!handsOn || module.dataInputs(way.back()).empty() || way.size() == kLongestWayOfWeight) return {};
    way.push_back(module.dataInputs(way.back()).front().producer);
  }
  return way;
}

// `moves` are the laws of the ops that have rearranged the weight by then.
void takeCoding(OperandCoding coding, std::span<const Law> moves, LayerWeight& weight) {
  const bool hasAxis = coding.quantisation && coding.quantisation->scales && coding.quantisation->scales->count > 1;
  if (hasAxis && !moves.empty() && !weight.quantisation) {
    const bool isTurned = std::ranges::equal(moves, std::array{Law::kTranspose}) && weight.dimensions.size() == 2 &&
                          coding.quantisation->blockSize == 0;
    coding.quantisation->axis = coding.quantisation->axis % 2 == 0 ? 1 : 0;
    weight.hasLostAxis = !isTurned;
  }
  if (coding.unpacked != nullptr) {
    weight.elements = std::move(coding.unpacked);
    weight.dimensions = std::move(coding.dimensions);
  }
  if (coding.element != nullptr && coding.element->bits < weight.element->bits) weight.element = coding.element;
  if (!weight.quantisation) weight.quantisation = std::move(coding.quantisation);
  weight.isTransposed ^= coding.isTransposed;
}

std::optional<LayerWeight> weightAt(const Module& module, const Edge& edge) {
  const std::vector<NodeId> way = wayToConstant(module, edge.source());
  const Type* type = way.empty() ? nullptr : module.typeOf({way.back()});
  const ElementType* element = storedElementOf(type);
  std::optional<std::vector<std::int64_t>> dimensions = element == nullptr ? std::nullopt : dimensionsOf(*type);
  if (!dimensions || dimensions->size() < 2) return std::nullopt;
  LayerWeight weight{.node = way.back(),
                     .elements = elementsOfConstant(module, way.back()),
                     .dimensions = *std::move(dimensions),
                     .element = element};
  if (type->quantisation != nullptr) weight.quantisation = *type->quantisation;
  std::vector<Law> moves;
  for (auto node = way.rbegin() + 1; node != way.rend(); ++node) {
    if (isWrapper(module, *node)) {
      takeCoding(codingOf(module, *node, 0), moves, weight);
    } else if (module.node(*node).law != Law::kIdentity) {
      moves.push_back(module.node(*node).law);
    }
    weight.isTransposed ^= module.node(*node).law == Law::kTranspose;
  }
  takeCoding(codingOf(module, edge.consumer, edge.slot), moves, weight);
  // Other integers are indices or a mask.
  if (!isFloat(element) && !weight.quantisation) return std::nullopt;
  return weight;
}

// Null if nothing tells.
const ElementType* activationElementAt(const Module& module, const Edge& edge) {
  if (const ElementType* told = codingOf(module, edge.consumer, edge.slot).element) return told;
  const Type* type = module.typeOf(edge.source());
  const ElementType* told = isWrapper(module, edge.producer) ? codingOf(module, edge.producer, 0).element : nullptr;
  return told != nullptr ? told : storedElementOf(type);
}

std::int64_t packedBytes(const ElementType& element, std::int64_t count) {
  return saturatingSum(saturatingProduct(count, element.bits), kBitsOfByte - 1) / kBitsOfByte;
}

}  // namespace

const Attribute* valueAttributeOf(const Module& module, NodeId node) {
  const OpClass opClass = module.node(node).opClass;
  if (opClass != OpClass::kConstant && opClass != OpClass::kParameter) return nullptr;
  const auto found = std::ranges::find(module.attributes(node), Facet::kConstant, &Attribute::facet);
  return found == module.attributes(node).end() ? nullptr : &*found;
}

std::shared_ptr<const Tensor> elementsOfConstant(const Module& module, NodeId node) {
  const Attribute* value = valueAttributeOf(module, node);
  if (value == nullptr || !value->isKnown()) return nullptr;
  if (value->tensor != kNone) return module.tensor(value->tensor);
  const Type* type = module.typeOf({node});
  const ElementType* element = storedElementOf(type);
  if (element == nullptr || !type->bytes) return nullptr;
  // A few are spelt out, perhaps after their type: "0.5", "all 0.5", "{1, 2}".
  const absl::string_view text = absl::StripPrefix(toAbsl(value->value.view()), type->text.str() + " ");
  std::string given;
  for (const absl::string_view number :
       absl::StrSplit(absl::StripPrefix(text, "all "), absl::ByAnyChar("{}, "), absl::SkipEmpty())) {
    if (!appendNumber(*element, toStd(number), given)) return nullptr;
  }
  const std::size_t size = element->size();
  if (given.size() < size) return nullptr;
  const auto open = [given, size]() -> TensorCursor {
    return [given, size, at = std::size_t{0}](std::size_t count, std::string& bytes) mutable {
      for (bytes.clear(); count > 0; --count, at += size) bytes.append(given, std::min(at, given.size() - size), size);
      return absl::OkStatus();
    };
  };
  return std::make_shared<const Tensor>(
      Tensor{.element = element, .count = *type->bytes / static_cast<std::int64_t>(size), .open = open});
}

NodeId constantBehind(const Module& module, ValueRef value) {
  const std::vector<NodeId> way = wayToConstant(module, value);
  return way.empty() ? kNone : way.back();
}

std::vector<LayerWeight> weightsOfLayer(const Module& module, NodeId node) {
  std::vector<LayerWeight> weights;
  if (module.node(node).opClass != OpClass::kCompute || module.dataInputs(node).size() < 2) return weights;
  if (kindOf(module, node) != OpKind::kContraction && !isLookup(module, node)) return weights;
  for (const Edge* edge : plainInputsOf(module, node)) {
    if (std::optional<LayerWeight> weight = weightAt(module, *edge)) weights.push_back(*std::move(weight));
  }
  return weights;
}

NodeId leaderOf(const Module& module, NodeId node) {
  const bool clamps = isClamp(module, node);
  if (!clamps && !isSum(module, node)) return node;
  const std::vector<const Edge*> inputs = plainInputsOf(module, node);
  const auto sourceOf = [&](std::size_t index) { return unwrapped(module, inputs[index]->source()).node; };
  if (clamps) return module.node(sourceOf(0)).opClass == OpClass::kCompute ? sourceOf(0) : node;
  for (std::size_t index = 0; index < 2 && inputs.size() == 2; ++index) {
    if (constantBehind(module, inputs[1 - index]->source()) != kNone &&
        !weightsOfLayer(module, sourceOf(index)).empty())
      return sourceOf(index);
  }
  return node;
}

std::string precisionName(const ElementType& element) {
  if (element.name == "bf16") return "bfloat16";
  return (isFloat(&element) ? "float" : "int") + std::to_string(element.bits);
}

std::string Precision::text() const {
  if (weights == activations) return weights;
  return activations.starts_with("int") ? weights + " with " + activations + " activations" : "weight-only " + weights;
}

Precision precisionOf(const Module& module, NodeId layer, const std::vector<LayerWeight>& weights) {
  const ElementType& element =
      *std::ranges::min(weights, {}, [](const auto& each) { return each.element->bits; }).element;
  Precision precision{precisionName(element), precisionName(element), element.bits};
  if (isLookup(module, layer)) return precision;
  for (const Edge* edge : plainInputsOf(module, layer)) {
    if (constantBehind(module, edge->source()) != kNone) continue;
    const ElementType* given = activationElementAt(module, *edge);
    // An op with floats for weights works on floats, whatever its input was before it was dequantised.
    if (isFloat(given) || (given != nullptr && !isFloat(&element))) precision.activations = precisionName(*given);
    if (given == nullptr && !isFloat(&element)) precision.activations = "float";
    break;
  }
  return precision;
}

std::int64_t realElementsOf(const Module& module, NodeId constant) {
  const Type* type = module.typeOf({constant});
  const ElementType* element = storedElementOf(type);
  if (element == nullptr || isScale(module, constant)) return 0;
  const std::int64_t count = type->bytes.value_or(0) / static_cast<std::int64_t>(element->size());
  if (isFloat(element) || type->quantisation != nullptr) return count;
  for (const EdgeId id : module.outputs(constant)) {
    const NodeId user = module.edge(id).consumer;
    for (const LayerWeight& weight : weightsOfLayer(module, user)) {
      if (weight.node == constant) return elementCount(weight.dimensions).value_or(0);
    }
    if (wrapperOf(module, user) == Wrapper::kDequantize || !floatFormOf(module, user).op.empty()) return count;
  }
  return 0;
}

bool SharedWeights::isRepeat(const Module& module, NodeId constant) {
  const Attribute* value = valueAttributeOf(module, constant);
  if (value == nullptr || value->tensor == kNone) return false;
  const GraphId graph = module.node(constant).graph;
  return homes_.try_emplace({value->value, module.typeOf({constant})}, graph).first->second != graph;
}

std::int64_t constantBytesOf(const Module& module) {
  std::int64_t bytes = 0;
  SharedWeights shared;
  for (NodeId id = 0; id < module.nodes().size(); ++id) {
    const Type* type = valueAttributeOf(module, id) == nullptr ? nullptr : module.typeOf({id});
    const ElementType* element = storedElementOf(type);
    if (element == nullptr || shared.isRepeat(module, id)) continue;
    const std::int64_t count = type->bytes.value_or(0) / static_cast<std::int64_t>(element->size());
    bytes = saturatingSum(bytes, packedBytes(*element, count));
    if (type->quantisation == nullptr) continue;
    for (const Tensor* numbers : {type->quantisation->scales.get(), type->quantisation->zeroPoints.get()}) {
      if (numbers != nullptr) bytes = saturatingSum(bytes, packedBytes(*numbers->element, numbers->count));
    }
  }
  return bytes;
}

}  // namespace opdiff
