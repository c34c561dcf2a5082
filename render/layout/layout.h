// Gives boxes their places and edges their routes, at any size. It sees sizes and indices, never text.
//
//   const Plan plan = makePlan(boxes, edges);  // then size the boxes, leaving room for the stubs' tags
//   OPDIFF_ASSIGN_OR_RETURN(const Geometry geometry, layOut(plan, sizes, job));
//
// docs/layout.md describes the steps.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "core/base/grouped.h"
#include "render/layout/layout_worker.h"
#include "render/layout/plan.h"
#include "render/layout/point.h"

namespace opdiff {

struct BoxSize {
  // Even numbers keep everything on whole points.
  int width = 0;
  int height = 0;
  // Room to the right of the box, for its chips and tags.
  int marginWidth = 0;
  // Room below it, for its ports' labels.
  int footHeight = 0;
};

struct Geometry {
  double width = 0;
  double height = 0;
  // Each box's top left corner.
  std::vector<Point> corners;
  // Each edge's points from tail to head; none for a stub. Two points with different x are joined by a curve that
  // leaves and arrives vertically.
  Grouped<Point> routes;
};

// Shared by the layouts of one picture.
struct LayoutJob {
  LayoutWorker& worker;
  std::stop_token stop;
  // Told the share that is done of the layout at hand. May be empty.
  std::function<void(double)> onProgress;
  // Why parts of the picture got a plainer layout than Graphviz's.
  std::set<std::string> notes;
  int workerFailures = 0;
  // For a picture that is not worth any wait: how many more vertices Graphviz may be given, in bands that differ.
  std::optional<std::int64_t> budget;
};

// Fails only with kCancelled, or at once with kResourceExhausted if the job's budget does not last. Where Graphviz
// fails, a simple layout stands in and the job gets a note.
absl::StatusOr<Geometry> layOut(const Plan& plan, std::span<const BoxSize> sizes, LayoutJob& job);

}  // namespace opdiff
