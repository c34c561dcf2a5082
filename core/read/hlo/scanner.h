// A cursor over HLO text. Every method skips white space and comments first, unless it says otherwise.
//
// The first failure is kept and moves the cursor to the end, so a parser need not check each step: its loops stop at
// the end of the text, and it looks at failure() once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace opdiff::hlo {

// Cheap to copy, which is how to look ahead.
class Scanner {
 public:
  struct Failure {
    std::size_t offset = 0;
    std::string message;
    // How far the scanner had read by then.
    std::size_t reached = 0;
  };

  explicit Scanner(std::string_view text) : text_(text) {}

  // The next character, or '\0' at the end.
  char peek() {
    const char next = adjacent();
    return next > ' ' && next != '/' ? next : peekPastSpace();
  }
  bool atEnd() { return peek() == '\0' && at_ == text_.size(); }
  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }
  void expect(char wanted) {
    if (!take(wanted)) failExpecting(wanted);
  }
  // Takes `word` if no more of a name follows it.
  bool takeWord(std::string_view word);
  bool takeArrow();
  // "[ROOT] name =", with which an instruction starts.
  bool takeDefinition();

  // A name, an opcode or a number, without its leading '%'. Empty if none stands here.
  std::string_view name();
  // The same, failing with "expected <what>".
  std::string_view expectName(std::string_view what);
  // A name and the '=' after it.
  std::string_view key(std::string_view what = "an attribute's name");
  // From the opening bracket or quote that stands here through the one that closes it.
  std::string_view group();
  // An attribute's value: up to a comma, a closing bracket or white space outside brackets and strings.
  std::string_view value();

  // These skip nothing.
  char adjacent() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  std::size_t offset() const { return at_; }
  std::string_view rest() const { return text_.substr(at_); }
  void skip(std::size_t count) { at_ += count; }
  std::string_view since(std::size_t start) const { return text_.substr(start, at_ - start); }
  void rewind(std::size_t offset) { at_ = failure_ ? text_.size() : offset; }

  // The offset of the next token.
  std::size_t tokenOffset() {
    peek();
    return at_;
  }

  void fail(std::string message) { failAt(at_, std::move(message)); }
  void failExpecting(std::string_view what);
  // Fails and returns true if `depth` is past the limit.
  bool tooDeep(int depth);
  const std::optional<Failure>& failure() const { return failure_; }

 private:
  void failAt(std::size_t offset, std::string message);
  void failExpecting(char wanted);
  char peekPastSpace();
  bool skipComment();
  void skipString();

  std::string_view text_;
  std::size_t at_ = 0;
  std::optional<Failure> failure_;
};

std::optional<std::int64_t> parseInteger(std::string_view text);

// The contents of a quoted string with C escapes. Other text is returned as it is.
std::string unquoted(std::string_view text);

// `bytes` as a quoted string with C escapes.
std::string inQuotes(std::string_view bytes);

// Without comments, and with white space only where it separates two items, as one space.
std::string compacted(std::string_view text);

}  // namespace opdiff::hlo
