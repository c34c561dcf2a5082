#include "core/read/mlir/op_boundary.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>

#include "core/read/mlir/term_parser.h"

namespace opdiff::mlir {
namespace {

bool startsGenericOp(Scanner ahead) {
  return ahead.peek() == '"' && ahead.stringBody().find('.') != kNowhere && ahead.peek() == '(';
}

// `%a, %b:2 = op`, but not the `%i = %from` or `%i = max #map` of a loop.
bool startsResults(Scanner& ahead) {
  const bool startsLine = ahead.startsLine();
  do {
    if (ahead.peek() != '%') return false;
    ahead.name();
    if (ahead.accept(':')) {
      if (!absl::ascii_isdigit(ahead.peek())) return false;
      ahead.number();
    }
  } while (ahead.accept(','));
  if (!ahead.accept('=')) return false;
  if (ahead.peek() == '"' || ahead.atEnd() || startsWithOpName(ahead)) return true;
  // Old files leave out the dialect of other ops too.
  const std::string_view word = ahead.peekWord();
  return word == "constant" || (startsLine && !word.empty() && word != "max" && word != "symbol");
}

// `^name(arguments):`, but not a successor that the op's types follow.
bool startsBlock(Scanner& ahead) {
  ahead.name();
  if (ahead.peek() == '(') ahead.group();
  return ahead.accept(':') && ahead.peek() != '(' && !startsType(ahead);
}

}  // namespace

bool startsStatement(Scanner ahead) {
  switch (ahead.peek()) {
    case '%': return startsResults(ahead);
    case '^': return startsBlock(ahead);
    case '"': return startsGenericOp(ahead);
    case '#':
    case '!': return !ahead.name().empty() && ahead.peek() == '=';
    default: return ahead.rest().starts_with("{-#");
  }
}

bool startsCallWithResults(Scanner ahead) {
  ahead.stringBody();
  ahead.group();
  if (ahead.peek() == '{') ahead.group();
  if (!ahead.accept(':') || ahead.group().empty() || !ahead.accept("->")) return false;
  return !ahead.accept('(') || ahead.peek() != ')';
}

bool startsWithOpName(const Scanner& scanner) {
  static constexpr auto kWithoutDialect =
      std::to_array<std::string_view>({"return", "call", "call_indirect", "module", "unrealized_conversion_cast"});
  const std::string_view word = scanner.peekWord();
  if (word == "func") return scanner.peekAfter(word.size()) == '@';
  return word.find('.') != kNowhere || std::ranges::count(kWithoutDialect, word) > 0;
}

bool startsDictionary(Scanner ahead, bool isOfKnownOp) {
  ahead.take(1);
  const bool isTight = ahead.gap().empty();
  if (ahead.peek() == '}') return true;
  const bool mayBeOp = startsWithOpName(ahead);
  const bool isQuoted = ahead.peek() == '"';
  const std::string_view key = ahead.stringOrWord();
  if (key.empty() && !isQuoted) return false;
  if (ahead.peek() != '}') return ahead.peek() == '=' || ahead.peek() == ',';
  const auto endsKey = [key](std::string_view end) { return key.ends_with(end); };
  const bool isTerminator =
      std::ranges::any_of(std::to_array<std::string_view>({"return", "yield", "terminator", "fetch"}), endsKey);
  const bool hasMore = std::string_view("),:{").find(ahead.peekAfter(1)) != kNowhere;
  return !mayBeOp || (!isTerminator && (isTight || isOfKnownOp || hasMore));
}

bool startsRegion(Scanner ahead) {
  ahead.take(1);
  if (ahead.atEnd() || startsStatement(ahead) || startsWithOpName(ahead)) return true;
  // An op without its dialect.
  return !ahead.word().empty() && (ahead.peek() == '%' || ahead.peek() == '^');
}

}  // namespace opdiff::mlir
