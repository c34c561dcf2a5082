#include <nlohmann/json.hpp>

#include "core/base/status.h"
#include "core/write/dump_report.h"

namespace opdiff {
namespace {

using Json = nlohmann::ordered_json;

std::string document(const Json& members) {
  Json whole{{"schema", 1}};
  whole.update(members);
  return whole.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json stepJson(const Step& step) {
  return {{"file", step.file},         {"pass", step.pass},     {"phase", step.phase},
          {"pipeline", step.pipeline}, {"within", step.within}, {"follows_gap", step.followsGap}};
}

void addOutcome(const absl::Status& error, const std::optional<Difference>& difference, Json& json) {
  json["summary"] = nullptr;
  json["verdict"] = nullptr;
  json["uncompared_constants"] = difference ? countOf(difference->withheld) : 0;
  json["rewrites"] = Json::array();
  json["error"] = error.ok() ? Json() : Json(messageOf(error));
  if (!difference) return;
  const Summary& summary = difference->summary;
  json["summary"] = {
      {"same", summary.same}, {"changed", summary.changed}, {"removed", summary.removed}, {"added", summary.added}};
  json["verdict"] = nameOf(difference->verdict);
  for (const Phrase& phrase : difference->phrases) {
    json["rewrites"].push_back({{"title", phrase.title}, {"count", phrase.count}});
  }
}

Json rowJson(const TimelinePair& pair, std::size_t row) {
  const auto fileOf = [&](Side side) {
    const std::size_t step = pair.rows[row].steps[side];
    return step == kNoStep ? Json() : Json(pair.timelines[side].steps[step].file);
  };
  const Sided<bool> has = pair.rows[row].has;
  return {{"pass", pair.stepOf(row).pass},
          {"before", fileOf(kBefore)},
          {"after", fileOf(kAfter)},
          {"only", has[kBefore] == has[kAfter] ? Json() : Json(has[kBefore] ? "before" : "after")}};
}

Json withheldJson(const std::vector<Withheld>& withheld) {
  Json list = Json::array();
  for (const Withheld& each : withheld) {
    list.push_back({{"what", each.gap.what},
                    {"count", each.count},
                    {"before", each.isIn[kBefore]},
                    {"after", each.isIn[kAfter]},
                    {"advice", each.gap.advice}});
  }
  return list;
}

Json compilerOptionsJson(const OptionComparison& options) {
  if (!options.isMade) return {};
  Json list = Json::array();
  for (const Change& change : options.changes) {
    list.push_back({{"name", change.key}, {"before", change.values[kBefore]}, {"after", change.values[kAfter]}});
  }
  return list;
}

Json pairJson(const PairReport& report, Verdict verdict) {
  Json divergence;
  if (report.divergence) {
    divergence = rowJson(report.pair, report.divergence->row);
    divergence["inputs_differ"] = report.divergence->inInputs;
  }
  Json rows = Json::array();
  for (const RowComparison& row : report.rows) {
    addOutcome(row.error, row.difference, rows.emplace_back(rowJson(report.pair, row.row)));
  }
  return {{"name", report.pair.timelines[kBefore].name},
          {"before", report.pair.timelines[kBefore].id},
          {"after", report.pair.timelines[kAfter].id},
          {"verdict", nameOf(verdict)},
          {"withheld", withheldJson(report.withheld)},
          {"first_divergence", std::move(divergence)},
          {"changed_options", compilerOptionsJson(report.options)},
          {"steps", std::move(rows)}};
}

Json namesOf(const std::vector<Timeline>& timelines) {
  Json names = Json::array();
  for (const Timeline& timeline : timelines) names.push_back(timeline.name);
  return names;
}

}  // namespace

std::string passesJson(std::span<const TimelineReport> timelines) {
  Json list = Json::array();
  for (const auto& [timeline, summaries] : timelines) {
    Json steps = Json::array();
    for (const StepSummary& summary : summaries) {
      Json& step = steps.emplace_back(stepJson(timeline.steps[summary.step]));
      step["nodes"] = summary.error.ok() ? Json(summary.nodes) : Json();
      addOutcome(summary.error, summary.difference, step);
    }
    list.push_back({{"name", timeline.name}, {"id", timeline.id}, {"steps", std::move(steps)}});
  }
  return document({{"timelines", std::move(list)}});
}

std::string runsJson(const RunsReport& report) {
  Json pairs = Json::array();
  for (const PairReport& pair : report.pairs) pairs.push_back(pairJson(pair, report.verdictOf(pair)));
  return document({{"verdict", nameOf(report.verdict())},
                   {"withheld", withheldJson(report.withheld())},
                   {"only_before", namesOf(report.unpaired[kBefore])},
                   {"only_after", namesOf(report.unpaired[kAfter])},
                   {"pairs", std::move(pairs)}});
}

std::string blameJson(const Timeline& timeline, const NodeHistory& history) {
  Json events = Json::array();
  for (const NodeEvent& event : history.events) {
    events.emplace_back(stepJson(timeline.steps[event.step]))
        .update({{"event", nameOf(event.kind)},
                 {"graph", event.graph},
                 {"name", event.name},
                 {"op", event.op},
                 {"detail", event.detail}});
  }
  Json ops = Json::array();
  for (const OriginalOp& op : history.originalOps) {
    ops.push_back({{"file", timeline.steps[op.step].file},
                   {"name", op.name},
                   {"op", op.op},
                   {"scope", op.scope},
                   {"location", op.location}});
  }
  return document({{"module", timeline.name}, {"history", std::move(events)}, {"original_ops", std::move(ops)}});
}

}  // namespace opdiff
