// The types of a tensor's elements, under the names that HLO gives them: pred, s4, u64, bf16, f8e4m3fn, c128.
// In memory an element is little-endian and takes whole bytes, so one of four bits takes a byte.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/graph/float_format.h"

namespace opdiff {

struct ElementType {
  enum class Kind : std::uint8_t { kPred, kSigned, kUnsigned, kFloat, kComplex };

  std::string_view name;
  Kind kind = Kind::kPred;
  int bits = 0;
  // Of a float, or of each half of a complex number.
  FloatFormat format;

  // In bytes.
  std::size_t size() const { return static_cast<std::size_t>(bits + 7) / 8; }
};

// Null if the name is not that of a number or a truth value.
const ElementType* findElementType(std::string_view name);

// The product of the dimensions; nothing if one is negative or the product overflows.
std::optional<std::int64_t> elementCount(std::span<const std::int64_t> dimensions);

// The size of a dense array; nothing if the element type or the count is unknown.
std::optional<std::int64_t> arrayBytes(std::string_view element, std::span<const std::int64_t> dimensions);

// "true", "-3", "0.1", "(1, -2)". `bytes` holds one element.
std::string elementText(const ElementType& type, std::string_view bytes);

// The real and the imaginary part. An integer past 2^53 is rounded.
std::array<double, 2> elementValue(const ElementType& type, std::string_view bytes);

// The magnitude of the difference between two finite elements. Unequal integers never give 0.
double elementDistance(const ElementType& type, std::string_view one, std::string_view other);

// Appends the bytes of one number, which for a complex type is one half of an element. False if it is no such number.
bool appendNumber(const ElementType& type, std::string_view text, std::string& bytes);

}  // namespace opdiff
