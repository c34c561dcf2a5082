// Separates the graphs of a log or a pasted text from all else in it.
//
// A graph starts at its marker, such as "HloModule" or "module {". What precedes that on the line is its prefix, and it
// ends where its brackets do.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/read/source.h"

namespace opdiff {

struct SiftedLog {
  struct Passage {
    std::uint32_t firstLine = 0;
    std::uint32_t lastLine = 0;
  };

  // With spaces in place of prefixes, and an empty line for each that is dropped.
  std::string text;
  // If the lines of several writers had to be sorted out, the file's number for each line of `text`. Else empty.
  std::vector<std::uint32_t> lineNumbers;
  // What may hold a graph, a header or a node, and is not in `text`.
  std::vector<Passage> lost;
};

// Keeps the graphs that have the first one's syntax. Nothing if no graph begins anywhere.
absl::StatusOr<std::optional<SiftedLog>> siftLog(const Source& source);

}  // namespace opdiff
