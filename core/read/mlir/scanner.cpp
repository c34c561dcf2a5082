#include "core/read/mlir/scanner.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "core/read/mlir/program.h"
#include "core/read/source.h"

namespace opdiff::mlir {
namespace {

constexpr std::array<bool, 256> characterSet(std::string_view members, bool withAlphanumerics) {
  std::array<bool, 256> set{};
  for (int c = 0; c < 128 && withAlphanumerics; ++c)
    set[c] = (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
  for (const char c : members) set[c] = true;
  return set;
}

constexpr auto kWordParts = characterSet("_$.", true);
constexpr auto kNameParts = characterSet("_$.-", true);
constexpr auto kGroupMarks = characterSet("()[]{}<>\"/", false);

constexpr auto kHexValues = [] {
  std::array<std::int8_t, 256> values{};
  values.fill(-1);
  for (std::int8_t i = 0; i < 16; ++i) values["0123456789abcdef"[i]] = values["0123456789ABCDEF"[i]] = i;
  return values;
}();

int hexValue(char c) { return kHexValues[static_cast<unsigned char>(c)]; }  // NOLINT(bugprone-signed-char-misuse)

std::size_t endOfRun(std::string_view text, std::size_t at, const std::array<bool, 256>& set) {
  while (at < text.size() && set[static_cast<unsigned char>(text[at])]) ++at;
  return at;
}

char partnerOf(char opening) { return opening == '(' ? ')' : static_cast<char>(opening + 2); }

// In "->", "<=" and ">=" they are operators. After "<", ">=" may also close a type, which only a space tells.
bool isOperator(std::string_view text, std::size_t at, char awaited) {
  if (text[at] != '<' && text[at] != '>') return false;
  if (text[at] == '>' && text[at - 1] == '-') return true;
  if (text[at] == '<' || awaited != '>') return Scanner(text.substr(at + 1)).peek() == '=';
  return text[at - 1] == ' ' && text.substr(at + 1).starts_with('=');
}

}  // namespace

Scanner::Nesting::Nesting(Scanner& scanner) : scanner_(scanner) {
  if (++scanner.depth_ > kMostNesting) scanner.fail(kTooDeep);
}

void Scanner::seek(std::size_t offset) {
  if (failure_) return;
  at_ = tokenEnd_ = offset;
  skipSpace();
}

void Scanner::skipSpace() {
  while (at_ < text_.size()) {
    const char c = text_[at_];
    if (c == ' ' || c == '\n' || c == '\t' || c == '\r') {
      ++at_;
    } else if (c == '/' && peek(1) == '/') {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else {
      return;
    }
  }
}

std::string_view Scanner::take(std::size_t length) {
  const std::string_view token = text_.substr(at_, length);
  if (token.empty()) return token;
  tokenEnd_ = at_ += token.size();
  skipSpace();
  return token;
}

void Scanner::expect(char c) {
  if (!accept(c)) failExpecting(std::string{'\'', c, '\''});
}

void Scanner::expect(std::string_view text) {
  if (!accept(text)) failExpecting("'" + std::string(text) + "'");
}

bool Scanner::open(char opening, char closing) {
  expect(opening);
  return !accept(closing) && !failure_;
}

bool Scanner::more(char closing) {
  if (accept(',')) return true;
  if (!accept(closing)) failExpecting(std::string("',' or '") + closing + "'");
  return false;
}

std::string_view Scanner::peekWord() const {
  if (!absl::ascii_isalpha(peek()) && peek() != '_') return {};
  return text_.substr(at_, endOfRun(text_, at_, kWordParts) - at_);
}

std::string_view Scanner::name() {
  std::size_t end = endOfRun(text_, at_ + 1, kNameParts);
  if (end < text_.size() && text_[end] == '>' && text_[end - 1] == '-') --end;
  if (end > at_ + 1) return take(end - at_);
  failExpecting("a name");
  return {};
}

std::string_view Scanner::number() {
  if (peek() == '-' && !absl::ascii_isdigit(peek(1)) && absl::ascii_isdigit(peekAfter(1))) {
    take(1);
    return negated_.assign("-").append(numberToken());
  }
  return numberToken();
}

std::string_view Scanner::numberToken() {
  const std::size_t digits = peek() == '-' || peek() == '+' ? 1 : 0;
  if (!absl::ascii_isdigit(peek(digits))) failExpecting("a number");
  std::size_t length = digits;
  if (peek(length) == '0' && peek(length + 1) == 'x') {
    for (length += 2; hexValue(peek(length)) >= 0;) ++length;
    return take(length);
  }
  while (absl::ascii_isdigit(peek(length)) || peek(length) == '.') ++length;
  if (peek(length) == 'e' || peek(length) == 'E') {
    const std::size_t exponent = length + (peek(length + 1) == '-' || peek(length + 1) == '+' ? 2 : 1);
    if (absl::ascii_isdigit(peek(exponent))) length = exponent;
    while (absl::ascii_isdigit(peek(length))) ++length;
  }
  return take(length);
}

std::size_t Scanner::stringEnd(std::size_t start) const {
  for (std::size_t at = text_.find('"', start + 1); at != kNowhere; at = text_.find('"', at + 1)) {
    const std::size_t backslashes = at - 1 - text_.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return text_.substr(start, at - start).find('\n') == kNowhere ? at + 1 : kNowhere;
  }
  return kNowhere;
}

std::string_view Scanner::stringBody() {
  if (peek() != '"') failExpecting("a string");
  const std::size_t end = atEnd() ? kNowhere : stringEnd(at_);
  if (end == kNowhere) {
    fail("this string does not end on its line");
    return {};
  }
  const std::string_view token = take(end - at_);
  return token.substr(1, token.size() - 2);
}

std::string_view Scanner::group() {
  constexpr std::string_view kOpenings = "([{<";
  if (atEnd() || kOpenings.find(peek()) == kNowhere) failExpecting("an opening bracket");
  std::string awaited;
  for (std::size_t at = at_; at < text_.size() && !failure_; ++at) {
    const char c = text_[at];
    if (!kGroupMarks[static_cast<unsigned char>(c)] || (at > at_ && isOperator(text_, at, awaited.back()))) continue;
    if (c == '"') {
      const std::size_t end = stringEnd(at);
      if (end == kNowhere) failAt(at, "this string does not end on its line");
      at = end - 1;
    } else if (c == '/') {
      if (text_.substr(at).starts_with("//")) at = std::min(text_.find('\n', at), text_.size());
    } else if (c == '<' || c == '(' || c == '[' || c == '{') {
      awaited += partnerOf(c);
      if (std::ssize(awaited) > kMostNesting) failAt(at, kTooDeep);
    } else if (c != awaited.back()) {
      failAt(at, std::string("expected '") + awaited.back() + "'");
    } else if (awaited.pop_back(); awaited.empty()) {
      return take(at + 1 - at_);
    }
  }
  fail("the file ends before this bracket closes; it may be truncated");
  return {};
}

void Scanner::failAt(std::size_t offset, std::string_view what) {
  if (!failure_) failure_ = Failure{offset, std::string(what)};
  at_ = tokenEnd_ = text_.size();
}

void Scanner::failExpecting(std::string_view what) {
  if (atEnd()) {
    failAt(tokenEnd_, "the file ends where " + std::string(what) + " should follow; it may be truncated");
  } else {
    fail("expected " + std::string(what));
  }
}

std::string unescaped(std::string_view body) {
  if (body.find('\\') == kNowhere) return std::string(body);
  std::string text;
  for (std::size_t i = 0; i < body.size(); ++i) {
    if (body[i] != '\\' || i + 1 == body.size()) {
      text += body[i];
    } else if (i + 2 < body.size() && hexValue(body[i + 1]) >= 0 && hexValue(body[i + 2]) >= 0) {
      text += static_cast<char>(hexValue(body[i + 1]) << 4 | hexValue(body[i + 2]));
      i += 2;
    } else {
      ++i;
      text += body[i] == 'n' ? '\n' : body[i] == 't' ? '\t' : body[i];
    }
  }
  return text;
}

std::optional<std::string> bytesFromHex(std::string_view digits) {
  if (digits.size() % 2 != 0) return std::nullopt;
  std::string bytes(digits.size() / 2, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const int high = hexValue(digits[2 * i]);
    const int low = hexValue(digits[2 * i + 1]);
    if (high < 0 || low < 0) return std::nullopt;
    bytes[i] = static_cast<char>(high << 4 | low);
  }
  return bytes;
}

}  // namespace opdiff::mlir
