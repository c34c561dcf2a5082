#include "core/read/onnx/tensors.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <utility>
#include <vector>

#include "core/base/allowance.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/file_in_hand.h"
#include "core/read/onnx/types.h"
#include "core/read/stored_tensor.h"
#include "core/read/string_constant.h"

namespace opdiff::onnx {
namespace {

static_assert(std::endian::native == std::endian::little);

// A sparse tensor is made dense if that takes no more than so many elements for each that it lists, and so many more.
constexpr std::int64_t kMostDensePerListed = 32;
constexpr std::int64_t kFreeDenseElements = 256;

absl::Status misfit() {
  return absl::DataLossError("its data was stripped, or does not fit its type and shape; export the model again");
}

template <typename Tensor>
std::span<const std::int64_t> dimensionsOf(const Tensor& tensor) {
  return {tensor.dims().empty() ? nullptr : tensor.dims().data(), static_cast<std::size_t>(tensor.dims_size())};
}

bool isExternal(const TensorProto& tensor) { return tensor.data_location() == TensorProto::EXTERNAL; }

template <typename Number>
std::string lowBytes(const google::protobuf::RepeatedField<Number>& numbers, std::size_t size) {
  std::string bytes;
  bytes.reserve(numbers.size() * size);
  for (const Number& number : numbers) bytes.append(reinterpret_cast<const char*>(&number), size);
  return bytes;
}

// As raw_data would hold them. Only the list that belongs to the type is read. The result may lie in `narrowed`.
std::string_view inlineBytes(const TensorProto& tensor, const ElementType& type, std::string& narrowed) {
  if (!tensor.raw_data().empty()) return FileInHand::resolve(tensor.raw_data());
  if (type.name == "f32" || type.name == "c64") return FileInHand::resolve(bytesOf(tensor.float_data()));
  if (type.name == "f64" || type.name == "c128") return FileInHand::resolve(bytesOf(tensor.double_data()));
  if (type.name == "s64") return bytesOf(tensor.int64_data());
  if (type.name == "u64" || type.name == "u32") return narrowed = lowBytes(tensor.uint64_data(), type.size());
  if (type.kind != ElementType::Kind::kPred) return narrowed = lowBytes(tensor.int32_data(), type.size());
  for (const std::int32_t truth : tensor.int32_data()) narrowed += static_cast<char>(truth != 0);
  return narrowed;
}

// To be read a block at a time.
absl::StatusOr<Tensor> openNumbers(const TensorProto& tensor, const ElementType& type, Draft& draft) {
  const std::optional<std::int64_t> count = elementCount(dimensionsOf(tensor));
  const std::optional<std::int64_t> size = packedSize(tensor.data_type(), dimensionsOf(tensor));
  if (!count || !size) return misfit();
  std::string narrowed;
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes bytes,
                          isExternal(tensor) ? draft.files.bytesOf(tensor, *size)
                                             : keptBytes(draft.source.name, inlineBytes(tensor, type, narrowed)));
  if (std::cmp_not_equal(bytes.size(), *size)) return misfit();
  return type.bits < 8 ? packedNumbers(bytes, type, *count) : storedNumbers(bytes, type, *count);
}

// Of a type that is newer than this reader.
absl::StatusOr<ConstantText> bytesText(const TensorProto& tensor, Draft& draft) {
  if (!isExternal(tensor) && tensor.raw_data().empty())
    return absl::UnimplementedError("its element type is unknown; update opdiff, or save the model with raw data");
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes bytes,
                          isExternal(tensor) ? draft.files.bytesOf(tensor, std::nullopt)
                                             : keptBytes(draft.source.name, FileInHand::resolve(tensor.raw_data())));
  return describeStored(storedBinary(bytes), draft.source);
}

absl::StatusOr<ConstantText> elementsText(const TensorProto& tensor, const Type& declared, Draft& draft) {
  const std::optional<std::int64_t> count = elementCount(dimensionsOf(tensor));
  if (!count || tensor.has_segment()) return misfit();
  if (tensor.data_type() == kStringType) {
    if (*count != tensor.string_data_size()) return misfit();
    return stringsText({tensor.string_data().begin(), tensor.string_data().end()}, *count);
  }
  const ElementType* type = findElementType(declared.element.view());
  if (type == nullptr) return bytesText(tensor, draft);
  if (isExternal(tensor) || type->bits < 8) {
    OPDIFF_ASSIGN_OR_RETURN(Tensor stored, openNumbers(tensor, *type, draft));
    return describeStored(std::move(stored), draft.source);
  }
  std::string narrowed;
  const std::string_view bytes = inlineBytes(tensor, *type, narrowed);
  if (std::ssize(bytes) != declared.bytes) return misfit();
  return constantText(*type, *count, bytes);
}

// All of them at once.
absl::StatusOr<std::string> loadNumbers(const TensorProto& tensor, const ElementType& type, Draft& draft) {
  OPDIFF_ASSIGN_OR_RETURN(const Tensor stored, openNumbers(tensor, type, draft));
  std::string bytes;
  OPDIFF_RETURN_IF_ERROR(stored.open()(stored.count, bytes));
  return bytes;
}

// Into the dense tensor, whether the file gives those or coordinates.
absl::StatusOr<std::vector<std::int64_t>> flatOffsets(const SparseTensorProto& tensor, std::int64_t count,
                                                      Draft& draft) {
  const ElementType* type = findElementType(elementName(tensor.indices().data_type()));
  if (type == nullptr || type->kind != ElementType::Kind::kSigned) return misfit();
  OPDIFF_ASSIGN_OR_RETURN(const std::string bytes, loadNumbers(tensor.indices(), *type, draft));
  const bool isFlat = tensor.indices().dims_size() != 2;
  const std::span<const std::int64_t> extents = isFlat ? std::span(&std::as_const(count), 1) : dimensionsOf(tensor);
  if (extents.empty() || (!isFlat && tensor.indices().dims(1) != std::ssize(extents))) return misfit();
  std::vector<std::int64_t> offsets;
  for (std::size_t i = 0; i * type->size() < bytes.size(); ++i) {
    std::int64_t index = 0;
    std::memcpy(&index, bytes.data() + i * type->size(), type->size());
    const std::int64_t extent = extents[i % extents.size()];
    if (index < 0 || index >= extent) return misfit();
    if (i % extents.size() == 0) offsets.push_back(0);
    offsets.back() = offsets.back() * extent + index;
  }
  return offsets;
}

absl::StatusOr<ConstantText> sparseText(const SparseTensorProto& tensor, Draft& draft) {
  const std::optional<std::int64_t> count = elementCount(dimensionsOf(tensor));
  const std::optional<std::int64_t> listed = elementCount(dimensionsOf(tensor.values()));
  if (!count || !listed) return misfit();
  std::vector<std::int64_t> offsets;
  if (*listed > 0) {
    OPDIFF_ASSIGN_OR_RETURN(offsets, flatOffsets(tensor, *count, draft));
  }
  if (std::ssize(offsets) != *listed) return misfit();

  const ElementType* type = findElementType(elementName(tensor.values().data_type()));
  if (type == nullptr || *count > kFreeDenseElements + kMostDensePerListed * *listed) {
    OPDIFF_ASSIGN_OR_RETURN(ConstantText text, readTensor(tensor.values(), draft).text);
    Hash places = 0;
    for (const std::int64_t offset : offsets) places = mixHash(places, offset);
    return ConstantText{absl::StrFormat("%s at %s, hash %016x", text.value, counted(*listed, "place"), places),
                        "sparse " + text.preview};
  }
  OPDIFF_ASSIGN_OR_RETURN(const std::string values, loadNumbers(tensor.values(), *type, draft));
  const std::size_t size = type->size();
  if (!isExternal(tensor.values())) Allowance::spend(*count * size);
  std::string dense(*count * size, '\0');
  for (std::size_t i = 0; i < offsets.size(); ++i) dense.replace(offsets[i] * size, size, values, i * size, size);
  return constantText(*type, *count, dense);
}

TensorValue asWeight(TensorValue value) {
  if (!value.text.ok() || value.text->tensor == nullptr) return value;
  Tensor weight = *value.text->tensor;
  weight.kind = "weight";
  value.text->tensor = std::make_shared<const Tensor>(std::move(weight));
  return value;
}

}  // namespace

TensorValue readTensor(const TensorProto& tensor, Draft& draft) {
  const Type* type = tensorType(draft.builder, tensor.data_type(), dimensionsOf(tensor));
  return {type, elementsText(tensor, *type, draft)};
}

TensorValue readTensor(const SparseTensorProto& tensor, Draft& draft) {
  return {tensorType(draft.builder, tensor.values().data_type(), dimensionsOf(tensor)), sparseText(tensor, draft)};
}

TensorValue readWeight(const TensorProto& tensor, Draft& draft) {
  TensorValue value = readTensor(tensor, draft);
  const ElementType* type = findElementType(value.type->element.view());
  if (value.text.ok() && value.text->tensor == nullptr && type != nullptr && type->kind == ElementType::Kind::kFloat) {
    absl::StatusOr<Tensor> elements = openNumbers(tensor, *type, draft);
    if (elements.ok() && elements->count > 1) value.text->tensor = std::make_shared<const Tensor>(*std::move(elements));
  }
  return asWeight(std::move(value));
}

TensorValue readWeight(const SparseTensorProto& tensor, Draft& draft) { return asWeight(readTensor(tensor, draft)); }

}  // namespace opdiff::onnx
