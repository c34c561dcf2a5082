// The text of a graph file, for showing beside its graph.
//
//   OPDIFF_ASSIGN_OR_RETURN(const std::optional<std::string> text, readSourceText(path));
#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace opdiff {

// The text that Origin::line counts in: unpacked, in UTF-8, with lines that end in \n or \r\n. Log lines and fences
// around the graph are kept. Nothing for a binary file. `path` is taken as readFile takes it, and errors are the same.
absl::StatusOr<std::optional<std::string>> readSourceText(const std::filesystem::path& path,
                                                          const std::stop_token& stop = {});

// The same for bytes in memory. `name` stands for the file in messages.
absl::StatusOr<std::optional<std::string>> sourceTextOfBytes(std::string_view name, std::string bytes,
                                                             const std::stop_token& stop = {});

}  // namespace opdiff
