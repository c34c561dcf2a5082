#include "core/base/name_cutter.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "core/base/utf8.h"

namespace opdiff {
namespace {

constexpr std::string_view kGap = "…";
constexpr std::size_t kLongestWord = 16;
// The search is cubic in the words, so a longer name's middle ones count as one.
constexpr std::size_t kMostWords = 48;

// On the scale where a word that no sibling shares is worth 1.
constexpr double kWorthOfRoom = 0.3;
constexpr double kWorthOfEnding = 0.15;
constexpr double kCostOfGap = 0.06;

constexpr std::array<bool, 256> kIsSeparator = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view("/._-: ")) table[static_cast<unsigned char>(c)] = true;
  return table;
}();

bool separatesWords(char c) { return kIsSeparator[static_cast<unsigned char>(c)]; }

// A word starts at its separator. A number stays with the word that it counts, as in "block_7".
bool startsWord(std::string_view name, std::size_t at) {
  if (name[at] == '_' && at + 1 < name.size() && absl::ascii_isdigit(name[at + 1])) return false;
  return separatesWords(name[at]) && !separatesWords(name[at - 1]);
}

std::vector<std::string_view> wordsOfName(std::string_view name) {
  std::vector<std::string_view> words;
  words.reserve(kMostWords);
  std::size_t start = 0;
  for (std::size_t at = 1; at <= name.size(); ++at) {
    if (at < name.size() && !startsWord(name, at) && (at - start < kLongestWord || continuesCharacter(name[at])))
      continue;
    words.push_back(name.substr(start, at - start));
    start = at;
  }
  if (words.size() > kMostWords) {
    const auto first = words.begin() + kMostWords / 2;
    const auto end = words.end() - kMostWords / 2 + 1;
    *first = name.substr(first->begin() - name.begin(), end->begin() - first->begin());
    words.erase(first + 1, end);
  }
  return words;
}

// Two for each word: its own, and one together with the word before it, since the order of words can be all that
// differs.
std::vector<Hash> keysOfWords(const std::vector<std::string_view>& words) {
  std::vector<Hash> keys;
  keys.reserve(2 * words.size());
  Hash previous = 0;
  for (const std::string_view word : words) {
    const Hash own = hashBytes({std::ranges::find_if_not(word, separatesWords), word.end()});
    keys.push_back(own);
    keys.push_back(mixHash(std::exchange(previous, own), own));
  }
  return keys;
}

// Running totals over a name's words.
struct WordTotals {
  std::vector<double> widths{0};
  std::vector<double> worths{0};
};

// The words from the first index to the second, and from the third to the fourth.
using KeptWords = std::array<std::size_t, 4>;

KeptWords worthiestWords(const WordTotals& totals, double room, double gapWidth) {
  const std::size_t count = totals.widths.size() - 1;
  const auto sumOf = [](const std::vector<double>& all, const KeptWords& kept) {
    return all[kept[1]] - all[kept[0]] + all[kept[3]] - all[kept[2]];
  };
  KeptWords best{};
  double bestWorth = -1;
  const auto consider = [&](const KeptWords& kept) {
    const int gaps = (kept[0] > 0 ? 1 : 0) + (kept[2] > kept[1] ? 1 : 0) + (kept[3] < count ? 1 : 0);
    if (sumOf(totals.widths, kept) + gaps * gapWidth > room) return;
    const double worth = sumOf(totals.worths, kept) - gaps * kCostOfGap;
    if (worth < bestWorth) return;
    bestWorth = worth;
    best = kept;
  };
  for (std::size_t start = 0; start < count; ++start) {
    for (std::size_t end = start + 1; end <= count && totals.widths[end] - totals.widths[start] <= room; ++end) {
      consider({start, end, end, end});
      // Three gaps would leave only scraps, so one of the two stretches touches an end of the name.
      for (std::size_t second = end + 1; second < count; ++second) {
        for (std::size_t last = start == 0 ? second + 1 : count;
             last <= count && sumOf(totals.widths, {start, end, second, last}) <= room; ++last)
          consider({start, end, second, last});
      }
    }
  }
  return best;
}

// For a room that holds none of the words whole.
std::string lastCharacters(std::string_view name, double room, const NameCutter::Measure& measure) {
  std::size_t start = name.size();
  for (std::size_t at = name.size(); at-- > 0;) {
    if (continuesCharacter(name[at])) continue;
    if (measure(kGap) + measure(name.substr(at)) > room) break;
    start = at;
  }
  return std::string(kGap).append(name.substr(start));
}

}  // namespace

NameCutter::NameCutter(std::initializer_list<std::string_view> siblings) {
  for (const std::string_view name : siblings) addSibling(name);
}

void NameCutter::addSibling(std::string_view name) {
  std::vector<Hash> keys = keysOfWords(wordsOfName(name));
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  for (const Hash key : keys) ++holders_[key];
  ++siblings_;
}

std::string NameCutter::cut(std::string_view name, double room, const Measure& measure) const {
  if (name.empty() || measure(name) <= room) return std::string(name);
  // From 0 for what all siblings have to 1 for what only one has.
  const double logOfAll = std::log(static_cast<double>(siblings_));
  const auto rarityOf = [&](Hash key) {
    const auto found = holders_.find(key);
    if (siblings_ < 2 || found == holders_.end()) return 0.0;
    return 1 - std::log(static_cast<double>(found->second)) / logOfAll;
  };
  const std::vector<std::string_view> words = wordsOfName(name);
  const std::vector<Hash> keys = keysOfWords(words);
  WordTotals totals;
  totals.widths.reserve(words.size() + 1);
  totals.worths.reserve(words.size() + 1);
  double rarity = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const double width = measure(words[i]);
    // A word that is rare itself makes the pair with the next one rare too, which says nothing of that one.
    const double byOrder = rarityOf(keys[2 * i + 1]) - rarity;
    rarity = rarityOf(keys[2 * i]);
    const double worth = std::max(rarity, byOrder / 2) + kWorthOfRoom * width / std::max(room, 1.0);
    totals.widths.push_back(totals.widths.back() + width);
    totals.worths.push_back(totals.worths.back() + worth + (i + 1 == words.size() ? kWorthOfEnding : 0));
  }
  const KeptWords kept = worthiestWords(totals, room, measure(kGap));
  if (kept[1] == 0) return lastCharacters(name, room, measure);
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if ((i >= kept[0] && i < kept[1]) || (i >= kept[2] && i < kept[3])) {
      // A dot or an underscore beside a gap would look like part of it.
      const bool dropsSeparator = text.ends_with(kGap) && (words[i].starts_with('.') || words[i].starts_with('_'));
      text += words[i].substr(dropsSeparator ? 1 : 0);
    } else if (!text.ends_with(kGap)) {
      text += kGap;
    }
  }
  return text;
}

std::string NameCutter::cut(std::string_view name, std::size_t characters) const {
  return cut(name, static_cast<double>(characters),
             [](std::string_view text) { return static_cast<double>(characterCount(text)); });
}

}  // namespace opdiff
