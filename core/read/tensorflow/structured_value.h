// Python's side of a SavedModel's functions: their arguments, defaults and nested results.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/read/tensorflow/containers.pb.h"

namespace opdiff::tf {

// Much as Python prints it: `(x: f32[?,8], {"training": False})`. With `withTypes` false, each
// tensor's specification is just `tensor`.
std::string structureText(const StructuredValue& value, bool withTypes = true);

// The fields of a named tuple that have one of these names, and a value that is not None or empty: "defaults=(2)".
std::string fieldsText(const StructuredValue& value, std::span<const std::string_view> names);

// An enumerator's name, or its number if that is not known. Empty for the default.
template <typename Enum>
std::string enumText(Enum value) {
  const auto* known = google::protobuf::GetEnumDescriptor<Enum>()->FindValueByNumber(value);
  return value == 0 ? "" : known != nullptr ? std::string(known->name()) : std::to_string(value);
}

}  // namespace opdiff::tf
