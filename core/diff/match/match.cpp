#include "core/diff/match/match.h"

#include <future>

#include "core/base/status.h"
#include "core/diff/match/captured.h"
#include "core/diff/match/counterparts.h"
#include "core/diff/match/name_trust.h"
#include "core/diff/match/names.h"
#include "core/diff/match/pins.h"
#include "core/diff/match/seams.h"
#include "core/diff/match/stages.h"
#include "core/diff/match/tangles.h"
#include "core/diff/match/weights.h"

namespace opdiff {
namespace {

// Surest evidence first. The second round of bridges starts from the pairs of the first.
constexpr std::array kStages{
    pairSignatures, pairUniqueNodes, pairAcrossBridges, pairAcrossBridges, pairLeftovers, pairChangedOps,
};

void pairByStructure(const ProfilePair& profiles, Matching& matching, float leastScore, const std::stop_token& stop) {
  Growth growth(profiles, matching, leastScore, stop);
  for (const auto stage : kStages) {
    if (!growth.isDone()) stage(growth);
  }
  tidySeams(profiles, matching);
  untangle(profiles, matching);
}

// The pairs that names give, as far as the mode and the family allow. Returns whether they were used.
bool pairByName(const DiffOptions& options, Matching& matching) {
  const ModulePair& modules = matching.modules();
  const NameTrust trust = modules[kBefore]->family().names;
  const bool mustUse = options.identity || options.match == MatchMode::kNames;
  if (!mustUse && (options.match == MatchMode::kStructure || trust == NameTrust::kNever)) return false;
  std::vector<NodeId> namesakes = findNamesakes(modules, options.identity ? NameScope::kGraph : NameScope::kAsTrusted);
  for (NodeId id = 0; id < namesakes.size() && !mustUse; ++id) {
    if (modules[kBefore]->node(id).isNameless) namesakes[id] = kNone;
  }
  if (!mustUse && trust == NameTrust::kWithinRun && !namesakesAreCredible(modules, namesakes)) return false;
  pairNamesakes(namesakes, matching);
  return true;
}

// Completes `matching`. If that rests on names that may have shifted, `unnamed` is where it stood without them.
void completeByStructure(const Rules& rules, float leastScore, Matching& matching, std::optional<Matching> unnamed,
                         const std::stop_token& stop) {
  const ModulePair modules = matching.modules();
  std::future<Profile> pending =
      std::async(std::launch::async | std::launch::deferred, [&] { return Profile(*modules[kAfter], rules); });
  const Profile before(*modules[kBefore], rules);
  const Profile after = pending.get();
  const ProfilePair profiles{&before, &after};

  pairByStructure(profiles, matching, leastScore, stop);
  if (unnamed) {
    pairByStructure(profiles, *unnamed, leastScore, stop);
    const auto disturbed = [&](const Matching& each) { return static_cast<float>(countDisturbed(profiles, each)); };
    if (disturbed(*unnamed) < kOverrulingShare * disturbed(matching)) matching = *std::move(unnamed);
  }
  followCapturedVariables(matching);
  markCounterparts(profiles, matching);
}

// A parameter belongs to its graph and cannot move, however much it resembles one elsewhere.
void unpairStrayParameters(Matching& matching) {
  for (GraphId graph = 0; graph < matching.module(kBefore).graphs().size(); ++graph) {
    for (const NodeId node : matching.module(kBefore).graph(graph).parameters) {
      if (matching.isFree(kBefore, node) || matching.evidence(kBefore, node) <= Evidence::kPosition) continue;
      const NodeId partner = matching.partner(kBefore, node);
      if (matching.module(kAfter).node(partner).graph != matching.graphPartner(kBefore, graph))
        matching.unpair({node, partner});
    }
  }
}

}  // namespace

absl::StatusOr<Matching> matchModules(const ModulePair& modules, const DiffOptions& options, const Rules& rules,
                                      const std::stop_token& stop) {
  Matching matching(modules);
  if (!options.identity) OPDIFF_RETURN_IF_ERROR(pairPinned(options.pinned, matching));
  std::optional<Matching> unnamed = matching;
  const bool usesNames = pairByName(options, matching);

  if (!options.identity && options.match != MatchMode::kNames) {
    // People keep a node's name, so where theirs differ it takes more to call two nodes one.
    const bool namesAreStable = usesNames && modules[kBefore]->family().names == NameTrust::kStable;
    if (!usesNames || namesAreStable || !hasCrossedEdges(matching)) unnamed.reset();
    if (unnamed || matching.freeCount(kBefore) + matching.freeCount(kAfter) > 0) {
      completeByStructure(rules, namesAreStable ? kGoodScore : kLowestScore, matching, std::move(unnamed), stop);
    }
  }
  if (stop.stop_requested()) return absl::CancelledError("the comparison was cancelled");
  if (!options.identity) OPDIFF_RETURN_IF_ERROR(breakPairs(options.broken, matching));
  matching.partnerGraphs();
  unpairStrayParameters(matching);
  return matching;
}

}  // namespace opdiff
