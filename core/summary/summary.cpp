#include "core/summary/summary.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/text.h"
#include "core/summary/headline.h"
#include "core/summary/map_strip.h"
#include "core/summary/memory_chart.h"
#include "core/summary/rewrite_words.h"
#include "core/summary/sections.h"
#include "core/summary/sketch.h"
#include "core/summary/tiles.h"
#include "core/write/cost_report.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostCards = 8;

RewriteCard cardOf(const SummarySubject& subject, const LeadingRewrite& leading, const RewriteWords& words) {
  RewriteCard card{.title = words.countedTitle,
                   .remark = words.place.text(),
                   .sketches = sketchOfPatch(subject, leading.instance),
                   .link = subject.linkTo(*leading.rewrite, leading.instance)};
  if (const std::int64_t growth = leading.growth.value_or(0); growth != 0 && subject.metric) {
    card.remark = deltaText(*subject.metric, growth) + (subject.metric == Metric::kFlops ? " FLOPs" : "") +
                  (card.remark.empty() ? "" : " · ") + card.remark;
  }
  return card;
}

std::vector<RewriteCard> cardsOf(const SummarySubject& subject, std::span<const LeadingRewrite> rewrites) {
  std::vector<RewriteCard> cards;
  std::set<std::string> titles;
  for (const LeadingRewrite& leading : rewrites) {
    // Plumbing is drawn only if nothing else happened.
    if (cards.size() == kMostCards || (leading.isPlumbing && !rewrites.front().isPlumbing)) break;
    // Rewrites that differ only in what their brief titles leave out would look alike.
    const RewriteWords words = wordsOfRewrite(subject, leading);
    if (titles.insert(words.briefTitle).second) cards.push_back(cardOf(subject, leading, words));
  }
  if (!cards.empty() || !subject.differs()) return cards;
  for (const GraphChange& entry : subject.diff()->graphChanges()) {
    if (cards.size() == kMostCards || entry.change.facet != Facet::kSchedule) continue;
    if (std::optional<Sided<Sketch>> sketches = sketchOfSchedule(subject, entry.graphs)) {
      const SummaryLink moved = (*sketches)[kBefore].boxes.front().link;
      cards.push_back(
          {.title = "the schedule changed", .remark = "in the order of running", .sketches = *sketches, .link = moved});
    }
  }
  return cards;
}

std::string allRewritesText(const SummarySubject& subject) {
  const auto count = std::ssize(subject.diff()->rewrites());
  if (count < 2) return "show the changes";
  return "all " + withCommas(count) +
         (standsInGroups(*subject.diff()) ? ", in " + counted(std::ssize(subject.groups), "group") : "");
}

// A file that two runs both have is named once.
std::string filesText(const ViewedModules& viewed) {
  const auto& [before, after] = viewed.names;
  if (!viewed.isPair()) return before;
  const Sided<std::size_t> slashes{before.rfind('/'), after.rfind('/')};
  if (std::ranges::count(slashes, std::string::npos) > 0 ||
      before.substr(slashes[kBefore]) != after.substr(slashes[kAfter]))
    return before + " → " + after;
  return before.substr(0, slashes[kBefore]) + " → " + after.substr(0, slashes[kAfter]) + " · " +
         after.substr(slashes[kAfter] + 1);
}

std::string mapTitleOf(const SummarySubject& subject) {
  if (!subject.weigher || !subject.metric) return "Map";
  return "Map, by " + std::string(titleOf(*subject.metric));
}

}  // namespace

ModelSummary titled(ModelSummary summary, const std::string& title) {
  if (!title.empty()) summary.makeup = std::exchange(summary.headline, title) + " · " + summary.makeup;
  return summary;
}

ModelSummary summarize(const ViewedModules& viewed, const SummaryCosts& costs) {
  const SummarySubject subject(viewed, costs);
  const std::vector<LeadingRewrite> rewrites = leadingRewritesOf(subject);
  ModelSummary summary{.headline = headlineText(subject, rewrites),
                       .makeup = makeupText(subject),
                       .files = printable(filesText(viewed)),
                       .verdict = verdictLine(subject),
                       .verdictTone = toneOfVerdict(subject),
                       .tiles = tilesOfSubject(subject),
                       .memory = memoryChartOf(subject),
                       .cards = cardsOf(subject, rewrites),
                       .mapTitle = mapTitleOf(subject),
                       .maps = mapStripsOf(subject)};
  summary.costsAreOfViewed = subject.costs == subject.viewed.costs;
  if (costs.comparison != nullptr) summary.costLines = costLines(*costs.comparison);
  if (!summary.cards.empty()) summary.allRewrites = allRewritesText(subject);
  addChangeSections(subject, rewrites, summary.sections);
  addModelSections(subject, summary.sections);
  const bool tellsFinding =
      !summary.sections.empty() && summary.sections.front().rows.front().link.kind == SummaryLink::Kind::kFinding;
  summary.link = tellsFinding             ? summary.sections.front().rows.front().link
                 : !summary.cards.empty() ? summary.cards.front().link
                                          : SummaryLink{.kind = SummaryLink::Kind::kMap};
  return summary;
}

}  // namespace opdiff
