// Has the opdiff-layout process place bands, and remembers its answers. One thread may use it at a time.
#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <filesystem>
#include <memory>
#include <mutex>
#include <stop_token>
#include <unordered_map>

#include "core/base/hash.h"
#include "core/base/platform.h"
#include "render/layout/band.h"

namespace opdiff {

class LayoutWorker {
 public:
  // The opdiff-layout beside the running program.
  LayoutWorker();
  LayoutWorker(std::filesystem::path program, std::chrono::milliseconds patience);

  // For another thread. It has a process of its own, and each of the two remembers the other's answers too.
  LayoutWorker colleague() const;

  // The process is started on demand and kept. If it dies, overruns or `stop` is requested, it is killed, the error
  // says which, and the next call starts another.
  absl::StatusOr<BandPlacement> place(const Band& band, const std::stop_token& stop);

 private:
  using Deadline = std::chrono::steady_clock::time_point;

  // Repeated layers and an edited graph ask for the same bands again.
  struct Answers {
    std::mutex mutex;
    // By the request's hash.
    std::unordered_map<Hash, BandPlacement> placements;
    std::size_t vertices = 0;
  };

  LayoutWorker(std::filesystem::path program, std::chrono::milliseconds patience, std::shared_ptr<Answers> answers);

  absl::Status start();
  // Moves all of `bytes`.
  absl::Status transfer(ChildProcess::Direction direction, std::span<std::byte> bytes, Deadline deadline,
                        const std::stop_token& stop) const;
  absl::Status ask(std::vector<std::int32_t> request, BandPlacement& answer, const std::stop_token& stop);

  std::filesystem::path program_;
  std::chrono::milliseconds patience_;
  ChildProcess process_;
  std::shared_ptr<Answers> answers_;
};

}  // namespace opdiff
