#include "core/read/onnx/attribute_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <google/protobuf/text_format.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/onnx/types.h"
#include "core/read/stored_tensor.h"
#include "core/read/string_constant.h"

namespace opdiff::onnx {
namespace {

// A longer list holds a model's parameters, as a tree ensemble's does, and is compared as a tensor.
constexpr int kLongestList = 64;
constexpr std::size_t kLongestMessage = 200;

template <typename Number>
ConstantText numbersText(std::string_view element, const google::protobuf::RepeatedField<Number>& numbers) {
  return constantText(*findElementType(element), numbers.size(), bytesOf(numbers));
}

ConstantText stringsTextOf(const List<std::string>& strings) {
  return stringsText({strings.begin(), strings.end()}, strings.size());
}

std::string printedOnOneLine(const google::protobuf::Message& message) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  static_cast<void>(printer.PrintToString(message, &text));  // a string takes it all
  absl::StripTrailingAsciiWhitespace(&text);
  return text;
}

// Where a zero or an empty list is not written, only the declared type tells of it.
bool holds(const AttributeProto& attribute, AttributeProto::Kind kind, bool isWritten) {
  return isWritten || attribute.type() == kind;
}

// Writes every field that has a value, though a valid attribute has only one.
class AttributeWriter {
 public:
  explicit AttributeWriter(Draft& draft) : draft_(draft) {}

  Attribute write(const AttributeProto& attribute) && {
    if (!attribute.ref_attr_name().empty()) {
      add("$" + attribute.ref_attr_name());
    } else {
      addSingle(attribute);
      addLists(attribute);
    }
    result_.key = draft_.builder.intern(attribute.name());
    result_.value = draft_.builder.intern(text_);
    return result_;
  }

 private:
  void add(const std::string& part) { text_.append(text_.empty() ? "" : " ").append(part); }

  void addSingle(const AttributeProto& attribute) {
    if (holds(attribute, AttributeProto::INT, attribute.has_i())) add(std::to_string(attribute.i()));
    if (holds(attribute, AttributeProto::FLOAT, attribute.has_f())) add(floatAttributeText(attribute.f()));
    if (holds(attribute, AttributeProto::STRING, attribute.has_s())) add(stringText(attribute.s()));
    if (attribute.has_t()) add(tensorText(attribute.t()));
    if (attribute.has_sparse_tensor()) add(tensorText(attribute.sparse_tensor()));
    if (attribute.has_tp()) add(typeText(attribute.tp()));
    if (attribute.has_g()) add(graphText(attribute.g()));
  }

  void addLists(const AttributeProto& attribute) {
    if (attribute.ints_size() > kLongestList) {
      addLong("s64", attribute.ints_size(), numbersText("s64", attribute.ints()));
    } else if (holds(attribute, AttributeProto::INTS, !attribute.ints().empty())) {
      addList(attribute.ints(), [](std::int64_t number) { return std::to_string(number); });
    }
    if (attribute.floats_size() > kLongestList) {
      addLong("f32", attribute.floats_size(), numbersText("f32", attribute.floats()));
      result_.facet = Facet::kConstant;
    } else if (holds(attribute, AttributeProto::FLOATS, !attribute.floats().empty())) {
      addList(attribute.floats(), floatAttributeText);
    }
    if (attribute.strings_size() > kLongestList) {
      addLong("string", attribute.strings_size(), stringsTextOf(attribute.strings()));
    } else if (holds(attribute, AttributeProto::STRINGS, !attribute.strings().empty())) {
      addList(attribute.strings(), stringText);
    }
    const auto ofTensor = [this](const auto& tensor) { return this->tensorText(tensor); };
    if (!attribute.tensors().empty()) addList(attribute.tensors(), ofTensor);
    if (!attribute.sparse_tensors().empty()) addList(attribute.sparse_tensors(), ofTensor);
    if (!attribute.type_protos().empty())
      addList(attribute.type_protos(), [this](const TypeProto& type) { return typeText(type); });
    if (!attribute.graphs().empty())
      addList(attribute.graphs(), [this](const GraphProto& graph) { return graphText(graph); });
    if (text_.empty()) add("[]");
  }

  template <typename Items, typename ToText>
  void addList(const Items& items, const ToText& toText) {
    add("[" + absl::StrJoin(items, ",", [&](std::string* text, const auto& item) { *text += toText(item); }) + "]");
  }

  void addLong(std::string_view element, int count, const ConstantText& text) {
    add(absl::StrFormat("%s[%d] %s", element, count, text.value));
    result_.tensor = draft_.builder.addTensor(text.tensor);
  }

  template <typename Tensor>
  std::string tensorText(const Tensor& tensor) {
    const TensorValue value = readTensor(tensor, draft_);
    const Attribute elements = valueAttribute(value, draft_);
    // Several have no one list of elements.
    result_.tensor = tensorCount_++ == 0 ? elements.tensor : kNone;
    if (elements.tensor != kNone) result_.facet = Facet::kConstant;
    if (!elements.isKnown()) result_.gap = elements.gap;
    return value.type->text.str() + " " + elements.value.str();
  }

  std::string typeText(const TypeProto& type) {
    const Type* converted = convertType(draft_.builder, type);
    return converted == nullptr ? "?" : converted->text.str();
  }

  std::string graphText(const GraphProto& graph) {
    if (hasExternalData(graph))
      result_.gap = draft_.builder.gap({"attribute", "it is a graph with external data; inline the model's functions"});
    return messageText(graph);
  }

  Draft& draft_;
  std::string text_;
  Attribute result_;
  int tensorCount_ = 0;
};

}  // namespace

Attribute convertAttribute(const AttributeProto& attribute, Draft& draft) {
  return AttributeWriter(draft).write(attribute);
}

std::optional<TensorValue> constantValue(const AttributeProto& attribute, Draft& draft) {
  const std::string_view name = attribute.name();
  if (!attribute.ref_attr_name().empty()) return std::nullopt;
  if (name == "value" && attribute.has_t()) return readTensor(attribute.t(), draft);
  if (name == "sparse_value" && attribute.has_sparse_tensor()) return readTensor(attribute.sparse_tensor(), draft);
  TensorProto tensor;
  if (name == "value_float" || name == "value_floats") {
    tensor.set_data_type(kFloatType);
    name.ends_with('s') ? tensor.mutable_float_data()->CopyFrom(attribute.floats())
                        : tensor.add_float_data(attribute.f());
  } else if (name == "value_int" || name == "value_ints") {
    tensor.set_data_type(kInt64Type);
    name.ends_with('s') ? tensor.mutable_int64_data()->CopyFrom(attribute.ints())
                        : tensor.add_int64_data(attribute.i());
  } else if (name == "value_string" || name == "value_strings") {
    tensor.set_data_type(kStringType);
    name.ends_with('s') ? tensor.mutable_string_data()->CopyFrom(attribute.strings())
                        : tensor.add_string_data(attribute.s());
  } else {
    return std::nullopt;
  }
  if (name.ends_with('s'))
    tensor.add_dims(tensor.float_data_size() + tensor.int64_data_size() + tensor.string_data_size());
  return readTensor(tensor, draft);
}

Attribute valueAttribute(const TensorValue& value, Draft& draft) {
  const Attribute attribute = storedAttribute(draft.builder, "value", "weight", value.text);
  if (attribute.gap > draft.lastWarnedGap) {
    draft.lastWarnedGap = attribute.gap;
    draft.builder.warn("a weight is unknown: " + messageOf(value.text.status()));
  }
  return attribute;
}

std::string floatAttributeText(float number) {
  static const ElementType& single = *findElementType("f32");
  const std::string text = floatText(single.format, std::bit_cast<std::uint32_t>(number));
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::string integersText(std::span<const std::int64_t> numbers) { return "[" + absl::StrJoin(numbers, ",") + "]"; }

std::string messageText(const google::protobuf::Message& message) {
  const std::string text = printedOnOneLine(message);
  if (text.size() <= kLongestMessage) return "{" + text + "}";
  return absl::StrFormat("{%s} %s", shortened(text, kLongestMessage / 2), opaqueText(text).value);
}

bool hasExternalData(const google::protobuf::Message& message) {
  return printedOnOneLine(message).find("data_location: EXTERNAL") != std::string::npos;
}

void gatherMetadata(const std::string& documentation, const List<Entry>& properties, ModuleBuilder& builder,
                    std::vector<Attribute>& attributes) {
  if (!documentation.empty())
    attributes.push_back(builder.attribute("doc_string", stringText(documentation), Facet::kMetadata));
  for (const Entry& entry : properties)
    attributes.push_back(builder.attribute("metadata." + entry.key(), stringText(entry.value()), Facet::kMetadata));
}

}  // namespace opdiff::onnx
