// The summary that `export` writes, with the costs that the window would work out.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/cli/dump_pair.h"
#include "core/summary/summary.h"

namespace opdiff {

// `steps` is empty unless the modules come from dumps, and `files` then names them. Costs that cannot be worked out or
// compared are left out, with a warning.
std::shared_ptr<const ModelSummary> summaryToExport(const ViewedModules& viewed, const std::vector<std::string>& files,
                                                    const std::vector<NamedModule>& steps);

}  // namespace opdiff
