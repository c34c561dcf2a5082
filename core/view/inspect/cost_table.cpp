#include "core/view/inspect/cost_table.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/cost/landing.h"

namespace opdiff {
namespace {

// `textOn(side)` is asked for each of `sides`.
template <typename TextOn>
PageRow costRow(std::string key, SideMask sides, int depth, TextOn textOn) {
  PageRow row{.key = std::move(key), .depth = depth};
  for (const Side side : kSides) {
    if (includes(sides, side)) row.values.push_back({textOn(side)});
  }
  if (row.values.front() == row.values.back()) row.values.resize(1);
  return row;
}

PageRow amountRow(std::string key, Metric metric, const SidedCost& cost, SideMask sides, int depth = 0) {
  PageRow row = costRow(std::move(key), sides, depth, [&](Side side) { return costText(metric, cost.figures[side]); });
  row.isChange = row.values.size() == 2 && cost.growth() && !cost.isNoise();
  return row;
}

bool isWorthARow(const SidedCost& cost) {
  return std::ranges::any_of(cost.figures, [](const std::optional<Figure>& figure) {
    return figure && (figure->amount > 0 || figure->quality == Quality::kLowerBound);
  });
}

// For a node that has no memory to its name. It may still hold what a loop has stacked for another op.
std::string bufferAtPeakText(const Costs& costs, NodeId node) {
  const Memory& memory = *costs.memory();
  if (memory.buffers.empty()) return "unknown";
  for (const Buffer* buffer : memory.liveAt(memory.peak)) {
    if (buffer->node == node)
      return byteSize(buffer->bytes) + ", counted for " +
             costs.module().node(makerOf(costs.module(), *buffer)).name.str();
  }
  return "no";
}

std::string keyOfMetric(Metric metric) {
  return metric == Metric::kMemory ? "live at peak" : std::string(titleOf(metric));
}

}  // namespace

CostTables::CostTables(SidedCosts costs) : costs_(std::move(costs)) {
  for (const Metric metric : metricsOf(costs_)) weighers_.emplace_back(metric, Weigher(costs_, metric));
}

void CostTables::addMeasurement(const NodePair& pair, PageTable& table) const {
  Sided<const OpTime*> times{};
  bool liesInKernel = false;
  for (const Side side : kSides) {
    if (pair[side] != kNone && costs_[side]) times[side] = costs_[side]->timeOf(pair[side]);
    liesInKernel |= times[side] != nullptr && costs_[side]->module().node(pair[side]).name.view() != times[side]->name;
  }
  if (times[kBefore] == nullptr && times[kAfter] == nullptr) return;
  table.rows.push_back(costRow("measured", sidesOf(pair), 0, [&](Side side) -> std::string {
    if (times[side] == nullptr) return "no";
    return liesInKernel ? "in " + times[side]->name : counted(costs_[side]->timing()->runs, "step");
  }));
  for (const auto& [key, member] :
       {std::pair{"fastest", &Spread::fastest}, {"median", &Spread::median}, {"slowest", &Spread::slowest}}) {
    table.rows.push_back(costRow(key, sidesOf(pair), 1, [&times, amount = member](Side side) {
      return times[side] == nullptr ? "unknown" : amountText(Metric::kTime, times[side]->perRun.*amount);
    }));
  }
}

PageTable CostTables::ofNode(const NodePair& pair) const {
  PageTable table{.title = "Costs"};
  const SideMask sides = sidesOf(pair);
  SidedNodes nodes;
  // A fusion does nothing but its ops.
  bool isFusion = true;
  for (const Side side : kSides) {
    if (pair[side] == kNone) continue;
    if (!costs_[side]) return table;
    nodes[side] = {pair[side]};
    isFusion &= costs_[side]->module().node(pair[side]).opClass == OpClass::kFusion;
    if (!costs_[side]->module().callees(pair[side]).empty()) table.title = "Costs, with callees";
  }
  for (const auto& [metric, weigher] : weighers_) {
    // The node's size is among its properties.
    if (metric == Metric::kResults) continue;
    const SidedCost own = weigher.weighOwn(nodes);
    const SidedCost whole = weigher.weigh(nodes);
    if (isWorthARow(whole)) {
      table.rows.push_back(amountRow(keyOfMetric(metric), metric, whole, sides));
      if (own.figures != whole.figures && !isFusion) table.rows.push_back(amountRow("own", metric, own, sides, 1));
    } else if (metric == Metric::kMemory) {
      table.rows.push_back(costRow(keyOfMetric(metric), sides, 0, [&](Side side) {
        return whole.figures[side] ? bufferAtPeakText(*costs_[side], pair[side]) : "unknown";
      }));
    }
  }
  addMeasurement(pair, table);
  table.rows.push_back(
      costRow("runs a step", sides, 0, [&](Side side) { return withCommas(costs_[side]->runs(pair[side])); }));
  table.rows.back().isChange = table.rows.back().values.size() == 2;
  return table;
}

PageTable CostTables::ofPart(const Outline& outline, PartId part) const {
  PageTable table{.title = "Costs"};
  const SideMask sides = costs_[kAfter] ? kBothSides : maskOf(kBefore);
  SidedNodes nodes;
  for (const Side side : kSides) {
    if (includes(sides, side)) std::ranges::copy(outline.nodesOf(part, side), std::back_inserter(nodes[side]));
  }
  for (const auto& [metric, weigher] : weighers_) {
    if (const SidedCost cost = weigher.weighOwn(nodes); isWorthARow(cost))
      table.rows.push_back(amountRow(keyOfMetric(metric), metric, cost, sides));
  }
  return table;
}

PageTable CostTables::ofFold(const SidedNodes& nodes) const {
  PageTable table{.title = "Costs, with callees"};
  const SideMask sides = costs_[kAfter] ? kBothSides : maskOf(kBefore);
  for (const auto& [metric, weigher] : weighers_) {
    if (const SidedCost cost = weigher.weigh(nodes); isWorthARow(cost))
      table.rows.push_back(amountRow(keyOfMetric(metric), metric, cost, sides));
  }
  return table;
}

}  // namespace opdiff
