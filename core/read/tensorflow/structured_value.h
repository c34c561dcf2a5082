// Python's side of a SavedModel's functions: their arguments, defaults and nested results.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/read/tensorflow/raw_message.h"

namespace opdiff::tf {

// A StructuredValue, much as Python prints it: `(x: f32[?,8], {"training": False})`. With `withTypes` false, each
// tensor's specification is just `tensor`.
std::string structureText(const RawMessage& value, bool withTypes = true);

// The fields of a named tuple that have one of these names, and a value that is not None or empty: "defaults=(2)".
std::string fieldsText(const RawMessage& value, std::span<const std::string_view> names);

// Of a TensorProto. A failure is kept in its file.
std::string rawTensorText(const RawMessage& tensor);

// The name of an enumerator, which a binary file gives by its index in `names`. Empty for the first, the default.
std::string enumText(const RawMessage& message, Field field, std::span<const std::string_view> names);

}  // namespace opdiff::tf
