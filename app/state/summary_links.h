// Where the summary's links lead.
#pragma once

#include "app/state/workspace.h"

namespace opdiff {

// Leaves the summary for what the link names, and brings up the panel that says more of it. Does nothing while the
// summary is of other graphs than those on show.
void followLink(const SummaryLink& link, Workspace& workspace);

}  // namespace opdiff
