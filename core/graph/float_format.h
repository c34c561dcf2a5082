// Binary floating-point formats of every width that compilers use, from f4e2m1fn to f64.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opdiff {

struct FloatFormat {
  enum class Specials : std::uint8_t {
    kIeee,             // the top exponent holds the infinities and the NaNs
    kNanAllOnes,       // no infinity
    kNanNegativeZero,  // no infinity and one zero
    kFinite,
  };

  int exponentBits = 0;
  // A format without a mantissa has no sign and no zero either.
  int mantissaBits = 0;
  int bias = 0;
  Specials specials = Specials::kIeee;
};

// The shortest text that reads back as the same bits: "0.1", "-0", "inf", "nan", "nan(0x1)".
std::string floatText(const FloatFormat& format, std::uint64_t bits);

// Exact.
double floatValue(const FloatFormat& format, std::uint64_t bits);

// The bits of the nearest value, or nothing if `text` is not a number.
std::optional<std::uint64_t> parseFloat(const FloatFormat& format, std::string_view text);

}  // namespace opdiff
