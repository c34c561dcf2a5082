// The formats that can be read, and how each is recognised.
#pragma once

#include <absl/status/statusor.h>

#include <span>
#include <string_view>

#include "core/graph/module.h"
#include "core/read/source.h"

namespace opdiff {

struct Format {
  // For people: "HLO text".
  std::string_view name;
  // Judges by how the bytes begin, so that a file that is damaged further on still gets its reader's error.
  bool (*looksLike)(std::string_view bytes);
  absl::StatusOr<Module> (*read)(const Source& source);
};

// In the order in which they are tried.
std::span<const Format> formats();

// Null if the bytes look like none.
const Format* findFormat(std::string_view bytes);

}  // namespace opdiff
