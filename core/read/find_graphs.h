// Reads graphs from among what was saved or pasted with them: Markdown, log lines, a prefix on each line.
#pragma once

#include <absl/status/statusor.h>

#include "core/graph/module.h"
#include "core/read/source.h"

namespace opdiff {

// Reads unpacked bytes of any format. Lines and columns stay those of the file. Whatever may hold a graph, a header or
// a node, and cannot be read with the rest, becomes a warning and a lost part of the module.
absl::StatusOr<Module> findAndReadGraphs(const Source& source);

}  // namespace opdiff
