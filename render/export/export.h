// Writes a scene to a file, in the format that the file's suffix names.
#pragma once

#include <absl/status/status.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "render/scene/draw_pane.h"

class QImage;

namespace opdiff {

struct ModelSummary;

struct ExportOptions {
  DrawOptions drawing;
  // Pixels per point.
  double scale = 1;
  // The part of the scene that each pane shows, if not all. HTML, DOT and JSON take no notice of it.
  std::optional<Rect> crop;
  // From the first pane's crop to the second's.
  Point cropShift;
  // Told the share that is done of a PNG, a PDF or a report, which can take minutes. May be empty.
  std::function<void(double)> onProgress;
  // For a report: what the scene was made with, which its other pictures follow, and the node to start at.
  // A report of a focus holds that picture alone, and nothing of the nodes outside it.
  ViewOptions view;
  std::optional<NodeRef> selectedNode;
  // Heads a picture, a summary or a report. Printable. May be empty.
  std::string title;
  // For a report. If `view` asks for the summary, it is what a picture shows, and the scene is the map. May be null.
  std::shared_ptr<const ModelSummary> summary;

  bool showsSummary() const { return summary && view.coverage == Coverage::kSummary; }
};

// The picture's width and height, in pixels.
Point exportedSize(const Scene& scene, const ExportOptions& options);

// Fails if a PNG of this size is past the limits, and says what to do.
absl::Status checkPngSize(Point size, double scale);

// The picture in memory, for the clipboard. `zoom` applies to the panes alone, so that the words around them stay
// readable. Null if there is no room for it.
QImage exportImage(const Scene& scene, const ExportOptions& options, double zoom = 1);

// Fails unless the suffix is .png, .svg, .pdf, .html, .dot or .json, and if the file is one of `inputs`. Costs nothing,
// so it can come before the work.
absl::Status checkExportPath(const std::filesystem::path& path, const std::vector<std::filesystem::path>& inputs);

// Whether the suffix is that of an HTML report.
bool namesReport(const std::filesystem::path& path);

// The same scene always gives the same bytes, but for a PDF's date. On failure an old file stays as it was.
// Needs a QGuiApplication, but may run on any thread.
absl::Status exportScene(const Scene& scene, const ExportOptions& options, const std::filesystem::path& path,
                         const std::stop_token& stop = {});

}  // namespace opdiff
