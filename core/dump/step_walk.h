// Works through steps on every core, yet hands over the results in order.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/dump/timeline.h"
#include "core/graph/module.h"

namespace opdiff {

// Hands over a task's result. Deliveries run one at a time, in the order of their tasks. False ends the work.
using Delivery = std::function<bool()>;

// How many results may wait for their turn.
enum class Backlog : std::uint8_t {
  kAny,
  kFew,  // for results that hold a module
};

// Runs task(0) to task(count - 1). They start in order and each runs to its end, so one may wait for an earlier one.
// The token that they get is stopped once the work ends. Returns the first failure in their order.
absl::Status runInOrder(std::size_t count, Backlog backlog,
                        const std::function<absl::StatusOr<Delivery>(std::size_t, const std::stop_token&)>& task,
                        const std::stop_token& stop);

struct ReadStep {
  std::size_t step = kNoStep;
  // Null if there is no such step, or it cannot be read.
  std::shared_ptr<const Module> module;
};

struct StepVisit {
  ReadStep current;
  absl::Status error;
  // The last readable step that the walk came by. If the two files are equal, so are the pointers.
  ReadStep last;
};

// Reads each of `steps` once and visits it, as runInOrder does. `start` is what the first one comes after.
absl::Status walkSteps(const Timeline& timeline, ReadStep start, const std::vector<std::size_t>& steps, Backlog backlog,
                       const std::function<absl::StatusOr<Delivery>(const StepVisit&, const std::stop_token&)>& visit,
                       const std::stop_token& stop);

// `first`, and each number up to but without `end`.
std::vector<std::size_t> stepRange(std::size_t first, std::size_t end);

}  // namespace opdiff
