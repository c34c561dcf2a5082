#include "core/summary/summary_json.h"

#include <array>

namespace opdiff {
namespace {

constexpr int kDigitsOfShare = 4;

std::string_view nameOf(Tone tone) {
  constexpr auto kNames = std::to_array<std::string_view>({"neutral", "gain", "loss", "doubt"});
  return kNames[static_cast<std::size_t>(tone)];
}

void writeSection(const SummarySection& section, JsonWriter& json) {
  json.line(2).beginObject({{"title", section.title}}).key("rows").array(section.rows, [&](const SummaryRow& row) {
    json.line(3).object({{"amount", row.amount}, {"title", row.title}, {"line", row.line}, {"detail", row.detail}});
  });
  json.end();
}

void writeChart(const MemoryChart& chart, JsonWriter& json) {
  json.beginObject().key("curves").beginArray();
  for (const MemoryCurve& curve : chart.curves) {
    if (!curve.bytes.empty())
      json.line(2).beginObject({{"caption", curve.caption}}).key("bytes").array(curve.bytes).end();
  }
  json.end().line(2).key("stretches").array(chart.stretches, [&](const MemoryChart::Stretch& stretch) {
    json.object(
        {{"title", stretch.title}, {"from", {stretch.from, kDigitsOfShare}}, {"to", {stretch.to, kDigitsOfShare}}});
  });
  json.end();
}

void writeCard(const RewriteCard& card, JsonWriter& json) {
  json.line(2).beginObject({{"title", card.title}, {"remark", card.remark}});
  for (const Side side : kSides) {
    const Sketch& sketch = card.sketches[side];
    json.line(3).key(side == kBefore ? "before" : "after").beginObject();
    json.key("boxes").array(sketch.boxes, [&](const Sketch::Box& box) {
      json.object({{"op", box.op}, {"note", box.note}, {"status", nameOf(box.status)}, {"row", box.row}});
    });
    json.key("edges").array(sketch.arrows,
                            [&](const Sketch::Arrow& arrow) { json.object({{"from", arrow.from}, {"to", arrow.to}}); });
    json.end();
  }
  json.end();
}

}  // namespace

void writeSummary(const ModelSummary& summary, JsonWriter& json) {
  json.beginObject({{"headline", summary.headline}});
  json.line(1).members({{"makeup", summary.makeup}, {"files", summary.files}, {"verdict", summary.verdict}});
  json.line(1).key("tiles").array(summary.tiles, [&](const SummaryTile& tile) {
    json.line(2).beginObject({{"title", tile.title}, {"value", tile.value}, {"change", tile.change}});
    json.members({{"quality", tile.quality}, {"tone", nameOf(tile.tone)}}).end();
  });
  json.line(1).key("sections").array(summary.sections, [&](const SummarySection& each) { writeSection(each, json); });
  json.line(1).key("memory");
  if (summary.memory) {
    writeChart(*summary.memory, json);
  } else {
    json.value({});
  }
  json.line(1).key("rewrites").array(summary.cards, [&](const RewriteCard& card) { writeCard(card, json); });
  json.line(1).key("map").array(summary.maps.back(), [&](const MapEntry& entry) {
    json.line(2).object(
        {{"title", entry.title}, {"detail", entry.detail}, {"mark", entry.mark}, {"depth", entry.depth}});
  });
  json.end();
}

}  // namespace opdiff
