#include "core/write/json_writer.h"

#include <absl/strings/str_format.h>

#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/text.h"

namespace opdiff {

// By byte: whether it stands for itself in a string.
constexpr std::array<bool, 256> kIsPlain = [] {
  std::array<bool, 256> table{};
  for (int c = ' '; c <= '~'; ++c) table[c] = c != '"' && c != '\\';
  return table;
}();

JsonScalar::JsonScalar(double number, int digits)
    : literal(std::isfinite(number) ? absl::StrFormat("%.*g", digits, number) : "null") {}

JsonWriter& JsonWriter::line(std::size_t indent) {
  indent_ = indent;
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  quote(name).put(":");
  followsKey_ = true;
  return layout_ == Layout::kCompact ? *this : put(" ");
}

JsonWriter& JsonWriter::members(Members list) {
  for (const auto& [name, scalar] : list) key(name).value(scalar);
  return *this;
}

JsonWriter& JsonWriter::begin(std::string_view opener, char closer) {
  embed(opener);
  closers_ += closer;
  isFirst_ = true;
  return *this;
}

JsonWriter& JsonWriter::end() {
  const char closer = closers_.back();
  closers_.pop_back();
  if (!std::exchange(isFirst_, false) && layout_ == Layout::kIndented) put("\n").put(std::string(closers_.size(), ' '));
  put({&closer, 1});
  return closers_.empty() && layout_ != Layout::kCompact ? put("\n") : *this;
}

JsonWriter& JsonWriter::separate() {
  if (std::exchange(followsKey_, false)) return *this;
  if (layout_ == Layout::kIndented && !closers_.empty()) line(closers_.size());
  if (!std::exchange(isFirst_, false)) put(layout_ == Layout::kSpaced && !indent_ ? ", " : ",");
  return indent_ ? put("\n").put(std::string(*std::exchange(indent_, {}), ' ')) : *this;
}

JsonWriter& JsonWriter::quote(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return kIsPlain[c]; })) return embed("\"").put(text).put("\"");
  const auto dump = [text](bool inAscii) {
    return nlohmann::json(text).dump(-1, ' ', inAscii, nlohmann::json::error_handler_t::replace);
  };
  // JSON allows C1 codes and direction overrides unescaped, but it is often shown in a terminal.
  const std::string literal = dump(false);
  return embed(printable(literal).size() == literal.size() ? literal : dump(true));
}

}  // namespace opdiff
