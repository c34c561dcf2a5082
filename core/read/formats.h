// The formats that can be read, and how each is recognised.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "core/graph/module.h"
#include "core/read/source.h"

namespace opdiff {

using FormatReader = absl::StatusOr<Module> (*)(const Source& source);

struct Format {
  // For people: "HLO text".
  std::string_view name;
  // Judges by how the bytes begin, so that a file that is damaged further on still gets its reader's error.
  bool (*looksLike)(std::string_view bytes);
  FormatReader read;
  // It is text, and yet its nodes can have names that the text does not spell.
  bool makesUpNames = false;
  // Whatever the file is called, its weights may lie beside it, or be too many to load.
  bool hasWeights = false;
};

// In the order in which they are tried.
std::span<const Format> formats();

// Null if the bytes look like none.
const Format* findFormat(std::string_view bytes);

// How every reader is run: it fails if the module takes far more memory than a file of that size can call for.
absl::StatusOr<Module> readInProportion(const Source& source, FormatReader read);
// The same for a file of which `source` holds only a part.
absl::StatusOr<Module> readInProportion(const Source& source, std::uint64_t fileSize,
                                        const std::function<absl::StatusOr<Module>()>& read);

}  // namespace opdiff
