#include "core/read/tensorflow/raw_message.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/base/text.h"
#include "core/read/tensorflow/data_type.h"

namespace opdiff::tf {
namespace {

// Quoted pieces that follow each other are one string.
std::optional<std::string> unquote(std::string_view text) {
  std::string value;
  while (!text.empty()) {
    const char quote = text.front();
    if (quote != '"' && quote != '\'') return std::nullopt;
    std::size_t end = 1;
    while (end < text.size() && text[end] != quote) end += text[end] == '\\' ? 2 : 1;
    std::string piece;
    if (end >= text.size() || !absl::CUnescape(toAbsl(text.substr(1, end - 1)), &piece)) return std::nullopt;
    value += piece;
    text = toStd(absl::StripLeadingAsciiWhitespace(toAbsl(text.substr(end + 1))));
  }
  return value;
}

std::optional<std::int64_t> parseInteger(std::string_view word) {
  if (std::int64_t number = 0; absl::SimpleAtoi(toAbsl(word), &number)) return number;
  if (std::uint64_t large = 0; absl::SimpleAtoi(toAbsl(word), &large)) return static_cast<std::int64_t>(large);
  if (bool truth = false; absl::SimpleAtob(toAbsl(word), &truth)) return truth;
  return word.starts_with("DT_") ? std::optional(dataTypeNumber(std::string(word))) : std::nullopt;
}

template <typename Real>
bool appendParsed(std::string_view word, bool (*parse)(absl::string_view, Real*), std::string& bytes) {
  Real number = 0;
  if (!parse(toAbsl(word), &number)) return false;
  bytes.append(reinterpret_cast<const char*>(&number), sizeof(Real));
  return true;
}

}  // namespace

void RawFile::fail(std::string_view place, std::string_view what) {
  if (!status_.ok()) return;
  const std::size_t offset = source_.offsetOf(place);
  status_ = isText() ? source_.errorAt(offset, what) : source_.errorAtByte(offset, what);
}

RawMessage::RawMessage(RawFile& file, std::string_view body) : file_(&file), body_(body) {
  file.fail(file.source().checkStop());
  if (!file.status().ok()) return;
  if (file.isText()) {
    cutText();
  } else {
    cutBinary();
  }
  if (!file.status().ok()) entries_.clear();
}

void RawMessage::cutBinary() {
  WireScanner scanner(body_);
  while (const std::optional<WireField> field = scanner.next()) {
    entries_.push_back({{.number = field->number}, field->body, field->type, field->value});
    if (!field->cut) continue;
    if (body_.size() < file_->source().bytes.size()) {
      return file_->fail(field->whole, "the file is damaged: this field is longer than the message around it");
    }
    return file_->fail(field->whole, "the file is cut short: it ends " + counted(std::ssize(field->whole), "byte") +
                                         " into the field that starts here; copy or write it again");
  }
  if (!scanner.rest().empty()) file_->fail(scanner.rest(), "the file is damaged: no field fits here");
}

void RawMessage::cutText() {
  TextScanner scanner(body_);
  while (const std::optional<TextField> field = scanner.next()) {
    entries_.push_back({{.name = field->name}, field->body});
    if (!field->cut) continue;
    return file_->fail(field->whole, absl::StrFormat("the file ends inside this '%s': it is cut short, or a closing "
                                                     "brace is missing",
                                                     field->name));
  }
  if (!scanner.rest().empty()) file_->fail(scanner.rest(), "expected a field, as in 'name: value' or 'name {'");
}

bool RawMessage::matches(const Entry& entry, Field field) const {
  return file_->isText() ? entry.field.name == field.name : entry.field.number == field.number;
}

bool RawMessage::has(Field field) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) { return matches(entry, field); });
}

std::vector<std::string_view> RawMessage::bodies(Field field) const {
  std::vector<std::string_view> bodies;
  for (const Entry& entry : entries_) {
    if (matches(entry, field)) bodies.push_back(entry.body);
  }
  return bodies;
}

std::string_view RawMessage::bodyOf(Field field) const {
  const std::vector<std::string_view> all = bodies(field);
  return all.empty() ? body_.substr(0, 0) : all.back();
}

std::vector<RawMessage> RawMessage::children(Field field) const {
  std::vector<RawMessage> children;
  for (const std::string_view body : bodies(field)) children.emplace_back(*file_, body);
  return children;
}

std::vector<std::string> RawMessage::strings(Field field) const {
  std::vector<std::string> strings;
  for (const std::string_view body : bodies(field)) {
    std::optional<std::string> value = file_->isText() ? unquote(body) : std::string(body);
    if (!value) file_->fail(body, "expected a string in quotes");
    strings.push_back(std::move(value).value_or(""));
  }
  return strings;
}

std::string RawMessage::string(Field field) const {
  std::vector<std::string> all = strings(field);
  return all.empty() ? std::string() : std::move(all.back());
}

std::vector<std::string_view> RawMessage::words(Field field) const {
  std::vector<std::string_view> words;
  for (const std::string_view body : bodies(field)) {
    for (const absl::string_view word : absl::StrSplit(toAbsl(body), absl::ByAnyChar(", \t\r\n"), absl::SkipEmpty())) {
      words.push_back(toStd(word));
    }
  }
  return words;
}

std::vector<std::int64_t> RawMessage::integers(Field field) const {
  std::vector<std::int64_t> numbers;
  const auto keep = [&](std::optional<std::int64_t> number, std::string_view place) {
    if (!number) file_->fail(place, "expected a whole number");
    numbers.push_back(number.value_or(0));
  };
  if (file_->isText()) {
    for (const std::string_view word : words(field)) keep(parseInteger(word), word);
    return numbers;
  }
  for (const Entry& entry : entries_) {
    if (!matches(entry, field)) continue;
    if (entry.type == WireType::kVarint) keep(entry.varint, entry.body);
    for (std::string_view packed = entry.body; !packed.empty();) keep(takeVarint(packed), entry.body);
  }
  return numbers;
}

std::int64_t RawMessage::integer(Field field) const {
  const std::vector<std::int64_t> all = integers(field);
  return all.empty() ? 0 : all.back();
}

std::string RawMessage::floatBytes(Field field, std::size_t size) const {
  std::string bytes;
  if (!file_->isText()) {
    for (const std::string_view body : bodies(field)) bytes += body;
    return bytes;
  }
  for (const std::string_view word : words(field)) {
    const bool parsed = size == sizeof(float) ? appendParsed(word, absl::SimpleAtof, bytes)
                                              : appendParsed(word, absl::SimpleAtod, bytes);
    if (!parsed) file_->fail(word, "expected a number");
  }
  return bytes;
}

}  // namespace opdiff::tf
