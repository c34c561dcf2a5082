// The parser has already bounded the depth of the recursion.
#include "core/read/tensorflow/structured_value.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <vector>

#include "core/base/text.h"
#include "core/graph/element_type.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tf {
namespace {

using Pairs = google::protobuf::RepeatedPtrField<StructuredValue::Pair>;

std::string specShapeText(const TensorShapeProto& shape) {
  return shape.unknown_rank() ? "[*]" : dimensionsText(shape);
}

std::string specText(const StructuredValue::TensorSpec& spec, bool withTypes) {
  std::string text = withTypes ? dataTypeName(spec.dtype()) + specShapeText(spec.shape()) : "tensor";
  if (spec.has_minimum()) text += " " + tensorText(spec.minimum()).value;
  if (spec.has_maximum()) text += " " + tensorText(spec.maximum()).value;
  return text;
}

std::string doubleText(double number) {
  return elementText(*findElementType("f64"), {reinterpret_cast<const char*>(&number), sizeof(number)}) + "f";
}

std::string membersText(const StructuredValue::List& list, bool withTypes) {
  const auto addMember = [withTypes](std::string* text, const auto& member) {
    *text += structureText(member, withTypes);
  };
  return absl::StrJoin(list.values(), ", ", addMember);
}

std::string pairsText(const Pairs& pairs, bool withTypes, bool isOrdered) {
  std::vector<std::string> members;
  for (const auto& pair : pairs)
    members.push_back(stringText(pair.key()) + ": " + structureText(pair.value(), withTypes));
  if (!isOrdered) std::ranges::sort(members);
  return absl::StrJoin(members, ", ");
}

}  // namespace

std::string structureText(const StructuredValue& value, bool withTypes) {
  const StructuredValue::NamedTuple& tuple = value.named_tuple_value();
  const StructuredValue::TypeSpec& spec = value.type_spec_value();
  switch (value.kind_case()) {
    case StructuredValue::kNoneValue: return "None";
    case StructuredValue::kFloat64Value: return doubleText(value.float64_value());
    case StructuredValue::kInt64Value: return std::to_string(value.int64_value());
    case StructuredValue::kStringValue: return stringText(value.string_value());
    case StructuredValue::kBoolValue: return value.bool_value() ? "True" : "False";
    case StructuredValue::kTensorShapeValue: return specShapeText(value.tensor_shape_value());
    case StructuredValue::kTensorDtypeValue: return dataTypeName(value.tensor_dtype_value());
    case StructuredValue::kTensorSpecValue: return specText(value.tensor_spec_value(), withTypes);
    case StructuredValue::kBoundedTensorSpecValue: return specText(value.bounded_tensor_spec_value(), withTypes);
    case StructuredValue::kTensorValue: return tensorText(value.tensor_value()).value;
    case StructuredValue::kNumpyValue: return tensorText(value.numpy_value()).value;
    case StructuredValue::kListValue: return "[" + membersText(value.list_value(), withTypes) + "]";
    case StructuredValue::kTupleValue: return "(" + membersText(value.tuple_value(), withTypes) + ")";
    case StructuredValue::kDictValue:
      return "{" + pairsText(value.dict_value().fields(), withTypes, /*isOrdered=*/false) + "}";
    case StructuredValue::kNamedTupleValue:
      return printable(tuple.name()) + "(" + pairsText(tuple.values(), withTypes, /*isOrdered=*/true) + ")";
    case StructuredValue::kTypeSpecValue:
      return enumText(spec.type_spec_class()) + " " + printable(spec.type_spec_class_name()) +
             structureText(spec.type_state(), withTypes);
    default: return "unset";
  }
}

std::string fieldsText(const StructuredValue& value, std::span<const std::string_view> names) {
  std::vector<std::string> fields;
  for (const StructuredValue::Pair& pair : value.named_tuple_value().values()) {
    if (std::ranges::find(names, pair.key()) == names.end()) continue;
    const std::string text = structureText(pair.value());
    if (text != "None" && text != "[]" && text != "()" && text != "{}")
      fields.push_back(absl::StrFormat("%s=%s", pair.key(), text));
  }
  return absl::StrJoin(fields, ", ");
}

}  // namespace opdiff::tf
