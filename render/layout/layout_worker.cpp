#include "render/layout/layout_worker.h"

#include <absl/strings/str_format.h>

#include "core/base/status.h"

namespace opdiff {
namespace {

// A band takes tens of milliseconds.
constexpr std::chrono::seconds kUsualPatience{10};
constexpr std::chrono::milliseconds kBetweenStopChecks{20};
constexpr std::size_t kMostRememberedVertices = 2'000'000;

}  // namespace

LayoutWorker::LayoutWorker() : LayoutWorker(siblingProgram("opdiff-layout"), kUsualPatience) {}

LayoutWorker::LayoutWorker(std::filesystem::path program, std::chrono::milliseconds patience)
    : LayoutWorker(std::move(program), patience, std::make_shared<Answers>()) {}

LayoutWorker::LayoutWorker(std::filesystem::path program, std::chrono::milliseconds patience,
                           std::shared_ptr<Answers> answers)
    : program_(std::move(program)), patience_(patience), answers_(std::move(answers)) {}

LayoutWorker LayoutWorker::colleague() const { return {program_, patience_, answers_}; }

absl::Status LayoutWorker::start() {
  const std::string seconds = std::to_string(std::chrono::ceil<std::chrono::seconds>(patience_).count() + 1);
  const std::error_code error = process_.start({program_.string(), seconds});
  if (!error) return absl::OkStatus();
  return absl::UnavailableError(absl::StrFormat("could not be started (%s: %s)", program_.string(), error.message()));
}

absl::Status LayoutWorker::transfer(ChildProcess::Direction direction, std::span<std::byte> bytes, Deadline deadline,
                                    const std::stop_token& stop) const {
  while (!bytes.empty()) {
    if (stop.stop_requested()) return absl::CancelledError("was cancelled");
    if (std::chrono::steady_clock::now() > deadline) {
      return absl::DeadlineExceededError(
          absl::StrFormat("was stopped after %g s", std::chrono::duration<double>(patience_).count()));
    }
    const std::optional<std::size_t> count = process_.transfer(direction, bytes, kBetweenStopChecks);
    if (!count) return absl::AbortedError("crashed");
    bytes = bytes.subspan(*count);
  }
  return absl::OkStatus();
}

absl::Status LayoutWorker::ask(std::vector<std::int32_t> request, BandPlacement& answer, const std::stop_token& stop) {
  using enum ChildProcess::Direction;
  if (!process_.isStarted()) OPDIFF_RETURN_IF_ERROR(start());
  const Deadline deadline = std::chrono::steady_clock::now() + patience_;
  request.insert(request.begin(), static_cast<std::int32_t>(request.size()));
  OPDIFF_RETURN_IF_ERROR(transfer(kSend, std::as_writable_bytes(std::span(request)), deadline, stop));
  return transfer(kReceive, std::as_writable_bytes(std::span(answer)), deadline, stop);
}

absl::StatusOr<BandPlacement> LayoutWorker::place(const Band& band, const std::stop_token& stop) {
  std::vector<std::int32_t> request = encodeBand(band);
  const Hash key = hashOfBand(request);
  std::unique_lock lock(answers_->mutex);
  if (const auto known = answers_->placements.find(key); known != answers_->placements.end()) return known->second;
  lock.unlock();

  BandPlacement answer(band.vertices.size());
  const bool wasStarted = process_.isStarted();
  absl::Status asked = ask(request, answer, stop);
  if (wasStarted && absl::IsAborted(asked)) {
    // It may have been killed while it was idle.
    process_.kill();
    asked = ask(std::move(request), answer, stop);
  }
  if (!asked.ok()) {
    process_.kill();
    return absl::Status(asked.code(), "Graphviz " + messageOf(asked));
  }
  lock.lock();
  answers_->vertices += answer.size();
  if (answers_->vertices > kMostRememberedVertices) {
    answers_->placements.clear();
    answers_->vertices = answer.size();
  }
  return answers_->placements[key] = std::move(answer);
}

}  // namespace opdiff
