#include "render/export/report/summary_data.h"

#include <QtCore/QByteArray>
#include <array>

#include "render/summary/summary_page.h"

namespace opdiff::report {
namespace {

// The page scales the nearest one to the room that it has.
constexpr std::array<Point, 7> kSummaryRooms{
    {{380, 700}, {560, 700}, {780, 640}, {1030, 560}, {1030, 670}, {1240, 720}, {1400, 660}}};

// As resources/report/places.js reads it. A report lists no costs, so the map stands in for where they lie.
std::string addressOfLink(const SummaryLink& link, const ModelSummary& summary, const ReportNodes& nodes) {
  using enum SummaryLink::Kind;
  const auto orNode = [&](bool isViewed, const std::string& otherwise) {
    return isViewed && nodes.holds(link.node) ? "node." + nodes.numberOf(link.node) : otherwise;
  };
  switch (link.kind) {
    case kRewrite:
      return "rewrite." + std::to_string(link.index) + (link.patch > 0 ? "." + std::to_string(link.patch) : "");
    case kGroup: return "group." + std::to_string(link.index);
    case kPart: return "map." + std::to_string(link.index);
    case kNode: return orNode(true, "changes");
    case kFinding: return orNode(summary.costsAreOfViewed, "changes");
    case kSourceLine:
      return orNode(true, "line." + QByteArray::fromStdString(link.location).toPercentEncoding().toStdString());
    case kMap:
    case kMetric:
    case kLiveBuffers: return "map";
    case kChanges:
    case kDivergence:
    case kNowhere: break;
  }
  return "changes";
}

}  // namespace

Json summaryPagesOf(ModelSummary summary, const ReportNodes& nodes, SchemeCanvas& canvas) {
  // There is no list of all costs to offer.
  for (SummarySection& section : summary.sections) {
    if (section.link.kind != SummaryLink::Kind::kMetric) continue;
    section.more.clear();
    section.link = {};
  }
  const auto link = [&](const PageLink& any) {
    return object({{"x", whole(any.rect.x)},
                   {"y", whole(any.rect.y)},
                   {"width", whole(any.rect.width)},
                   {"height", whole(any.rect.height)},
                   {"address", text(addressOfLink(any.target, summary, nodes))},
                   {"words", text(any.words)}});
  };
  return array(kSummaryRooms, [&](Point room) {
    std::optional<SummaryPage> page;
    const std::string markup = canvas.markupOf(
        {}, [&](const Theme& theme, Canvas& strokes) { page.emplace(summary, room, theme).draw(strokes); });
    return object({{"width", whole(page->size().x)},
                   {"height", whole(page->size().y)},
                   {"markup", scalar(markup)},
                   {"links", array(page->links(), link)}});
  });
}

}  // namespace opdiff::report
