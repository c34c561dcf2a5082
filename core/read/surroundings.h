// Finds a graph's text among what was saved or pasted with it: a Markdown fence, log lines, a prefix on each line.
#pragma once

#include <absl/status/status.h>

#include <string>

#include "core/read/source.h"

namespace opdiff {

// Overwrites all but the graph with spaces, so that lines and columns stay those of the file. `source.bytes` must view
// `text`. A plain graph is not searched, and text in which no graph is found stays as it is.
// Fails if several fences hold a graph.
absl::Status blankSurroundings(const Source& source, std::string& text);

}  // namespace opdiff
