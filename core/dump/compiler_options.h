// The options that XLA compiled a module with. They can alter its results and leave every graph as it was, as fast math
// does. A dump records those that are not at their defaults; an older XLA records none.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/diff/diff.h"
#include "core/dump/timeline.h"

namespace opdiff {

// Null where they are not recorded.
using OptionFiles = Sided<std::shared_ptr<const StoredFile>>;

OptionFiles optionFilesOf(const Sided<Timeline>& timelines);
// For a file of a dump that is named on its own.
std::shared_ptr<const StoredFile> optionFileBeside(const std::filesystem::path& stage);

struct OptionComparison {
  // Both sides record theirs, and they were read.
  bool isMade = false;
  // By name, without those that cannot alter a result. A side that does not set one has "default".
  std::vector<Change> changes;
  // Others differ, which the diff's options ignore.
  bool ignoresSome = false;
  // A file that cannot be read, or that only the other run has.
  std::vector<Withheld> withheld;
};

// Fails only on a bad pattern.
absl::StatusOr<OptionComparison> compareOptions(const OptionFiles& files, const DiffOptions& options);

// "xla_cpu_enable_fast_math: default → true". Printable.
std::string optionText(const Change& change);

// The modules with each option that differs as an attribute of their entries, where a diff finds it.
Sided<std::shared_ptr<const Module>> withCompilerOptions(Sided<std::shared_ptr<const Module>> modules,
                                                         const OptionFiles& files);

}  // namespace opdiff
