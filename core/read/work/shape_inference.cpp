#include "core/read/work/shape_inference.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstring>

#include "core/base/text.h"
#include "core/graph/dependency_order.h"
#include "core/graph/element_type.h"
#include "core/graph/layers.h"
#include "core/graph/tensor.h"
#include "core/read/onnx/inputs.h"

namespace opdiff::work {
namespace {

constexpr std::size_t kLongestShapeText = 1024;

// Whether it is small enough to be a shape, or a part of one.
bool mayHoldSizes(const Type* type) {
  return type != nullptr && (type->element == "s64" || type->element == "s32") && type->bytes &&
         std::cmp_less_equal(*type->bytes, kMostFollowed * sizeof(std::int32_t));
}

bool isSized(const Type* type) { return type->bytes.has_value(); }

// Of an array's first axis. Empty if it has none.
std::string_view firstSizeName(const Type& type) {
  const std::string_view text = type.namedDimensions().substr(1);
  const std::string_view name = text.substr(0, text.find_first_of(",]"));
  return name == "?" ? "" : name;
}

// `batchName` is that of an input before it, if there is one.
bool mayNameBatch(std::string_view name, std::string_view batchName) {
  const std::string lower = absl::AsciiStrToLower(toAbsl(name));
  const auto has = [&](std::string_view word) { return lower.find(word) != std::string::npos; };
  if (name.empty() || name == batchName || has("batch")) return true;
  // Recurrent models put their sequence first.
  return batchName.empty() && !has("seq") && !has("len") && !has("time");
}

// The file's sizes stand, and the inferred ones fill those that it leaves open.
Integers filledIn(std::optional<Integers> declared, Integers inferred) {
  for (std::int64_t& size : inferred) size = size < 0 || size > kLargestSize ? kOpenSize : size;
  if (!declared) return inferred;
  for (std::size_t i = 0; declared->size() == inferred.size() && i < inferred.size(); ++i) {
    if ((*declared)[i] == kOpenSize) (*declared)[i] = inferred[i];
  }
  return *std::move(declared);
}

}  // namespace

ShapeStep::ShapeStep(const ShapeInference& inference, NodeId node)
    : Tally(inference.module_, node, &inference), inference_(inference) {}

bool ShapeStep::has(std::size_t position) const { return onnx::inputAt(module(), id(), position) != nullptr; }

Integers ShapeStep::shape(std::size_t position) {
  const Edge* edge = onnx::inputAt(module(), id(), position);
  std::optional<Integers> found = inference_.shapeOf(edge == nullptr ? nullptr : typeOf(edge->source()));
  return found ? *std::move(found) : Integers{unknown()};
}

std::string_view ShapeStep::elementOf(std::size_t position) const {
  const Edge* edge = onnx::inputAt(module(), id(), position);
  const Type* type = edge == nullptr ? nullptr : typeOf(edge->source());
  return type == nullptr ? "" : type->storedElement();
}

const Integers* ShapeStep::findValues(std::size_t position) const {
  const Edge* edge = onnx::inputAt(module(), id(), position);
  if (edge == nullptr || edge->port != 0) return nullptr;
  const auto found = inference_.values_.find(edge->producer);
  return found == inference_.values_.end() ? nullptr : &found->second;
}

Integers ShapeStep::values(std::size_t position) {
  const Integers* found = findValues(position);
  return found != nullptr ? *found : Integers{unknown()};
}

Integers ShapeStep::list(std::string_view key, std::size_t position) {
  return has(position) ? values(position) : integers(key);
}

std::int64_t ShapeStep::number(std::string_view key, std::int64_t usual, std::size_t index) {
  const Integers given = integers(key);
  const std::int64_t item = given.empty() ? usual : at(given, static_cast<std::int64_t>(index));
  return item >= -kLargestSize && item <= kLargestSize ? item : unknown();
}

std::size_t ShapeStep::axis(std::int64_t number, std::size_t rank) {
  const std::int64_t index = number < 0 ? number + static_cast<std::int64_t>(rank) : number;
  return static_cast<std::size_t>(index >= 0 && std::cmp_less(index, rank) ? index : unknown());
}

std::optional<Integers> ShapeStep::declaredShape() const { return inference_.shapeOf(module().typeOf({id()})); }

ShapeInference::ShapeInference(const Module& module, ShapeRule (*ruleOf)(const Module& module, NodeId node))
    : module_(module), types_(module.nodes().size()) {
  sizeInputs();
  ProducersFirst order(module);
  for (GraphId graph = 0; graph < module.graphs().size(); ++graph) {
    for (const NodeId node : order.of(graph)) {
      const std::span<const Type* const> given = module.types(node);
      const bool isDone = !given.empty() && std::ranges::all_of(given, isSized) && !mayHoldSizes(given.front());
      if (isDone || !types_[node].empty()) continue;
      if (module.node(node).opClass == OpClass::kConstant) {
        readValues(node);
      } else {
        infer(node, ruleOf(module, node));
      }
    }
  }
}

std::span<const Type* const> ShapeInference::types(NodeId node) const {
  return types_[node].empty() ? module_.types(node) : std::span<const Type* const>(types_[node]);
}

const Type* ShapeInference::typeOf(ValueRef value) const {
  const std::span<const Type* const> all = types(value.node);
  return value.port >= 0 && value.port < std::ssize(all) ? all[value.port] : nullptr;
}

std::optional<Integers> ShapeInference::shapeOf(const Type* type) const {
  if (type == nullptr || !type->isShaped() || type->shape.view().size() > kLongestShapeText) return std::nullopt;
  // A name in quotes may hold commas.
  const bool readsNames = !batchName_.empty() && type->shape.view().find('"') == std::string_view::npos;
  std::string_view text = readsNames ? type->namedDimensions() : type->dimensions.view();
  text = text.substr(1, text.size() - 2);
  Integers shape;
  for (const absl::string_view item : absl::StrSplit(toAbsl(text), ',', absl::SkipEmpty())) {
    std::int64_t& size = shape.emplace_back();
    if (!absl::SimpleAtoi(item, &size)) size = toStd(item) == batchName_ ? 1 : kOpenSize;
    if (size < 0 || size > kLargestSize) size = kOpenSize;
  }
  return shape;
}

const Type* ShapeInference::typeWith(std::string_view element, const Integers& shape) {
  std::string text = "[";
  for (const std::int64_t size : shape)
    text.append(text.size() > 1 ? "," : "").append(size == kOpenSize ? "?" : std::to_string(size));
  return table_.array(symbols_, element, text += ']', "", arrayBytes(element, shape));
}

void ShapeInference::sizeInputs() {
  for (const NodeId node : module_.graph(module_.entry()).nodes) {
    if (module_.node(node).opClass != OpClass::kParameter) continue;
    const Type* type = module_.typeOf({node});
    std::optional<Integers> shape = shapeOf(type);
    if (!shape || shape->empty()) continue;
    if (shape->front() == kOpenSize && mayNameBatch(firstSizeName(*type), batchName_)) {
      shape->front() = 1;
      inputs_.isBatchOpen = true;
      if (batchName_.empty()) batchName_ = firstSizeName(*type);
    }
    if (inputs_.batch == 0 || inputs_.isBatchOpen)
      inputs_.batch = inputs_.isBatchOpen ? 1 : std::max<std::int64_t>(shape->front(), 0);
    if (inputs_.openInput == kNone && std::ranges::count(*shape, kOpenSize) > 0) inputs_.openInput = node;
    if (!isSized(type)) types_[node] = {typeWith(type->storedElement(), *shape)};
  }
}

void ShapeInference::readValues(NodeId constant) {
  if (!mayHoldSizes(module_.typeOf({constant}))) return;
  const std::shared_ptr<const Tensor> tensor = elementsOfConstant(module_, constant);
  std::string bytes;
  if (tensor == nullptr || std::cmp_greater(tensor->count, kMostFollowed) || !tensor->open()(tensor->count, bytes).ok())
    return;
  Integers& values = values_[constant];
  const std::size_t size = std::min(tensor->elementSize(), sizeof(std::int64_t));
  for (std::size_t at = 0; at + size <= bytes.size(); at += size) {
    std::int64_t value = 0;
    std::memcpy(&value, bytes.data() + at, size);
    values.push_back(size == sizeof(value) ? value : static_cast<std::int32_t>(value));
  }
}

void ShapeInference::infer(NodeId node, ShapeRule rule) {
  ShapeStep op(*this, node);
  if (rule != nullptr) rule(op);
  if (op.work.isUnknown) op.shapes.clear();
  absl::InlinedVector<const Type*, 1> types;
  for (std::size_t port = 0; port < std::max(op.shapes.size(), module_.types(node).size()); ++port) {
    const Type* declared = module_.typeOf({node, static_cast<std::int32_t>(port)});
    std::optional<Integers> shape = shapeOf(declared);
    if (port < op.shapes.size() && op.shapes[port].size() <= kMostFollowed) shape = filledIn(shape, op.shapes[port]);
    std::string_view element = declared != nullptr ? declared->storedElement() : "";
    if (element.empty()) element = port == 0 && !op.element.empty() ? op.element : op.elementOf(0);
    if (declared != nullptr && (isSized(declared) || !shape)) {
      types.push_back(declared);
    } else {
      types.push_back(shape ? typeWith(element, *shape) : table_.array(symbols_, "", "", "", std::nullopt));
    }
  }
  const bool isIntegral = !types.empty() && (mayHoldSizes(types.front()) || types.front()->element == "pred");
  if (isIntegral && !op.work.isUnknown && op.resultValues && op.resultValues->size() <= kMostFollowed)
    values_[node] = *std::move(op.resultValues);
  types_[node] = std::move(types);
}

ModuleWork workWith(const ShapeInference& shapes, const Module& module, void (*count)(Tally& op)) {
  ModuleWork all{.byNode = {}, .inputs = shapes.inputs()};
  all.byNode.reserve(module.nodes().size());
  for (NodeId node = 0; node < module.nodes().size(); ++node) {
    Tally op(module, node, &shapes);
    count(op);
    all.byNode.push_back(op.work);
  }
  return all;
}

}  // namespace opdiff::work
