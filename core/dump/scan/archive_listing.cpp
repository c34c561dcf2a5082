#include "core/dump/scan/archive_listing.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "core/dump/scan/companions.h"
#include "core/dump/scan/file_kind.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinksInChain = 40;

// The longest that all of them lie in.
fs::path folderOfAll(const std::vector<ScannedGraph>& graphs) {
  fs::path folder = graphs.empty() ? "" : graphs.front().file.parent_path();
  for (const ScannedGraph& graph : graphs) {
    const fs::path own = graph.file.parent_path();
    while (std::ranges::mismatch(folder, own).in1 != folder.end()) folder = folder.parent_path();
  }
  return folder;
}

// The folders on the way to the dump may have any names.
bool isHiddenWithin(const fs::path& dump, const fs::path& file) {
  return std::any_of(std::ranges::mismatch(dump, file).in2, file.end(), isHidden);
}

// If a compiler's files lie in hidden folders alone, they are what was packed.
void dropHidden(std::vector<ScannedGraph>& graphs) {
  const fs::path dump = folderOfAll(graphs);
  const auto hidden = std::ranges::stable_partition(
      graphs, [&](const ScannedGraph& graph) { return !isHiddenWithin(dump, graph.file); });
  const auto isStage = [](const ScannedGraph& graph) { return graph.stage.has_value(); };
  const bool holdTheStages =
      std::ranges::any_of(hidden, isStage) && std::none_of(graphs.begin(), hidden.begin(), isStage);
  if (hidden.begin() != graphs.begin() && !holdTheStages) graphs.erase(hidden.begin(), hidden.end());
}

}  // namespace

bool ArchiveListing::admit(const ArchiveMember& member) {
  const fs::path file = member.name;
  if (isHidden(file.filename()) || std::ranges::count(file, "__MACOSX") > 0) return false;
  members_[member.name] = member;
  return member.linkedTo.empty();
}

void ArchiveListing::complete(ScannedFile& scanned) const {
  addLinks(scanned.graphs);
  dropHidden(scanned.graphs);
  const fs::path dump = folderOfAll(scanned.graphs);
  for (ScannedGraph& graph : scanned.graphs)
    graph.file = graph.file.native().substr(dump.empty() ? 0 : dump.native().size() + 1);
  // The archive itself was counted.
  --scanned.fileCount;
  for (const auto& [name, member] : members_) {
    if (isHiddenWithin(dump, name)) continue;
    ++scanned.fileCount;
    if (scanned.warning.empty()) scanned.warning = warningFor(member);
  }
}

std::string ArchiveListing::targetOf(const ArchiveMember& link) const {
  std::string target = link.linkedTo;
  for (int i = 0; i < kMostLinksInChain; ++i) {
    const auto next = members_.find(target);
    if (next == members_.end() || next->second.linkedTo.empty()) break;
    target = next->second.linkedTo;
  }
  return target;
}

void ArchiveListing::addLinks(std::vector<ScannedGraph>& graphs) const {
  absl::flat_hash_map<std::string, std::vector<std::size_t>> places;
  for (std::size_t i = 0; i < graphs.size(); ++i) places[graphs[i].file.native()].push_back(i);
  for (const auto& [name, member] : members_) {
    if (member.linkedTo.empty()) continue;
    for (const std::size_t place : places[targetOf(member)]) {
      ScannedGraph twin = graphs[place];
      twin.file = name;
      twin.time = member.time;
      twin.stage = stageOf(twin.file.filename().native());
      twin.isCompanion = isCompanionFile(twin.file.filename());
      if (twin.stage || twin.isCompanion || !isSideFile(twin.file.filename()) || mayBeModule(twin.file.filename()))
        graphs.push_back(std::move(twin));
    }
  }
}

std::string ArchiveListing::warningFor(const ArchiveMember& member) const {
  const fs::path name = fs::path(member.name).filename();
  if (isArchiveName(name)) return innerArchiveWarning(archive_ / member.name);
  // A name without an extension may be a folder's.
  if (member.linkedTo.empty() || (name.has_extension() && !hasGraphExtension(name) && !stageOf(name.native())))
    return "";
  const std::string target = targetOf(member);
  const std::string folder = target == "." ? "" : (fs::path(target) / "").string();
  const auto inFolder = members_.lower_bound(folder);
  const auto file = members_.find(target);
  if (file != members_.end() ? file->second.linkedTo.empty()
                             : inFolder != members_.end() && inFolder->first.starts_with(folder))
    return "";
  return (archive_ / member.name).string() + ": the link leads out of the archive; pack the dump with tar -h";
}

}  // namespace opdiff
