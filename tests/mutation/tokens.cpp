#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>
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

class TextFields {
 public:
  explicit TextFields(std::span<const TextField> fields) {
    for (const TextField& field : fields) patterns_.emplace_back(field.name, std::string(field.pattern));
  }

  std::string nameOf(const std::string& markedLine, std::string_view otherwise) const {
    for (const auto& [name, pattern] : patterns_) {
      if (RE2::PartialMatch(markedLine, pattern)) return std::string(name);
    }
    return std::string(otherwise);
  }

 private:
  std::deque<std::pair<std::string_view, RE2>> patterns_;
};

void mutateTokens(const TextFields& fields, std::string_view file, Random& random, const Visit& visit) {
  const std::vector<std::string_view> all = lex(file);
  std::map<std::string, std::vector<std::string_view>> alike;
  for (std::size_t at = 0; at < all.size(); ++at) alike[placeOf(all, at)].push_back(all[at]);
  const auto drop = [&](std::string_view part, std::string_view key, std::string_view value) {
    const std::string line = marked(file, part);
    visit({Edit::kDrop, fields.nameOf(line, key), std::string(value), line, spliced(file, part, "")});
  };

  for (std::size_t at = 0; at < all.size(); ++at) {
    const std::string_view token = all[at];
    const std::string_view line = lineOf(file, token);
    if (at == 0 || all[at - 1].data() < line.data()) drop(line, "line", "");
    if (at + 2 < all.size() && at > 0 && all[at + 1] == "=" && (all[at - 1] == "," || all[at - 1] == "{")) {
      const std::size_t last = endOfValue(all, at + 2, line);
      // One comma goes with it.
      const bool isFirst = all[at - 1] == "{";
      const bool takesNext = isFirst && last + 1 < all.size() && all[last + 1] == ",";
      drop(spanning(all[isFirst ? at : at - 1], all[takesNext ? last + 1 : last]), token,
           spanning(all[std::min(at + 2, last)], all[last]));
    }

    const std::vector<std::string> variants = variantsOf(token, random);
    if (variants.empty()) continue;
    std::set<std::string> others(variants.begin(), variants.end());
    const std::vector<std::string_view>& pool = alike[placeOf(all, at)];
    const bool isKey = at + 1 < all.size() && all[at + 1] == "=";
    const bool isNumber = token.front() == '-' || absl::ascii_isdigit(token.front()) || token == "nan";
    for (int draw = 0; draw < 2 && !isKey && !isNumber; ++draw) others.emplace(pool[random() % pool.size()]);
    others.erase(std::string(token));
    for (const std::string& other : others) {
      const std::string edit = marked(file, token).append(" → ").append(other);
      visit({Edit::kChange, fields.nameOf(edit, "token"), std::string(token), edit, spliced(file, token, other)});
    }
  }
}

}  // namespace

Mutator tokens(std::span<const TextField> fields) {
  return [fields](std::string_view file, Random& random, const Visit& visit) {
    mutateTokens(TextFields(fields), file, random, visit);
  };
}

}  // namespace opdiff::test
