#include "core/dump/timeline.h"

namespace opdiff {

std::string Step::title() const {
  if (pass == kPipelineStart) return "start of " + pipeline;
  if (pass == kPipelineEnd) return "end of " + pipeline;
  return phase.empty() ? pass : pass + ": " + phase;
}

}  // namespace opdiff
