#include "core/translate/fields.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <charconv>

#include "core/base/text.h"
#include "core/read/hlo/scanner.h"

namespace opdiff::translate {
namespace {

std::string_view trimmed(std::string_view text) { return toStd(absl::StripAsciiWhitespace(toAbsl(text))); }

// `at` is at the opening quote.
std::size_t closingQuote(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
  return at;
}

}  // namespace

std::optional<std::string_view> Fields::peek(std::string_view key) const {
  const auto found = std::ranges::find_if(rest_, [key](const Attribute& each) { return each.key == key; });
  return found == rest_.end() || !found->isKnown() ? std::nullopt : std::optional(found->value.view());
}

std::optional<Attribute> Fields::takeWhole(std::string_view key) {
  const auto found = std::ranges::find_if(rest_, [key](const Attribute& each) { return each.key == key; });
  if (found == rest_.end()) return std::nullopt;
  const Attribute taken = *found;
  rest_.erase(found);
  return taken;
}

std::optional<std::string_view> Fields::take(std::string_view key) {
  return peek(key) ? std::optional(takeWhole(key)->value.view()) : std::nullopt;
}

bool Fields::takeIf(std::string_view key, std::string_view value) { return peek(key) == value && take(key); }

std::optional<Numbers> Fields::takeNumbers(std::string_view key) {
  const std::string_view text = peek(key).value_or("");
  if (!text.starts_with('[') || text.find_first_not_of("[]-0123456789, ") != std::string_view::npos)
    return std::nullopt;
  return numbersIn(*take(key));
}

std::optional<std::int64_t> Fields::takeNumber(std::string_view key) {
  const std::string_view text = peek(key).value_or("");
  const std::optional<std::int64_t> number = hlo::parseInteger(text.substr(0, text.find(" : ")));
  if (number) take(key);
  return number;
}

std::optional<std::string> Fields::takeString(std::string_view key) {
  std::optional<std::string> contents = stringIn(peek(key).value_or(""));
  if (contents) take(key);
  return contents;
}

Numbers numbersIn(std::string_view text) {
  Numbers numbers;
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    std::int64_t number = 0;
    const char* next = std::from_chars(at, end, number).ptr;
    if (next != at) numbers.push_back(number);
    at = next == at ? at + 1 : next;
  }
  return numbers;
}

std::string listText(const Numbers& numbers) { return "{" + absl::StrJoin(numbers, ",") + "}"; }

std::optional<std::vector<std::string_view>> itemsIn(std::string_view text) {
  constexpr std::string_view kOpening = "[{<(";
  constexpr std::string_view kClosing = "]}>)";
  std::vector<std::string_view> items;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      at = closingQuote(text, at);
    } else if (kOpening.find(text[at]) != std::string_view::npos) {
      if (++depth == 1) start = at + 1;
    } else if (text[at] == ',' && depth == 1) {
      items.push_back(trimmed(text.substr(start, at - start)));
      start = at + 1;
    } else if (kClosing.find(text[at]) != std::string_view::npos && --depth == 0) {
      if (at > start) items.push_back(trimmed(text.substr(start, at - start)));
      return at + 1 == text.size() ? std::optional(items) : std::nullopt;
    }
  }
  return std::nullopt;
}

std::optional<TextFields> membersIn(std::string_view text) {
  const auto items = itemsIn(text);
  if (!items) return std::nullopt;
  TextFields members;
  for (const std::string_view item : *items) {
    const std::size_t equals = item.find('=', item.starts_with('"') ? closingQuote(item, 0) : 0);
    if (equals == std::string_view::npos) return std::nullopt;
    const std::string_view key = trimmed(item.substr(0, equals));
    members.emplace_back(stringIn(key).value_or(std::string(key)), trimmed(item.substr(equals + 1)));
  }
  return members;
}

std::optional<std::string> stringIn(std::string_view text) {
  if (!text.starts_with('"') || closingQuote(text, 0) + 1 != text.size()) return std::nullopt;
  std::string contents;
  for (std::size_t at = 1; at + 1 < text.size(); ++at) {
    int byte = static_cast<unsigned char>(text[at]);
    if (byte == '\\' && absl::ascii_isxdigit(text[at + 1])) {
      std::from_chars(&text[at + 1], &text[at + 1] + 2, byte, 16);
      at += 2;
    } else if (byte == '\\') {
      byte = static_cast<unsigned char>(text[++at]);
    }
    contents += static_cast<char>(byte);
  }
  return contents;
}

}  // namespace opdiff::translate
