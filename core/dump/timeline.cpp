#include "core/dump/timeline.h"

namespace opdiff {

std::string Step::title() const {
  const std::string prefix = followsGap ? "up to " : "";
  if (pass == kPipelineStart) return prefix + (within.empty() ? "" : within + ": ") + "start of " + pipeline;
  if (pass == kPipelineEnd) return prefix + "end of " + pipeline;
  return prefix + pass + (phase.empty() ? "" : ": " + phase);
}

}  // namespace opdiff
