#include "core/read/main_file.h"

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

}  // namespace

std::optional<std::size_t> findMainFile(std::span<const std::filesystem::path> paths) {
  for (const std::string_view wanted : kMainNames) {
    const auto isWanted = [wanted](const std::filesystem::path& path) { return fits(path, wanted); };
    const auto found = std::ranges::find_if(paths, isWanted);
    if (found == paths.end()) continue;
    if (std::any_of(found + 1, paths.end(), isWanted)) return std::nullopt;
    return found - paths.begin();
  }
  return std::nullopt;
}

std::optional<std::filesystem::path> mainFileIn(const std::filesystem::path& folder) {
  if (folder == "-") return std::nullopt;
  std::vector<std::filesystem::path> paths;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; entry->is_regular_file(ignored)) paths.push_back(entry->path());
  }
  const std::optional<std::size_t> index = findMainFile(paths);
  return index ? std::optional(paths[*index]) : std::nullopt;
}

}  // namespace opdiff
