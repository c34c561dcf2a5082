#include "core/dump/scan/file_order.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <compare>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <vector>

#include "core/dump/scan/stage.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

constexpr auto kEarlyWords =
    std::to_array<std::string_view>({"before", "old", "base", "baseline", "first", "orig", "original", "pre", "prev",
                                     "previous", "unoptimized", "good"});
constexpr auto kLateWords = std::to_array<std::string_view>(
    {"after", "new", "edited", "changed", "modified", "second", "post", "next", "opt", "optimized", "optimised",
     "simplified", "quant", "quantized", "quantised", "qdq", "int", "uint", "bad"});

// Runs of letters, also cut where a capital follows a small letter, in lower case.
std::vector<std::string> wordsOf(std::string_view text) {
  std::vector<std::string> words;
  char previous = ' ';
  for (const char letter : text) {
    if (absl::ascii_isalpha(letter)) {
      const bool isHump = absl::ascii_islower(previous) && absl::ascii_isupper(letter);
      if (!absl::ascii_isalpha(previous) || isHump) words.emplace_back();
      words.back() += absl::ascii_tolower(letter);
    }
    previous = letter;
  }
  return words;
}

std::partial_ordering byStage(const fs::path& a, const fs::path& b) {
  const std::optional<DumpStage> first = stageOf(a.filename().string());
  const std::optional<DumpStage> second = stageOf(b.filename().string());
  return first && second ? compareStages(*first, *second) : std::partial_ordering::unordered;
}

std::partial_ordering byName(const fs::path& a, const fs::path& b) {
  return latenessOf(a.filename()) <=> latenessOf(b.filename());
}

std::partial_ordering byFolder(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  const auto folderOf = [&](const fs::path& file) {
    return fs::absolute(file, ignored).lexically_normal().parent_path();
  };
  return latenessOf(folderOf(a)) <=> latenessOf(folderOf(b));
}

std::partial_ordering byTime(const fs::path& a, const fs::path& b) {
  std::error_code firstError;
  std::error_code secondError;
  const auto order = fs::last_write_time(a, firstError) <=> fs::last_write_time(b, secondError);
  return firstError || secondError ? std::partial_ordering::unordered : std::partial_ordering(order);
}

// Surest evidence first.
constexpr std::array kCriteria{byStage, byName, byFolder, byTime};

constexpr auto kModuleEndings =
    std::to_array<std::string_view>({".txt", ".hlo.pb", ".hlo.pbtxt", ".txt.gz", ".hlo.pb.gz"});
constexpr auto kDrawingEndings = std::to_array<std::string_view>({".dot", ".html"});
// JAX writes these into a folder of their own, beside the module that it hands to XLA.
constexpr auto kJaxSideFiles = std::to_array<std::string_view>({"compile_options.pb", "topology.pb"});

std::optional<fs::path> ifPresent(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) ? std::optional(file) : std::nullopt;
}

std::optional<fs::path> moduleDrawnIn(const fs::path& drawing) {
  for (const std::string_view ending : kModuleEndings) {
    if (std::optional<fs::path> module = ifPresent(fs::path(drawing).replace_extension(ending))) return module;
  }
  return std::nullopt;
}

// Everything else that XLA writes describes the module as it was last dumped.
std::optional<fs::path> lastModuleBeside(const fs::path& sideFile) {
  const std::string sideName = sideFile.filename().string();
  // Text is preferred to its binary twin, and the name only makes the choice the same on every run.
  std::optional<std::tuple<std::vector<std::int64_t>, bool, std::string>> best;
  const std::string id = sideName.substr(0, sideName.find('.') + 1);
  std::error_code error;
  fs::directory_iterator entry(sideFile.has_parent_path() ? sideFile.parent_path() : ".", error);
  for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with(id) || name.find(".snapshot.") != std::string::npos) continue;
    const std::optional<DumpStage> stage = stageOf(name);
    if (!stage || !sideName.starts_with(stage->series + '.')) continue;
    best = std::max(best, std::optional(std::tuple(stage->rank, name.ends_with(".txt"), name)));
  }
  return best ? std::optional(sideFile.parent_path() / std::get<std::string>(*best)) : std::nullopt;
}

}  // namespace

std::ptrdiff_t latenessOf(const fs::path& name) {
  std::ptrdiff_t sum = 0;
  for (const std::string& word : wordsOf(name.string())) {
    sum += std::ranges::count(kLateWords, word) - std::ranges::count(kEarlyWords, word);
  }
  return sum;
}

std::array<fs::path, 2> orderPair(const fs::path& a, const fs::path& b) {
  for (const auto criterion : kCriteria) {
    const std::partial_ordering order = criterion(a, b);
    if (std::is_lt(order)) break;
    if (std::is_gt(order)) return {b, a};
  }
  return {a, b};
}

std::optional<fs::path> moduleOfSideFile(const fs::path& path) {
  const std::string name = path.filename().string();
  if (std::ranges::count(kJaxSideFiles, name) > 0) return ifPresent(path.parent_path() / "module.mlir");
  if (!name.starts_with("module_") || stageOf(name)) return std::nullopt;
  if (std::ranges::count(kDrawingEndings, path.extension().string()) > 0) return moduleDrawnIn(path);
  return lastModuleBeside(path);
}

}  // namespace opdiff
