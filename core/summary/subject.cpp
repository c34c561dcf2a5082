#include "core/summary/subject.h"

#include <algorithm>
#include <cmath>

#include "core/cost/stage.h"
#include "core/summary/op_roles.h"
#include "core/write/start_text.h"

namespace opdiff {
namespace {

// Where an edit changes a cost by less, the edit itself is the news.
constexpr double kLeastNewsworthyGrowth = 0.02;

// A step that was read again for its costs has the same nodes.
bool hasSameNodes(const Module& one, const Module& other) {
  return &one == &other || std::ranges::equal(one.nodes(), other.nodes(), {}, &Node::name, &Node::name);
}

std::span<const NodeId> dataFedTo(const Outline& outline, Side side) {
  for (const PartId part : outline.part(kWholeModel).children) {
    if (outline.part(part).kind == PartKind::kInputs) return outline.nodesOf(part, side);
  }
  return {};
}

std::optional<Metric> metricToRankBy(const SummarySubject& subject) {
  if (subject.viewed.isPair()) {
    const MetricChange* change = subject.leadingChange();
    return change == nullptr ? std::nullopt : std::optional(change->metric);
  }
  for (const Metric metric : {Metric::kTime, Metric::kFlops, Metric::kMemory}) {
    if (subject.figureOf(kBefore, metric).value_or(Figure()).amount > 0) return metric;
  }
  return std::nullopt;
}

}  // namespace

SummarySubject::SummarySubject(ViewedModules shown, const SummaryCosts& known)
    : viewed(std::move(shown)), costs(known.costs[kBefore] ? known.costs : viewed.costs), comparison(known.comparison) {
  if (!viewed.outline) viewed.outline = std::make_shared<const Outline>(viewed);
  described = viewed.isPair() && !isCompilation() ? kAfter : kBefore;
  for (const Side side : kSides) {
    if (!viewed.modules[side]) continue;
    makeups[side] = makeupOf(viewed.module(side));
    makeups[side].hasExperts =
        (outline().part(kWholeModel).kinds & setOf(TellingOp::kRouter)) != 0 && side == described;
    interfaces[side] = interfaceOf(viewed.module(side), makeups[side], dataFedTo(outline(), side));
    if (costs[side] && hasSameNodes(costs[side]->module(), viewed.module(side))) viewed.costs[side] = costs[side];
  }
  // Until a callee is inlined, its ops do not bear the scope that names their cell.
  if (isCompilation() && makeups[described].recurrence.empty())
    makeups[described].recurrence = makeups[kAfter].recurrence;
  metric = metricToRankBy(*this);
  const auto isWeighable = [&](Side side) {
    return !viewed.modules[side] || (viewed.costs[side] && viewed.costs[side]->total(*metric));
  };
  if (metric && std::ranges::all_of(kSides, isWeighable)) weigher.emplace(viewed.costs, *metric);
  if (!differs()) return;
  lines.emplace(*diff());
  groups = changeGroupsOf(*diff());
  starts = tellingStartsOf(*diff(), *lines);
}

bool SummarySubject::isCompilation() const {
  return viewed.isPair() && !isOptimised(viewed.module(kBefore)) && isOptimised(viewed.module(kAfter));
}

const MetricChange* SummarySubject::leadingChange() const {
  const MetricChange* change = comparison != nullptr ? comparison->leadingChange() : nullptr;
  if (change == nullptr || !comparison->areOfOneStage() || !figureOf(kAfter, change->metric)) return nullptr;
  const auto finding = std::ranges::find(comparison->findings, change->metric, &Finding::metric);
  const bool isByCompiler = finding != comparison->findings.end() && finding->cause == Cause::kCompiler;
  return isByCompiler || std::abs(change->growth()) >= kLeastNewsworthyGrowth ? change : nullptr;
}

const Finding* SummarySubject::leadingFinding() const {
  const MetricChange* change = leadingChange();
  if (change == nullptr) return nullptr;
  const auto finding = std::ranges::find(comparison->findings, change->metric, &Finding::metric);
  return finding == comparison->findings.end() ? nullptr : &*finding;
}

std::optional<Side> SummarySubject::sideShowing(const Costs& table) const {
  for (const Side side : {kAfter, kBefore}) {
    if (viewed.costs[side].get() == &table) return side;
  }
  for (const Side side : {kAfter, kBefore}) {
    if (viewed.modules[side] && hasSameNodes(table.module(), viewed.module(side))) return side;
  }
  return std::nullopt;
}

std::optional<Figure> SummarySubject::figureOf(Side program, Metric wanted) const {
  if (!costs[program]) return std::nullopt;
  OpRoles roles;
  const bool lacksLayers = std::ranges::any_of(costs[program]->unknowns(wanted), [&](NodeId node) {
    const TellingOp kind = roles.of(costs[program]->module().node(node)).kind;
    return kind == TellingOp::kConvolution || kind == TellingOp::kDot;
  });
  return lacksLayers ? std::nullopt : costs[program]->total(wanted);
}

SummaryLink SummarySubject::linkTo(const Rewrite& rewrite, std::span<const NodePair> instance) const {
  const auto patch = std::ranges::find(rewrite.patches, instance.data(), [](const auto& each) { return each.data(); });
  return {.kind = SummaryLink::Kind::kRewrite,
          .index = static_cast<std::uint32_t>(&rewrite - diff()->rewrites().data()),
          .patch = static_cast<std::uint32_t>(patch - rewrite.patches.begin())};
}

}  // namespace opdiff
