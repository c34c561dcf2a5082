// Finds the file that stands for a whole folder or archive: a SavedModel's graph, a TensorFlow.js model, an event log.
// These have fixed names, so only names are looked at.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>

namespace opdiff {

// An index into `paths`. Nothing if no file has such a name, or if several of the best kind do.
std::optional<std::size_t> findMainFile(std::span<const std::filesystem::path> paths);

// The main file among those directly in a folder. Nothing if there is none, or if the path is no folder.
std::optional<std::filesystem::path> mainFileIn(const std::filesystem::path& folder);

}  // namespace opdiff
