// Has the opdiff-layout process place bands, and remembers its answers. One thread may use it at a time.
#pragma once

#include <absl/status/statusor.h>

#include <chrono>
#include <filesystem>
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

  // The process is started on demand and kept. If it dies, overruns or `stop` is requested, it is killed, the error
  // says which, and the next call starts another.
  absl::StatusOr<BandPlacement> place(const Band& band, const std::stop_token& stop);

 private:
  using Deadline = std::chrono::steady_clock::time_point;

  absl::Status start();
  // Moves all of `bytes`.
  absl::Status transfer(ChildProcess::Direction direction, std::span<std::byte> bytes, Deadline deadline,
                        const std::stop_token& stop) const;
  absl::Status ask(std::vector<std::int32_t> request, BandPlacement& answer, const std::stop_token& stop);

  std::filesystem::path program_;
  std::chrono::milliseconds patience_;
  ChildProcess process_;
  // By the request's hash. Repeated layers and an edited graph ask for the same bands again.
  std::unordered_map<Hash, BandPlacement> answers_;
  std::size_t rememberedVertices_ = 0;
};

}  // namespace opdiff
