#include "render/layout/layout_worker.h"

#include <absl/strings/str_format.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "core/base/process.h"
#include "core/base/status.h"

namespace opdiff {
namespace {

// A band takes tens of milliseconds.
constexpr std::chrono::seconds kUsualPatience{10};
constexpr int kMillisecondsBetweenStopChecks = 20;
constexpr std::size_t kMostRememberedVertices = 2'000'000;

}  // namespace

LayoutWorker::LayoutWorker() : LayoutWorker(siblingProgram("opdiff-layout"), kUsualPatience) {}

LayoutWorker::LayoutWorker(std::filesystem::path program, std::chrono::milliseconds patience)
    : program_(std::move(program)), patience_(patience) {}

LayoutWorker::~LayoutWorker() { kill(); }

absl::Status LayoutWorker::start() {
  // A socket, unlike a pipe, can be written to without SIGPIPE when the other end has died.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return absl::UnavailableError(absl::StrFormat("could not be started (%s)", std::strerror(errno)));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  std::string path = program_.string();
  std::string seconds = std::to_string(std::chrono::ceil<std::chrono::seconds>(patience_).count() + 1);
  const std::array<char*, 3> arguments{path.data(), seconds.data(), nullptr};
  const int error = posix_spawn(&process_, path.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (error == 0) return absl::OkStatus();
  process_ = 0;
  return absl::UnavailableError(absl::StrFormat("could not be started (%s: %s)", path, std::strerror(error)));
}

void LayoutWorker::kill() {
  if (socket_ >= 0) close(std::exchange(socket_, -1));
  if (process_ == 0) return;
  ::kill(process_, SIGKILL);
  waitpid(std::exchange(process_, 0), nullptr, 0);
}

absl::Status LayoutWorker::transfer(short direction, std::span<std::byte> bytes, Deadline deadline,
                                    const std::stop_token& stop) const {
  while (!bytes.empty()) {
    if (stop.stop_requested()) return absl::CancelledError("was cancelled");
    if (std::chrono::steady_clock::now() > deadline) {
      return absl::DeadlineExceededError(
          absl::StrFormat("was stopped after %g s", std::chrono::duration<double>(patience_).count()));
    }
    pollfd ready{.fd = socket_, .events = direction};
    if (poll(&ready, 1, kMillisecondsBetweenStopChecks) <= 0) continue;
    const ssize_t count = direction == POLLIN ? recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT)
                                              : send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) continue;
    if (count <= 0) return absl::AbortedError("crashed");
    bytes = bytes.subspan(count);
  }
  return absl::OkStatus();
}

absl::Status LayoutWorker::ask(std::vector<std::int32_t> request, Placement& answer, const std::stop_token& stop) {
  if (process_ == 0) OPDIFF_RETURN_IF_ERROR(start());
  const Deadline deadline = std::chrono::steady_clock::now() + patience_;
  request.insert(request.begin(), static_cast<std::int32_t>(request.size()));
  OPDIFF_RETURN_IF_ERROR(transfer(POLLOUT, std::as_writable_bytes(std::span(request)), deadline, stop));
  return transfer(POLLIN, std::as_writable_bytes(std::span(answer)), deadline, stop);
}

absl::StatusOr<Placement> LayoutWorker::place(const Band& band, const std::stop_token& stop) {
  std::vector<std::int32_t> request = encodeBand(band);
  const Hash key = hashBytes({reinterpret_cast<const char*>(request.data()), std::span(request).size_bytes()});
  if (const auto known = answers_.find(key); known != answers_.end()) return known->second;

  Placement answer(band.vertices.size());
  if (const absl::Status asked = ask(std::move(request), answer, stop); !asked.ok()) {
    kill();
    return absl::Status(asked.code(), "Graphviz " + messageOf(asked));
  }
  rememberedVertices_ += answer.size();
  if (rememberedVertices_ > kMostRememberedVertices) {
    answers_.clear();
    rememberedVertices_ = answer.size();
  }
  return answers_[key] = std::move(answer);
}

}  // namespace opdiff
