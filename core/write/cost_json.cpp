#include <algorithm>
#include <ranges>

#include "core/cost/landing.h"
#include "core/graph/cost_rules.h"
#include "core/graph/provenance.h"
#include "core/write/cost_report.h"
#include "core/write/provenance_json.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostBuffersInJson = 100;
constexpr std::size_t kMostNodesInJson = 10;

JsonScalar textOrNull(const std::string& text) { return text.empty() ? JsonScalar() : JsonScalar(text); }

void writePeak(const Module& module, const Memory& memory, JsonWriter& json) {
  if (memory.schedule.empty()) return;
  json.key("gaps").value(memory.gaps).line(3).key("peak").beginObject({{"position", memory.peak}});
  if (const NodeId node = memory.schedule[memory.peak]; node != kNone)
    json.key("node").value(module.node(node).name.view());
  const std::vector<const Buffer*> live = memory.liveAt(memory.peak);
  json.key("count").value(live.size());
  json.key("buffers").array(live | std::views::take(kMostBuffersInJson), [&](const Buffer* buffer) {
    json.line(4).beginObject({{"kind", nameOf(buffer->kind)}, {"bytes", buffer->bytes}, {"shape", buffer->shape}});
    if (buffer->node != kNone) {
      json.key("node").value(module.node(buffer->node).name.view());
      writeProvenance(provenanceOf(module, makerOf(module, *buffer)), json);
    }
    json.end();
  });
  json.end().line(3).key("curve").array(memory.curve);
}

void writeMemory(const Module& module, const Memory& memory, JsonWriter& json) {
  const auto part = [&](std::int64_t bytes) {
    return memory.quality == Quality::kExact ? JsonScalar(bytes) : JsonScalar();
  };
  json.members({{"argument", part(memory.argument)},
                {"output", part(memory.output)},
                {"alias", part(memory.alias)},
                {"temp", part(memory.temp)},
                {"constants", part(memory.constants)}});
  json.key("spaces").array(memory.spaces, [&](const MemorySpace& space) {
    json.object({{"number", space.number}, {"name", spaceName(space.number)}, {"bytes", space.bytes}});
  });
  writePeak(module, memory, json);
}

JsonWriter& writeSpread(const Spread& spread, JsonWriter& json) {
  return json.members({{"fastest_ns", spread.fastest}, {"median_ns", spread.median}, {"slowest_ns", spread.slowest}});
}

void writeTiming(const Timing& timing, JsonWriter& json) {
  json.members({{"runs", timing.runs}, {"devices", timing.devices}, {"unattributed_ns", timing.unattributedNs}});
  if (timing.run) writeSpread(*timing.run, json.key("run").beginObject()).end();
  json.key("instructions").beginObject();
  for (const OpTime& op : timing.ops)
    writeSpread(op.perRun, json.line(3).key(op.name).beginObject({{"count", op.count}, {"total_ns", op.totalNs}}))
        .end();
  json.end();
}

void writeCosts(const Costs& costs, JsonWriter& json) {
  json.beginObject();
  for (const Metric metric : kMetrics) {
    if (metric == Metric::kResults) continue;
    json.line(2).key(nameOf(metric));
    const std::optional<Figure> figure = costs.total(metric);
    if (!figure) {
      json.value({});
      continue;
    }
    json.beginObject({{"quality", nameOf(figure->quality)}, {"total", figure->amount}});
    if (metric == Metric::kMemory) {
      writeMemory(costs.module(), *costs.memory(), json);
    } else if (metric == Metric::kTime) {
      writeTiming(*costs.timing(), json);
    } else {
      json.members({{"loops_once", costs.totalWithLoopsOnce(metric)}, {"unknown", costs.unknowns(metric).size()}});
    }
    json.end();
  }
  if (costs.inputSizes().isBatchOpen) json.line(2).key("assumed_batch").value(costs.inputSizes().batch);
  json.line(2).key("problems").array(costs.records().problems).end();
}

void writeFinding(const CostComparison& comparison, const Finding& finding, JsonWriter& json) {
  json.line(2).beginObject({{"metric", nameOf(finding.metric)},
                            {"delta", finding.delta},
                            {"cause", nameOf(finding.cause)},
                            {"title", finding.title},
                            {"location", textOrNull(finding.location)},
                            {"caller", textOrNull(finding.caller)},
                            {"scope", textOrNull(finding.scope)},
                            {"text", finding.text()}});
  json.line(3).key("landings").array(finding.landings, [&](const Landing& landing) {
    json.object({{"place", landing.place}, {"location", textOrNull(landing.location)}, {"delta", landing.delta}});
  });
  json.line(3).key("nodes").beginObject();
  for (const Side side : kSides) {
    const Module& module = comparison.programs[side].costs->module();
    json.key(side == kBefore ? "before" : "after")
        .array(finding.nodes[side] | std::views::take(kMostNodesInJson),
               [&](NodeId node) { json.value(module.node(node).name.view()); });
  }
  json.end().end();
}

}  // namespace

void writeComparison(const CostComparison& comparison, JsonWriter& json) {
  json.line(1).key("headline").value(comparison.headline());
  json.line(1).key("changes").array(comparison.changes, [&](const MetricChange& change) {
    json.line(2).object(
        {{"metric", nameOf(change.metric)},
         {"before", change.figures[kBefore].amount},
         {"after", change.figures[kAfter].amount},
         {"delta", change.isComparable ? JsonScalar(change.delta()) : JsonScalar()},
         {"quality", change.isComparable ? JsonScalar(nameOf(change.figures[kAfter].quality)) : JsonScalar()},
         {"noise", change.isNoise},
         {"noise_delta", change.noise}});
  });
  json.line(1).key("findings").array(comparison.findings, [&](const Finding& finding) {
    writeFinding(comparison, finding, json);
  });
}

std::string costJson(const CostedProgram& program) {
  JsonWriter json;
  json.beginObject({{"schema", 1}, {"module", program.name}, {"headline", headlineOf(program)}, {"after", {}}});
  json.key("changes").beginArray().end().key("findings").beginArray().end();
  writeCosts(*program.costs, json.line(1).key("before"));
  return json.end().take();
}

std::string costJson(const CostComparison& comparison) {
  JsonWriter json;
  json.beginObject({{"schema", 1}, {"module", comparison.programs[kAfter].name}});
  writeComparison(comparison, json);
  writeCosts(*comparison.programs[kBefore].costs, json.line(1).key("before"));
  writeCosts(*comparison.programs[kAfter].costs, json.line(1).key("after"));
  return json.end().take();
}

}  // namespace opdiff
