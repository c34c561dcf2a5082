#include "core/base/text.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/utf8.h"

namespace opdiff {
namespace {

// The controls of writing direction, and the separators of lines and paragraphs.
bool movesText(char32_t code) {
  return code == 0x61c || code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// The length of the printable character that `text` starts with, or 0.
std::size_t printableLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7f ? 1 : 0;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (text.size() < length) return 0;
  char32_t code = lead & (0x7f >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if (!continuesCharacter(text[i])) return 0;
    code = code << 6 | (text[i] & 0x3f);
  }
  constexpr std::array<char32_t, 5> kLeastByLength{0, 0, 0xa0, 0x800, 0x10000};  // 0x80 to 0x9f are controls
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool bannedInXml = code == 0xfffe || code == 0xffff;
  const bool isValid = code >= kLeastByLength[length] && code <= 0x10ffff && !surrogate && !bannedInXml;
  return isValid && !movesText(code) ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  const auto plain = std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; }) - text.begin();
  std::string result(text.substr(0, plain));
  text.remove_prefix(plain);
  while (!text.empty()) {
    if (const std::size_t length = printableLength(text); length > 0) {
      result.append(text.substr(0, length));
      text.remove_prefix(length);
      continue;
    }
    switch (text.front()) {
      case '\n': result += "\\n"; break;
      case '\r': result += "\\r"; break;
      case '\t': result += "\\t"; break;
      default: absl::StrAppendFormat(&result, "\\x%02x", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(1);
  }
  return result;
}

std::string shortened(std::string_view text, std::size_t limit) {
  std::size_t characters = 0;
  std::size_t lastKept = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (continuesCharacter(text[at])) continue;
    if (++characters > limit) return limit == 0 ? "" : std::string(text.substr(0, lastKept)) + "…";
    lastKept = at;
  }
  return std::string(text);
}

std::string withCommas(std::int64_t number) {
  std::string digits = std::to_string(number);
  const std::size_t sign = number < 0 ? 1 : 0;
  for (std::size_t at = digits.size(); at > sign + 3;) digits.insert(at -= 3, ",");
  return digits;
}

std::string counted(std::int64_t count, std::string_view singular, std::string_view plural) {
  if (count == 1) return absl::StrFormat("1 %s", singular);
  return plural.empty() ? absl::StrFormat("%s %ss", withCommas(count), singular)
                        : absl::StrFormat("%s %s", withCommas(count), plural);
}

std::string byteSize(std::int64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; std::abs(size) >= 1024; ++unit) size /= 1024;
  return absl::StrFormat("%.*f %s", unit == 0 ? 0 : 1, size, kUnits[unit]);
}

}  // namespace opdiff
