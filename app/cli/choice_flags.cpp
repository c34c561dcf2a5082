#include "app/cli/choice_flags.h"

#include <absl/strings/str_join.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "core/view/view_options.h"

namespace opdiff {
namespace {

// By ProtoEncoding.
constexpr std::array kEncodingWords{"pbtxt", "pb", "json"};

}  // namespace

std::vector<Aspect> optionalAspects() {
  std::vector<Aspect> aspects;
  for (auto i = kNoise.size(); static_cast<Aspect>(i) != Aspect::kAttr; ++i) aspects.push_back(static_cast<Aspect>(i));
  return aspects;
}

std::vector<std::string> wordsOfFlag(const std::string& flag) {
  if (flag == "--match") return {kMatchWords.begin(), kMatchWords.end()};
  if (flag == "--view") return {kCoverageWords.begin(), kCoverageWords.end()};
  if (flag == "--reach") return {kDirectionWords.begin(), kDirectionWords.end()};
  if (flag == "--layout") return {kArrangementWords.begin(), kArrangementWords.end()};
  if (flag == "--palette") return {kPaletteWords.begin(), kPaletteWords.end()};
  if (flag == "--color-by") return {kColoringWords.begin(), kColoringWords.end()};

  if (flag == "--stdin_fmt" || flag == "--stdout_fmt") return {kEncodingWords.begin(), kEncodingWords.end()};
  std::vector<std::string> words;
  if (flag == "--tint") {
    for (const Metric metric : kMetrics) words.emplace_back(nameOf(metric));
  } else if (flag == "--rank") {
    words.emplace_back("count");
    for (const Metric metric : kMetrics) words.emplace_back(metric == Metric::kResults ? "bytes" : nameOf(metric));
  } else if (flag == "--keep") {
    for (const Aspect aspect : kNoise) words.emplace_back(nameOf(aspect));
  } else if (flag == "--ignore") {
    for (const Aspect aspect : optionalAspects()) words.emplace_back(nameOf(aspect));
    words.emplace_back(kPatternPrefix);
  }
  return words;
}

CLI::Option* addChoice(CLI::App& app, const std::string& flag, const std::function<void(std::ptrdiff_t)>& store,
                       const std::string& help) {
  const std::vector<std::string> words = wordsOfFlag(flag);
  const auto storeIndex = [words, store](const std::string& word) {
    store(std::ranges::find(words, word) - words.begin());
  };
  return app.add_option_function<std::string>(flag, storeIndex, help)
      ->check(CLI::IsMember(words).description(""))
      ->type_name(absl::StrJoin(words, "|"));
}

}  // namespace opdiff
