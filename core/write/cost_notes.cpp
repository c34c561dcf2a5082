#include "core/write/cost_notes.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/commonest.h"
#include "core/base/text.h"
#include "core/cost/stage.h"
#include "core/cost/trip_count.h"
#include "core/diff/plumbing.h"
#include "core/graph/cost_rules.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostUnknownsNamed = 3;
constexpr std::size_t kLongestUnknown = 60;

using CostsList = std::span<const Costs* const>;

// One amount if both sides have the same.
template <typename AmountOf>
std::string amountsText(Metric metric, CostsList costs, AmountOf amountOf) {
  const std::int64_t first = amountOf(*costs.front());
  const std::int64_t last = amountOf(*costs.back());
  return amountText(metric, first) == amountText(metric, last) ? amountText(metric, last)
                                                               : transitionText(metric, {first}, {last});
}

std::string memoryParts(CostsList costs) {
  std::vector<std::string> parts;
  const auto add = [&](const std::string& name, auto amountOf) {
    const auto ofCosts = [&](const Costs& each) -> std::int64_t { return std::invoke(amountOf, *each.memory()); };
    if (ofCosts(*costs.front()) > 0 || ofCosts(*costs.back()) > 0)
      parts.push_back(name + " " + amountsText(Metric::kMemory, costs, ofCosts));
  };
  if (costs.front()->memory()->quality != Quality::kExact || costs.back()->memory()->quality != Quality::kExact)
    return "";
  add("arguments", &Memory::argument);
  add("outputs", &Memory::output);
  add("donated", &Memory::alias);
  add("temporaries", &Memory::temp);
  std::set<std::int64_t> spaces;
  for (const Costs* each : costs) {
    for (const MemorySpace& space : each->memory()->spaces) spaces.insert(space.number);
  }
  spaces.erase(0);
  for (const std::int64_t number : spaces) {
    add(spaceName(number), [number](const Memory& memory) {
      const auto space = std::ranges::find(memory.spaces, number, &MemorySpace::number);
      return space == memory.spaces.end() ? 0 : space->bytes;
    });
  }
  return absl::StrJoin(parts, ", ");
}

std::string timeParts(CostsList costs) {
  const Timing& first = *costs.front()->timing();
  const Timing& last = *costs.back()->timing();
  std::string text = "the ops' sum, over " + (first.runs == last.runs ? "" : withCommas(first.runs) + " and ") +
                     counted(last.runs, "run");
  if (last.devices > 1) text += " on " + counted(last.devices, "device");
  if (!first.run || !last.run) return text;
  return text + (last.runs == 1 ? "; the run takes " : "; the median run takes ") +
         amountsText(Metric::kTime, costs,
                     [](const Costs& each) { return each.timing()->run.value_or(Spread()).median; });
}

std::string unknownsText(CostsList costs) {
  std::map<std::string, std::int64_t> counts;
  for (const Costs* each : costs) {
    std::map<std::string, std::int64_t> own;
    const Module& module = each->module();
    for (const NodeId node : each->unknowns(Metric::kFlops))
      ++own[isLoop(module, node) ? "loop without a trip count" : opWithTarget(module.node(node))];
    for (const auto& [name, count] : own) counts[name] = std::max(counts[name], count);
  }
  std::vector<std::string> items;
  for (const auto& [name, count] : commonestFirst(counts)) {
    if (items.size() > kMostUnknownsNamed) break;
    items.push_back(items.size() == kMostUnknownsNamed
                        ? "…"
                        : withCommas(count) + " × " + printable(shortened(name, kLongestUnknown)));
  }
  return absl::StrJoin(items, ", ");
}

// " before", " after", or nothing if it holds for all.
template <typename Holds>
std::optional<std::string> whereHolds(CostsList costs, Holds holds) {
  if (std::ranges::all_of(costs, holds)) return "";
  if (holds(costs.front())) return " before";
  return holds(costs.back()) ? std::optional<std::string>(" after") : std::nullopt;
}

bool mayHaveRecords(const Costs* costs) {
  const CostRules* rules = costs->module().family().costs;
  return rules == nullptr || rules->hasRecords;
}

// Empty unless shapes may be what is missing.
std::string adviceOnShapes(const Costs& costs) {
  const Module& module = costs.module();
  const CostRules* rules = module.family().costs;
  const NodeId open = costs.inputSizes().openInput;
  const bool lacksShapes = !costs.total(Metric::kFlops) || !costs.unknowns(Metric::kBytesAccessed).empty();
  if (rules == nullptr || rules->shapesAdvice.empty() || !lacksShapes) return "";
  if (open == kNone) return std::string(rules->shapesAdvice);
  const Type* type = module.typeOf({open});
  return printable("the input " + shortened(module.node(open).name.view(), kLongestUnknown) + " has open sizes" +
                   (type == nullptr ? "" : ", " + shortened(type->shape.view(), kLongestUnknown))) +
         "; " + std::string(rules->shapesAdvice);
}

}  // namespace

std::string breakdownText(Metric metric, CostsList costs) {
  if (metric == Metric::kMemory) return memoryParts(costs);
  return metric == Metric::kTime ? timeParts(costs) : "";
}

std::vector<std::string> adviceOn(CostsList costs) {
  std::vector<std::string> advice;
  if (const auto where = whereHolds(
          costs, [](const Costs* each) { return each->total(Metric::kFlops) && each->inputSizes().isBatchOpen; }))
    advice.push_back("figures" + *where + " are for one sample: the batch size is open, and counts as 1");
  if (const auto where =
          whereHolds(costs, [](const Costs* each) { return mayHaveRecords(each) && each->memory() == nullptr; }))
    advice.push_back("no memory" + *where +
                     ": it takes the optimised module with its shapes, as in XLA's dump folder or a profile");
  if (const auto where = whereHolds(costs, [](const Costs* each) {
        return each->memory() != nullptr && each->memory()->quality == Quality::kEstimate;
      }))
    advice.push_back("memory" + *where + " is an estimate from the schedule; XLA's dump folder has the exact figure");
  if (const auto where = whereHolds(costs, [](const Costs* each) { return !each->total(Metric::kFlops); }))
    advice.push_back("no FLOPs" + *where + ": the shapes or the work of most ops are unknown");
  if (const auto where = whereHolds(costs, [](const Costs* each) { return pendingPartitions(each->module()) > 1; }))
    advice.push_back("no collectives" + *where + ", and FLOPs are for all devices: the program is not yet partitioned");
  if (const std::string unknowns = unknownsText(costs); !unknowns.empty())
    advice.push_back("FLOPs leave out what is unknown: " + unknowns);
  for (const Costs* each : costs) {
    if (std::string remedy = adviceOnShapes(*each); !remedy.empty() && std::ranges::count(advice, remedy) == 0)
      advice.push_back(std::move(remedy));
  }
  if (std::ranges::none_of(costs, mayHaveRecords))
    advice.emplace_back("no memory or time: they depend on the runtime, and the model does not record them");
  if (const auto where =
          whereHolds(costs, [](const Costs* each) { return mayHaveRecords(each) && !each->total(Metric::kTime); }))
    advice.push_back("no time" + *where + ": put a profile of a few steps, *.xplane.pb, into the dump folder");
  return advice;
}

}  // namespace opdiff
