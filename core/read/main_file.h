// Finds the file that stands for a whole folder or archive: a SavedModel's graph, a TensorFlow.js model, an event log.
// Or else its only graph, if that is named as an ONNX or TensorFlow Lite model. Only names are looked at.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>

namespace opdiff {

// For a regular expression: the extensions of files that hold a whole model, with its weights in it or beside it.
inline constexpr const char* kModelExtensions = "onnx|tflite";
bool isNamedAsModel(const std::filesystem::path& path);
// Whether its extension is that of a graph file, or of an archive.
bool isNamedAsGraph(const std::filesystem::path& path);

// An index into `paths`. Nothing if no file has such a name, or if several of the best kind do.
std::optional<std::size_t> findMainFile(std::span<const std::filesystem::path> paths);

// The main file among those directly in a folder. Nothing if there is none, or if the path is no folder.
std::optional<std::filesystem::path> mainFileIn(const std::filesystem::path& folder);

}  // namespace opdiff
