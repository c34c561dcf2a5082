#include "core/read/shared_weights.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/base/text.h"

namespace opdiff {

std::optional<std::string> sharedWeightsWarning(const Module& before, const Module& after) {
  const std::span<const std::string> old = before.filesRead();
  const std::span<const std::string> now = after.filesRead();
  if (old.empty() || now.empty() || old.front() == now.front()) return std::nullopt;
  const std::set<std::string> known(old.begin(), old.end());
  const auto shared = std::ranges::find_if(now, [&](const std::string& path) { return known.contains(path); });
  if (shared == now.end()) return std::nullopt;
  return "both models read their weights from one file, " +
         printable(std::filesystem::path(*shared).filename().string()) +
         ". If one was renamed, the other may have overwritten its weights; save each in a folder of its own";
}

}  // namespace opdiff
