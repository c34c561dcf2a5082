// The cost table: every metric for each node of one module, and their roll-up over any set of nodes.
//
//   const Costs costs(module, {.memory = memory});
//   if (const std::optional<Figure> flops = costs.total(Metric::kFlops)) print(figureText(Metric::kFlops, *flops));
//   const std::int64_t inFold = costs.rollUp(Metric::kTime, nodes);
//
// A metric is worked out when it is first asked for. Any thread may ask.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/cost/memory.h"
#include "core/cost/metric.h"
#include "core/graph/module.h"
#include "core/read/profile/timing.h"

namespace opdiff {

struct InputSizes;

// What the files beside a graph say of it.
struct CostRecords {
  std::optional<Memory> memory;
  std::optional<Timing> timing;
  // Each names a file that is damaged or belongs to another program, and so gave no figure.
  std::vector<std::string> problems;
};

class Costs {
 public:
  // Without a record of the memory, a scheduled module's is estimated.
  explicit Costs(std::shared_ptr<const Module> module, CostRecords records = {});
  ~Costs();

  const Module& module() const { return *module_; }
  const std::shared_ptr<const Module>& sharedModule() const { return module_; }
  const CostRecords& records() const { return records_; }
  // Null if it is unknown.
  const Memory* memory() const;
  const Timing* timing() const { return records_.timing ? &*records_.timing : nullptr; }

  // The sizes that the work is counted for.
  const InputSizes& inputSizes() const;

  // Nothing if the input cannot give this metric. All else is then 0.
  std::optional<Figure> total(Metric metric) const;
  // As XLA's cost analysis counts it, which takes each loop once.
  std::int64_t totalWithLoopsOnce(Metric metric) const;
  // The nodes that make a lower bound of it: loops without a trip count, and ops whose work is unknown.
  std::span<const NodeId> unknowns(Metric metric) const;

  // Each cost lands on one node: a fusion's on the ops inside, and a reducer's on its caller. With `unplaced`, these
  // add up to the total.
  std::int64_t own(Metric metric, NodeId node) const;
  // What belongs to no node: gaps in memory, and the time of events that name none.
  std::int64_t unplaced(Metric metric) const;
  // With its share of all that it calls.
  std::int64_t inclusive(Metric metric, NodeId node) const;
  // Of these nodes and all that they call. Nothing counts twice, also where one of them calls another.
  std::int64_t rollUp(Metric metric, std::span<const NodeId> nodes) const;

  // How often a step runs it, through all its callers and their loops. A loop without a trip count turns once.
  std::int64_t runs(NodeId node) const;
  // By how much its own time may be off: the distance from its fastest run to its median.
  std::int64_t timeSpread(NodeId node) const;
  // The measured op that it is or lies in, or null.
  const OpTime* timeOf(NodeId node) const;

 private:
  struct Columns;

  std::shared_ptr<const Module> module_;
  CostRecords records_;
  std::unique_ptr<Columns> columns_;
};

// By the graph alone, of a module that outlives the result.
std::shared_ptr<const Costs> borrowedCosts(const Module& module);

}  // namespace opdiff
