#include "core/read/main_file.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace opdiff {
namespace {

// The best first. An event file's name goes on with a time and a host.
constexpr auto kMainNames =
    std::to_array<std::string_view>({"saved_model.pb", "saved_model.pbtxt", "model.json", "events.out.tfevents."});

bool fits(const std::filesystem::path& path, std::string_view wanted) {
  const std::string name = path.filename().string();
  return wanted.ends_with('.') ? name.starts_with(wanted) : name == wanted;
}

bool holdsGraphsBelow(const std::filesystem::path& folder) {
  constexpr int kDeepest = 5;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry.depth() == kDeepest || entry->path().filename().native().starts_with('.'))
      entry.disable_recursion_pending();
    if (entry.depth() > 0 && isNamedAsGraph(entry->path())) return true;
  }
  return false;
}

}  // namespace

bool isNamedAsModel(const std::filesystem::path& path) {
  static const RE2 kName(std::string(R"([^.].*\.(?:)") + kModelExtensions + ")", RE2::Latin1);
  return RE2::FullMatch(path.filename().native(), kName);
}

bool isNamedAsGraph(const std::filesystem::path& path) {
  constexpr std::array kExtensions{".pb",  ".pbtxt", ".meta", ".hlo", ".mlir", ".mlirbc", ".tar",
                                   ".tgz", ".gz",    ".xz",   ".zst", ".bz2",  ".zip"};
  // Triton's settings for serving it.
  if (path.filename() == "config.pbtxt" || path.filename().native().starts_with('.')) return false;
  return isNamedAsModel(path) || std::ranges::count(kExtensions, path.extension().native()) > 0;
}

std::optional<std::size_t> findMainFile(std::span<const std::filesystem::path> paths) {
  for (const std::string_view wanted : kMainNames) {
    const auto isWanted = [wanted](const std::filesystem::path& path) { return fits(path, wanted); };
    const auto found = std::ranges::find_if(paths, isWanted);
    if (found == paths.end()) continue;
    if (std::any_of(found + 1, paths.end(), isWanted)) return std::nullopt;
    return found - paths.begin();
  }
  // A model has any name, so it must be the only graph.
  const auto model = std::ranges::find_if(paths, isNamedAsModel);
  if (model == paths.end() || std::ranges::count_if(paths, isNamedAsGraph) > 1) return std::nullopt;
  return model - paths.begin();
}

std::optional<std::filesystem::path> mainFileIn(const std::filesystem::path& folder) {
  if (folder == "-") return std::nullopt;
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; entry->is_regular_file(ignored)) paths.push_back(entry->path());
  }
  const std::optional<std::size_t> index = findMainFile(paths);
  if (index && isNamedAsModel(paths[*index]) && holdsGraphsBelow(folder)) return std::nullopt;
  return index ? std::optional(paths[*index]) : std::nullopt;
}

}  // namespace opdiff
