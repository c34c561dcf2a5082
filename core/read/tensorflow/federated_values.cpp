#include "core/read/tensorflow/federated_values.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/graph/element_type.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tf {
namespace {

TensorShapeProto shapeOf(const google::protobuf::RepeatedField<std::int64_t>& sizes, bool isRankUnknown) {
  TensorShapeProto shape;
  for (const std::int64_t size : sizes) shape.add_dim()->set_size(size);
  shape.set_unknown_rank(isRankUnknown);
  return shape;
}

std::string dimensionsOf(const FederatedType::Tensor& tensor) {
  return dimensionsText(shapeOf(tensor.dims(), tensor.unknown_rank()));
}

// The parser has already bounded the depth.
std::string typeText(const FederatedType& type) {
  if (type.has_tensor()) return dataTypeName(type.tensor().dtype()) + dimensionsOf(type.tensor());
  if (type.has_function()) {
    return '(' + typeText(type.function().parameter()) + " -> " + typeText(type.function().result()) + ')';
  }
  if (type.has_struct_()) {
    const auto addMember = [](std::string* text, const FederatedType::Element& element) {
      *text += (element.name().empty() ? "" : element.name() + '=') + typeText(element.value());
    };
    return '<' + absl::StrJoin(type.struct_().element(), ",", addMember) + '>';
  }
  if (type.has_federated()) {
    const FederatedType::PlacementSpec& placement = type.federated().placement();
    const std::string member = typeText(type.federated().member());
    return (type.federated().all_equal() ? member : '{' + member + '}') + '@' + placement.value().uri() +
           placement.label().label();
  }
  if (type.has_sequence()) return typeText(type.sequence().element()) + '*';
  return type.has_placement() ? "placement" : type.abstract().label();
}

}  // namespace

const Type* federatedType(const FederatedType& type, ModuleBuilder& builder) {
  if (!type.has_tensor()) return builder.arrayType(typeText(type), "", "", std::nullopt);
  const std::string element = dataTypeName(type.tensor().dtype());
  const std::string dimensions = dimensionsOf(type.tensor());
  const std::vector<std::int64_t> sizes(type.tensor().dims().begin(), type.tensor().dims().end());
  return builder.arrayType(element, dimensions, "", dimensions.empty() ? std::nullopt : arrayBytes(element, sizes));
}

ConstantText literalText(const FederatedArray& array) {
  TensorProto tensor;
  tensor.set_dtype(array.dtype());
  *tensor.mutable_tensor_shape() = shapeOf(array.shape().dim(), array.shape().unknown_rank());
  *tensor.mutable_string_val() = array.string_list().value();
  tensor.set_tensor_content(array.content());
  // Each number takes its low `size` bytes.
  const auto append = [&content = *tensor.mutable_tensor_content()](std::size_t size, const auto&... lists) {
    const auto appendNumber = [&](auto number) { content.append(reinterpret_cast<const char*>(&number), size); };
    (std::ranges::for_each(lists.value(), appendNumber), ...);
  };
  append(1, array.bool_list(), array.int8_list(), array.uint8_list());
  append(2, array.int16_list(), array.uint16_list(), array.float16_list(), array.bfloat16_list());
  append(4, array.int32_list(), array.uint32_list(), array.float32_list(), array.complex64_list());
  append(8, array.int64_list(), array.uint64_list(), array.float64_list(), array.complex128_list());
  return tensorText(tensor);
}

}  // namespace opdiff::tf
