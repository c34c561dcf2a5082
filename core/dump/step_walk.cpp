#include "core/dump/step_walk.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <future>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <thread>
#include <utility>

#include "core/base/hash.h"
#include "core/base/platform.h"
#include "core/dump/step_reader.h"

namespace opdiff {
namespace {

using Task = std::function<absl::StatusOr<Delivery>(std::size_t, const std::stop_token&)>;

// An exception that left a worker would end the process.
template <typename Work>
auto catching(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& error) {
    return absl::ResourceExhaustedError(std::string("ran out of memory or another resource: ") + error.what());
  }
}

class OrderedRun {
 public:
  OrderedRun(std::size_t count, std::size_t mostAhead, const Task& task)
      : count_(count), mostAhead_(mostAhead), task_(task) {}

  void work() {
    const std::stop_token stop = ending_.get_token();
    std::unique_lock lock(mutex_);
    while (true) {
      turned_.wait(lock, stop, [this] { return started_ == count_ || started_ - delivered_ < mostAhead_; });
      if (started_ == count_ || stop.stop_requested()) return;
      const std::size_t index = started_++;
      lock.unlock();
      absl::StatusOr<Delivery> result = catching([&] { return task_(index, stop); });
      lock.lock();
      waiting_.emplace(index, std::move(result));
      deliver();
      turned_.notify_all();
    }
  }

  void end() { ending_.request_stop(); }
  const absl::Status& status() const { return status_; }

 private:
  void deliver() {
    for (; !ending_.stop_requested() && waiting_.contains(delivered_); ++delivered_) {
      const absl::StatusOr<Delivery> result = std::move(waiting_.extract(delivered_).mapped());
      const absl::StatusOr<bool> shouldContinue = catching([&]() -> absl::StatusOr<bool> {
        if (!result.ok()) return result.status();
        return (*result)();
      });
      status_ = shouldContinue.status();
      if (!shouldContinue.value_or(false)) end();
    }
  }

  const std::size_t count_;
  const std::size_t mostAhead_;
  const Task& task_;
  std::stop_source ending_;
  std::mutex mutex_;
  std::condition_variable_any turned_;
  std::size_t started_ = 0;
  std::size_t delivered_ = 0;
  std::map<std::size_t, absl::StatusOr<Delivery>> waiting_;
  absl::Status status_;
};

// A value that each task hands to the next. If a task is left by an exception, the next one throws too.
template <typename Value>
class Relay {
 public:
  Relay(std::size_t count, Value first) : promises_(count + 1) {
    for (std::promise<Value>& promise : promises_) futures_.push_back(promise.get_future());
    std::exchange(promises_.front(), {}).set_value(std::move(first));
  }

  std::promise<Value> toNext(std::size_t task) { return std::move(promises_[task + 1]); }
  Value fromPrevious(std::size_t task) { return futures_[task].get(); }

 private:
  std::vector<std::promise<Value>> promises_;
  std::vector<std::future<Value>> futures_;
};

}  // namespace

absl::Status runInOrder(std::size_t count, Backlog backlog, const Task& task, const std::stop_token& stop) {
  const std::size_t workers = std::min(usableCores(), count);
  OrderedRun run(count, backlog == Backlog::kAny ? count : 2 * workers, task);
  const std::stop_callback cancel(stop, [&run] { run.end(); });
  {
    std::vector<std::jthread> helpers;
    // If no more threads are to be had, those there are do the work.
    catching([&] {
      while (helpers.size() + 1 < workers) helpers.emplace_back([&run] { run.work(); });
      return absl::OkStatus();
    }).IgnoreError();
    run.work();
  }
  return stop.stop_requested() ? absl::CancelledError("cancelled") : run.status();
}

absl::Status walkSteps(const Timeline& timeline, ReadStep start, const std::vector<std::size_t>& steps, Backlog backlog,
                       const std::function<absl::StatusOr<Delivery>(const StepVisit&, const std::stop_token&)>& visit,
                       const std::stop_token& stop) {
  Relay<std::optional<Hash>> hashes(steps.size(), std::nullopt);
  Relay<ReadStep> modules(steps.size(), std::move(start));
  const auto task = [&](std::size_t index, const std::stop_token& ending) {
    std::promise<std::optional<Hash>> nextHash = hashes.toNext(index);
    std::promise<ReadStep> nextModule = modules.toNext(index);
    absl::StatusOr<LoadedStep> loaded = LoadedStep::of(timeline.steps[steps[index]], ending);
    const std::optional<Hash> hash = loaded.ok() ? std::optional(loaded->hash()) : std::nullopt;
    nextHash.set_value(hash);

    // Many passes change nothing, and their files need no parsing.
    StepVisit here{.current = {steps[index]}, .error = loaded.status()};
    const bool isRepeat = hashes.fromPrevious(index) == hash && hash;
    if (isRepeat) here.last = modules.fromPrevious(index);
    if (isRepeat && here.last.step == steps[index - 1]) {
      here.current.module = here.last.module;
    } else if (loaded.ok()) {
      const auto module = std::move(*loaded).read(ending);
      here.current.module = module.value_or(nullptr);
      here.error = module.status();
    }
    if (here.error.ok()) nextModule.set_value(here.current);
    if (!isRepeat) here.last = modules.fromPrevious(index);
    if (!here.error.ok()) nextModule.set_value(here.last);
    return visit(here, ending);
  };
  return runInOrder(steps.size(), backlog, task, stop);
}

std::vector<std::size_t> stepRange(std::size_t first, std::size_t end) {
  std::vector<std::size_t> steps(end - std::min(first, end));
  std::iota(steps.begin(), steps.end(), first);
  return steps;
}

}  // namespace opdiff
