// ONNX's types in the model's spelling: f32[batch,4], sequence<f32[?]>, map<s64, f32>.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/graph/module_builder.h"

namespace opdiff::onnx {

class TypeProto;

inline constexpr std::int32_t kFloatType = 1;
inline constexpr std::int32_t kInt64Type = 7;
inline constexpr std::int32_t kStringType = 8;

// "f32" for 1. Empty for 0, and "type27" for one that is newer than this reader.
std::string elementName(std::int64_t dataType);

// As a file holds the elements: those of 2 or 4 bits share a byte. Nothing for strings and unknown types.
std::optional<std::int64_t> packedSize(std::int32_t dataType, std::span<const std::int64_t> dimensions);

// A negative dimension is unknown.
const Type* tensorType(ModuleBuilder& builder, std::int32_t dataType, std::span<const std::int64_t> dimensions);

// Null if it says nothing.
const Type* convertType(ModuleBuilder& builder, const TypeProto& type);

// Without the names of its dimensions, for a text that is compared whole. "?" if it is null.
std::string plainText(const Type* type);

// Nothing if the type is null or its rank is unknown. An unknown dimension is -1.
std::optional<std::vector<std::int64_t>> sizesOf(const Type* type);

}  // namespace opdiff::onnx
