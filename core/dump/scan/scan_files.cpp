#include "core/dump/scan/scan_files.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <system_error>
#include <utility>

#include "core/base/platform.h"
#include "core/base/status.h"
#include "core/dump/scan/cost_files.h"
#include "core/dump/scan/file_kind.h"
#include "core/dump/scan/scan_contents.h"
#include "core/read/source.h"

namespace opdiff {
namespace {

namespace fs = std::filesystem;

constexpr int kDeepestFolder = 5;

class Scanner {
 public:
  Scanner(const DumpScan& earlier, const std::stop_token& stop)
      : earlier_(earlier), source_{.stop = stop}, contents_(stop) {}

  absl::Status addNamed(const fs::path& path, const fs::path& name, bool isAlone) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (error && path != "-")
      return absl::NotFoundError(absl::StrFormat("%s: cannot open it: %s", path.string(), error.message()));
    if (fs::is_directory(status)) {
      // A link to a folder around the dump is a cycle too, and would bring in the runs beside it.
      fs::path around = fs::weakly_canonical(path, error);
      while (seen_.insert(around.native()).second) around = around.parent_path();
      return addFolder(path, isAlone ? "" : name, 0);
    }
    if (!fs::is_regular_file(status)) {
      return Source{path.string()}.error("a dump cannot be read from a pipe or a device; save it to a file first");
    }
    return addFile(path, [&](ScannedFile& scanned) { return contents_.scanNamedFile(path, name, isAlone, scanned); });
  }

  // Last, so that a folder is listed under its own name rather than that of a link such as "latest".
  absl::Status addLinkedFolders() {
    while (!links_.empty()) {
      const auto link = links_.extract(links_.begin());
      OPDIFF_RETURN_IF_ERROR(addSubfolder(link.mapped(), link.key().second, link.key().first));
    }
    return absl::OkStatus();
  }

  DumpScan take() && { return std::move(scan_); }

 private:
  absl::Status addSubfolder(const fs::path& folder, const fs::path& name, int depth) {
    std::error_code ignored;
    if (!seen_.insert(fs::weakly_canonical(folder, ignored).native()).second) return absl::OkStatus();
    if (depth <= kDeepestFolder) return addFolder(folder, name, depth);
    if (!fs::is_empty(folder, ignored))
      scan_.warnings.push_back(folder.string() + ": the folder lies too deep to be searched; name it on its own");
    return absl::OkStatus();
  }

  absl::Status addFolder(const fs::path& folder, const fs::path& name, int depth) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      const fs::path& path = entry->path();
      if (isHidden(path.filename())) continue;
      const fs::path inner = name / path.filename();
      std::error_code ignored;
      if (!entry->is_directory(ignored)) {
        OPDIFF_RETURN_IF_ERROR(
            addFile(path, [&](ScannedFile& scanned) { return contents_.scanFileInFolder(path, inner, scanned); }));
      } else if (entry->is_symlink(ignored)) {
        links_[{depth + 1, inner}] = path;
      } else {
        OPDIFF_RETURN_IF_ERROR(addSubfolder(path, inner, depth + 1));
      }
    }
    if (!error) return absl::OkStatus();
    const std::string message = absl::StrFormat("%s: cannot list the folder: %s", folder.string(), error.message());
    if (depth == 0) return absl::UnavailableError(message);
    scan_.warnings.push_back(message);
    return absl::OkStatus();
  }

  absl::Status addFile(const fs::path& path, const std::function<absl::Status(ScannedFile&)>& list) {
    OPDIFF_RETURN_IF_ERROR(source_.checkStop());
    const std::optional<FileFacts> facts = factsOf(path);
    if (std::error_code ignored; !facts && fs::is_symlink(path, ignored) &&
                                 (hasGraphExtension(path.filename()) || stageOf(path.filename().native()))) {
      scan_.warnings.push_back(path.string() + ": the link leads nowhere");
    }
    if (!facts || !facts->isRegular) return absl::OkStatus();
    ScannedFile scanned{.size = facts->size, .time = facts->time};
    const auto known = earlier_.files.find(path.native());
    if (known != earlier_.files.end() && known->second->size == scanned.size && known->second->time == scanned.time) {
      scan_.files.insert(*known);
      return absl::OkStatus();
    }
    if (const absl::Status status = list(scanned); !status.ok()) {
      OPDIFF_RETURN_IF_ERROR(source_.checkStop());
      scanned.warning = messageOf(status);
    }
    scan_.files[path.native()] = std::make_shared<const ScannedFile>(std::move(scanned));
    return absl::OkStatus();
  }

  const DumpScan& earlier_;
  Source source_;
  ContentScanner contents_;
  // The canonical paths of the folders that are not to be searched, or not again.
  absl::flat_hash_set<std::string> seen_;
  // The links to folders that are yet to be followed, by their depth and their name in the dump.
  std::map<std::pair<int, fs::path>, fs::path> links_;
  DumpScan scan_;
};

fs::path absolutePath(const fs::path& path) {
  std::error_code ignored;
  const fs::path whole = fs::absolute(path, ignored).lexically_normal();
  return whole.has_filename() ? whole : whole.parent_path();
}

fs::path commonFolder(const std::vector<fs::path>& paths) {
  fs::path folder = absolutePath(paths.front()).parent_path();
  for (const fs::path& path : paths) {
    const fs::path other = absolutePath(path).parent_path();
    while (std::ranges::mismatch(folder, other).in1 != folder.end() && folder.has_relative_path()) {
      folder = folder.parent_path();
    }
  }
  return folder;
}

}  // namespace

absl::StatusOr<DumpScan> scanFiles(const std::vector<fs::path>& paths, const DumpScan& earlier,
                                   const std::stop_token& stop) {
  if (paths.empty()) return DumpScan();
  const fs::path folder = commonFolder(paths);
  Scanner scanner(earlier, stop);
  for (const fs::path& path : paths) {
    OPDIFF_RETURN_IF_ERROR(scanner.addNamed(path, absolutePath(path).lexically_relative(folder), paths.size() == 1));
  }
  OPDIFF_RETURN_IF_ERROR(scanner.addLinkedFolders());
  DumpScan scan = std::move(scanner).take();
  scan.profiles = profilesAmong(scan.graphs(), earlier.profiles);
  return scan;
}

std::vector<const ScannedGraph*> DumpScan::graphs() const {
  std::vector<const ScannedGraph*> all;
  for (const auto& [path, file] : files) {
    for (const ScannedGraph& graph : file->graphs) all.push_back(&graph);
  }
  return all;
}

}  // namespace opdiff
