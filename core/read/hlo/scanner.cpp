#include "core/read/hlo/scanner.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <climits>
#include <cstring>
#include <utility>

#include "core/base/text.h"
#include "core/read/source.h"

namespace opdiff::hlo {
namespace {

// In this order, so that one comparison tells whether a loop may pass a character.
enum class CharClass : std::uint8_t { kName, kOther, kSpace, kComma, kSlash, kQuote, kOpen, kClose };

constexpr std::array<CharClass, 256> kClasses = [] {
  std::array<CharClass, 256> classes{};
  const auto set = [&](std::string_view characters, CharClass value) {
    for (const char c : characters) classes[static_cast<unsigned char>(c)] = value;
  };
  for (std::size_t c = 0; c < ' '; ++c) classes[c] = CharClass::kOther;
  set("!#%&'*+:;<=>?@\\^`|~\x7f", CharClass::kOther);
  set(" \t\n\r\f\v", CharClass::kSpace);
  set(",", CharClass::kComma);
  set("/", CharClass::kSlash);
  set("\"", CharClass::kQuote);
  set("([{", CharClass::kOpen);
  set(")]}", CharClass::kClose);
  return classes;
}();

CharClass classOf(char c) { return kClasses[static_cast<unsigned char>(c)]; }

std::size_t skipUpTo(std::string_view text, std::size_t at, CharClass last) {
  while (at < text.size() && classOf(text[at]) <= last) ++at;
  return at;
}

// Sixteen characters at a time, since a loop over one name would mispredict its end.
std::size_t skipName(std::string_view text, std::size_t at) {
  using Bytes = unsigned char __attribute__((vector_size(16)));
  while (std::endian::native == std::endian::little && at + sizeof(Bytes) <= text.size()) {
    Bytes bytes;
    std::memcpy(&bytes, text.data() + at, sizeof(bytes));
    const auto isUsual = ((bytes | 0x20) - 'a' < 26) | (bytes - '0' < 10) | (bytes - '-' < 2) | (bytes == '_');
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(isUsual);
    const int bits = std::countr_one(low) + (~low == 0 ? std::countr_one(high) : 0);
    at += bits / CHAR_BIT;
    if (~(low & high) != 0) break;
  }
  return skipUpTo(text, at, CharClass::kName);
}

}  // namespace

char Scanner::peekPastSpace() {
  // Mostly it is one space.
  if (at_ + 1 < text_.size() && text_[at_] == ' ' && text_[at_ + 1] > '/') return text_[++at_];
  do {
    while (classOf(adjacent()) == CharClass::kSpace) ++at_;
  } while (adjacent() == '/' && skipComment());
  return adjacent();
}

bool Scanner::skipComment() {
  const std::string_view opening = text_.substr(at_, 2);
  if (opening == "//") {
    at_ = std::min(text_.find_first_of("\n\r", at_), text_.size());
  } else if (opening != "/*") {
    return false;
  } else if (const std::size_t end = text_.find("*/", at_ + 2); end != std::string_view::npos) {
    at_ = end + 2;
  } else {
    fail("this comment never ends; the file may be truncated");
  }
  return true;
}

void Scanner::skipString() {
  for (std::size_t end = at_; (end = text_.find('"', end + 1)) != std::string_view::npos;) {
    const std::size_t backslashes = end - 1 - text_.find_last_not_of('\\', end - 1);
    if (backslashes % 2 == 0) {
      at_ = end + 1;
      return;
    }
  }
  fail("this string never ends; the file may be truncated");
}

bool Scanner::takeWord(std::string_view word) {
  if (peek() != word.front() || !text_.substr(at_).starts_with(word)) return false;
  if (skipUpTo(text_, at_, CharClass::kName) != at_ + word.size()) return false;
  at_ += word.size();
  return true;
}

bool Scanner::takeArrow() {
  if (text_.substr(tokenOffset(), 2) != "->") return false;
  at_ += 2;
  return true;
}

bool Scanner::takeDefinition() {
  takeWord("ROOT");
  return !name().empty() && take('=');
}

std::string_view Scanner::name() {
  take('%');
  const std::size_t start = at_;
  at_ = skipName(text_, at_);
  return since(start);
}

std::string_view Scanner::expectName(std::string_view what) {
  const std::string_view found = name();
  if (found.empty()) failExpecting(what);
  return found;
}

std::string_view Scanner::key(std::string_view what) {
  const std::string_view found = expectName(what);
  expect('=');
  return found;
}

std::string_view Scanner::group() {
  const std::size_t start = tokenOffset();
  int depth = 0;
  do {
    at_ = skipUpTo(text_, at_, CharClass::kComma);
    if (at_ == text_.size()) {
      failAt(start, "this bracket is never closed; the file may be truncated");
      return {};
    }
    const CharClass next = classOf(text_[at_]);
    if (next == CharClass::kQuote) {
      skipString();
    } else if (next == CharClass::kSlash) {
      if (!skipComment()) ++at_;
    } else {
      ++at_;
      depth += next == CharClass::kOpen ? 1 : -1;
      if (depth > kMostNesting) tooDeep(depth);
    }
  } while (depth > 0);
  return failure_ ? std::string_view() : since(start);
}

std::string_view Scanner::value() {
  const std::size_t start = tokenOffset();
  while ((at_ = skipUpTo(text_, at_, CharClass::kOther)) < text_.size()) {
    const CharClass next = classOf(text_[at_]);
    const std::string_view two = text_.substr(at_, 2);
    // A brace after one space goes on with the value: mesh['x'=4] {'x'}
    if (next == CharClass::kOpen || next == CharClass::kQuote || two == " {") {
      group();
    } else if (next == CharClass::kSlash && two != "//" && two != "/*") {
      ++at_;
    } else {
      break;
    }
  }
  if (at_ == start) failExpecting("a value");
  return failure_ ? std::string_view() : since(start);
}

void Scanner::failAt(std::size_t offset, std::string message) {
  if (!failure_) failure_ = {offset, std::move(message), at_};
  at_ = text_.size();
}

void Scanner::failExpecting(char wanted) { failExpecting(std::string{'\'', wanted, '\''}); }

void Scanner::failExpecting(std::string_view what) {
  const std::string expected = "expected " + std::string(what);
  if (atEnd()) {
    if (!failure_) at_ = text_.find_last_not_of(" \t\r\n") + 1;
    fail(expected + ", but the file ends here; it may be truncated");
    return;
  }
  const std::size_t end = std::max(at_ + 1, skipUpTo(text_, at_, CharClass::kName));
  fail(expected + ", but found '" + shortened(printable(text_.substr(at_, end - at_)), 40) + "'");
}

bool Scanner::tooDeep(int depth) {
  if (depth <= kMostNesting) return false;
  fail("this is nested deeper than the limit of " + withCommas(kMostNesting) + " levels");
  return true;
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::string unquoted(std::string_view text) {
  if (text.size() < 2 || text.front() != '"' || text.back() != '"') return std::string(text);
  text = text.substr(1, text.size() - 2);
  std::string contents;
  return absl::CUnescape(toAbsl(text), &contents) ? contents : std::string(text);
}

std::string inQuotes(std::string_view bytes) { return '"' + absl::CEscape(toAbsl(bytes)) + '"'; }

std::string compacted(std::string_view text) {
  constexpr std::string_view kNoSpaceAfter = "([{,=:";
  constexpr std::string_view kNoSpaceBefore = ")]},=:";
  std::string result;
  Scanner scanner(text);
  for (std::size_t previousEnd = 0; !scanner.atEnd(); previousEnd = scanner.offset()) {
    const char next = scanner.peek();
    if (scanner.offset() > previousEnd && !result.empty() && kNoSpaceAfter.find(result.back()) == std::string::npos &&
        kNoSpaceBefore.find(next) == std::string::npos) {
      result += ' ';
    }
    if (next == '"') {
      result += scanner.group();
    } else {
      scanner.take(next);
      result += next;
    }
  }
  return scanner.failure() ? std::string(text) : result;
}

}  // namespace opdiff::hlo
