#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "tests/mutation/lexer.h"
#include "tests/mutation/mutation.h"

namespace opdiff::test {
namespace {

using Tokens = std::span<const std::string_view>;

std::string_view lineOf(std::string_view text, std::string_view part) {
  const auto offset = static_cast<std::size_t>(part.data() - text.data());
  const std::size_t start = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  return text.substr(start, text.find('\n', offset + part.size()) - start);
}

std::string marked(std::string_view text, std::string_view part) {
  return spliced(lineOf(text, part), part, "«" + std::string(part) + "»");
}

// Words that stand in like places are likely to be valid for each other: two ops, two operands, two directions.
std::string placeOf(Tokens all, std::size_t at) {
  const char first = all[at].front();
  const char kind = absl::ascii_islower(first) ? 'a' : absl::ascii_isupper(first) ? 'A' : first;
  return kind + std::string(at == 0 ? "" : all[at - 1]);
}

// The last token of the value that starts at `at`.
std::size_t endOfValue(Tokens all, std::size_t at, std::string_view line) {
  for (int depth = 0; at < all.size(); ++at) {
    const bool isSign = all[at].size() == 1;
    const bool isEquals = all[at] == "<" && at + 1 < all.size() && all[at + 1] == "=";
    const bool closes = isSign && std::string_view(")]}>").find(all[at]) != std::string_view::npos;
    if (depth == 0 && (closes || all[at] == "," || all[at].data() > line.data() + line.size())) break;
    if (isSign && !isEquals && std::string_view("([{<").find(all[at]) != std::string_view::npos) ++depth;
    if (closes) --depth;
  }
  return at - 1;
}

}  // namespace

void tokens(std::string_view file, Random& random, const Visit& visit) {
  const std::vector<std::string_view> all = lex(file);
  std::map<std::string, std::vector<std::string_view>> alike;
  for (std::size_t at = 0; at < all.size(); ++at) alike[placeOf(all, at)].push_back(all[at]);
  const auto drop = [&](std::string_view part) { visit({"drop " + marked(file, part), spliced(file, part, "")}); };

  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::string_view token = all[at];
    const std::string_view line = lineOf(file, token);
    if (at == 0 || all[at - 1].data() < line.data()) drop(line);
    if (at + 2 < all.size() && at > 0 && all[at + 1] == "=" && all[at - 1] == ",") {
      drop(spanning(all[at - 1], all[endOfValue(all, at + 2, line)]));
    } else if (at + 2 < all.size() && at > 0 && all[at + 1] == "=" && all[at - 1] == "{") {
      const std::size_t last = endOfValue(all, at + 2, line);
      drop(spanning(token, last + 1 < all.size() && all[last + 1] == "," ? all[last + 1] : all[last]));
    }

    const std::vector<std::string> variants = variantsOf(token, random);
    if (variants.empty()) continue;
    std::set<std::string> others(variants.begin(), variants.end());
    const std::vector<std::string_view>& pool = alike[placeOf(all, at)];
    const bool isKey = at + 1 < all.size() && all[at + 1] == "=";
    const bool isNumber = token.front() == '-' || absl::ascii_isdigit(token.front());
    for (int draw = 0; draw < 2 && !isKey && !isNumber; ++draw) others.emplace(pool[random() % pool.size()]);
    others.erase(std::string(token));
    for (const std::string& other : others) {
      visit({absl::StrFormat("change %s → %s", marked(file, token), other), spliced(file, token, other)});
    }
  }
}

}  // namespace opdiff::test
