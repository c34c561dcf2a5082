#include "core/dump/whole_compilation.h"

#include <future>

#include "core/dump/runs/runs.h"

namespace opdiff {

absl::StatusOr<Sided<std::size_t>> wholeCompilationOf(const Timeline& timeline, StepCache& cache,
                                                      const std::stop_token& stop) {
  const auto read = [&](std::size_t step) { return cache.read(timeline.steps[step], stop); };
  const std::size_t telling = tellingStepOf(timeline);
  std::size_t last = timeline.steps.size() - 1;
  // The likely first is read meanwhile.
  auto early = std::async(telling < last ? std::launch::async : std::launch::deferred, read, telling);
  absl::StatusOr<std::shared_ptr<const Module>> end = read(last);
  absl::Status damage = end.status();
  while (!end.ok() && last > 0 && !stop.stop_requested()) end = read(--last);
  if (!end.ok()) return damage;
  for (std::size_t first = telling; first < last && !stop.stop_requested(); ++first) {
    const absl::StatusOr<std::shared_ptr<const Module>> start = first == telling ? early.get() : read(first);
    if (start.ok() && (*start)->family().name == (*end)->family().name) return Sided<std::size_t>{first, last};
  }
  if (stop.stop_requested()) return absl::CancelledError("cancelled");
  return Sided<std::size_t>{last, last};
}

}  // namespace opdiff
