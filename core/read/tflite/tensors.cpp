#include "core/read/tflite/tensors.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/quantised_type.h"
#include "core/read/stored_tensor.h"
#include "core/read/string_constant.h"
#include "core/read/tflite/elements.h"

namespace opdiff::tflite {
namespace {

// By number.
constexpr auto kElementNames = std::to_array<std::string_view>(
    {"f32", "f16",      "s32",     "u8",  "s64", "string", "pred", "s16", "c64", "s8",       "f64",   "c128",
     "u64", "resource", "variant", "u32", "u16", "s4",     "bf16", "s2",  "u4",  "f8e4m3fn", "f8e5m2"});

std::string sizesText(const std::vector<std::int64_t>& sizes) {
  const auto format = [](std::string* text, std::int64_t size) { *text += size == -1 ? "?" : std::to_string(size); };
  return "[" + absl::StrJoin(sizes, ",", format) + "]";
}

template <typename Number>
std::string numbersText(std::string_view element, const flatbuffers::Vector<Number>* list) {
  return constantText(*findElementType(element), flatbuffers::VectorLength(list), bytesOf(list)).value;
}

// The width that they are written in means nothing. Nothing for a width that the schema lacks.
std::optional<std::string> indicesText(schema::SparseIndexVector kind, const void* table) {
  using enum schema::SparseIndexVector;
  std::vector<std::int64_t> indices;
  if (table == nullptr || kind == NONE) return "none";
  switch (kind) {
    case Int32Vector: indices = numbersOf(static_cast<const schema::Int32Vector*>(table)->values()); break;
    case Uint16Vector: indices = numbersOf(static_cast<const schema::Uint16Vector*>(table)->values()); break;
    case Uint8Vector: indices = numbersOf(static_cast<const schema::Uint8Vector*>(table)->values()); break;
    default: return std::nullopt;
  }
  const std::string_view bytes(reinterpret_cast<const char*>(indices.data()), indices.size() * sizeof(std::int64_t));
  return absl::StrFormat("%d × ", indices.size()) +
         constantText(*findElementType("s64"), std::ssize(indices), bytes).value;
}

}  // namespace

std::string elementNameOf(schema::TensorType type) {
  const auto number = static_cast<std::uint8_t>(type);
  return number < kElementNames.size() ? std::string(kElementNames[number]) : "type_" + std::to_string(number);
}

absl::StatusOr<TensorFacts> TensorReader::read(const schema::SubGraph& graph, const schema::Tensor& tensor,
                                               bool isResult) {
  static const reflection::Object& kTensor = tableNamed("Tensor");
  TensorFacts facts;
  std::vector<Attribute>& attributes = facts.attributes;
  facts.type = storedType(tensor, isResult, attributes);
  OPDIFF_RETURN_IF_ERROR(addValue(tensor, facts));
  if (tensor.quantization() != nullptr) OPDIFF_RETURN_IF_ERROR(addQuantisation(graph, *tensor.quantization(), facts));
  if (tensor.sparsity() != nullptr) addSparsity(*tensor.sparsity(), attributes);
  if (tensor.is_variable()) attributes.push_back(builder_.attribute("is_variable", "true"));
  std::vector<std::string> members;
  for (const schema::VariantSubType* member : itemsOf(tensor.variant_tensors())) {
    const std::vector<std::int64_t> sizes = numbersOf(member->shape());
    members.push_back(elementNameOf(member->type()) + (member->has_rank() || !sizes.empty() ? sizesText(sizes) : ""));
    file_.noteUnknownFields(member, &tableNamed("VariantSubType"), "variant_tensors.", builder_, attributes);
  }
  if (!members.empty()) attributes.push_back(builder_.attribute("variant_tensors", absl::StrJoin(members, ", ")));
  file_.noteUnknownFields(&tensor, &kTensor, "tensor.", builder_, attributes);
  return facts;
}

const Type* TensorReader::storedType(const schema::Tensor& tensor, bool isResult, std::vector<Attribute>& attributes) {
  const std::string element = elementNameOf(tensor.type());
  const std::vector<std::int64_t> allocated = numbersOf(tensor.shape());
  std::vector<std::int64_t> sizes = numbersOf(tensor.shape_signature());
  if (sizes.empty()) sizes = allocated;
  // The runtime starts with these sizes, which as a rule are 1 where they are dynamic.
  const auto isUsual = [](std::int64_t start, std::int64_t size) {
    return start == size || (start == 1 && size == -1);
  };
  if (!std::ranges::equal(allocated, sizes, isUsual))
    attributes.push_back(builder_.attribute("shape", sizesText(allocated)));
  // Old files never say that a tensor has a rank. One that no operator makes starts as a scalar in any case.
  if (sizes.empty() && isResult && !tensor.has_rank()) return builder_.arrayType(element, "", "", std::nullopt);
  return builder_.arrayType(element, sizesText(sizes), "", arrayBytes(element, sizes));
}

absl::Status TensorReader::addValue(const schema::Tensor& tensor, TensorFacts& facts) {
  if (tensor.external_buffer() != 0) {
    facts.isConstant = true;
    facts.attributes.push_back(storedAttribute(
        builder_, "value", "constant",
        absl::NotFoundError("it lies in an external buffer; convert the model with its weights inside the file")));
    return absl::OkStatus();
  }
  OPDIFF_ASSIGN_OR_RETURN(const ConstantText value, valueOf(tensor));
  if (value.value.empty()) return absl::OkStatus();
  facts.isConstant = true;
  facts.preview = builder_.intern(value.preview);
  facts.attributes.push_back(storedAttribute(builder_, "value", "weight", value));
  const schema::Buffer* buffer = file_.model().buffers()->Get(tensor.buffer());
  static const reflection::Object& kBuffer = tableNamed("Buffer");
  file_.noteUnknownFields(buffer, &kBuffer, "buffer.", builder_, facts.attributes);
  return absl::OkStatus();
}

// Empty if its buffer is.
absl::StatusOr<ConstantText> TensorReader::valueOf(const schema::Tensor& tensor) {
  // A sparse tensor has as many elements as its buffer holds.
  const std::optional<std::int64_t> count =
      tensor.sparsity() != nullptr ? std::nullopt : elementCount(numbersOf(tensor.shape()));
  const std::tuple key(tensor.buffer(), tensor.type(), count.value_or(-1));
  if (const auto found = values_.find(key); found != values_.end()) return found->second;
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes data, file_.buffer(tensor.buffer(), &tensor));
  if (data.size() == 0) return ConstantText();
  OPDIFF_ASSIGN_OR_RETURN(ConstantText value,
                          describeElements(data, elementNameOf(tensor.type()), count, file_.source()));
  return values_[key] = std::move(value);
}

absl::Status TensorReader::addQuantisation(const schema::SubGraph& graph, const schema::QuantizationParameters& from,
                                           TensorFacts& facts) {
  static const reflection::Object& kParameters = tableNamed("QuantizationParameters");
  std::vector<Attribute>& attributes = facts.attributes;
  facts.type = quantisedType(builder_, *facts.type,
                             {.scales = {findElementType("f32"), bytesOf(from.scale())},
                              .zeroPoints = {findElementType("s64"), bytesOf(from.zero_point())},
                              .axis = from.quantized_dimension()});
  // What calibration saw. The runtime goes by the scales.
  for (const auto& [key, list] : {std::pair("quantization.min", from.min()), {"quantization.max", from.max()}}) {
    if (flatbuffers::VectorLength(list) > 0)
      attributes.push_back(builder_.attribute(key, numbersText("f32", list), Facet::kMetadata));
  }
  file_.noteUnknownFields(&from, &kParameters, "quantization.", builder_, attributes);

  const auto noteUnknownDetails = [&](std::string_view type) {
    file_.noteUnknownFields(from.details(), &tableNamed(type), "quantization.details.", builder_, attributes);
  };
  if (const auto* custom = from.details_as_CustomQuantization()) {
    noteUnknownDetails("CustomQuantization");
    attributes.push_back(builder_.attribute("quantization.custom", stringText(bytesOf(custom->custom()))));
  } else if (const auto* blocks = from.details_as_BlockwiseQuantization()) {
    noteUnknownDetails("BlockwiseQuantization");
    attributes.push_back(builder_.attribute("quantization.dimension", std::to_string(from.quantized_dimension())));
    // The blocks run along a weight's rows.
    return addBlocks(graph, *blocks, -1, facts);
  } else if (const auto* axes = from.details_as_MultiAxisQuantization()) {
    noteUnknownDetails("MultiAxisQuantization");
    attributes.push_back(
        builder_.attribute("quantization.dimensions", sizesText(numbersOf(axes->quantized_dimensions()))));
    return addBlocks(graph, *axes, std::nullopt, facts);
  } else if (from.details() != nullptr && from.details_type() != schema::QuantizationDetails::NONE) {
    attributes.push_back(unknownAttribute(builder_, "quantization.details"));
  }
  return absl::OkStatus();
}

// The scales and zero points are tensors of their own, which no operator reads. With an axis they join the type, if
// they are plain numbers.
template <typename Blocks>
absl::Status TensorReader::addBlocks(const schema::SubGraph& graph, const Blocks& blocks,
                                     std::optional<std::int64_t> axis, TensorFacts& facts) {
  facts.attributes.push_back(builder_.attribute("quantization.block_size", std::to_string(blocks.block_size())));
  std::array<std::string, 2> bytes;
  std::array<const ElementType*, 2> types{};
  const std::array indices{blocks.scales(), blocks.zero_points()};
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] == -1) continue;
    OPDIFF_ASSIGN_OR_RETURN(const schema::Tensor* tensor, file_.at(graph.tensors(), indices[i], "tensor", &blocks));
    const std::string key = i == 0 ? "quantization.scales" : "quantization.zero_points";
    TensorFacts part{.type = storedType(*tensor, false, facts.attributes)};
    OPDIFF_RETURN_IF_ERROR(addValue(*tensor, part));
    facts.attributes.push_back(builder_.attribute(key + ".type", part.type->text.view()));
    if (!part.isConstant) facts.attributes.push_back(unknownAttribute(builder_, key));
    for (Attribute attribute : part.attributes) {
      attribute.key = builder_.intern(key + "." + attribute.key.str());
      attribute.facet = Facet::kMeaning;
      facts.attributes.push_back(attribute);
    }
    OPDIFF_ASSIGN_OR_RETURN(const StoredBytes data, file_.buffer(tensor->buffer(), tensor));
    types[i] = findElementType(part.type->element.view());
    if (types[i] == nullptr || types[i]->bits < 8) axis.reset();
    if (axis) OPDIFF_RETURN_IF_ERROR(data.read(0, data.size(), bytes[i]));
  }
  if (axis && blocks.block_size() > 0) {
    facts.type =
        quantisedType(builder_, *facts.type, {{types[0], bytes[0]}, {types[1], bytes[1]}, *axis, blocks.block_size()});
  }
  return absl::OkStatus();
}

void TensorReader::addSparsity(const schema::SparsityParameters& sparsity, std::vector<Attribute>& attributes) {
  attributes.push_back(
      builder_.attribute("sparsity.traversal_order", sizesText(numbersOf(sparsity.traversal_order()))));
  attributes.push_back(builder_.attribute("sparsity.block_map", sizesText(numbersOf(sparsity.block_map()))));
  file_.noteUnknownFields(&sparsity, &tableNamed("SparsityParameters"), "sparsity.", builder_, attributes);
  const std::vector<const schema::DimensionMetadata*> dimensions = itemsOf(sparsity.dim_metadata());
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    const schema::DimensionMetadata& dimension = *dimensions[i];
    const std::string key = "sparsity.dimension " + std::to_string(i);
    file_.noteUnknownFields(&dimension, &tableNamed("DimensionMetadata"), key + ".", builder_, attributes);
    const std::optional<std::string> segments =
        indicesText(dimension.array_segments_type(), dimension.array_segments());
    const std::optional<std::string> indices = indicesText(dimension.array_indices_type(), dimension.array_indices());
    if (dimension.format() == schema::DimensionType::DENSE) {
      attributes.push_back(builder_.attribute(key, "dense, " + std::to_string(dimension.dense_size())));
    } else if (dimension.format() == schema::DimensionType::SPARSE_CSR && segments && indices) {
      attributes.push_back(builder_.attribute(key, "segments " + *segments + ", indices " + *indices));
    } else {
      attributes.push_back(unknownAttribute(builder_, key));
    }
  }
}

}  // namespace opdiff::tflite
