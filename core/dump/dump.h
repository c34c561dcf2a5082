// Opens a dump folder, an archive of one, a log of several graphs, a profile or a list of graph files as timelines.
//
//   OPDIFF_ASSIGN_OR_RETURN(const Dump dump, openDump({"/tmp/xla_dump"}));
//   for (const Step& step : dump.timelines.front().steps) show(step.pass);
//
// Every function in core/dump is safe to call from several threads, and returns kCancelled soon after its `stop` is
// requested.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/dump/timeline.h"

namespace opdiff {

struct DumpScan;

struct Dump {
  // As given to openDump.
  std::vector<std::filesystem::path> paths;
  // The largest module first, but JAX's random number generators after the others. Empty if there is no graph, or none
  // yet.
  std::vector<Timeline> timelines;
  // How many files are in no timeline: side files, and second encodings of a step.
  std::size_t skippedFiles = 0;
  // Each tells of a part that may hold graphs and was not read, such as the end of an archive that is cut short.
  std::vector<std::string> warnings;
  // What rescanDump starts from.
  std::shared_ptr<const DumpScan> scan;
};

// True for a folder, a tar or zip archive, a profile, and a log of several passes, printed files or saved graphs. False
// for one graph, be it compressed, archived or a SavedModel, and for what does not exist. Never reads from a pipe.
bool isDump(const std::filesystem::path& path);

// True for a profile, and for a folder that holds one and no graphs but those in TensorBoard's event files. Its
// timelines are then the profile's programs, the longest-running first. In any other dump a profile adds none.
bool opensAsProfile(const std::filesystem::path& path);

// `paths` are one dump, or several files and folders that make one. Of a folder only names and first bytes are read,
// and the first steps of Grappler's timelines.
// An archive or a log is read through once, and its graphs are kept compressed in memory.
absl::StatusOr<Dump> openDump(const std::vector<std::filesystem::path>& paths, const std::stop_token& stop = {});

// The dump as it is now. Only files that are new or have changed are opened, so it is cheap enough to poll; if nothing
// happened, the timelines compare equal. Steps may appear anywhere in a timeline, and timelines may change places.
absl::StatusOr<Dump> rescanDump(const Dump& earlier, const std::stop_token& stop = {});

// Says that a dump has no graph, and how to get one that has.
absl::Status emptyDumpError(const Dump& dump);

// The indices of the timelines whose id or name is `name`; failing that, of those whose id contains it.
std::vector<std::size_t> findTimelines(const Dump& dump, std::string_view name);
// Says that it found none, and what there is.
absl::Status noSuchModuleError(const Dump& dump, std::string_view name);

// "a, b, c, …"
std::string firstFew(const std::vector<std::string>& names);

}  // namespace opdiff
