// Reads TensorFlow Lite (LiteRT) models. docs/formats/tflite.md says what becomes of each part.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <stop_token>
#include <string_view>

#include "core/graph/module.h"
#include "core/read/source.h"

namespace opdiff::tflite {

bool looksLikeModel(std::string_view bytes);
absl::StatusOr<Module> readModel(const Source& source);

// Whether it is a regular file that holds a model, and is too large to be worth loading whole.
bool isLargeModelFile(const std::filesystem::path& path);
// Loads only the flatbuffer. The buffers that follow it stay in the file, whatever their size.
absl::StatusOr<Module> streamModel(const std::filesystem::path& path, const std::stop_token& stop);

}  // namespace opdiff::tflite
