#include "core/diff/match/match.h"

#include "core/base/status.h"
#include "core/diff/match/names.h"
#include "core/diff/match/pins.h"

namespace opdiff {

absl::StatusOr<Matching> matchModules(const ModulePair& modules, const DiffOptions& options, const Rules&,
                                      const std::stop_token&) {
  Matching matching(modules);
  if (!options.identity) OPDIFF_RETURN_IF_ERROR(pairPinned(options.pinned, matching));
  pairNamesakes(findNamesakes(modules, options.identity ? NameScope::kGraph : NameScope::kAsTrusted), matching);
  matching.partnerGraphs();
  return matching;
}

}  // namespace opdiff
