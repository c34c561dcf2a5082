#include "core/read/text_encoding.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <iconv.h>
#include <re2/re2.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <utility>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr std::size_t kHeadBytes = 4096;
constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
constexpr std::string_view kColourCodeStart = "\x1b[";
constexpr char kDosEndOfFile = '\x1a';

void appendUtf8(std::string& text, std::uint32_t code) {
  const int continuations = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  const std::uint32_t lead = continuations == 0 ? 0 : 0xff80U >> continuations;
  text += static_cast<char>(lead | code >> (6 * continuations));
  for (int i = continuations; i-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
}

// Text that ends inside a character, as a file's head may, loses that character. Invalid text is left as it is.
void convertUtf16(std::string& bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");  // the mark tells it the byte order
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return;
  iconv(converter, &from, &unread, &to, &room);
  if (unread == 0 || errno == EINVAL) bytes.assign(text.data(), to);
  iconv_close(converter);
}

// Removes one escape, without its backslash, from the front of `rest`, and appends what it stands for.
void takeEscape(std::string_view& rest, bool isBytes, std::string& value) {
  constexpr std::string_view kLetters = "nrtfv\\'\"";
  constexpr std::string_view kMeanings = "\n\r\t\f\v\\'\"";
  const char letter = rest.front();
  if (const std::size_t found = kLetters.find(letter); found != std::string_view::npos) {
    value += kMeanings[found];
    rest.remove_prefix(1);
    return;
  }
  const std::string_view digits = rest.substr(1, letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0);
  std::uint32_t code = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr;
  if (digits.empty() || end != digits.data() + digits.size()) {
    value += '\\';
    return;
  }
  if (isBytes) {
    value += static_cast<char>(code);
  } else {
    appendUtf8(value, code);
  }
  rest.remove_prefix(1 + digits.size());
}

// The length of the colour code that the text starts with, such as "\x1b[1;31m"; else 0.
std::size_t colourCodeLength(std::string_view text) {
  if (!text.starts_with(kColourCodeStart)) return 0;
  const std::size_t end = text.find_first_not_of("0123456789;", kColourCodeStart.size());
  return end != std::string_view::npos && (text[end] == 'm' || text[end] == 'K') ? end + 1 : 0;
}

// Without colour codes and no-break spaces, except in quotes, where they may be the user's own.
std::string withoutDecoration(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (char quote = 0; !text.empty();) {
    const char next = text.front();
    std::size_t length = quote == 0 ? colourCodeLength(text) : 0;
    if (quote == 0 && text.starts_with(kNoBreakSpace)) {
      plain += ' ';
      length = kNoBreakSpace.size();
    } else if (length == 0) {
      length = quote != 0 && next == '\\' && text.size() > 1 ? 2 : 1;
      plain += text.substr(0, length);
      if (next == quote || next == '\n') {
        quote = 0;
      } else if (quote == 0 && (next == '"' || next == '\'')) {
        quote = next;
      }
    }
    text.remove_prefix(length);
  }
  return plain;
}

}  // namespace

bool isText(std::string_view bytes) {
  return std::ranges::all_of(bytes.substr(0, kHeadBytes), [](unsigned char byte) {
    return byte >= ' ' || absl::ascii_isspace(byte) || byte == '\x1b' || byte == kDosEndOfFile;
  });
}

bool hasUtf16Mark(std::string_view bytes) { return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"); }

// ASCII in UTF-16 has a zero in every other byte.
bool startsAsUtf16(std::string_view bytes) {
  static const RE2 kWideLetters(R"(^\x00?([\s -~]\x00){8})", RE2::Latin1);
  return RE2::PartialMatch(re2::StringPiece(bytes.data(), bytes.size()), kWideLetters);
}

void normaliseEncoding(std::string& bytes) {
  if (hasUtf16Mark(bytes)) convertUtf16(bytes);
  if (!isText(bytes)) return;
  std::size_t marks = 0;
  while (std::string_view(bytes).substr(marks).starts_with(kUtf8Mark)) marks += kUtf8Mark.size();
  bytes.erase(0, marks);
  if (bytes.ends_with(kDosEndOfFile)) bytes.pop_back();

  const std::string_view head = std::string_view(bytes).substr(0, kHeadBytes);
  const bool endsLinesWithReturn = head.find('\r') < head.size() - 1 && head.find("\r\n") == std::string_view::npos;
  // Web pages and chat programs indent with no-break spaces.
  const bool hasNoBreakIndent = head.find("\n" + std::string(kNoBreakSpace)) != std::string_view::npos;
  if (endsLinesWithReturn) bytes = absl::StrReplaceAll(bytes, {{"\r\n", "\n"}, {"\r", "\n"}});
  if (hasNoBreakIndent) bytes = absl::StrReplaceAll(bytes, {{toAbsl(kNoBreakSpace), " "}});
  if (bytes.find(kColourCodeStart) != std::string::npos || bytes.find(kNoBreakSpace) != std::string::npos) {
    bytes = withoutDecoration(bytes);
  }
}

std::optional<std::string> unquotePython(std::string_view text) {
  text = toStd(absl::StripAsciiWhitespace(toAbsl(text)));
  // IPython numbers what it shows: Out[3]: 'HloModule ...'
  if (text.starts_with("Out["))
    text.remove_prefix(std::min(text.find_first_not_of("Out[0123456789]: \r\n"), text.size()));
  const bool isBytes = text.starts_with('b');
  if (isBytes) text.remove_prefix(1);
  if (!text.starts_with('\'') && !text.starts_with('"')) return std::nullopt;
  const std::string_view quote = text.substr(0, text.starts_with(std::string(3, text.front())) ? 3 : 1);
  text.remove_prefix(quote.size());

  std::string value;
  while (!text.empty() && !text.starts_with(quote)) {
    const char next = text.front();
    text.remove_prefix(1);
    if (next == '\\' && !text.empty()) {
      takeEscape(text, isBytes, value);
    } else {
      value += next;
    }
  }
  return text == quote ? std::optional(std::move(value)) : std::nullopt;
}

}  // namespace opdiff
