#include "core/read/onnx/quantised_ops.h"

#include <absl/strings/numbers.h>

#include <algorithm>
#include <array>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/graph/dimensions.h"
#include "core/graph/layers.h"
#include "core/graph/tensor.h"
#include "core/read/constant.h"
#include "core/read/onnx/inputs.h"

namespace opdiff::onnx {
namespace {

constexpr int kNoInput = -1;
constexpr int kBitsInByte = 8;

// Positions among an op's inputs.
struct CodedInput {
  int value = kNoInput;
  int scale = kNoInput;
  int zeroPoint = kNoInput;
};

struct IntegerOp {
  std::string_view op;
  std::string_view floatOp;
  std::array<CodedInput, 3> operands;
  // Of the second operand's scales.
  std::int64_t axis = -1;
  Law law = Law::kNothing;
};

constexpr std::array<CodedInput, 3> kOneCoded{{{0, 1, 2}}};
constexpr std::array<CodedInput, 3> kTwoCoded{{{0, 1, 2}, {3, 4, 5}}};
// Their scales are applied to their result.
constexpr std::array<CodedInput, 3> kUnscaled{{{0, kNoInput, 2}, {1, kNoInput, 3}}};

constexpr auto kIntegerOps = std::to_array<IntegerOp>({
    {"QLinearConv", "Conv", {{{0, 1, 2}, {3, 4, 5}, {8}}}, 0},
    {"QLinearMatMul", "MatMul", kTwoCoded},
    {"QGemm", "Gemm", {{{0, 1, 2}, {3, 4, 5}, {6}}}},
    {"ConvInteger", "Conv", kUnscaled, 0},
    {"MatMulInteger", "MatMul", kUnscaled},
    {"MatMulIntegerToFloat", "MatMul", {{{0, 2, 4}, {1, 3, 5}, {6}}}},
    {"DynamicQuantizeMatMul", "MatMul", {{{0}, {1, 2, 3}, {4}}}},
    {"MatMulNBits", "MatMul", {{{0}, {1, 2, 3}, {5}}}},
    {"GatherBlockQuantized", "Gather", {{{0, 2, 3}, {1}}}},
    {"QAttention", "com.microsoft.Attention", {{{0, 3, 6}, {1, 4, 7}, {2}}}},
    {"DynamicQuantizeLSTM", "LSTM", {{{0}, {1, 8, 9}, {2, 10, 11}}}},
    {"QLinearAdd", "Add", kTwoCoded, -1, Law::kSum},
    {"QLinearMul", "Mul", kTwoCoded, -1, Law::kProduct},
    {"QLinearAveragePool", "AveragePool", kOneCoded},
    {"QLinearGlobalAveragePool", "GlobalAveragePool", kOneCoded},
    {"QLinearLeakyRelu", "LeakyRelu", kOneCoded},
    {"QLinearReduceMean", "ReduceMean", kOneCoded},
    {"QLinearSigmoid", "Sigmoid", kOneCoded},
    {"QLinearSoftmax", "Softmax", kOneCoded},
    {"QLinearWhere", "Where", {{{0}, {1, 2, 3}, {4, 5, 6}}}},
    {"QLinearConcat", "Concat", {}},
});

// ONNX Runtime has its own versions of some standard ops.
std::string_view opWithoutVendor(const Module& module, NodeId node) {
  constexpr std::string_view kVendor = "com.microsoft.";
  const std::string_view op = module.node(node).op.view();
  return op.starts_with(kVendor) ? op.substr(kVendor.size()) : op;
}

const IntegerOp* integerOpOf(const Module& module, NodeId node) {
  const auto* found = std::ranges::find(kIntegerOps, opWithoutVendor(module, node), &IntegerOp::op);
  return found == kIntegerOps.end() ? nullptr : found;
}

std::int64_t integerSetting(const Module& module, NodeId node, std::string_view key, std::int64_t otherwise) {
  const Attribute* attribute = module.findAttribute(node, key);
  std::int64_t number = 0;
  return attribute != nullptr && absl::SimpleAtoi(toAbsl(attribute->value.view()), &number) ? number : otherwise;
}

// Null unless the attribute names a type of numbers.
const ElementType* elementSetting(const Module& module, NodeId node, std::string_view key) {
  const Attribute* attribute = module.findAttribute(node, key);
  return attribute == nullptr ? nullptr : findElementType(attribute->value.view());
}

// kNone if the input is omitted.
NodeId sourceAt(const Module& module, NodeId node, int position) {
  const Edge* edge = position == kNoInput ? nullptr : inputAt(module, node, position);
  return edge == nullptr ? kNone : edge->producer;
}

// Its first user with that op, or kNone.
NodeId userWithOp(const Module& module, NodeId node, std::string_view op) {
  for (const EdgeId edge : node == kNone ? std::span<const EdgeId>() : module.outputs(node)) {
    if (opWithoutVendor(module, module.edge(edge).consumer) == op) return module.edge(edge).consumer;
  }
  return kNone;
}

bool castsIntegerProduct(const Module& module, NodeId node) {
  if (node == kNone || module.node(node).op != "Cast") return false;
  const NodeId source = sourceAt(module, node, 0);
  return source != kNone && (module.node(source).op == "MatMulInteger" || module.node(source).op == "ConvInteger");
}

Wrapper wrapperOfOnnxOp(const Module& module, NodeId node) {
  const std::string_view op = opWithoutVendor(module, node);
  if (op == "QuantizeLinear" || op == "DynamicQuantizeLinear") return Wrapper::kQuantize;
  if (op == "DequantizeLinear") return Wrapper::kDequantize;
  if (op == "Mul")
    return castsIntegerProduct(module, sourceAt(module, node, 0)) ? Wrapper::kDequantize : Wrapper::kNone;
  if (op != "Cast") return Wrapper::kNone;
  const ElementType* target = elementSetting(module, node, "to");
  return target != nullptr && target->kind == ElementType::Kind::kFloat ? Wrapper::kCast : Wrapper::kNone;
}

FloatForm floatFormOfOnnxOp(const Module& module, NodeId node) {
  const IntegerOp* known = integerOpOf(module, node);
  if (known == nullptr) return {};
  FloatForm form{.op = known->floatOp, .law = known->law};
  for (const CodedInput& operand : known->operands) {
    if (const Edge* edge = operand.value == kNoInput ? nullptr : inputAt(module, node, operand.value))
      form.slots.push_back(edge->slot);
  }
  // After the result's scale and zero point, each operand comes with its own.
  for (std::int32_t slot = 2; known->floatOp == "Concat" && slot < std::ssize(module.dataInputs(node)); slot += 3)
    form.slots.push_back(slot);
  return form;
}

// An operand's factor in Mul(Cast(product), Mul(first's scale, second's scale)), or kNone.
NodeId scaleAfterProduct(const Module& module, NodeId product, int operand) {
  const NodeId rescale = userWithOp(module, userWithOp(module, product, "Cast"), "Mul");
  const NodeId scales = rescale == kNone ? kNone : sourceAt(module, rescale, 1);
  if (scales == kNone || module.node(scales).op != "Mul") return kNone;
  const NodeId own = sourceAt(module, scales, operand);
  // A weight's is a constant, wherever it stands.
  return operand == 0 || (own != kNone && valueAttributeOf(module, own) != nullptr) ? own : sourceAt(module, scales, 0);
}

OperandCoding codingByInputs(const Module& module, NodeId scale, NodeId zeroPoint, std::int64_t axis) {
  const auto elementsOf = [&](NodeId id) {
    const NodeId constant = id == kNone ? kNone : constantBehind(module, {id});
    return constant == kNone ? nullptr : elementsOfConstant(module, constant);
  };
  Quantisation quantisation{.scales = elementsOf(scale), .zeroPoints = elementsOf(zeroPoint), .axis = axis};
  if (zeroPoint != kNone && quantisation.zeroPoints == nullptr) quantisation.scales = nullptr;
  const ElementType* element = quantisation.zeroPoints == nullptr ? nullptr : quantisation.zeroPoints->element;
  return {.element = element, .quantisation = std::move(quantisation)};
}

const ElementType* elementOfSource(const Module& module, NodeId node, int position) {
  const Edge* edge = inputAt(module, node, position);
  if (edge == nullptr) return nullptr;
  if (module.node(edge->producer).op == "DynamicQuantizeLinear") return findElementType("u8");
  const Type* type = module.typeOf(edge->source());
  return type == nullptr ? nullptr : findElementType(type->element.view());
}

OperandCoding codingOfLinearWrapper(const Module& module, NodeId node) {
  OperandCoding coding = codingByInputs(module, sourceAt(module, node, 1), sourceAt(module, node, 2),
                                        integerSetting(module, node, "axis", 1));
  if (coding.quantisation) coding.quantisation->blockSize = integerSetting(module, node, "block_size", 0);
  const bool makesIntegers = wrapperOfOnnxOp(module, node) == Wrapper::kQuantize;
  if (coding.element == nullptr)
    coding.element = makesIntegers ? elementSetting(module, node, "output_dtype") : elementOfSource(module, node, 0);
  if (coding.element == nullptr) coding.element = findElementType("u8");
  return coding;
}

// Each row of `packed` holds `length` elements, the low bits first, and then padding. Null if it is too small for that.
std::shared_ptr<const Tensor> unpackedRows(std::shared_ptr<const Tensor> packed, const ElementType& element,
                                           std::int64_t rows, std::int64_t length) {
  if (packed == nullptr || packed->elementSize() != 1 || packed->count % rows != 0) return nullptr;
  const std::int64_t rowBytes = packed->count / rows;
  const int bits = element.bits;
  if (length > rowBytes * kBitsInByte / bits) return nullptr;
  const auto open = [packed = std::move(packed), rowBytes, length, bits]() -> TensorCursor {
    return [next = packed->open(), rowBytes, length, bits, row = std::string(), at = length](
               std::size_t count, std::string& bytes) mutable -> absl::Status {
      bytes.resize(count);
      for (char& byte : bytes) {
        if (at == length) OPDIFF_RETURN_IF_ERROR(next(rowBytes, row));
        const std::int64_t bit = (at = at % length + 1) * bits - bits;
        byte = static_cast<char>(static_cast<unsigned char>(row[bit / kBitsInByte]) >> bit % kBitsInByte &
                                 ((1 << bits) - 1));
      }
      return absl::OkStatus();
    };
  };
  return std::make_shared<const Tensor>(Tensor{.element = &element, .count = rows * length, .open = open});
}

// A matrix of bytes with a row of blocks for each of `rows`. Without zero points, the middle of the range is zero.
void unpackBlocks(const Module& module, NodeId node, NodeId weight, std::array<std::int64_t, 2> sizes,
                  OperandCoding& coding) {
  const auto [rows, length] = sizes;
  const std::int64_t block = integerSetting(module, node, "block_size", 0);
  const std::int64_t bits = integerSetting(module, node, "bits", 4);
  coding.element = findElementType("u" + std::to_string(bits));
  if (weight == kNone || !coding.quantisation || coding.element == nullptr || bits > kBitsInByte) return;
  Quantisation& quantisation = *coding.quantisation;
  if (rows > 0 && length > 0 && block > 0)
    coding.unpacked = unpackedRows(elementsOfConstant(module, weight), *coding.element, rows, length);
  if (coding.unpacked == nullptr) {
    quantisation.scales = nullptr;
    return;
  }
  coding.dimensions = {rows, length};
  quantisation.axis = 1;
  quantisation.blockSize = block;
  if (quantisation.zeroPoints == nullptr) {
    quantisation.zeroPoints = tensorInMemory(*coding.element, 1, std::string(1, static_cast<char>(1 << (bits - 1))));
  } else if (quantisation.zeroPoints->elementSize() == 1) {
    quantisation.zeroPoints = unpackedRows(quantisation.zeroPoints, *coding.element, rows, (length - 1) / block + 1);
    if (quantisation.zeroPoints == nullptr) quantisation.scales = nullptr;
  }
}

void describeBlockTable(const Module& module, NodeId node, NodeId table, OperandCoding& coding) {
  if (!coding.quantisation) return;
  coding.quantisation->axis = integerSetting(module, node, "quantize_axis", 1);
  coding.quantisation->blockSize = integerSetting(module, node, "block_size", 0);
  const Type* type = table == kNone ? nullptr : module.typeOf({table});
  if (type == nullptr || type->element != "u8") return;
  const std::vector<std::int64_t> sizes = dimensionsOf(*type).value_or(std::vector<std::int64_t>());
  const std::int64_t perByte = kBitsInByte / std::clamp<std::int64_t>(integerSetting(module, node, "bits", 4), 1, 8);
  unpackBlocks(module, node, table,
               sizes.size() == 2 ? std::array{sizes[0], sizes[1] * perByte} : std::array<std::int64_t, 2>{}, coding);
}

OperandCoding codingOfIntegerOp(const Module& module, NodeId node, const IntegerOp& known, const CodedInput& operand) {
  const bool isUnscaled = operand.scale == kNoInput;
  if (isUnscaled && operand.zeroPoint == kNoInput) {
    // Its kernel quantises the input.
    return {.element = operand.value == 0 && known.op.starts_with("Dynamic") ? findElementType("u8") : nullptr};
  }
  OperandCoding coding = codingByInputs(
      module, isUnscaled ? scaleAfterProduct(module, node, operand.value) : sourceAt(module, node, operand.scale),
      sourceAt(module, node, operand.zeroPoint), known.axis);
  if (coding.element == nullptr) coding.element = elementOfSource(module, node, operand.value);
  const NodeId weight = constantBehind(module, {sourceAt(module, node, operand.value)});
  if (known.op == "GatherBlockQuantized") describeBlockTable(module, node, weight, coding);
  if (known.op == "MatMulNBits") {
    unpackBlocks(module, node, weight, {integerSetting(module, node, "N", 0), integerSetting(module, node, "K", 0)},
                 coding);
    // Its blocks are not runs of neighbours.
    if (coding.quantisation && sourceAt(module, node, 4) != kNone) coding.quantisation->scales = nullptr;
  }
  coding.isTransposed = known.op == "MatMulNBits" || known.op == "DynamicQuantizeLSTM";
  return coding;
}

OperandCoding codingAtOp(const Module& module, NodeId node, std::int32_t slot) {
  OperandCoding coding;
  if (const IntegerOp* known = integerOpOf(module, node)) {
    for (const CodedInput& operand : known->operands) {
      const Edge* edge = operand.value == kNoInput ? nullptr : inputAt(module, node, operand.value);
      if (edge != nullptr && edge->slot == slot) coding = codingOfIntegerOp(module, node, *known, operand);
    }
  }
  if (integerSetting(module, node, slot == 0 ? "transA" : "transB", 0) != 0) {
    coding.isTransposed = true;
    if (coding.quantisation) coding.quantisation->axis = 0;
  }
  return coding;
}

// Only the rows that are looked up are dequantised, by whatever reads them.
OperandCoding codingOfTable(const Module& module, NodeId gather) {
  const ElementType* element = elementOfSource(module, gather, 0);
  if (element == nullptr || element->kind == ElementType::Kind::kFloat) return {};
  for (const EdgeId id : module.outputs(gather)) {
    const Edge& edge = module.edge(id);
    if (opWithoutVendor(module, edge.consumer) == "DequantizeLinear")
      return codingOfLinearWrapper(module, edge.consumer);
    if (integerOpOf(module, edge.consumer) != nullptr)
      return {.quantisation = codingAtOp(module, edge.consumer, edge.slot).quantisation};
  }
  return {};
}

OperandCoding codingOfOnnxOperand(const Module& module, NodeId node, std::int32_t slot) {
  const std::string_view op = opWithoutVendor(module, node);
  if (op == "QuantizeLinear" || op == "DequantizeLinear") return codingOfLinearWrapper(module, node);
  if (op == "Cast") return {.element = elementSetting(module, node, "to")};
  return op == "Gather" && slot == 0 ? codingOfTable(module, node) : codingAtOp(module, node, slot);
}

bool isOnnxClamp(const Module& module, NodeId node) {
  return module.node(node).op == "Relu" || module.node(node).op == "Clip";
}

}  // namespace

const QuantisationRules kQuantisationRules{wrapperOfOnnxOp, floatFormOfOnnxOp, codingOfOnnxOperand, isOnnxClamp};

}  // namespace opdiff::onnx
