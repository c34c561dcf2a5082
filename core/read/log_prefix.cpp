#include "core/read/log_prefix.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <ranges>

namespace opdiff {
namespace {

std::size_t leadingBlanks(std::string_view text) { return std::min(text.find_first_not_of(" \t"), text.size()); }

std::string_view firstToken(std::string_view text) {
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, absl::ascii_isalnum) - text.begin());
  return text.substr(0, std::max<std::size_t>(length, 1));
}

bool hasDigit(std::string_view text) { return std::ranges::any_of(text, absl::ascii_isdigit); }

bool isHexadecimal(std::string_view text) {
  return std::ranges::all_of(text.substr(text.starts_with("0x") ? 2 : 0), absl::ascii_isxdigit);
}

// The name of a day or a month, which changes as the digits beside it do.
bool isOfDate(std::string_view word) {
  constexpr std::string_view kNames = " Mon Tue Wed Thu Fri Sat Sun Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec";
  return word.size() == 3 && absl::ascii_isupper(word.front()) && kNames.find(word) != std::string_view::npos;
}

// The values that one number of a prefix takes through a log.
struct NumberHistory {
  absl::flat_hash_set<std::string_view> seen;
  std::string_view last;
  bool comesBack = false;

  void add(std::string_view value) {
    if (value != last) comesBack |= !seen.insert(value).second;
    last = value;
  }
};

}  // namespace

LogPrefix::LogPrefix(std::string_view sample) : sample_(sample) {
  for (sample.remove_prefix(leadingBlanks(sample)); !sample.empty(); sample.remove_prefix(leadingBlanks(sample))) {
    const std::string_view text = firstToken(sample);
    tokens_.push_back({text, hasDigit(text)});
    sample.remove_prefix(text.size());
  }
}

template <typename Accepts>
LogPrefix::Walk LogPrefix::walk(std::string_view line, Accepts accepts) const {
  Walk walked;
  for (; walked.tokens < tokens_.size(); ++walked.tokens) {
    const std::size_t start = walked.length + leadingBlanks(line.substr(walked.length));
    const std::string_view text = firstToken(line.substr(start));
    if (text.empty() || !accepts(walked.tokens, text)) break;
    walked.length = start + text.size();
  }
  return walked;
}

bool LogPrefix::fits(std::size_t index, std::string_view text) const {
  const Token& token = tokens_[index];
  if (text == token.text || (isOfDate(token.text) && isOfDate(text))) return true;
  if (!token.isNumbered || !hasDigit(text)) return false;
  const auto letters = std::views::filter([](char c) { return !absl::ascii_isdigit(c); });
  return std::ranges::equal(text | letters, token.text | letters) || (isHexadecimal(text) && isHexadecimal(token.text));
}

std::size_t LogPrefix::sharedWith(std::string_view line) const {
  const std::size_t count = walk(line, [this](std::size_t i, std::string_view text) { return fits(i, text); }).tokens;
  if (count == 0) return 0;
  return count == tokens_.size() ? sample_.size()
                                 : static_cast<std::size_t>(tokens_[count].text.data() - sample_.data());
}

std::optional<LogPrefix::Match> LogPrefix::match(std::string_view line) const {
  Match found;
  const Walk walked = walk(line, [&](std::size_t i, std::string_view text) {
    if (tokens_[i].namesWriter) found.writer.append(text).append(" ");
    return fits(i, text);
  });
  if (walked.tokens < tokens_.size()) return std::nullopt;
  // More blanks than the sample has are the message's own indentation.
  const std::size_t blanks = sample_.size() - (sample_.find_last_not_of(" \t") + 1);
  found.length = walked.length + std::min(blanks, leadingBlanks(line.substr(walked.length)));
  return found;
}

bool LogPrefix::resembles(std::string_view line) const {
  const auto isWord = [](std::string_view text) { return absl::ascii_isalnum(text.front()); };
  const Walk walked = walk(line, [&](std::size_t i, std::string_view text) {
    return text == tokens_[i].text || (isWord(text) && isWord(tokens_[i].text));
  });
  return walked.tokens == tokens_.size() && !std::ranges::all_of(tokens_, isWord, &Token::text);
}

bool LogPrefix::isSameAs(const LogPrefix& other) const {
  return tokens_.size() == other.tokens_.size() && sharedWith(other.sample_) == sample_.size();
}

// Of 10:15:30.123 or 0.25, but not of [1,0] or 10.0.0.1.
bool LogPrefix::isPartOfTime(std::size_t index) const {
  const auto joins = [this](std::size_t middle) {
    const std::string_view joint = tokens_[middle].text;
    const Token& next = tokens_[middle + 1];
    return tokens_[middle - 1].isNumbered && next.isNumbered && joint.find_first_of(":.,") == 0 &&
           next.text.data() == joint.data() + 1;
  };
  while (index >= 2 && joins(index - 1)) index -= 2;
  std::string joints;
  for (; index + 2 < tokens_.size() && joins(index + 1); index += 2) joints += tokens_[index + 1].text;
  return joints == "." || joints.starts_with(':');
}

void LogPrefix::findWriters(std::span<const std::string_view> lines) {
  std::vector<std::size_t> numbers;
  for (std::size_t i = 0; i < tokens_.size(); ++i) {
    if (tokens_[i].isNumbered && !isPartOfTime(i)) numbers.push_back(i);
  }
  if (numbers.empty()) return;
  std::vector<NumberHistory> histories(tokens_.size());
  std::vector<std::string_view> texts(tokens_.size());
  std::size_t count = 0;
  for (const std::string_view line : lines) {
    const Walk walked = walk(line, [&](std::size_t i, std::string_view text) { return fits(i, texts[i] = text); });
    if (walked.tokens < tokens_.size()) continue;
    ++count;
    for (const std::size_t i : numbers) histories[i].add(texts[i]);
  }
  // A writer writes many lines, whereas a counter that starts again repeats each value just a few times.
  for (const std::size_t i : numbers) {
    tokens_[i].namesWriter = histories[i].comesBack && 2 * histories[i].seen.size() < count;
  }
}

}  // namespace opdiff
