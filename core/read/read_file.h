// Opens a graph file in any supported format, judged by its content and never by its name.
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/graph/module.h"

namespace opdiff {

// "-" is standard input. An error starts with the file's name and the place: "FILE:LINE:COLUMN: " or "FILE: byte N: ".
// A model's weights and assets are read from the folder or the archive that holds it.
// Returns kCancelled soon after `stop` is requested. Safe to call from several threads.
absl::StatusOr<std::shared_ptr<const Module>> readFile(const std::filesystem::path& path,
                                                       const std::stop_token& stop = {});

// The same for bytes in memory. `name` stands for the file in messages.
absl::StatusOr<std::shared_ptr<const Module>> readBytes(std::string_view name, std::string bytes,
                                                        const std::stop_token& stop = {});

}  // namespace opdiff
