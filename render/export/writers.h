// One function for each format. Each reports what only it can know; `out` keeps the failures of writing.
#pragma once

#include "render/export/export.h"
#include "render/export/output.h"

namespace opdiff {

// Streamed in strips, so memory does not grow with its height. Past the limits it is refused, never shrunk or cut.
absl::Status writePng(const Scene& scene, const ExportOptions& options, Output& out);
// With real text.
absl::Status writeSvg(const Scene& scene, const ExportOptions& options, Output& out);
// In as many pages as the format's limit on their size calls for.
absl::Status writePdf(const Scene& scene, const ExportOptions& options, Output& out);
// One page that needs no other file: the scene, the modules' other graphs and every node's details.
absl::Status writeHtml(const Scene& scene, const ExportOptions& options, Output& out);
// The boxes and edges for Graphviz's own tools, which lay them out anew.
absl::Status writeDot(const Scene& scene, const ExportOptions& options, Output& out);
// What a picture would draw, in the form that docs/commands.md gives.
absl::Status writeJson(const Scene& scene, const ExportOptions& options, Output& out);

}  // namespace opdiff
