#include "core/findings/findings.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <map>
#include <ranges>

#include "core/base/saturating.h"
#include "core/base/status.h"
#include "core/cost/stage.h"
#include "core/diff/plumbing.h"
#include "core/findings/compiler_change.h"
#include "core/findings/landings.h"
#include "core/findings/shares.h"
#include "core/findings/time_noise.h"
#include "core/graph/cost_rules.h"
#include "core/translate/translate.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostSplitsOfEdits = 3;
constexpr std::array kExplainedMetrics{Metric::kMemory, Metric::kFlops,         Metric::kCollectives,
                                       Metric::kTime,   Metric::kBytesAccessed, Metric::kTranscendentals};

// By op, how often it runs on each shape.
using UnknownOps = std::map<std::string, std::map<Hash, std::int64_t>>;

UnknownOps unknownOpsOf(const Costs& costs, Metric metric) {
  UnknownOps ops;
  const Module& module = costs.module();
  for (const NodeId node : costs.unknowns(metric)) {
    Hash shapes = 0;
    for (const Type* type : module.types(node)) shapes = mixHash(shapes, type->shape.hash());
    for (const Edge& edge : module.dataInputs(node)) {
      if (const Type* type = module.typeOf(edge.source())) shapes = mixHash(shapes, type->shape.hash());
    }
    std::int64_t& runs = ops[opWithTarget(module.node(node))][shapes];
    runs = saturatingSum(runs, costs.runs(node));
  }
  return ops;
}

MetricChange changeOf(Metric metric, Sided<Figure> figures, const Sided<CostedProgram>& programs) {
  const UnknownOps before = unknownOpsOf(*programs[kBefore].costs, metric);
  const UnknownOps after = unknownOpsOf(*programs[kAfter].costs, metric);
  const auto devicesOn = [&](Side side) { return pendingPartitions(programs[side].costs->module()); };
  const bool isSplitOnce = (devicesOn(kBefore) > 1 && isOptimised(programs[kAfter].costs->module())) ||
                           (devicesOn(kAfter) > 1 && isOptimised(programs[kBefore].costs->module()));
  const InputSizes& old = programs[kBefore].costs->inputSizes();
  const InputSizes& now = programs[kAfter].costs->inputSizes();
  const bool countsOtherBatch = old.isBatchOpen != now.isBatchOpen && old.batch != now.batch;
  return {.metric = metric,
          .figures = figures,
          .isComparable = figures[kBefore].quality == figures[kAfter].quality && !isSplitOnce && !countsOtherBatch &&
                          std::max(figures[kBefore].amount, figures[kAfter].amount) < kSaturated &&
                          std::ranges::equal(before | std::views::keys, after | std::views::keys),
          .isPartial = before != after};
}

std::vector<MetricChange> changesOf(const Sided<CostedProgram>& programs) {
  auto warmed = std::async(std::launch::async, [&] {
    for (const Metric metric : kExplainedMetrics) programs[kAfter].costs->total(metric);
  });
  for (const Metric metric : kExplainedMetrics) programs[kBefore].costs->total(metric);
  warmed.get();
  std::vector<MetricChange> changes;
  for (const Metric metric : kMetrics) {
    if (metric == Metric::kResults) continue;
    const std::optional<Figure> before = programs[kBefore].costs->total(metric);
    const std::optional<Figure> after = programs[kAfter].costs->total(metric);
    if (before && after) changes.push_back(changeOf(metric, {*before, *after}, programs));
  }
  return changes;
}

// Time is known to be noise only once it is shared out, and may then give way to any other metric.
std::vector<Metric> metricsToExplain(const CostComparison& comparison, bool isBrief) {
  const auto& [before, after] = comparison.programs;
  const bool hasDonations = !donationChanges({&before.costs->module(), &after.costs->module()}).empty();
  std::vector<Metric> metrics;
  for (const Metric metric : kExplainedMetrics) {
    const MetricChange* change = comparison.find(metric);
    const bool isWanted = !isBrief || comparison.find(Metric::kTime) != nullptr || change == comparison.leadingChange();
    const bool hasChanged = change != nullptr && (metric == Metric::kTime || change->delta() != 0);
    const bool mayOverlap = metric == Metric::kCollectives && change != nullptr && change->figures[kAfter].amount > 0;
    if ((isWanted && hasChanged) || mayOverlap || (metric == Metric::kMemory && hasDonations))
      metrics.push_back(metric);
  }
  // Edits may cancel in one metric and show in another.
  return isBrief || metrics.empty() ? metrics : std::vector(kExplainedMetrics.begin(), kExplainedMetrics.end());
}

class Explainer {
 public:
  // `diff` is that of the written modules if `isWritten`, and else of the costed ones.
  Explainer(CostComparison& comparison, const Diff& diff, bool isWritten, const std::stop_token& stop)
      : comparison_(comparison),
        diff_(diff),
        isWritten_(isWritten),
        stop_(stop),
        costs_{comparison.programs[kBefore].costs.get(), comparison.programs[kAfter].costs.get()},
        sites_(diff),
        options_(changedOptionsText(comparison.programs)) {}

  absl::Status run(std::span<const Metric> metrics) && {
    findSuspects();
    for (const Metric metric : metrics) {
      if (stop_.stop_requested()) return absl::CancelledError("cancelled");
      const std::size_t first = comparison_.findings.size();
      const auto change = std::ranges::find(comparison_.changes, metric, &MetricChange::metric);
      const bool isKnown = change != comparison_.changes.end() && change->isComparable;
      if (isKnown) OPDIFF_RETURN_IF_ERROR(explain(*change));
      // Those that go the way of the whole come first.
      const bool falls = isKnown && change->delta() - change->noise < 0;
      std::ranges::stable_sort(comparison_.findings.begin() + static_cast<std::ptrdiff_t>(first),
                               comparison_.findings.end(), std::greater(), [falls](const Finding& each) {
                                 return std::pair(each.cause != Cause::kUnattributed && (each.delta < 0) == falls,
                                                  std::abs(each.delta));
                               });
      if (metric == Metric::kMemory && !isKnown) addDonationsAlone();
      if (metric == Metric::kCollectives) addLostOverlaps();
    }
    return absl::OkStatus();
  }

 private:
  void findSuspects() {
    suspects_.donations = donationChanges({&costs_[kBefore]->module(), &costs_[kAfter]->module()});
    // Between two stages, the compiler's work would read as edits.
    if (!comparison_.areOfOneStage()) return;
    suspects_.table = tabulateSites(diff_, sites_);
    suspects_.edits = findEdits(diff_, sites_, suspects_.table);
    suspects_.hasOtherOptions = !options_.empty();
    const auto isFused = [](const Costs* costs) {
      return std::ranges::count(costs->module().graphs(), GraphKind::kFusion, &Graph::kind) > 0;
    };
    const MetricChange* traffic = comparison_.find(Metric::kBytesAccessed);
    if (isFused(costs_[kBefore]) && traffic != nullptr && traffic->delta() != 0)
      suspects_.splits = splitFusions(costs_, sites_);
    // Where many fusions differ, no one of them is the story.
    for (const KernelChange& split : suspects_.splits) {
      if (suspects_.splits.size() > kMostSplitsOfEdits) break;
      for (const NodeId kernel : split.nodes[kAfter])
        addSplitBeside(sites_.of(kAfter, costs_[kAfter]->module(), kernel), split);
    }
  }

  void addSplitBeside(SiteId site, const KernelChange& split) {
    if (!splitSites_.insert(site).second) return;
    splitsBeside_[site] = &split;
    if (site >= suspects_.table.neighbours.size()) return;
    for (const SiteId neighbour : suspects_.table.neighbours[site]) splitsBeside_.try_emplace(neighbour, &split);
  }

  absl::Status explain(MetricChange& change) {
    const bool hasCauses = !suspects_.edits.empty() || !suspects_.donations.empty();
    if (change.delta() == 0 && (!hasCauses || change.figures[kAfter].amount == 0)) return absl::OkStatus();
    Shares shares = shareOutChange(change.metric, costs_, suspects_, sites_);
    if (change.metric == Metric::kTime) {
      OPDIFF_ASSIGN_OR_RETURN(change.isOfSameCode, isSameCode());
      change.noise = dropNoise(costs_, change.isOfSameCode, shares);
      change.isNoise = std::ranges::none_of(shares.byOwner, [&](const auto& entry) {
        return entry.second.delta != (entry.first == Owner() ? change.noise : 0);
      });
      if (change.isNoise) return absl::OkStatus();
    }
    for (const auto& [owner, share] : shares.byOwner) {
      // Outputs that lose their donation may take in as many bytes of temporaries. It is news all the same.
      if (share.delta == 0 && (owner.kind != Owner::Kind::kDonation || change.metric != Metric::kMemory)) continue;
      Finding finding{.metric = change.metric, .delta = share.delta};
      OPDIFF_RETURN_IF_ERROR(name(owner, finding));
      const bool isOnArguments = owner.kind == Owner::Kind::kDonation && change.metric == Metric::kMemory;
      const bool isMinorRest = owner == Owner() && std::abs(share.delta) < std::abs(change.delta()) / 2;
      if (!isOnArguments && !isMinorRest) addLandings(share, costs_, sites_, finding);
      addSymptoms(owner, share, finding);
      comparison_.findings.push_back(std::move(finding));
    }
    return absl::OkStatus();
  }

  // An optimised module has lost its casts and sharding constraints, so an edit of those may not show in it.
  bool isSurelyUnedited() const {
    if (!suspects_.edits.empty() || !suspects_.donations.empty() || !comparison_.areOfOneStage()) return false;
    return !suspects_.table.isOptimised || diff_.verdict() != Verdict::kDifferent ||
           diff_.computes() != Computes::kUnknown;
  }

  // Whether what ran is the same on both sides.
  absl::StatusOr<bool> isSameCode() {
    if (!suspects_.edits.empty() || !suspects_.donations.empty() || !options_.empty()) return false;
    if (!isWritten_) return diff_.verdict() != Verdict::kDifferent;
    if (!areComparable(costs_[kBefore]->module(), costs_[kAfter]->module())) return false;
    const Sided<Translation> sides = inCommonTerms({costs_[kBefore]->sharedModule(), costs_[kAfter]->sharedModule()});
    OPDIFF_ASSIGN_OR_RETURN(const auto diff, diffModules(modulesOf(sides), {}, stop_));
    return diff->verdict() != Verdict::kDifferent;
  }

  absl::Status name(Owner owner, Finding& finding) {
    switch (owner.kind) {
      case Owner::Kind::kEdit: nameEdit(suspects_.edits[owner.index], finding); return absl::OkStatus();
      case Owner::Kind::kDonation:
        finding.cause = Cause::kDonation;
        finding.title = suspects_.donations[owner.index].title;
        if (finding.metric == Metric::kMemory) finding.nodes = suspects_.donations[owner.index].parameters;
        return absl::OkStatus();
      case Owner::Kind::kGaps:
        finding.cause = Cause::kCompiler;
        finding.title = std::string(isSurelyUnedited() && options_.empty() ? "the compiler changed: " : "") +
                        "buffer assignment leaves " + (finding.delta > 0 ? "larger" : "smaller") + " gaps";
        return absl::OkStatus();
      case Owner::Kind::kUnattributed:
        finding.title =
            finding.metric == Metric::kTime ? "on ops that did not change, or within the spread" : "on no op";
        return absl::OkStatus();
      case Owner::Kind::kSplit:
      case Owner::Kind::kCompiler: break;
    }
    if (!comparison_.areOfOneStage()) {
      finding.title =
          "only the program " + std::string(comparison_.isOptimised[kAfter] ? "after" : "before") + " is optimised";
      return absl::OkStatus();
    }
    const std::string split = owner.kind == Owner::Kind::kSplit ? suspects_.splits[owner.index].title : "";
    if (options_.empty() && !isSurelyUnedited()) {
      const MetricChange* sent = comparison_.find(Metric::kCollectives);
      const std::string what = !split.empty()                          ? split
                               : sent != nullptr && sent->delta() != 0 ? "resharded"
                                                                       : "compiled differently";
      finding.title = what + ", by an edit or by the compiler (the dump folders would tell)";
      return absl::OkStatus();
    }
    if (!compilerTitle_) {
      OPDIFF_ASSIGN_OR_RETURN(const std::string where,
                              suspects_.edits.empty() ? whereCompilersPart(comparison_.programs, stop_) : "");
      compilerTitle_ =
          (options_.empty() ? "the compiler changed" : "the compiler's options changed (" + options_ + ")") +
          (where.empty() ? "" : ", " + where);
    }
    finding.cause = Cause::kCompiler;
    finding.title = (split.empty() ? "" : split + ": ") + *compilerTitle_;
    return absl::OkStatus();
  }

  void nameEdit(const Edit& edit, Finding& finding) {
    finding.cause = Cause::kEdit;
    finding.title = edit.title;
    if (edit.sites.empty() || edit.sites.front() >= suspects_.table.ops.size()) return;
    const SiteId site = edit.sites.front();
    finding.location = sites_.location(kAfter, site);
    if (const std::string_view old = sites_.location(kBefore, site); finding.location.empty() && !old.empty())
      finding.title += " at old " + std::string(withoutFolders(old));
    // What a helper does may follow from its arguments, and so from the line that calls it.
    const SiteId parent = sites_[site].parent;
    const bool mayBeCallers = edit.kind == Edit::Kind::kRepeats ||
                              (edit.kind == Edit::Kind::kTypes && suspects_.table.calleeCounts[parent] == 1);
    const bool isWholeProgram =
        suspects_.table.ops[parent][kAfter].inside == suspects_.table.ops[kRootSite][kAfter].inside;
    if (mayBeCallers && !isWholeProgram &&
        std::ranges::all_of(edit.sites, [&](SiteId each) { return sites_.liesIn(each, parent); }))
      finding.caller = sites_.location(kAfter, parent);
    const Side side = suspects_.table.ops[site][kAfter].exists() ? kAfter : kBefore;
    const NodeId example = suspects_.table.ops[site][side].example;
    if (example != kNone) finding.scope = absl::StrJoin(sites_.contextOf(diff_.module(side), example).scopes, "/");
  }

  // What the cause made the compiler do.
  void addSymptoms(Owner owner, const Share& share, Finding& finding) {
    const bool isEdit = owner.kind == Owner::Kind::kEdit;
    if (finding.metric == Metric::kCollectives) {
      Sided<std::vector<NodeId>> nodes;
      for (const auto& [lot, delta] : share.parts) {
        for (const Side side : kSides) {
          for (const auto& [node, amount] : lot->nodes[side]) nodes[side].push_back(node);
        }
      }
      finding.symptom = newCollectivesText(costs_, nodes);
    } else if (isEdit && finding.metric != Metric::kFlops && finding.metric != Metric::kTranscendentals &&
               finding.delta > 0 && suspects_.edits[owner.index].kind == Edit::Kind::kOps) {
      const SiteId site = suspects_.edits[owner.index].sites.front();
      if (const auto split = splitsBeside_.find(site); split != splitsBeside_.end())
        finding.symptom = split->second->title;
    }
  }

  // Where no memory is known, the donated bytes still are.
  void addDonationsAlone() {
    for (const DonationChange& change : suspects_.donations) {
      comparison_.findings.push_back({.metric = Metric::kMemory,
                                      .delta = change.bytes,
                                      .cause = Cause::kDonation,
                                      .title = change.title,
                                      .nodes = change.parameters,
                                      .isUnmeasuredLoss = change.bytes >= 0});
    }
  }

  // They carry the same bytes as before, so they add nothing to the metric.
  void addLostOverlaps() {
    for (KernelChange& change : lostOverlaps(costs_, sites_)) {
      const Module& after = costs_[kAfter]->module();
      const NodeId first = change.nodes[kAfter].front();
      comparison_.findings.push_back({.metric = Metric::kCollectives,
                                      .cause = isSurelyUnedited() ? Cause::kCompiler : Cause::kUnattributed,
                                      .title = std::move(change.title),
                                      .location = std::string(sites_.location(kAfter, sites_.of(kAfter, after, first))),
                                      .scope = absl::StrJoin(sites_.contextOf(after, first).scopes, "/"),
                                      .nodes = std::move(change.nodes),
                                      .isUnmeasuredLoss = true});
    }
  }

  CostComparison& comparison_;
  const Diff& diff_;
  bool isWritten_;
  const std::stop_token& stop_;
  Sided<const Costs*> costs_;
  Sites sites_;
  std::string options_;
  Suspects suspects_{.edits = Edits(sites_)};
  // The sites of the kernels that a split made, and those with their neighbours.
  absl::flat_hash_set<SiteId> splitSites_;
  absl::flat_hash_map<SiteId, const KernelChange*> splitsBeside_;
  std::optional<std::string> compilerTitle_;
};

absl::StatusOr<CostComparison> comparePrograms(Sided<CostedProgram> programs, const Diff* diff, bool isBrief,
                                               const std::stop_token& stop) {
  CostComparison comparison{.programs = std::move(programs)};
  const auto& [before, after] = comparison.programs;
  const bool isWritten = before.written && after.written && areComparable(*before.written, *after.written);
  const Sided<std::shared_ptr<const Module>> modules =
      isWritten ? Sided<std::shared_ptr<const Module>>{before.written, after.written}
                : Sided<std::shared_ptr<const Module>>{before.costs->sharedModule(), after.costs->sharedModule()};
  comparison.isOptimised = {isOptimised(before.costs->module()), isOptimised(after.costs->module())};
  auto changes = std::async(std::launch::async, [&] { return changesOf(comparison.programs); });
  std::shared_ptr<const Diff> own;
  if (isWritten || diff == nullptr) {
    OPDIFF_ASSIGN_OR_RETURN(own, diffModules(modulesOf(inCommonTerms(modules)), {}, stop));
  }
  comparison.changes = changes.get();
  const std::vector<Metric> metrics = metricsToExplain(comparison, isBrief);
  if (metrics.empty()) return comparison;
  OPDIFF_RETURN_IF_ERROR(Explainer(comparison, own ? *own : *diff, isWritten, stop).run(metrics));
  return comparison;
}

}  // namespace

absl::StatusOr<CostComparison> compareCosts(Sided<CostedProgram> programs, const Diff* diff,
                                            const std::stop_token& stop) {
  return comparePrograms(std::move(programs), diff, /*isBrief=*/false, stop);
}

CostComparison compareCostsBriefly(const Sided<CostedProgram>& programs, const Diff& diff) {
  // Only a diff that it had to make could fail.
  return comparePrograms(programs, &diff, /*isBrief=*/true, {}).value_or(CostComparison{.programs = programs});
}

CostComparison compareCostsBriefly(const Diff& diff) {
  return compareCostsBriefly(
      {programOf(borrowedCosts(diff.module(kBefore))), programOf(borrowedCosts(diff.module(kAfter)))}, diff);
}

}  // namespace opdiff
