#include "core/graph/float_format.h"

#include <absl/strings/charconv.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace opdiff {
namespace {

using Specials = FloatFormat::Specials;

constexpr int kFloatMantissa = 23;
constexpr int kDoubleMantissa = 52;

std::uint64_t signBit(const FloatFormat& format) {
  return std::uint64_t{1} << (format.exponentBits + format.mantissaBits);
}

std::uint64_t mantissaMask(const FloatFormat& format) { return (std::uint64_t{1} << format.mantissaBits) - 1; }

std::uint64_t topExponent(const FloatFormat& format) { return (signBit(format) - 1) & ~mantissaMask(format); }

std::uint64_t quietPayload(const FloatFormat& format) { return (mantissaMask(format) + 1) / 2; }

std::uint64_t largestFinite(const FloatFormat& format) {
  if (format.specials == Specials::kIeee) return topExponent(format) - 1;
  return signBit(format) - (format.specials == Specials::kNanAllOnes ? 2 : 1);
}

// Reads `bits` as a finite number even past the largest one, which rounding needs.
double magnitudeOf(const FloatFormat& format, std::uint64_t bits) {
  const int exponent = static_cast<int>(bits >> format.mantissaBits);
  const bool subnormal = exponent == 0 && format.mantissaBits > 0;
  const std::uint64_t mantissa = (bits & mantissaMask(format)) + (subnormal ? 0 : mantissaMask(format) + 1);
  return std::ldexp(static_cast<double>(mantissa), (subnormal ? 1 : exponent) - format.bias - format.mantissaBits);
}

// Ties go to the even pattern. One past the largest finite pattern means overflow.
std::uint64_t nearestMagnitude(const FloatFormat& format, double value) {
  std::uint64_t low = 0;
  std::uint64_t high = largestFinite(format) + 1;
  while (high - low > 1) {
    const std::uint64_t middle = (low + high) / 2;
    (magnitudeOf(format, middle) <= value ? low : high) = middle;
  }
  const double halfway = (magnitudeOf(format, low) + magnitudeOf(format, high)) / 2;
  return value < halfway || (value == halfway && low % 2 == 0) ? low : high;
}

template <typename... Arguments>
std::string charsOf(Arguments... arguments) {
  std::array<char, 40> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), arguments...).ptr};
}

template <typename Number>
std::optional<Number> wholeNumber(std::string_view text) {
  Number value = 0;
  const auto [end, error] = absl::from_chars(text.data(), text.data() + text.size(), value);
  if (text.empty() || end != text.data() + text.size()) return std::nullopt;
  return error == std::errc::result_out_of_range && value > 1 ? INFINITY : value;
}

std::string finiteText(const FloatFormat& format, std::uint64_t bits) {
  if (format.mantissaBits == kDoubleMantissa) return charsOf(std::bit_cast<double>(bits));
  if (format.mantissaBits == kFloatMantissa) return charsOf(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  const double value = magnitudeOf(format, bits);
  // 256 reads better than 260, though both give the same bits in a narrow format.
  if (value < 1e5 && value == std::floor(value)) return charsOf(value);
  for (int digits = 1;; ++digits) {
    std::string text = charsOf(value, std::chars_format::general, digits);
    if (nearestMagnitude(format, *wholeNumber<double>(text)) == bits) return text;
  }
}

std::optional<std::uint64_t> parseNan(const FloatFormat& format, std::string_view suffix) {
  std::uint64_t payload = quietPayload(format);
  if (suffix.starts_with("(0x") && suffix.ends_with(')')) {
    if (std::from_chars(&suffix[3], &suffix.back(), payload, 16).ptr != &suffix.back()) return std::nullopt;
  } else if (!suffix.empty()) {
    return std::nullopt;
  }
  switch (format.specials) {
    case Specials::kIeee: return topExponent(format) | (payload & mantissaMask(format));
    case Specials::kNanAllOnes: return signBit(format) - 1;
    case Specials::kNanNegativeZero: return signBit(format);
    case Specials::kFinite: break;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> parseMagnitude(const FloatFormat& format, std::string_view text) {
  if (text.starts_with("nan")) return parseNan(format, text.substr(3));
  if (text.starts_with('-')) return std::nullopt;
  if (format.mantissaBits == kFloatMantissa) {
    const std::optional<float> value = wholeNumber<float>(text);
    return value ? std::optional<std::uint64_t>(std::bit_cast<std::uint32_t>(*value)) : std::nullopt;
  }
  const std::optional<double> value = wholeNumber<double>(text);
  if (!value) return std::nullopt;
  if (format.mantissaBits == kDoubleMantissa) return std::bit_cast<std::uint64_t>(*value);
  const std::uint64_t bits = nearestMagnitude(format, *value);
  return format.specials == Specials::kFinite && bits > largestFinite(format) ? largestFinite(format) : bits;
}

}  // namespace

std::string floatText(const FloatFormat& format, std::uint64_t bits) {
  if (format.specials == Specials::kNanNegativeZero && bits == signBit(format)) return "nan";
  const std::string sign = (bits & signBit(format)) != 0 ? "-" : "";
  const std::uint64_t magnitude = bits & (signBit(format) - 1);
  if (magnitude <= largestFinite(format)) return sign + finiteText(format, magnitude);
  const std::uint64_t payload = bits & mantissaMask(format);
  if (format.specials != Specials::kIeee || payload == quietPayload(format)) return sign + "nan";
  return sign + (payload == 0 ? "inf" : "nan(0x" + charsOf(payload, 16) + ")");
}

double floatValue(const FloatFormat& format, std::uint64_t bits) {
  if (format.mantissaBits == kFloatMantissa) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (format.mantissaBits == kDoubleMantissa) return std::bit_cast<double>(bits);
  if (format.specials == Specials::kNanNegativeZero && bits == signBit(format)) return NAN;
  const double sign = (bits & signBit(format)) != 0 ? -1 : 1;
  const std::uint64_t magnitude = bits & (signBit(format) - 1);
  if (magnitude <= largestFinite(format)) return sign * magnitudeOf(format, magnitude);
  return format.specials == Specials::kIeee && (bits & mantissaMask(format)) == 0 ? sign * INFINITY : NAN;
}

std::optional<std::uint64_t> parseFloat(const FloatFormat& format, std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::optional<std::uint64_t> magnitude = parseMagnitude(format, text);
  if (!magnitude || !negative || (*magnitude == 0 && format.specials == Specials::kNanNegativeZero)) return magnitude;
  return *magnitude | signBit(format);
}

}  // namespace opdiff
