#include "core/diff/match/match.h"

#include <algorithm>
#include <future>

#include "core/base/status.h"
#include "core/diff/match/local_search.h"
#include "core/diff/match/names.h"
#include "core/diff/match/pins.h"
#include "core/diff/match/plain_module.h"
#include "core/diff/match/skeleton_pairs.h"
#include "core/diff/match/stages.h"
#include "core/diff/match/weights.h"
#include "core/graph/wrappers.h"

namespace opdiff {
namespace {

struct MatchState {
  MatchMode mode;
  const Pins& pins;
  const Rules& rules;
  const std::stop_token& stop;
  Matching matching;
  // People keep a node's name, so where theirs differ it takes a higher score to call two nodes one.
  bool namesAreStable = false;
  bool namesMayHaveShifted = false;
  bool wantsSkeletons = false;
  // The sides are not quantised alike.
  bool wantsPlainModules = false;
  SkeletonPairs skeletonPairs{};
  std::vector<std::pair<NodePair, Evidence>> plainPairs{};
  // Pairs by name that structure may better.
  std::vector<Sided<NodeId>> doubted{};
  Sided<std::shared_ptr<const NodeFeatures>> features{};
  // Null if the stages that go by structure are not needed.
  std::unique_ptr<Growth> growth{};

  FeaturePair featurePair() const { return {features[kBefore].get(), features[kAfter].get()}; }
};

void pairPinned(MatchState& state) {
  for (const Sided<NodeId> nodes : state.pins.pinned) state.matching.pair(nodes, Evidence::kPinned);
}

void pairByName(MatchState& state) {
  const ModulePair& modules = state.matching.modules();
  const NameTrust trust = modules[kBefore]->family().names;
  if (state.mode == MatchMode::kNames)
    return pairSameNamed(findSameNamed(modules, NameScope::kAsTrusted), state.matching);
  if (state.mode == MatchMode::kStructure || trust == NameTrust::kNever) return;
  std::vector<NodeId> sameNamed = findSameNamed(modules, NameScope::kAsTrusted);
  for (NodeId id = 0; id < sameNamed.size(); ++id) {
    if (modules[kBefore]->node(id).isNameless && !areOneWeight(modules, {id, sameNamed[id]})) sameNamed[id] = kNone;
  }
  if (trust == NameTrust::kWithinRun && !areFromOneRun(modules, sameNamed)) return;
  pairSameNamed(sameNamed, state.matching);
  state.namesAreStable = trust == NameTrust::kStable && std::ranges::none_of(modules, isMostlyNameless);
  if (trust == NameTrust::kStable) state.doubted = freeSlotMembers(state.matching);
  if (state.namesAreStable) std::ranges::copy(freeShiftedNames(state.matching), std::back_inserter(state.doubted));
  state.namesMayHaveShifted = !state.namesAreStable && !state.matching.rewiredPairs().empty();
}

void startGrowth(MatchState& state) {
  const bool hasFreeNodes = state.matching.freeCount(kBefore) + state.matching.freeCount(kAfter) > 0;
  if (state.mode == MatchMode::kNames || !(hasFreeNodes || state.namesMayHaveShifted)) return;
  if (!state.features[kBefore]) {
    const auto describe = [&](Side side) {
      return std::make_shared<const NodeFeatures>(state.matching.module(side), state.matching.slots(side), state.rules);
    };
    auto after = std::async(std::launch::async | std::launch::deferred, describe, kAfter);
    state.features = {describe(kBefore), after.get()};
  }
  const float leastScore = state.namesAreStable ? kGoodScore : kLowestScore;
  state.growth = std::make_unique<Growth>(state.featurePair(), state.matching, leastScore, state.stop);
}

template <void (*Stage)(Growth&)>
void growing(MatchState& state) {
  if (state.growth && !state.growth->isDone()) Stage(*state.growth);
}

template <void (*Stage)(const FeaturePair&, Matching&)>
void byStructure(MatchState& state) {
  if (state.features[kBefore]) Stage(state.featurePair(), state.matching);
}

void pairDoubtedNames(MatchState& state) {
  for (const Sided<NodeId> nodes : state.doubted) {
    if (state.matching.areFree(nodes)) state.growth->pair(nodes, Evidence::kName);
  }
}

void judgeSurePairs(MatchState& state) {
  state.wantsSkeletons =
      state.growth && !state.namesAreStable && !state.wantsPlainModules && needsSkeletons(state.matching);
}

void pairThroughWrappers(MatchState& state);
void retryWithSkeletons(MatchState& state);
void retryWithoutNames(MatchState& state);

// Leaves alone what the user has pinned.
void imposePlainPairs(MatchState& state) {
  if (!state.wantsPlainModules) return;
  Matching& matching = state.matching;
  unpairWrappersFromOps(matching);
  for (const auto& [nodes, evidence] : state.plainPairs) {
    for (const Side side : kSides) {
      if (!matching.isFree(side, nodes[side]) && matching.evidence(side, nodes[side]) != Evidence::kPinned)
        matching.unpair(oriented(side, nodes[side], matching.partner(side, nodes[side])));
    }
    if (matching.areFree(nodes)) matching.pair(nodes, evidence);
  }
}

void markClones(MatchState& state) { state.skeletonPairs.markClones(state.matching); }

void unpairBroken(MatchState& state) {
  for (const Sided<NodeId> nodes : state.pins.broken) {
    if (state.matching.partner(kBefore, nodes[kBefore]) == nodes[kAfter]) state.matching.unpair(nodes);
  }
}

void pairGraphs(MatchState& state) { state.matching.partnerGraphs(); }

template <void (*Stage)(Matching&)>
void byPairs(MatchState& state) {
  Stage(state.matching);
}

void unpairMovedParameters(MatchState& state) {
  Matching& matching = state.matching;
  for (GraphId graph = 0; graph < matching.module(kBefore).graphs().size(); ++graph) {
    for (const NodeId node : matching.module(kBefore).graph(graph).parameters) {
      if (matching.isFree(kBefore, node) || matching.evidence(kBefore, node) <= Evidence::kPosition) continue;
      const NodeId partner = matching.partner(kBefore, node);
      if (matching.module(kAfter).node(partner).graph != matching.graphPartner(kBefore, graph))
        matching.unpair({node, partner});
    }
  }
}

// Every stage, in order, the surest evidence first. An example reads "before → after".
constexpr std::array kStages{
    // a = sin(x) → b = cos(x), with `--pair a=b`: the user's word decides.
    &pairPinned,
    // relu(conv(x, w)) → dequantize(qconv(quantize(x), w8)): the stages below run on both without their wrappers.
    &pairThroughWrappers,
    // a = sin(x) → a = sin(copy(x)): both are called a, and the names can be trusted.
    &pairByName,

    // Hashes both modules, unless the names have settled everything. From here on, each new pair leads to its
    // neighbours: in tanh(sin(x)) → tanh(sin(x)), the pair of x gives the sines, and theirs gives the tanhs.
    &startGrowth,
    // main(a: f32[4], b: s32[]) → main(x: f32[4], y: s32[]): the signatures agree, so a is x and b is y.
    &growing<pairSignatures>,
    // tanh(x) + x, over and over → the same with abs in some layers: every edge is where it was, so each op is too.
    &growing<pairByWiring>,
    // main(a) = sin(a) → main(x, y) = sin(x): each sin is the only node with such operands and users.
    &growing<pairUniqueNodes>,
    // Notes whether the pairs so far, which are sure, leave many ops free.
    &judgeSurePairs,
    // dot(a, b) → custom-call(all-gather(a), b), both from "layer_3/dot_general": no other op came from there.
    &growing<pairByOrigin>,
    // abs(tanh(x + y)) → neg(tanh(x / y)): no neighbour of the tanhs is paired, but each is the only tanh that reaches
    // x within a few steps. The second round starts from the pairs of the first.
    &growing<pairAcrossBridges>,
    &growing<pairAcrossBridges>,
    // a = 0, b = 0 → c = 0, d = 0, all unused: no edge leads to them, so equal nodes are paired in turn.
    &growing<pairLeftovers>,
    // add_1 = x + y → add_1 = p + q, in a loop that gained an add: nothing fitted either better, so the name decides.
    &pairDoubtedNames,
    // neg(tanh(x)) → neg(abs(x)): tanh and abs have one type, one operand and one user, so the op has changed.
    &growing<pairChangedOps>,

    // layer(layer(x)) → layer(layer(layer(x))): pairs that grew from both ends met in the middle of a layer, so halves
    // of two layers look new. Partners are moved until one whole layer is.
    // (f(a), f(b)) → (f(b), f(a)): growth from the result paired f(a) with f(b), so both look rewired. They exchange
    // partners, and only the tuple has changed.
    &byStructure<lowerEditDistance>,
    // tanh(x + y) → fusion(bitcast(x), copy(y)), and so throughout: few pairs were sure, and few edges are kept. The
    // stages above run on the two skeletons, which have no fusions, bitcasts or copies, and growth starts again from
    // their pairs.
    &retryWithSkeletons,
    // a = sin(x), b = sin(a) → b = sin(x), a = sin(b): by name, both are rewired. The stages above run again without
    // names, and their result is taken if its edit distance is clearly lower.
    &retryWithoutNames,
    // relu(x) → dequantize(x), in one place: a wrapper is not what became of an op. The pairs that were found through
    // the wrappers hold, whatever the stages since have made of them.
    &imposePlainPairs,
    // f(captures v, w) → f(captures w, v): a parameter that stands for a variable goes with the one that stands for
    // that variable's partner, whatever their places and uses.
    &byStructure<followCapturedVariables>,
    // s = sin(x), t = sin(x), s / t → s = sin(x), s / s: t stays free, and is marked as merged into s. The other way
    // round, it is marked as copied from s.
    &byStructure<markCounterparts>,
    // s = sin(x) → two fusions with a sin each: both are one node of a skeleton, so the free one is a copy.
    &markClones,

    // while(body=f) → while(body=g): f and g have paired callers and share pairs, so they are partners.
    &pairGraphs,
    // f(p) → g(q), where f and g are not partners: an op can move to another graph, but a parameter cannot.
    &unpairMovedParameters,
    // f(p, unused) → f(q, idle): no edge leads to them, but f is f.
    &byStructure<pairLeftoverMembers>,
    // a = sin(x) → b = sin(x), with `--unpair a=b`: a is removed and b is added.
    &unpairBroken,
    // while(a, b) → while(b, a): the body's first parameter is paired with its second, and so is the first slot.
    &byPairs<pairSlots>,
};

// From `first` up to but without `end`.
void runStages(MatchState& state, void (*first)(MatchState&), void (*end)(MatchState&)) {
  for (const auto* stage = std::ranges::find(kStages, first); *stage != end; ++stage) (*stage)(state);
}

float editDistanceOf(const MatchState& state) {
  return static_cast<float>(editDistance(state.featurePair(), state.matching));
}

void pairThroughWrappers(MatchState& state) {
  if (!state.wantsPlainModules) return;
  const auto [before, after] = state.matching.modules();
  const Sided<PlainModule> plain{plainModuleOf(*before, *after), plainModuleOf(*after, *before)};
  const Pins none;
  MatchState inner{state.mode, none, state.rules, state.stop,
                   Matching({&plain[kBefore].module, &plain[kAfter].module})};
  pairByName(inner);
  // A quantiser renames what it replaces, and may hand the name of a dropped op to another.
  inner.namesAreStable = false;
  for (const NodePair nodes : inner.matching.pairs()) {
    if (plain[kBefore].module.node(nodes[kBefore]).op != plain[kAfter].module.node(nodes[kAfter]).op)
      inner.matching.unpair(nodes);
  }
  runStages(inner, &startGrowth, &retryWithSkeletons);
  state.plainPairs = pairsBehind(state.matching.modules(), plain, inner.matching);
  imposePlainPairs(state);
}

void retryWithSkeletons(MatchState& state) {
  if (!state.wantsSkeletons || keepsMostEdges(state.matching)) return;
  const auto [before, after] = state.matching.modules();
  const Sided<std::optional<Skeleton>> skeletons{skeletonOf(*before), skeletonOf(*after)};
  if (!skeletons[kBefore] || !skeletons[kAfter]) return;
  state.growth.reset();
  const Pins none;
  MatchState inner{MatchMode::kStructure, none, state.rules, state.stop,
                   Matching({&skeletons[kBefore]->module, &skeletons[kAfter]->module})};
  runStages(inner, &startGrowth, &retryWithSkeletons);

  state.skeletonPairs = SkeletonPairs({&*skeletons[kBefore], &*skeletons[kAfter]}, inner.matching);
  state.skeletonPairs.apply(state.matching);
  startGrowth(state);
  // Without the local search: across fusions and bitcasts, the few edges that it could keep would mislead it.
  runStages(state, &growing<pairByOrigin>, &byStructure<lowerEditDistance>);
}

void retryWithoutNames(MatchState& state) {
  const bool areBelied = state.namesAreStable && state.features[kBefore] && weightsBelieNames(state.matching);
  if (!state.namesMayHaveShifted && !areBelied) return;
  state.growth.reset();
  MatchState retry{MatchMode::kStructure, state.pins, state.rules, state.stop, state.matching.cleared()};
  retry.features = state.features;
  runStages(retry, &pairPinned, &retryWithoutNames);
  if (editDistanceOf(retry) >= (areBelied ? 1 : kMostDistanceWithoutNames) * editDistanceOf(state)) return;
  state.matching = std::move(retry.matching);
  state.skeletonPairs = std::move(retry.skeletonPairs);
}

}  // namespace

absl::StatusOr<Matching> matchModules(const ModulePair& modules, const DiffOptions& options, const Rules& rules,
                                      const std::stop_token& stop, const std::function<void()>& onSerialPart) {
  OPDIFF_ASSIGN_OR_RETURN(const Pins pins, findPins(modules, options));
  MatchState state{options.match, pins, rules, stop, Matching(modules)};
  const Sided<QuantisationSigns> signs{quantisationSignsOf(*modules[kBefore]), quantisationSignsOf(*modules[kAfter])};
  state.wantsPlainModules = signs[kBefore] != signs[kAfter] && options.match != MatchMode::kNames;
  for (const auto stage : kStages) {
    stage(state);
    if (stage == &startGrowth && onSerialPart) onSerialPart();
    if (stop.stop_requested()) return absl::CancelledError("the comparison was cancelled");
  }
  if (signs[kBefore] != signs[kAfter] || signs[kAfter].hasIntegers()) state.matching.markAsOfQuantisedModel();
  return std::move(state.matching);
}

Matching matchForIdentityCheck(const ModulePair& modules) {
  Matching matching(modules);
  pairSameNamed(findSameNamed(modules, NameScope::kGraph), matching);
  matching.partnerGraphs();
  return matching;
}

}  // namespace opdiff
