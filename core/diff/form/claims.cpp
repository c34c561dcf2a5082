#include "core/diff/form/claims.h"

#include <algorithm>
#include <thread>

#include "core/base/status.h"
#include "core/diff/form/projection.h"
#include "core/diff/form/sameness.h"
#include "core/diff/plumbing.h"

namespace opdiff {
namespace {

// Whether a value that decides the result went unseen, because a file withholds it or the options ignore it.
bool mayHaveMissedEdit(const Diff& diff, const Rules& rules) {
  const ModulePair modules{&diff.module(kBefore), &diff.module(kAfter)};
  const bool isDifferent = differsAsWritten(diff);
  const auto mayHide = [&](Aspect aspect) {
    const bool isIgnored = aspect == Aspect::kAttr ? !diff.options().ignoredAttributes.empty() : rules.ignores(aspect);
    return isIgnored && (isDifferent || diff.ignored(aspect) > 0);
  };
  const auto hasEffects = [](const Module* module) {
    return std::ranges::any_of(module->nodes(), [](const Node& node) { return node.effect != Effect::kPure; });
  };
  using enum Aspect;
  return std::ranges::any_of(std::array{kLayout, kSharding, kConstants, kBackendConfig, kControl, kInterface, kAttr},
                             mayHide) ||
         (mayHide(kSchedule) && std::ranges::any_of(modules, hasEffects)) ||
         !(isDifferent ? withheldInEither(modules, rules).empty() : diff.withheld().empty());
}

absl::StatusOr<std::unique_ptr<NormalDiff>> diffNormalForms(const Diff& plain, const SamenessProof& proof,
                                                            const std::stop_token& stop) {
  DiffOptions options = plain.options().withoutPairs();
  const Sided<TermGraph> terms = proof.normalForms(options.ignored.contains(Aspect::kRounding), stop);
  auto normal = std::make_unique<NormalDiff>();
  for (const Side side : kSides)
    normal->modules[side] = normalModuleOf(plain.module(side), proof.labels(), terms[side]);
  options.match = MatchMode::kStructure;
  options.expectsClaim = false;
  options.ignored.insert(Aspect::kOrder);
  // The control edges of terms are frames, and the order that matters.
  for (const Aspect aspect : {Aspect::kForm, Aspect::kRounding, Aspect::kControl}) options.ignored.erase(aspect);
  OPDIFF_ASSIGN_OR_RETURN(
      normal->diff, diffModules({normal->modules[kBefore].module, normal->modules[kAfter].module}, options, stop));
  return normal;
}

// A proof passes over the layouts of tuples and calls, since form changes those. Without that, one counts unless it is
// free.
bool differsOnlyInFixedLayouts(const Diff& diff, const TermLabels& labels) {
  const auto isFixed = [&](const Change& change) {
    return !labels.hasFreeLayout(change.types[kBefore]) || !labels.hasFreeLayout(change.types[kAfter]);
  };
  const std::vector<Change>& changes = diff.parts().comparison.changes;
  return diff.summary().removed + diff.summary().added == 0 && std::ranges::all_of(changes, isOfLayout) &&
         std::ranges::any_of(changes, isFixed);
}

SamenessClaim claimFrom(const SamenessProof& proof, const Diff& diff) {
  return {differsOnlyInFixedLayouts(diff, proof.labels()) ? Computes::kUnknown : proof.computes(), proof.formsIn(diff),
          proof.obstacle()};
}

// Whether the diff has a node that moved, or one without a partner that the normal form does without.
bool showsForm(const Diff& plain, const NormalDiff& normal) {
  for (const Side side : kSides) {
    const Module& module = plain.module(side);
    std::vector<bool> isKept(module.nodes().size());
    for (const Term& term : normal.modules[side].terms) {
      if (term.origin != kNone) isKept[term.origin] = true;
    }
    for (NodeId node = 0; node < isKept.size(); ++node) {
      const bool isLone = plain.partner(side, node) == kNone;
      if (isLone ? !isKept[node] && !isPlumbing(module.node(node))
                 : plain.findChange(side, node, ChangeKind::kMoved) != nullptr)
        return true;
    }
  }
  return false;
}

}  // namespace

std::shared_future<std::shared_ptr<const SamenessProof>> planProof(const ModulePair& modules, const Rules& rules,
                                                                   bool startsNow, const std::stop_token& stop) {
  // Beside the matcher, which takes longer, it must not take the matcher's core.
  const bool usesTwoThreads = !startsNow || std::thread::hardware_concurrency() > 2;
  const auto prove = [=] { return std::make_shared<const SamenessProof>(modules, rules, usesTwoThreads, stop); };
  return std::async(startsNow ? std::launch::async | std::launch::deferred : std::launch::deferred, prove);
}

bool differsAsWritten(const Diff& diff) {
  return diff.verdict() == Verdict::kDifferent || diff.ignored(Aspect::kForm) + diff.ignored(Aspect::kRounding) > 0;
}

const SamenessClaim& claimOf(const Diff& diff) {
  const Diff::Parts& parts = diff.parts();
  std::call_once(parts.isClaimed, [&] {
    // The options made this diff, so their patterns compile.
    const Rules rules = Rules::from(diff.options()).value_or(Rules());
    if (diff.options().identity) {
      parts.claim.emplace();
    } else if (!parts.claim && diff.verdict() == Verdict::kDifferent) {
      parts.claim = claimFrom(*parts.proof.get(), diff);
    } else if (!parts.claim) {
      parts.claim = {Computes::kSame};
    }
    if (parts.claim->computes != Computes::kUnknown && mayHaveMissedEdit(diff, rules))
      parts.claim->computes = Computes::kUnknown;
  });
  return *parts.claim;
}

absl::StatusOr<std::shared_ptr<const Diff>> withoutForm(const std::shared_ptr<const Diff>& plain, const Rules& rules,
                                                        const std::stop_token& stop) {
  const Diff::Parts& written = plain->parts();
  const SamenessProof& proof = *written.proof.get();
  written.claim = claimFrom(proof, *plain);
  if (!proof.obstacle().empty() || differsOnlyInFixedLayouts(*plain, proof.labels())) return plain;
  const bool regroups = rules.ignores(Aspect::kRounding) && proof.computes() != Computes::kSame;
  const bool isProved = proof.computes() == Computes::kSame || (regroups && proof.computes() != Computes::kUnknown);
  std::unique_ptr<NormalDiff> normal;
  if (!isProved || !std::ranges::all_of(std::array{Aspect::kNames, Aspect::kMetadata, Aspect::kOperandOrder},
                                        [&](Aspect each) { return rules.ignores(each); })) {
    OPDIFF_ASSIGN_OR_RETURN(normal, diffNormalForms(*plain, proof, stop));
  }
  if (stop.stop_requested()) return absl::CancelledError("the comparison was cancelled");
  Projection left =
      project(*plain, written.matching, rules, normal.get(), regroups ? Aspect::kRounding : Aspect::kForm);
  auto parts = std::make_unique<Diff::Parts>(written.modules, written.options, std::move(left.matching),
                                             std::move(left.comparison));
  // The written modules tell an edit best, if they have nothing else to tell.
  const bool isLeftDifferent = normal && normal->diff->verdict() == Verdict::kDifferent;
  const std::int64_t count = parts->comparison.flaggedCount();
  if (isLeftDifferent && (count == 0 || (count >= written.comparison.flaggedCount() && !showsForm(*plain, *normal))))
    return plain;
  parts->rewrites = std::move(left.rewrites);
  parts->normal = normal ? normal->diff : nullptr;
  parts->claim = written.claim;
  if (!isProved && !isLeftDifferent) parts->claim = {regroups ? Computes::kSameUpToRounding : Computes::kSame};
  return std::make_shared<const Diff>(std::move(parts));
}

}  // namespace opdiff
