// Tells what a file in a dump is, from its name and its first bytes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace opdiff {

inline constexpr std::size_t kHeadBytes = 16 << 10;

enum class FileKind : std::uint8_t {
  kOther,
  kGraph,
  kDoubtful,  // has a graph's extension, but does not start as one
  kLog,       // with a header above each graph
  kText,      // a log or notes, in which a graph may come further on
  kArchive,
  kProfile,
  kCompanion,  // no step, but it completes some
};

// The first kHeadBytes; empty if it cannot be read.
std::string headOf(const std::filesystem::path& file);
FileKind kindOf(const std::string& name, std::string head);
// Settles kText from the whole file.
FileKind kindOfText(const std::string& name, std::string bytes);
bool hasGraphExtension(const std::string& name);
// Whether it starts as a file that is best read from its path, since weights lie beside it or fill most of it.
bool startsAsModel(const std::string& name, std::string head);

// The name of the HLO module, as text or binary proto, that starts with `head`. Else empty.
std::string moduleNameIn(const std::string& name, std::string head);

// As the profiler names its files.
bool isProfileName(const std::string& name);
// Whether it is a regular file that is named or starts as a profile.
bool isTakenForProfile(const std::filesystem::path& file);
// Whether it starts as TensorFlow's RunMetadata of a traced step.
bool startsWithStepStats(const std::string& name, std::string head);

// What a search leaves out: a name that starts with a dot, and the twins that macOS packs. ".." is not hidden.
bool isHidden(const std::filesystem::path& name);
bool isArchiveName(const std::string& name);
std::string innerArchiveWarning(const std::string& shown);

// What a compiler writes beside its steps, such as a buffer assignment.
bool isSideFile(const std::string& name);
// For a side file: whether only its content can tell that it is no HLO module.
bool mayBeModule(const std::string& name);
bool isSavedModelFile(const std::filesystem::path& file);
// `file` must be a regular file.
bool isArchiveOrPassLog(const std::filesystem::path& file);

}  // namespace opdiff
