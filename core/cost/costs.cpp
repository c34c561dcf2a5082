#include "core/cost/costs.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <cmath>

#include "core/base/lazy.h"
#include "core/base/saturating.h"
#include "core/cost/column.h"
#include "core/cost/memory_sources.h"
#include "core/cost/stage.h"
#include "core/graph/borders.h"

namespace opdiff {
namespace {

// What a transcendental weighs against a FLOP, where a kernel's time is shared out among its ops.
constexpr double kTranscendentalWeight = 8;

}  // namespace

struct Costs::Columns {
  const CallCounts& calls() {
    return calls_.get([this] { return CallCounts(module); });
  }

  const std::optional<Memory>& memory() {
    return records.memory ? records.memory : estimate_.get([this] { return estimateMemory(module); });
  }

  const TimeColumn& times() {
    return times_.get([this] {
      if (!records.timing || records.timing->runs == 0) return TimeColumn();
      TimeColumn column = timeColumn(module, calls(), *records.timing);
      landInside(module, calls(), weights(), column.fastest.own);
      landInside(module, calls(), weights(), column.spreads);
      return column;
    });
  }

  const CostColumn& of(Metric metric) {
    if (metric == Metric::kTime) return times().fastest;
    return columns_[static_cast<std::size_t>(metric)].get([&] {
      if (metric == Metric::kResults) return resultsColumn(module);
      if (metric == Metric::kMemory) return memory() ? memoryColumn(module, *memory()) : CostColumn();
      if (metric == Metric::kCollectives && pendingPartitions(module) > 1) return CostColumn();
      CostColumn column = workColumn(module, calls(), works(), metric);
      if (metric == Metric::kBytesAccessed && column.total) landInside(module, calls(), weights(), column.own);
      return column;
    });
  }

  // By graph: what lands in it and in all that it calls.
  const std::vector<std::int64_t>& insideOf(Metric metric) {
    return insides_[static_cast<std::size_t>(metric)].get([&] {
      std::vector<std::int64_t> inside(module.graphs().size());
      for (const GraphId graph : calls().order()) {
        for (const NodeId node : module.graph(graph).nodes)
          inside[graph] = saturatingSum(inside[graph], inclusive(metric, node, inside));
      }
      return inside;
    });
  }

  std::int64_t inclusive(Metric metric, NodeId node, std::span<const std::int64_t> inside) {
    std::int64_t sum = of(metric).own[node];
    for (const Callee& callee : module.callees(node))
      sum = saturatingSum(sum, partOf(inside[callee.graph], shareOf(node, callee)));
    return sum;
  }

  const ModuleWork& moduleWork() {
    return works_.get([this] {
      const CostRules* rules = module.family().costs;
      if (rules != nullptr && rules->inferredWork != nullptr) return rules->inferredWork(module);
      ModuleWork all;
      all.byNode.reserve(module.nodes().size());
      for (NodeId node = 0; node < module.nodes().size(); ++node) all.byNode.push_back(workOf(module, node));
      return all;
    });
  }

  // Of the callee's runs.
  double shareOf(NodeId caller, const Callee& callee) {
    const auto runs = static_cast<double>(calls().runs(callee.graph));
    const auto own =
        static_cast<double>(saturatingProduct(calls().runs(module.node(caller).graph), calls().turns(caller, callee)));
    return runs == 0 ? 0 : std::min(1.0, own / runs);
  }

  static std::int64_t partOf(std::int64_t amount, double share) {
    return share >= 1 ? amount : std::llround(static_cast<double>(amount) * share);
  }

  Columns(const Module& owner, const CostRecords& known) : module(owner), records(known) {}

  const Module& module;
  const CostRecords& records;

 private:
  const std::vector<OpWork>& works() { return moduleWork().byNode; }

  // For one run of each node, by its arithmetic and its elements.
  const std::vector<double>& weights() {
    return weights_.get([this] {
      std::vector<double> all(module.nodes().size());
      std::vector<double> ofGraphs(module.graphs().size());
      for (const GraphId graph : calls().order()) {
        for (const NodeId node : module.graph(graph).nodes) {
          all[node] = ownWeight(node);
          for (const Callee& callee : module.callees(node))
            all[node] += static_cast<double>(calls().turns(node, callee)) * ofGraphs[callee.graph];
          all[node] = std::min(all[node], static_cast<double>(kSaturated));
          ofGraphs[graph] += all[node];
        }
      }
      return all;
    });
  }

  double ownWeight(NodeId node) {
    const OpClass opClass = module.node(node).opClass;
    if (opClass != OpClass::kCompute && opClass != OpClass::kCopy && opClass != OpClass::kCollective) return 0;
    const OpWork& work = works()[node];
    // An update in place touches only the update.
    const bool isUpdate = module.node(node).law == Law::kDynamicUpdate && module.dataInputs(node).size() > 1;
    const Type* type = module.typeOf(isUpdate ? module.dataInputs(node)[1].source() : ValueRef{node});
    const double words = type == nullptr ? 0 : static_cast<double>(type->bytes.value_or(0)) / sizeof(float);
    return std::max(words, static_cast<double>(work.flops) + static_cast<double>(work.applications[0]) +
                               kTranscendentalWeight * static_cast<double>(work.transcendentals));
  }

  Lazy<CallCounts> calls_;
  Lazy<std::optional<Memory>> estimate_;
  Lazy<ModuleWork> works_;
  Lazy<std::vector<double>> weights_;
  Lazy<TimeColumn> times_;
  std::array<Lazy<CostColumn>, kMetrics.size()> columns_;
  std::array<Lazy<std::vector<std::int64_t>>, kMetrics.size()> insides_;
};

Costs::Costs(std::shared_ptr<const Module> module, CostRecords records)
    : module_(std::move(module)),
      records_(std::move(records)),
      columns_(std::make_unique<Columns>(*module_, records_)) {}

Costs::~Costs() = default;

const Memory* Costs::memory() const {
  const std::optional<Memory>& memory = columns_->memory();
  return memory ? &*memory : nullptr;
}

const InputSizes& Costs::inputSizes() const { return columns_->moduleWork().inputs; }

std::optional<Figure> Costs::total(Metric metric) const {
  if (metric != Metric::kMemory) return columns_->of(metric).total;
  return memory() == nullptr ? std::nullopt : std::optional(Figure{memory()->total, memory()->quality});
}

std::int64_t Costs::totalWithLoopsOnce(Metric metric) const { return columns_->of(metric).withLoopsOnce; }
std::span<const NodeId> Costs::unknowns(Metric metric) const { return columns_->of(metric).unknowns; }
std::int64_t Costs::unplaced(Metric metric) const { return columns_->of(metric).unplaced; }
std::int64_t Costs::runs(NodeId node) const { return columns_->calls().runs(module_->node(node).graph); }

std::int64_t Costs::own(Metric metric, NodeId node) const {
  const CostColumn& column = columns_->of(metric);
  return column.total ? column.own[node] : 0;
}

std::int64_t Costs::inclusive(Metric metric, NodeId node) const {
  if (module_->callees(node).empty() || !total(metric)) return own(metric, node);
  return columns_->inclusive(metric, node, columns_->insideOf(metric));
}

std::int64_t Costs::rollUp(Metric metric, std::span<const NodeId> nodes) const {
  if (!total(metric)) return 0;
  const absl::flat_hash_set<NodeId> listed(nodes.begin(), nodes.end());
  // By graph: the share of its runs that a listed node already stands for.
  absl::flat_hash_map<GraphId, double> covered;
  const auto coverOf = [&](GraphId graph) {
    std::vector<GraphId> open{graph};
    while (!open.empty()) {
      const GraphId at = open.back();
      double share = 0;
      for (const NodeId caller : covered.contains(at) ? std::span<const NodeId>() : module_->callers(at)) {
        const GraphId outer = module_->node(caller).graph;
        const std::span<const Callee> callees = module_->callees(caller);
        const double part = columns_->shareOf(caller, *std::ranges::find(callees, at, &Callee::graph));
        if (part > 0 && !listed.contains(caller) && !covered.contains(outer)) open.push_back(outer);
        if (part > 0 && open.back() == at) share += part * (listed.contains(caller) ? 1 : covered[outer]);
      }
      if (open.back() != at) continue;
      covered.try_emplace(at, share);
      open.pop_back();
    }
    return covered[graph];
  };
  std::int64_t sum = 0;
  for (const NodeId node : listed) {
    const double uncovered = std::max(0.0, 1 - coverOf(module_->node(node).graph));
    sum = saturatingSum(sum, Columns::partOf(inclusive(metric, node), uncovered));
  }
  return sum;
}

std::int64_t Costs::timeSpread(NodeId node) const { return total(Metric::kTime) ? columns_->times().spreads[node] : 0; }

const OpTime* Costs::timeOf(NodeId node) const {
  if (!total(Metric::kTime)) return nullptr;
  const std::vector<const OpTime*>& ops = columns_->times().ops;
  return ops[node] != nullptr ? ops[node] : ops[kernelOf(*module_, node)];
}

std::shared_ptr<const Costs> borrowedCosts(const Module& module) {
  return std::make_shared<const Costs>(std::shared_ptr<const Module>(std::shared_ptr<void>(), &module));
}

}  // namespace opdiff
