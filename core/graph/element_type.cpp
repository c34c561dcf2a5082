#include "core/graph/element_type.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace opdiff {
namespace {

using enum ElementType::Kind;
using enum FloatFormat::Specials;

constexpr FloatFormat kSingle{8, 23, 127};
constexpr FloatFormat kDouble{11, 52, 1023};

constexpr auto kElementTypes = std::to_array<ElementType>({
    {"f32", kFloat, 32, kSingle},
    {"s32", kSigned, 32},
    {"pred", kPred, 8},
    {"bf16", kFloat, 16, {8, 7, 127}},
    {"f16", kFloat, 16, {5, 10, 15}},
    {"f64", kFloat, 64, kDouble},
    {"s1", kSigned, 1},
    {"s2", kSigned, 2},
    {"s4", kSigned, 4},
    {"s8", kSigned, 8},
    {"s16", kSigned, 16},
    {"s64", kSigned, 64},
    {"u1", kUnsigned, 1},
    {"u2", kUnsigned, 2},
    {"u4", kUnsigned, 4},
    {"u8", kUnsigned, 8},
    {"u16", kUnsigned, 16},
    {"u32", kUnsigned, 32},
    {"u64", kUnsigned, 64},
    {"c64", kComplex, 64, kSingle},
    {"c128", kComplex, 128, kDouble},
    {"f8e3m4", kFloat, 8, {3, 4, 3}},
    {"f8e4m3", kFloat, 8, {4, 3, 7}},
    {"f8e5m2", kFloat, 8, {5, 2, 15}},
    {"f8e4m3fn", kFloat, 8, {4, 3, 7, kNanAllOnes}},
    {"f8e8m0fnu", kFloat, 8, {8, 0, 127, kNanAllOnes}},
    {"f8e4m3fnuz", kFloat, 8, {4, 3, 8, kNanNegativeZero}},
    {"f8e4m3b11fnuz", kFloat, 8, {4, 3, 11, kNanNegativeZero}},
    {"f8e5m2fnuz", kFloat, 8, {5, 2, 16, kNanNegativeZero}},
    {"f6e2m3fn", kFloat, 6, {2, 3, 1, kFinite}},
    {"f6e3m2fn", kFloat, 6, {3, 2, 3, kFinite}},
    {"f4e2m1fn", kFloat, 4, {2, 1, 1, kFinite}},
});

std::uint64_t littleEndian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[i]);
  return value;
}

template <typename Integer>
std::optional<std::uint64_t> parseInteger(std::string_view text, int bits) {
  Integer value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  if (static_cast<Integer>(static_cast<std::uint64_t>(value) << (64 - bits)) >> (64 - bits) != value) {
    return std::nullopt;
  }
  return static_cast<std::uint64_t>(value);
}

std::optional<std::uint64_t> parseNumber(const ElementType& type, std::string_view text) {
  switch (type.kind) {
    case kPred: return text == "true" ? 1 : text == "false" ? 0 : parseInteger<std::uint64_t>(text, 1);
    case kSigned: return parseInteger<std::int64_t>(text, type.bits);
    case kUnsigned: return parseInteger<std::uint64_t>(text, type.bits);
    default: return parseFloat(type.format, text);
  }
}

}  // namespace

const ElementType* findElementType(std::string_view name) {
  const auto* found = std::ranges::find(kElementTypes, name, &ElementType::name);
  return found == kElementTypes.end() ? nullptr : found;
}

std::optional<std::int64_t> elementCount(std::span<const std::int64_t> dimensions) {
  std::int64_t count = 1;
  for (const std::int64_t dimension : dimensions) {
    if (dimension < 0 || __builtin_mul_overflow(count, dimension, &count)) return std::nullopt;
  }
  return count;
}

std::optional<std::int64_t> arrayBytes(std::string_view element, std::span<const std::int64_t> dimensions) {
  const ElementType* type = findElementType(element);
  const std::optional<std::int64_t> count = elementCount(dimensions);
  std::int64_t bytes = 0;
  if (type == nullptr || !count || __builtin_mul_overflow(*count, type->size(), &bytes)) return std::nullopt;
  return bytes;
}

std::string elementText(const ElementType& type, std::string_view bytes) {
  if (type.kind == kComplex) {
    const std::size_t half = type.size() / 2;
    return "(" + floatText(type.format, littleEndian(bytes.substr(0, half))) + ", " +
           floatText(type.format, littleEndian(bytes.substr(half, half))) + ")";
  }
  const int unused = 64 - type.bits;
  const std::uint64_t leftAligned = littleEndian(bytes.substr(0, type.size())) << unused;
  switch (type.kind) {
    case kPred: return leftAligned != 0 ? "true" : "false";
    case kSigned: return std::to_string(static_cast<std::int64_t>(leftAligned) >> unused);
    case kUnsigned: return std::to_string(leftAligned >> unused);
    default: return floatText(type.format, leftAligned >> unused);
  }
}

std::array<double, 2> elementValue(const ElementType& type, std::string_view bytes) {
  if (type.kind == kComplex) {
    const std::size_t half = type.size() / 2;
    return {floatValue(type.format, littleEndian(bytes.substr(0, half))),
            floatValue(type.format, littleEndian(bytes.substr(half, half)))};
  }
  const std::uint64_t bits = littleEndian(bytes.substr(0, type.size()));
  if (type.kind == kFloat) return {floatValue(type.format, bits)};
  const int unused = 64 - type.bits;
  return {type.kind == kSigned ? static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused)
                               : static_cast<double>(bits)};
}

double elementDistance(const ElementType& type, std::string_view one, std::string_view other) {
  if (type.kind == kSigned || type.kind == kUnsigned) {
    // With the sign bit flipped, signed numbers keep their order and their distances as unsigned ones.
    const std::uint64_t sign = type.kind == kSigned ? std::uint64_t{1} << (type.bits - 1) : 0;
    const std::uint64_t a = littleEndian(one) ^ sign;
    const std::uint64_t b = littleEndian(other) ^ sign;
    return static_cast<double>(std::max(a, b) - std::min(a, b));
  }
  const std::array<double, 2> a = elementValue(type, one);
  const std::array<double, 2> b = elementValue(type, other);
  return type.kind == kComplex ? std::hypot(a[0] - b[0], a[1] - b[1]) : std::abs(a[0] - b[0]);
}

bool appendNumber(const ElementType& type, std::string_view text, std::string& bytes) {
  const std::optional<std::uint64_t> number = parseNumber(type, text);
  if (!number) return false;
  const std::size_t size = type.kind == kComplex ? type.size() / 2 : type.size();
  for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(*number >> (8 * i));
  return true;
}

}  // namespace opdiff
