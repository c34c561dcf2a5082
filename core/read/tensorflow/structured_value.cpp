#include "core/read/tensorflow/structured_value.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "core/graph/element_type.h"
#include "core/read/protobuf.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/graph_def.pb.h"
#include "core/read/tensorflow/value_text.h"

namespace opdiff::tf {
namespace {

constexpr Field kKey{"key", 1};
constexpr Field kEntryValue{"value", 2};
constexpr Field kNamedTuple{"named_tuple_value", 54};
constexpr Field kPairs{"values", 2};
// Far past what Python's own recursion limit lets a model save.
constexpr int kDeepest = 200;

constexpr auto kSpecClasses = std::to_array<std::string_view>(
    {"UNKNOWN", "SPARSE_TENSOR_SPEC", "INDEXED_SLICES_SPEC", "RAGGED_TENSOR_SPEC", "TENSOR_ARRAY_SPEC",
     "DATA_DATASET_SPEC", "DATA_ITERATOR_SPEC", "OPTIONAL_SPEC", "PER_REPLICA_SPEC", "VARIABLE_SPEC",
     "ROW_PARTITION_SPEC", "11", "REGISTERED_TYPE_SPEC", "EXTENSION_TYPE_SPEC"});

std::string specShapeText(const RawMessage& shape) {
  if (shape.integer({"unknown_rank", 3}) != 0) return "[*]";
  std::vector<std::string> sizes;
  for (const RawMessage& dimension : shape.children({"dim", 2})) {
    const std::int64_t size = dimension.integer({"size", 1});
    sizes.push_back(size < 0 ? "?" : std::to_string(size));
  }
  return "[" + absl::StrJoin(sizes, ",") + "]";
}

std::string typeText(const RawMessage& message, Field field) {
  return dataTypeName(static_cast<int>(message.integer(field)));
}

class StructureWriter {
 public:
  explicit StructureWriter(bool withTypes) : withTypes_(withTypes) {}

  std::string text(const RawMessage& value, int depth) const {
    if (depth == kDeepest) {
      value.file().fail(value.body(), "a function's arguments nest deeper than the limit of 200 levels");
      return {};
    }
    for (const auto& [field, brackets] : {std::pair{Field{"list_value", 51}, "[]"}, {Field{"tuple_value", 52}, "()"}}) {
      if (!value.has(field)) continue;
      std::vector<std::string> members;
      for (const RawMessage& member : value.child(field).children({"values", 1})) {
        members.push_back(text(member, depth + 1));
      }
      return brackets[0] + absl::StrJoin(members, ", ") + brackets[1];
    }
    if (const Field dict{"dict_value", 53}; value.has(dict)) {
      std::vector<std::string> members = pairs(value.child(dict).children({"fields", 1}), depth);
      std::ranges::sort(members);
      return "{" + absl::StrJoin(members, ", ") + "}";
    }
    if (value.has(kNamedTuple)) {
      const RawMessage tuple = value.child(kNamedTuple);
      return printable(tuple.string({"name", 1})) + "(" + absl::StrJoin(pairs(tuple.children(kPairs), depth), ", ") +
             ")";
    }
    if (const Field field{"type_spec_value", 34}; value.has(field)) {
      const RawMessage spec = value.child(field);
      return enumText(spec, {"type_spec_class", 1}, kSpecClasses) + " " +
             printable(spec.string({"type_spec_class_name", 3})) + text(spec.child({"type_state", 2}), depth + 1);
    }
    return leafText(value);
  }

 private:
  std::vector<std::string> pairs(const std::vector<RawMessage>& entries, int depth) const {
    std::vector<std::string> members;
    members.reserve(entries.size());
    for (const RawMessage& entry : entries) {
      members.push_back(stringText(entry.string(kKey)) + ": " + text(entry.child(kEntryValue), depth + 1));
    }
    return members;
  }

  std::string specText(const RawMessage& spec) const {
    std::string text = withTypes_ ? typeText(spec, {"dtype", 3}) + specShapeText(spec.child({"shape", 2})) : "tensor";
    for (const Field bound : {Field{"minimum", 4}, Field{"maximum", 5}}) {
      if (spec.has(bound)) text += " " + rawTensorText(spec.child(bound));
    }
    return text;
  }

  std::string leafText(const RawMessage& value) const {
    for (const Field field : {Field{"tensor_spec_value", 33}, Field{"bounded_tensor_spec_value", 35}}) {
      if (value.has(field)) return specText(value.child(field));
    }
    for (const Field field : {Field{"tensor_value", 55}, Field{"numpy_value", 56}}) {
      if (value.has(field)) return rawTensorText(value.child(field));
    }
    if (const Field field{"float64_value", 11}; value.has(field)) {
      std::string bytes = value.floatBytes(field, sizeof(double));
      bytes.resize(sizeof(double));
      return elementText(*findElementType("f64"), bytes) + "f";
    }
    if (const Field field{"int64_value", 12}; value.has(field)) {
      const std::int64_t number = value.integer(field);
      // A binary file keeps the sign in the lowest bit.
      const auto half = static_cast<std::int64_t>(static_cast<std::uint64_t>(number) >> 1U);
      return std::to_string(value.file().isText() ? number : half ^ -(number & 1));
    }
    if (const Field field{"string_value", 13}; value.has(field)) return stringText(value.string(field));
    if (const Field field{"bool_value", 14}; value.has(field)) return value.integer(field) != 0 ? "True" : "False";
    if (const Field field{"tensor_shape_value", 31}; value.has(field)) return specShapeText(value.child(field));
    if (const Field field{"tensor_dtype_value", 32}; value.has(field)) return typeText(value, field);
    return value.has({"none_value", 1}) ? "None" : "unset";
  }

  bool withTypes_;
};

}  // namespace

std::string structureText(const RawMessage& value, bool withTypes) { return StructureWriter(withTypes).text(value, 0); }

std::string fieldsText(const RawMessage& value, std::span<const std::string_view> names) {
  std::vector<std::string> fields;
  for (const RawMessage& pair : value.child(kNamedTuple).children(kPairs)) {
    const std::string key = pair.string(kKey);
    if (std::ranges::find(names, key) == names.end()) continue;
    const std::string text = structureText(pair.child(kEntryValue));
    if (text != "None" && text != "[]" && text != "()" && text != "{}")
      fields.push_back(absl::StrFormat("%s=%s", key, text));
  }
  return absl::StrJoin(fields, ", ");
}

std::string rawTensorText(const RawMessage& tensor) {
  RawFile& file = tensor.file();
  TensorProto parsed;
  if (!tensor.body().empty()) {
    file.fail(file.isText() ? parseTextProto(file.source(), tensor.body(), parsed)
                            : parseBinaryProto(file.source(), tensor.body(), parsed));
  }
  return tensorText(parsed).value;
}

std::string enumText(const RawMessage& message, Field field, std::span<const std::string_view> names) {
  if (!message.has(field)) return {};
  std::int64_t number = 0;
  if (!message.file().isText()) {
    number = message.integer(field);
  } else if (const std::string_view word = message.bodyOf(field); !absl::SimpleAtoi(toAbsl(word), &number)) {
    return word == names.front() ? "" : printable(word);
  }
  if (number == 0) return {};
  return number > 0 && number < std::ssize(names) ? std::string(names[number]) : std::to_string(number);
}

}  // namespace opdiff::tf
