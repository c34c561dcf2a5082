// The parts of the map that a report lists, and the pictures in which they stand open.
#pragma once

#include <absl/status/status.h>

#include <functional>
#include <stop_token>
#include <vector>

#include "core/view/outline/outline.h"
#include "render/export/report/report_nodes.h"
#include "render/scene/scene.h"

namespace opdiff::report {

class ReportMap {
 public:
  // `nodes` is no excerpt, and must outlive it. Its modules have their outline.
  explicit ReportMap(const ReportNodes& nodes);

  // Hands each picture to `use` until that returns false: the map, then the map with one part entered, for as many as
  // there is room for. Fails only with kCancelled.
  absl::Status draw(const ViewOptions& options, Arrangement arrangement, const std::stop_token& stop,
                    const std::function<bool(const Scene&, int number)>& use);

  Json parts() const;

 private:
  ViewOptions entering(PartId id, ViewOptions map) const;
  Json startOf(PartId id) const;

  const ReportNodes& nodes_;
  const Outline& outline_;
  // By part: the first picture in which it stands open, or -1.
  std::vector<int> pictures_;
};

}  // namespace opdiff::report
