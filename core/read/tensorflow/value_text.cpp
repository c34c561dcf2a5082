#include "core/read/tensorflow/value_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <span>
#include <vector>

#include "core/base/text.h"
#include "core/graph/element_type.h"
#include "core/read/file_in_hand.h"
#include "core/read/proto_scanner.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/graph_def.pb.h"

namespace opdiff::tf {
namespace {

// Appends each item's text and a comma.
template <typename Items, typename ToText>
void appendEach(std::string& text, const Items& items, ToText toText) {
  for (const auto& item : items) text.append(toText(item)).push_back(',');
}

// Puts `bracket` in place of the comma that appendEach left.
std::string closed(std::string text, char bracket) {
  if (text.ends_with(',')) text.pop_back();
  text.push_back(bracket);
  return text;
}

std::string integerText(std::int64_t number) { return std::to_string(number); }
std::string truthText(bool truth) { return truth ? "true" : "false"; }

std::string numberText(float number) {
  static const ElementType& single = *findElementType("f32");
  return std::isnan(number) ? "nan" : floatText(single.format, std::bit_cast<std::uint32_t>(number));
}

std::string shapeText(const TensorShapeProto& shape) { return shape.unknown_rank() ? "?" : dimensionsText(shape); }
std::string tensorValueText(const TensorProto& tensor) { return tensorText(tensor).value; }
std::string functionText(const FunctionReference& function) { return "@" + function.name() + bindingsText(function); }

std::string listText(const ListValue& list) {
  std::string text = "[";
  appendEach(text, list.s(), stringText);
  appendEach(text, list.i(), integerText);
  appendEach(text, list.f(), numberText);
  appendEach(text, list.b(), truthText);
  appendEach(text, list.type(), dataTypeName);
  appendEach(text, list.shape(), shapeText);
  appendEach(text, list.tensor(), tensorValueText);
  appendEach(text, list.func(), functionText);
  return closed(std::move(text), ']');
}

// Each number takes its low `size` bytes, since small types are listed as 32-bit integers.
template <typename Number>
void appendBytes(std::string& bytes, const google::protobuf::RepeatedField<Number>& numbers,
                 std::size_t size = sizeof(Number)) {
  static_assert(std::endian::native == std::endian::little);
  for (const Number& number : numbers) {
    bytes.append(reinterpret_cast<const char*>(&number), std::min(size, sizeof(Number)));
  }
}

// TensorFlow reads only the list that belongs to the tensor's type.
std::string listedBytes(const TensorProto& tensor, const ElementType& type) {
  std::string bytes;
  switch (tensor.dtype()) {
    case DT_FLOAT: appendBytes(bytes, tensor.float_val()); break;
    case DT_DOUBLE: appendBytes(bytes, tensor.double_val()); break;
    case DT_COMPLEX64: appendBytes(bytes, tensor.scomplex_val()); break;
    case DT_COMPLEX128: appendBytes(bytes, tensor.dcomplex_val()); break;
    case DT_BOOL: appendBytes(bytes, tensor.bool_val()); break;
    case DT_INT64: appendBytes(bytes, tensor.int64_val()); break;
    case DT_UINT32: appendBytes(bytes, tensor.uint32_val()); break;
    case DT_UINT64: appendBytes(bytes, tensor.uint64_val()); break;
    case DT_HALF:
    case DT_BFLOAT16: appendBytes(bytes, tensor.half_val(), type.size()); break;
    case DT_FLOAT8_E5M2:
    case DT_FLOAT8_E4M3FN:
    case DT_FLOAT8_E4M3FNUZ:
    case DT_FLOAT8_E4M3B11FNUZ:
    case DT_FLOAT8_E5M2FNUZ: return tensor.float8_val();
    default: appendBytes(bytes, tensor.int_val(), type.size());
  }
  return bytes;
}

std::optional<std::int64_t> countOf(const TensorProto& tensor) {
  std::vector<std::int64_t> sizes;
  for (const TensorShapeProto::Dim& dimension : tensor.tensor_shape().dim()) sizes.push_back(dimension.size());
  return elementCount(sizes);
}

bool fills(std::string_view content, const ElementType& type, std::int64_t count) {
  return content.size() % type.size() == 0 && std::cmp_equal(content.size() / type.size(), count);
}

std::string_view tensorContent(const TensorProto& tensor) { return FileInHand::resolve(tensor.tensor_content()); }

ConstantText numbersText(const TensorProto& tensor, const ElementType& type, std::int64_t count) {
  const std::string_view content = tensorContent(tensor);
  if (content.empty()) return constantText(type, count, listedBytes(tensor, type));
  return fills(content, type, count) ? constantText(type, count, content) : opaqueText(content);
}

// As one block, strings are all their lengths as varints and then all their bytes.
std::optional<std::vector<std::string_view>> unpackStrings(std::string_view content, std::int64_t count) {
  std::vector<std::uint64_t> lengths;
  while (std::cmp_less(lengths.size(), count)) {
    const std::optional<std::uint64_t> length = takeVarint(content);
    if (!length) return std::nullopt;
    lengths.push_back(*length);
  }
  std::vector<std::string_view> strings;
  for (const std::uint64_t length : lengths) {
    if (length > content.size()) return std::nullopt;
    strings.push_back(content.substr(0, length));
    content.remove_prefix(length);
  }
  return content.empty() ? std::optional(strings) : std::nullopt;
}

ConstantText elementsText(const TensorProto& tensor, std::string_view typeName) {
  const std::optional<std::int64_t> count = countOf(tensor);
  const ElementType* type = findElementType(storageName(typeName));
  if (count && type != nullptr) return numbersText(tensor, *type, *count);
  if (count && tensor.dtype() == DT_STRING) {
    if (tensor.tensor_content().empty()) {
      return stringsText({tensor.string_val().begin(), tensor.string_val().end()}, *count);
    }
    if (auto strings = unpackStrings(tensorContent(tensor), *count)) return stringsText(*std::move(strings), *count);
  }
  TensorProto whole = tensor;
  whole.set_tensor_content(std::string(tensorContent(tensor)));
  return opaqueText(whole.SerializeAsString());
}

}  // namespace

std::string valueText(const AttrValue& value) {
  std::string text;
  if (value.has_type()) text += dataTypeName(value.type());
  if (value.has_list()) text += listText(value.list());
  if (value.has_s()) text += stringText(value.s());
  if (value.has_i()) text += integerText(value.i());
  if (value.has_f()) text += numberText(value.f());
  if (value.has_b()) text += truthText(value.b());
  if (value.has_shape()) text += shapeText(value.shape());
  if (value.has_tensor()) text += tensorValueText(value.tensor());
  if (value.has_placeholder()) text += "$" + value.placeholder();
  if (value.has_func()) text += functionText(value.func());
  if (text.empty()) text = "unset";
  return text;
}

std::string dimensionsText(const TensorShapeProto& shape) {
  if (shape.unknown_rank()) return {};
  std::string text = "[";
  appendEach(text, shape.dim(), [](const TensorShapeProto::Dim& dimension) {
    return dimension.size() < 0 ? "?" : integerText(dimension.size());
  });
  return closed(std::move(text), ']');
}

ConstantText tensorText(const TensorProto& tensor) {
  const std::string typeName = dataTypeName(tensor.dtype());
  ConstantText text = elementsText(tensor, typeName);
  text.value = typeName + dimensionsText(tensor.tensor_shape()) + ' ' + text.value;
  return text;
}

bool isStripped(const TensorProto& tensor) {
  const std::string_view content = tensorContent(tensor);
  if (content.empty()) return false;
  // The note of the widely copied strip_consts, which by chance may be as long as the values.
  if (content.starts_with("<stripped ") && content.ends_with(" bytes>")) return true;
  const std::optional<std::int64_t> count = countOf(tensor);
  if (!count) return false;
  if (tensor.dtype() == DT_STRING) return !unpackStrings(content, *count);
  const ElementType* type = findElementType(storageName(dataTypeName(tensor.dtype())));
  return type != nullptr && !fills(content, *type, *count);
}

std::string bindingsText(const FunctionReference& function) {
  if (function.attr().empty()) return {};
  std::map<std::string, const AttrValue*> sorted;
  for (const AttrEntry& entry : function.attr()) sorted[entry.key()] = &entry.value();
  std::string text = "(";
  appendEach(text, sorted, [](const auto& binding) { return binding.first + '=' + valueText(*binding.second); });
  return closed(std::move(text), ')');
}

std::string fullTypeText(const FullTypeDef& type) {
  constexpr std::string_view kPrefix = "TFT_";
  std::string text = FullTypeId_IsValid(type.type_id())
                         ? absl::AsciiStrToLower(FullTypeId_Name(type.type_id()).substr(kPrefix.size()))
                         : "type#" + integerText(type.type_id());
  if (type.has_s()) text += ' ' + stringText(type.s());
  if (type.has_i()) text += ' ' + integerText(type.i());
  if (type.args().empty()) return text;
  text += '<';
  appendEach(text, type.args(), fullTypeText);
  return closed(std::move(text), '>');
}

}  // namespace opdiff::tf
