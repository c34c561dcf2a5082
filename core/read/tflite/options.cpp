#include "core/read/tflite/options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>

#include <cstring>

#include "core/base/text.h"
#include "core/graph/element_type.h"
#include "core/read/string_constant.h"
#include "core/read/tflite/custom_options.h"
#include "core/read/tflite/tensors.h"

namespace opdiff::tflite {
namespace {

std::string_view viewOf(const flatbuffers::String& text) { return {text.c_str(), text.size()}; }

std::string_view withoutNamespace(const flatbuffers::String& name) {
  return viewOf(name).substr(viewOf(name).rfind('.') + 1);
}

std::string floatText(float number) {
  return elementText(*findElementType("f32"), {reinterpret_cast<const char*>(&number), sizeof(number)});
}

// `base` is that of the field, or of its items.
std::string integerText(const reflection::Field& field, reflection::BaseType base, std::int64_t number) {
  if (base == reflection::Bool) return number != 0 ? "true" : "false";
  if (field.type()->index() < 0) return std::to_string(number);
  const reflection::Enum& values = *binarySchema().enums()->Get(field.type()->index());
  if (withoutNamespace(*values.name()) == "TensorType") return elementNameOf(static_cast<schema::TensorType>(number));
  const reflection::EnumVal* value = values.values()->LookupByKey(number);
  return value == nullptr ? std::to_string(number) : value->name()->str();
}

// The verifier does not ask that the items of a list are aligned.
template <typename Number>
Number itemAt(const flatbuffers::VectorOfAny& list, std::size_t index) {
  Number number{};
  std::memcpy(&number, list.Data() + index * sizeof(Number), sizeof(Number));
  return number;
}

std::string itemText(const reflection::Field& field, const flatbuffers::VectorOfAny& list, std::size_t index) {
  const reflection::BaseType base = field.type()->element();
  if (base == reflection::Float) return floatText(itemAt<float>(list, index));
  if (base == reflection::Long) return std::to_string(itemAt<std::int64_t>(list, index));
  return integerText(field, base, flatbuffers::GetAnyVectorElemI(&list, base, index));
}

// "Conv2DOptions" for CONV_2D.
bool isNamedAfter(std::string_view table, std::string_view op) {
  return absl::EqualsIgnoreCase(toAbsl(table), absl::StrReplaceAll(toAbsl(op), {{"_", ""}}) + "Options");
}

class OptionReader {
 public:
  OptionReader(const ModelFile& file, std::string_view op, ModuleBuilder& builder)
      : file_(file), op_(op), builder_(builder) {}

  // `key` stands for the union in attributes.
  void read(const reflection::Enum& kinds, std::int64_t tag, const void* table, std::string_view key) {
    if (tag == 0 || table == nullptr) return;
    const reflection::EnumVal* kind = kinds.values()->LookupByKey(tag);
    const reflection::Object* type =
        kind == nullptr ? nullptr : binarySchema().objects()->Get(kind->union_type()->index());
    file_.noteUnknownFields(table, type, std::string(key) + ".", builder_, options_.attributes);
    if (type == nullptr) return add(key, absl::StrFormat("table %d", tag), false);
    if (type->fields()->size() == 0) return;
    // Several ops share some tables, and the runtime passes over a table that is not the op's.
    if (!isNamedAfter(withoutNamespace(*type->name()), op_)) add(key, withoutNamespace(*type->name()), false);
    for (const reflection::Field* field : *type->fields()) {
      if (!field->deprecated()) readField(*static_cast<const flatbuffers::Table*>(table), *field);
    }
  }

  Options finish() && { return std::move(options_); }

 private:
  void add(std::string_view key, std::string_view value, bool isDefault) {
    options_.attributes.push_back(
        {.key = builder_.intern(key), .value = builder_.intern(value), .isDefault = isDefault});
  }

  void readField(const flatbuffers::Table& table, const reflection::Field& field) {
    const std::string_view key = viewOf(*field.name());
    const reflection::BaseType base = field.type()->base_type();
    if (base == reflection::Vector) return readList(table, field);
    if (base == reflection::String) {
      const std::string_view text = bytesOf(flatbuffers::GetFieldS(table, field));
      return add(key, stringText(text), text.empty());
    }
    if (base == reflection::Float) {
      const std::string text = floatText(flatbuffers::GetFieldF<float>(table, field));
      return add(key, text, text == floatText(static_cast<float>(field.default_real())));
    }
    const std::int64_t number = flatbuffers::GetAnyFieldI(table, field);
    if (key.find("subgraph") != std::string_view::npos) {
      const std::string_view role = toStd(absl::StripSuffix(toAbsl(key), "_subgraph_index"));
      return options_.calls.push_back({std::string(role == "subgraph" ? "calls" : role), number});
    }
    // An operator without a table gets zeros, whatever the table's defaults are.
    add(key, integerText(field, base, number), number == 0 && field.default_integer() == 0);
  }

  void readList(const flatbuffers::Table& table, const reflection::Field& field) {
    const std::string_view key = viewOf(*field.name());
    if (field.type()->element() == reflection::UByte) {
      const std::string_view bytes = bytesOf(flatbuffers::GetFieldV<std::uint8_t>(table, field));
      return addCustomOptions(bytes, key, std::string(key) + ".", builder_, options_.attributes);
    }
    if (key == "branch_subgraph_indices" || key == "called_computations") {
      const std::vector<std::int64_t> callees = numbersOf(flatbuffers::GetFieldV<std::int32_t>(table, field));
      for (std::size_t i = 0; i < callees.size(); ++i)
        options_.calls.push_back(
            {(key.starts_with("branch") ? "branch " : "computation ") + std::to_string(i), callees[i]});
      return;
    }
    const flatbuffers::VectorOfAny* list = flatbuffers::GetFieldAnyV(table, field);
    std::vector<std::string> items(list == nullptr ? 0 : list->size());
    Allowance::spend(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = itemText(field, *list, i);
    add(key, "[" + absl::StrJoin(items, ", ") + "]", items.empty());
  }

  const ModelFile& file_;
  std::string_view op_;
  ModuleBuilder& builder_;
  Options options_;
};

}  // namespace

Options builtinOptionsOf(const ModelFile& file, const schema::Operator& from, std::string_view op,
                         ModuleBuilder& builder) {
  static const reflection::Enum& kFirst = enumNamed("BuiltinOptions");
  static const reflection::Enum& kSecond = enumNamed("BuiltinOptions2");
  OptionReader reader(file, op, builder);
  reader.read(kFirst, static_cast<std::int64_t>(from.builtin_options_type()), from.builtin_options(), "options");
  reader.read(kSecond, static_cast<std::int64_t>(from.builtin_options_2_type()), from.builtin_options_2(), "options_2");
  return std::move(reader).finish();
}

}  // namespace opdiff::tflite
