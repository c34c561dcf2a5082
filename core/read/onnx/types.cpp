#include "core/read/onnx/types.h"

#include <absl/container/inlined_vector.h>
#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/graph/element_type.h"
#include "core/read/onnx/onnx.pb.h"
#include "core/read/string_constant.h"

namespace opdiff::onnx {
namespace {

constexpr std::size_t kLongestSymbol = 40;

// By their numbers in TensorProto.DataType.
constexpr auto kElementNames = std::to_array<std::string_view>(
    {"",           "f32",    "u8",         "s8",  "u16", "s16",      "s32",       "s64",  "string",
     "pred",       "f16",    "f64",        "u32", "u64", "c64",      "c128",      "bf16", "f8e4m3fn",
     "f8e4m3fnuz", "f8e5m2", "f8e5m2fnuz", "u4",  "s4",  "f4e2m1fn", "f8e8m0fnu", "u2",   "s2"});

// Empty if it has none. Shape inference makes up a new one for each size that it does not know.
std::string symbolOf(const Dimension& dimension) {
  const std::string_view name = dimension.dim_param();
  if (name.empty() || name == "?" || name.starts_with("unk__")) return {};
  const bool isPlain = (absl::ascii_isalpha(name.front()) || name.front() == '_') && name.size() <= kLongestSymbol &&
                       name.find_first_of(",[]{}<>") == std::string_view::npos;
  return isPlain ? printable(name) : stringText(shortened(name, kLongestSymbol));
}

std::string sizeText(std::int64_t size) { return size < 0 ? "?" : std::to_string(size); }

const Type* convertTensorType(ModuleBuilder& builder, const TensorType& type) {
  if (!type.has_shape()) return builder.arrayType(elementName(type.elem_type()), "", "", std::nullopt);
  absl::InlinedVector<std::int64_t, 8> sizes;
  for (const Dimension& dimension : type.shape().dim())
    sizes.push_back(dimension.has_dim_value() ? dimension.dim_value() : -1);
  const Type* plain = tensorType(builder, type.elem_type(), sizes);
  if (std::ranges::none_of(type.shape().dim(), &Dimension::has_dim_param)) return plain;
  std::string named = "[";
  for (int i = 0; i < type.shape().dim_size(); ++i) {
    const std::string symbol = symbolOf(type.shape().dim(i));
    named.append(i == 0 ? "" : ",").append(symbol.empty() ? sizeText(sizes[i]) : symbol);
  }
  return builder.namedType(*plain, named += ']');
}

}  // namespace

std::string elementName(std::int64_t dataType) {
  if (dataType >= 0 && dataType < std::ssize(kElementNames)) return std::string(kElementNames[dataType]);
  return "type" + std::to_string(dataType);
}

std::optional<std::int64_t> packedSize(std::int32_t dataType, std::span<const std::int64_t> dimensions) {
  const std::string name = elementName(dataType);
  const std::optional<std::int64_t> bytes = arrayBytes(name, dimensions);
  if (!bytes) return std::nullopt;
  const int bits = findElementType(name)->bits;
  return bits >= 8 ? *bytes : *bytes / (8 / bits) + (*bytes % (8 / bits) == 0 ? 0 : 1);
}

const Type* tensorType(ModuleBuilder& builder, std::int32_t dataType, std::span<const std::int64_t> dimensions) {
  std::string text = "[";
  for (const std::int64_t size : dimensions) text.append(text.size() > 1 ? "," : "").append(sizeText(size));
  return builder.arrayType(elementName(dataType), text += ']', "", packedSize(dataType, dimensions));
}

// Recurses as deep as the types nest, which the parser has bounded.
const Type* convertType(ModuleBuilder& builder, const TypeProto& type) {
  std::string text;
  switch (type.value_case()) {
    case TypeProto::kTensorType: return convertTensorType(builder, type.tensor_type());
    case TypeProto::kSparseTensorType:
      text = absl::StrFormat("sparse<%s>", plainText(convertTensorType(builder, type.sparse_tensor_type())));
      break;
    case TypeProto::kSequenceType:
      text = absl::StrFormat("sequence<%s>", plainText(convertType(builder, type.sequence_type().elem_type())));
      break;
    case TypeProto::kOptionalType:
      text = absl::StrFormat("optional<%s>", plainText(convertType(builder, type.optional_type().elem_type())));
      break;
    case TypeProto::kMapType:
      text = absl::StrFormat("map<%s, %s>", elementName(type.map_type().key_type()),
                             plainText(convertType(builder, type.map_type().value_type())));
      break;
    case TypeProto::kOpaqueType:
      text = absl::StrFormat("opaque<%s, %s>", type.opaque_type().domain(), type.opaque_type().name());
      break;
    default: return nullptr;
  }
  return builder.arrayType(text, "", "", std::nullopt);
}

std::string plainText(const Type* type) {
  return type == nullptr ? "?" : (type->element.empty() ? "?" : type->element.str()) + type->dimensions.str();
}

std::optional<std::vector<std::int64_t>> sizesOf(const Type* type) {
  if (type == nullptr || !type->isShaped()) return std::nullopt;
  std::vector<std::int64_t> sizes;
  for (const absl::string_view size :
       absl::StrSplit(toAbsl(type->dimensions.view()), absl::ByAnyChar("[,]"), absl::SkipEmpty())) {
    if (!absl::SimpleAtoi(size, &sizes.emplace_back())) sizes.back() = -1;
  }
  return sizes;
}

}  // namespace opdiff::onnx
