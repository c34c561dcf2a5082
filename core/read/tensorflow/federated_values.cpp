#include "core/read/tensorflow/federated_values.h"

#include <absl/strings/str_join.h>

#include <array>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/graph/element_type.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tf {
namespace {

constexpr Field kDataType{"dtype", 1};
constexpr Field kTensor{"tensor", 4};

std::string elementOf(const RawMessage& tensor) { return dataTypeName(static_cast<int>(tensor.integer(kDataType))); }

TensorShapeProto shapeOf(const RawMessage& message, Field sizes, Field unknownRank) {
  TensorShapeProto shape;
  for (const std::int64_t size : message.integers(sizes)) shape.add_dim()->set_size(size);
  shape.set_unknown_rank(message.integer(unknownRank) != 0);
  return shape;
}

constexpr Field kSizes{"dims", 2};

std::string dimensionsOf(const RawMessage& tensor) {
  return dimensionsText(shapeOf(tensor, kSizes, {"unknown_rank", 3}));
}

std::string typeText(const RawMessage& type, int depth) {
  if (!checkNesting(type, depth)) return {};
  const auto textOf = [depth](const RawMessage& owner, Field field) { return typeText(owner.child(field), depth + 1); };
  if (type.has(kTensor)) return elementOf(type.child(kTensor)) + dimensionsOf(type.child(kTensor));
  if (constexpr Field kFunction{"function", 1}; type.has(kFunction)) {
    const RawMessage function = type.child(kFunction);
    return '(' + textOf(function, {"parameter", 1}) + " -> " + textOf(function, {"result", 2}) + ')';
  }
  if (constexpr Field kStruct{"struct", 2}; type.has(kStruct)) {
    std::vector<std::string> members;
    for (const RawMessage& element : type.child(kStruct).children({"element", 1})) {
      const std::string name = element.string({"name", 1});
      members.push_back((name.empty() ? "" : name + '=') + textOf(element, {"value", 2}));
    }
    return '<' + absl::StrJoin(members, ",") + '>';
  }
  if (constexpr Field kFederated{"federated", 7}; type.has(kFederated)) {
    const RawMessage federated = type.child(kFederated);
    const RawMessage placement = federated.child({"placement", 1});
    const std::string member = textOf(federated, {"member", 3});
    return (federated.integer({"all_equal", 2}) != 0 ? member : '{' + member + '}') + '@' +
           placement.child({"value", 2}).string({"uri", 1}) + placement.child({"label", 1}).string({"label", 1});
  }
  if (constexpr Field kSequence{"sequence", 3}; type.has(kSequence)) {
    return textOf(type.child(kSequence), {"element", 1}) + '*';
  }
  return type.has({"placement", 6}) ? "placement" : type.child({"abstract", 5}).string({"label", 1});
}

struct NumberList {
  Field field;
  // Of one number, in bytes.
  std::size_t size = 0;
  bool isFloat = false;
};

// Floats of 16 bits are listed as their bit patterns, and complex numbers as pairs.
constexpr auto kNumberLists = std::to_array<NumberList>({
    {{"bool_list", 3}, 1},
    {{"int8_list", 4}, 1},
    {{"int16_list", 5}, 2},
    {{"int32_list", 6}, 4},
    {{"int64_list", 7}, 8},
    {{"uint8_list", 8}, 1},
    {{"uint16_list", 9}, 2},
    {{"uint32_list", 10}, 4},
    {{"uint64_list", 11}, 8},
    {{"float16_list", 12}, 2},
    {{"float32_list", 13}, 4, true},
    {{"float64_list", 14}, 8, true},
    {{"complex64_list", 15}, 4, true},
    {{"complex128_list", 16}, 8, true},
    {{"bfloat16_list", 19}, 2},
});

}  // namespace

const Type* federatedType(const RawMessage& type, ModuleBuilder& builder) {
  if (!type.has(kTensor)) return builder.arrayType(typeText(type, 0), "", "", std::nullopt);
  const RawMessage tensor = type.child(kTensor);
  const std::string element = elementOf(tensor);
  const std::string dimensions = dimensionsOf(tensor);
  return builder.arrayType(element, dimensions, "",
                           dimensions.empty() ? std::nullopt : arrayBytes(element, tensor.integers(kSizes)));
}

ConstantText literalText(const RawMessage& array) {
  constexpr Field kValue{"value", 1};
  TensorProto tensor;
  tensor.set_dtype(static_cast<DataType>(array.integer(kDataType)));
  *tensor.mutable_tensor_shape() = shapeOf(array.child({"shape", 2}), {"dim", 1}, {"unknown_rank", 2});
  for (std::string& value : array.child({"string_list", 17}).strings(kValue)) tensor.add_string_val(std::move(value));

  std::string content = array.string({"content", 18});
  for (const NumberList& list : kNumberLists) {
    const RawMessage numbers = array.child(list.field);
    if (list.isFloat) {
      content += numbers.floatBytes(kValue, list.size);
      continue;
    }
    for (const std::int64_t number : numbers.integers(kValue)) {
      content.append(reinterpret_cast<const char*>(&number), list.size);
    }
  }
  tensor.set_tensor_content(std::move(content));
  return tensorText(tensor);
}

bool checkNesting(const RawMessage& message, int depth) {
  if (depth <= kMostNesting) return true;
  message.file().fail(message.body(),
                      "the computation is nested deeper than the limit of " + withCommas(kMostNesting) + " levels");
  return false;
}

}  // namespace opdiff::tf
