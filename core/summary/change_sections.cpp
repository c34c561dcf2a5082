#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/diff/change_text.h"
#include "core/diff/tensor_changes.h"
#include "core/summary/headline.h"
#include "core/summary/quantisation_blocks.h"
#include "core/summary/rewrite_words.h"
#include "core/summary/sections.h"
#include "core/write/start_text.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestRowText = 160;
constexpr std::size_t kLongestChangedValue = 48;
// A finding is told if it is one in this many of its metric's largest, and in this many of the whole figure.
constexpr std::int64_t kLeastShareOfLargest = 20;
constexpr std::int64_t kLeastShareOfFigure = 1000;

std::string rowText(std::string_view text) { return printable(shortened(text, kLongestRowText)); }

SummaryRow rowOfFinding(const SummarySubject& subject, const Finding& finding) {
  const std::string line = printable(withoutFolders(finding.location));
  const std::string cause = finding.causeText();
  const std::string landings = finding.text().substr(cause.size());
  SummaryRow row{.title = withoutDialect(finding.location.empty() ? cause : rowText(finding.title)),
                 .line = line,
                 .detail = line.empty() ? "" : printable(finding.symptom),
                 .tone = finding.delta < 0 ? Tone::kGain : Tone::kLoss,
                 .link = {.kind = SummaryLink::Kind::kFinding,
                          .index = static_cast<std::uint32_t>(&finding - subject.comparison->findings.data()),
                          .metric = finding.metric},
                 .source = linkToLine(finding.location, kAfter)};
  if (finding.delta != 0) row.amount = deltaText(finding.metric, finding.delta);
  if (finding.delta != 0 && finding.metric != subject.metric)
    row.title = std::string(titleOf(finding.metric)) + ": " + row.title;
  if (!landings.empty()) row.detail += row.detail.empty() ? landings.substr(landings.find(' ') + 1) : landings;
  for (const Side side : kSides) {
    if (!finding.nodes[side].empty()) row.link.node = {side, finding.nodes[side].front()};
  }
  return row;
}

// What harms unmeasured, then those of the leading metric, then the first of each other metric that has a tile.
std::vector<const Finding*> findingsToTell(const SummarySubject& subject) {
  std::vector<const Finding*> told;
  if (subject.comparison == nullptr || !subject.comparison->areOfOneStage()) return told;
  const Finding* first = nullptr;
  for (const Finding& finding : subject.comparison->findings) {
    if (first == nullptr || first->metric != finding.metric) first = &finding;
    const std::optional<Figure> figure = subject.figureOf(kBefore, finding.metric);
    const std::int64_t size = std::abs(finding.delta);
    const bool counts =
        figure && size > figure->amount / kLeastShareOfFigure && size >= std::abs(first->delta) / kLeastShareOfLargest;
    const bool isOfOtherTile =
        &finding == first && finding.metric <= Metric::kTime && finding.cause != Cause::kUnattributed;
    if (finding.isUnmeasuredLoss || (counts && (finding.metric == subject.metric || isOfOtherTile)))
      told.push_back(&finding);
  }
  std::ranges::stable_sort(told, {}, [&](const Finding* finding) {
    return std::pair(!finding->isUnmeasuredLoss, finding->metric != subject.metric);
  });
  return told;
}

SummarySection findingsSection(const SummarySubject& subject) {
  SummarySection section{.title = "Findings"};
  for (const Finding* finding : findingsToTell(subject)) section.rows.push_back(rowOfFinding(subject, *finding));
  if (!section.rows.empty() && subject.metric) {
    section.title += ", by " + std::string(titleOf(*subject.metric));
    section.more = "all costs";
    section.link = {.kind = SummaryLink::Kind::kMetric, .metric = *subject.metric};
  }
  for (const Start& start : subject.starts | std::views::take(2)) {
    section.rows.push_back(
        {.amount = "starts at",
         .title = withoutDialect(startTitle(*subject.diff(), start)),
         .line = rowText(start.provenance.briefText()),
         .detail = followersText(start),
         .link = linkToNode(latestOf(start.nodes.front())),
         .source = linkToLine(start.provenance.location(), start.provenance.isOld ? kBefore : kAfter)});
  }
  return section;
}

SummarySection groupsSection(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites) {
  SummarySection section{.title = "What changed"};
  for (std::uint32_t index = 0; const ChangeGroup& group : subject.groups) {
    section.rows.push_back({.amount = withCommas(group.count),
                            .title = group.title,
                            .detail = rowText(withoutDialect(group.detail)),
                            .link = {.kind = SummaryLink::Kind::kGroup, .index = index++}});
  }
  // A small page shows only the first rows.
  const std::vector<const ChangeGroup*> chief = chiefGroupsOf(subject, rewrites);
  std::ranges::stable_partition(section.rows, [&](const SummaryRow& row) {
    return std::ranges::count(chief, &subject.groups[row.link.index]) > 0;
  });
  return section;
}

SummarySection rewritesSection(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites) {
  SummarySection section{.title = "What changed"};
  for (const LeadingRewrite& leading : rewrites | std::views::take(kMostRowsOfSection)) {
    const Rewrite& rewrite = *leading.rewrite;
    const RewriteWords words = wordsOfRewrite(subject, leading);
    const ModelPlace& place = words.place;
    SummaryRow row{.amount = withCommas(std::ssize(rewrite.patches)) + " ×",
                   .title = words.title,
                   .line = place.line,
                   .link = subject.linkTo(rewrite, leading.instance),
                   .source = place.source};
    if (!place.scope.empty()) row.detail = (rewrite.patches.size() > 1 ? "e.g. in " : "in ") + place.scope;
    if (rewrite.tensor != nullptr) row.detail = tensorChangeText(*rewrite.tensor);
    section.rows.push_back(std::move(row));
  }
  return section;
}

SummarySection graphChangesSection(const Diff& diff) {
  SummarySection section{.title = "Changes to whole graphs"};
  for (const auto& [graphs, change] : diff.graphChanges() | std::views::take(kMostRowsOfSection)) {
    const std::string_view graph = diff.module(kAfter).graph(graphs[kAfter]).shownName().view();
    section.rows.push_back({.title = rowText(change.label() + " of " + std::string(graph)),
                            .detail = change.tensor != nullptr
                                          ? elementsText(*change.tensor)
                                          : printable(transitionText(change, kLongestChangedValue)),
                            .link = {.kind = SummaryLink::Kind::kChanges}});
  }
  return section;
}

SummarySection unseenSection(const Diff& diff) {
  SummarySection section{.title = "Not compared"};
  const SummaryLink link{.kind = SummaryLink::Kind::kChanges};
  for (const Withheld& withheld : diff.withheld()) {
    const std::string text = withheldText(withheld);
    const std::size_t colon = std::min(text.find(": "), text.size());
    section.rows.push_back({.title = text.substr(0, colon),
                            .detail = text.substr(std::min(colon + 2, text.size())),
                            .tone = Tone::kDoubt,
                            .link = link});
  }
  if (diff.verdict() == Verdict::kDifferent) return section;
  for (std::size_t index = 0; index < kAspectCount; ++index) {
    const auto aspect = static_cast<Aspect>(index);
    if (diff.ignored(aspect) == 0) continue;
    section.rows.push_back(
        {.amount = withCommas(diff.ignored(aspect)), .title = "ignored: " + std::string(nameOf(aspect)), .link = link});
  }
  return section;
}

}  // namespace

void addChangeSections(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites,
                       std::vector<SummarySection>& sections) {
  if (subject.story() != nullptr) addSection(quantisationSection(*subject.story()), sections);
  addSection(findingsSection(subject), sections);
  if (subject.diff() == nullptr) return;
  const Diff& diff = *subject.diff();
  addSection(standsInGroups(diff) ? groupsSection(subject, rewrites) : rewritesSection(subject, rewrites), sections);
  // A large change drags schedules and roots along.
  if (!standsInGroups(diff)) addSection(graphChangesSection(diff), sections);
  addSection(unseenSection(diff), sections);
}

}  // namespace opdiff
