#include "core/write/json_writer.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace opdiff {

JsonScalar::JsonScalar(double number, int digits)
    : literal(std::isfinite(number) ? absl::StrFormat("%.*g", digits, number) : "null") {}

JsonWriter& JsonWriter::line(std::size_t indent) {
  lineStart_.assign(1, '\n').append(indent, ' ');
  return *this;
}

JsonWriter& JsonWriter::key(std::string_view name) {
  quote(name);
  out_ += ':';
  if (layout_ != Layout::kCompact) out_ += ' ';
  followsKey_ = true;
  return *this;
}

JsonWriter& JsonWriter::value(const JsonScalar& scalar) {
  if (!scalar.literal.empty()) return embed(scalar.literal);
  quote(scalar.text);
  return *this;
}

JsonWriter& JsonWriter::embed(std::string_view json) {
  separate();
  out_ += json;
  return *this;
}

JsonWriter& JsonWriter::members(Members list) {
  for (const auto& [name, scalar] : list) key(name).value(scalar);
  return *this;
}

JsonWriter& JsonWriter::begin(char opener, char closer) {
  separate();
  out_ += opener;
  closers_ += closer;
  isFirst_ = true;
  return *this;
}

JsonWriter& JsonWriter::end() {
  if (!std::exchange(isFirst_, false) && layout_ == Layout::kIndented)
    out_.append(1, '\n').append(closers_.size() - 1, ' ');
  out_ += closers_.back();
  closers_.pop_back();
  if (closers_.empty() && layout_ != Layout::kCompact) out_ += '\n';
  return *this;
}

void JsonWriter::separate() {
  if (std::exchange(followsKey_, false)) return;
  if (layout_ == Layout::kIndented && !closers_.empty()) line(closers_.size());
  if (!isFirst_) out_ += ',';
  if (!isFirst_ && lineStart_.empty() && layout_ == Layout::kSpaced) out_ += ' ';
  if (!lineStart_.empty()) out_ += std::exchange(lineStart_, {});
  isFirst_ = false;
}

void JsonWriter::quote(std::string_view text) {
  separate();
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; })) {
    ((out_ += '"') += text) += '"';
  } else {
    out_ += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

}  // namespace opdiff
