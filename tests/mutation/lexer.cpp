#include "tests/mutation/lexer.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

namespace opdiff::test {
namespace {

char another(char c) {
  // A step of one could round away in a narrow type.
  if (absl::ascii_isdigit(c)) return c == '0' ? '1' : static_cast<char>('0' + (c - '0') / 2);
  return static_cast<char>(c == 'z' || c == 'Z' ? c - 1 : c + 1);
}

std::string changedAt(std::string_view text, std::size_t at) {
  std::string changed(text);
  changed[at] = another(changed[at]);
  return changed;
}

}  // namespace

std::vector<std::string_view> lex(std::string_view text) {
  static const RE2 kToken(R"((?:\s|//[^\n]*|/\*.*?\*/|# [^\n]*)*)"
                          R"(("(?:[^"\\]|\\.)*"|0x[[:xdigit:]]+|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|)"
                          R"([%@#^!]?\w(?:[\w.$]|-\w)*|->|\S|$))",
                          RE2::Latin1);
  std::vector<std::string_view> found;
  re2::StringPiece rest(text.data(), text.size());
  for (re2::StringPiece token; RE2::Consume(&rest, kToken, &token) && !token.empty();) {
    found.emplace_back(token.data(), token.size());
  }
  return found;
}

std::string spliced(std::string_view text, std::string_view part, std::string_view replacement) {
  return std::string(text).replace(part.data() - text.data(), part.size(), replacement);
}

std::string misspelled(std::string_view text, Random& random) {
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // The last digit of base64 has bits to spare.
    if (absl::ascii_isalnum(text[at]) && !text.substr(at + 1).starts_with('=')) places.push_back(at);
  }
  return places.empty() ? std::string(text) + 'x' : changedAt(text, places[random() % places.size()]);
}

std::vector<std::string> variantsOf(std::string_view token, Random& random) {
  if (token == "true" || token == "false") return {token == "true" ? "false" : "true"};
  if (token.starts_with('"')) return {'"' + misspelled(token.substr(1, token.size() - 2), random) + '"'};
  if (token.starts_with("0x")) return {changedAt(token, token.size() - 1)};
  // A number's later digits may round away.
  const std::size_t sign = token.starts_with('-') ? 1 : 0;
  if (token.size() > sign && absl::ascii_isdigit(token[sign])) return {changedAt(token, sign)};
  if (!absl::ascii_isalnum(token.back()) && token.back() != '_') return {};

  // A word may hold numbers, as x16xf32 does.
  std::vector<std::string> variants{misspelled(token, random)};
  for (std::size_t at = 1; at < token.size(); ++at) {
    if (absl::ascii_isdigit(token[at]) && !absl::ascii_isdigit(token[at - 1])) variants.push_back(changedAt(token, at));
  }
  return variants;
}

}  // namespace opdiff::test
