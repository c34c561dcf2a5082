// The tokens of MLIR text. White space and comments are skipped after each token.
//
// The first failure is kept and moves the scanner to the end, so a parser only has to stop its loops there:
//
//   for (bool more = scanner.open('(', ')'); more; more = scanner.more(')')) parseItem();
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace opdiff::mlir {

inline constexpr std::size_t kNowhere = std::string_view::npos;

class Scanner {
 public:
  struct Failure {
    std::size_t offset = 0;
    std::string what;
  };

  // Counts one level of nesting while it lives, and fails past kMostNesting.
  class Nesting {
   public:
    explicit Nesting(Scanner& scanner);
    ~Nesting() { --scanner_.depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

   private:
    Scanner& scanner_;
  };

  explicit Scanner(std::string_view text) : text_(text) { skipSpace(); }

  bool atEnd() const { return at_ >= text_.size(); }
  // 0 past the end.
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  std::string_view rest() const { return text_.substr(at_); }
  std::size_t offset() const { return at_; }
  // Does nothing after a failure.
  void seek(std::size_t offset);
  // From `start` to the end of the last token.
  std::string_view since(std::size_t start) const {
    return text_.substr(start, tokenEnd_ > start ? tokenEnd_ - start : 0);
  }
  // The space and comments since the last token.
  std::string_view gap() const { return text_.substr(tokenEnd_, at_ - tokenEnd_); }
  bool startsLine() const { return gap().find('\n') != std::string_view::npos; }
  // Nothing unless the next token starts a line.
  std::optional<std::size_t> indent() const {
    const std::size_t lineFeed = gap().rfind('\n');
    return lineFeed == kNowhere ? std::nullopt : std::optional(gap().size() - lineFeed - 1);
  }
  bool isNested() const { return depth_ > 0; }
  // The character that starts the token after the next `length` characters.
  char peekAfter(std::size_t length) const { return Scanner(rest().substr(length)).peek(); }

  // Takes that many characters as a token.
  std::string_view take(std::size_t length);
  bool accept(char c) { return peek() == c && (take(1), true); }
  bool accept(std::string_view text) { return rest().starts_with(text) && (take(text.size()), true); }
  bool acceptWord(std::string_view word) {
    return peek() == word[0] && peekWord() == word && (take(word.size()), true);
  }
  void expect(char c);
  void expect(std::string_view text);
  // Both say whether an item of a list with commas follows.
  bool open(char opening, char closing);
  bool more(char closing);

  // A bare identifier, or empty.
  std::string_view peekWord() const;
  std::string_view word() { return take(peekWord().size()); }
  // With its sigil: "%5", "^bb0", "#loc1", "!dialect.type".
  std::string_view name();
  // Signed, decimal or hexadecimal, with any fraction and exponent. If space parts it from its sign, the result
  // lasts only until the next call.
  std::string_view number();
  // Between the quotes, with the escapes as written.
  std::string_view stringBody();
  std::string_view stringOrWord() { return peek() == '"' ? stringBody() : word(); }
  // From an opening bracket of any kind to its partner.
  std::string_view group();

  void fail(std::string_view what) { failAt(at_, what); }
  void failAt(std::size_t offset, std::string_view what);
  // "expected WHAT", or that the file is cut short.
  void failExpecting(std::string_view what);
  const std::optional<Failure>& failure() const { return failure_; }

 private:
  void skipSpace();
  std::string_view numberToken();
  // Past the closing quote of the string that opens at `start`; npos if there is none on its line.
  std::size_t stringEnd(std::size_t start) const;

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t tokenEnd_ = 0;
  int depth_ = 0;
  std::optional<Failure> failure_;
  std::string negated_;
};

// The characters that a string's body stands for.
std::string unescaped(std::string_view body);

// Nothing unless `digits` are whole pairs of hexadecimal digits.
std::optional<std::string> bytesFromHex(std::string_view digits);

}  // namespace opdiff::mlir
