// For Linux.
#include "core/base/platform.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace opdiff {
namespace {

constexpr int kExitBySignal = 128;
constexpr std::array kEndingSignals{SIGINT, SIGTERM, SIGHUP};

std::atomic<pid_t> awaitedChild = 0;
std::atomic<int> heldSignal = 0;
std::mutex holdersMutex;
int holders = 0;

std::error_code errorOf(int code) { return {code, std::generic_category()}; }

FileFacts factsFrom(const struct stat& facts) {
  return {S_ISREG(facts.st_mode), S_ISDIR(facts.st_mode), static_cast<std::uint64_t>(facts.st_size),
          facts.st_mtim.tv_sec * 1'000'000'000 + facts.st_mtim.tv_nsec};
}

std::vector<char*> pointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// A terminal sends its interrupts to the child too. A request to end comes to this process alone.
void passOnSignal(int number) {
  if (const pid_t child = awaitedChild; number == SIGTERM && child > 0) kill(child, number);
}

void holdSignal(int number) {
  heldSignal = number;
  std::signal(number, SIG_DFL);
}

// A signal that has any other handler, or is ignored as under nohup, is left alone.
void replaceEndingHandlers(void (*from)(int), void (*to)(int)) {
  for (const int number : kEndingSignals) {
    struct sigaction now{};
    if (sigaction(number, nullptr, &now) == 0 && now.sa_handler == from) std::signal(number, to);
  }
}

}  // namespace

std::optional<FileFacts> factsOf(const std::filesystem::path& path) {
  struct stat facts{};
  return stat(path.c_str(), &facts) == 0 ? std::optional(factsFrom(facts)) : std::nullopt;
}

std::optional<FileFacts> factsOf(std::FILE* file) {
  struct stat facts{};
  return fstat(fileno(file), &facts) == 0 ? std::optional(factsFrom(facts)) : std::nullopt;
}

bool isTerminal(std::FILE* file) { return isatty(fileno(file)) != 0; }

std::error_code checkWritable(const std::filesystem::path& path) {
  return errorOf(access(path.c_str(), W_OK) == 0 ? 0 : errno);
}

std::error_code makeUniqueFolder(std::string& name) { return errorOf(mkdtemp(name.data()) != nullptr ? 0 : errno); }

Variables currentVariables() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::size_t usableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return static_cast<std::size_t>(CPU_COUNT(&cores));
  return std::max(1U, std::thread::hardware_concurrency());
}

void releaseFreeMemory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

std::filesystem::path siblingProgram(std::string_view name) {
  std::error_code ignored;  // without /proc the bare name remains, and starting it fails with a message
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / name;
}

std::error_code becomeProgram(Arguments arguments) {
  execv(arguments.front().c_str(), pointersTo(arguments).data());
  return errorOf(errno);
}

std::error_code runAndWait(Arguments arguments, const Variables& variables, int& exitStatus) {
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.emplace_back(name).append("=").append(value);
  std::signal(SIGCHLD, SIG_DFL);  // while it is ignored, a child leaves no status
  pid_t child = 0;
  if (const int code = posix_spawnp(&child, arguments.front().c_str(), nullptr, nullptr, pointersTo(arguments).data(),
                                    pointersTo(entries).data())) {
    return errorOf(code);
  }
  awaitedChild = child;
  const auto onInterrupt = std::signal(SIGINT, passOnSignal);
  const auto onTerminate = std::signal(SIGTERM, passOnSignal);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  awaitedChild = 0;
  std::signal(SIGINT, onInterrupt);
  std::signal(SIGTERM, onTerminate);
  exitStatus = WIFSIGNALED(status) ? kExitBySignal + WTERMSIG(status) : WEXITSTATUS(status);
  return {};
}

void endProcessIn(unsigned seconds) { alarm(seconds); }

std::error_code ChildProcess::start(Arguments arguments) {
  kill();
  // A socket, unlike a pipe, can be written to without SIGPIPE when the other end has died.
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return errorOf(errno);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  const int code =
      posix_spawn(&process_, arguments.front().c_str(), &actions, nullptr, pointersTo(arguments).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (code != 0) process_ = 0;
  return errorOf(code);
}

void ChildProcess::kill() {
  if (socket_ >= 0) close(std::exchange(socket_, -1));
  if (process_ == 0) return;
  ::kill(process_, SIGKILL);
  waitpid(std::exchange(process_, 0), nullptr, 0);
}

std::optional<std::size_t> ChildProcess::transfer(Direction direction, std::span<std::byte> bytes,
                                                  std::chrono::milliseconds patience) const {
  const bool isSending = direction == Direction::kSend;
  pollfd ready{.fd = socket_, .events = static_cast<short>(isSending ? POLLOUT : POLLIN)};
  if (poll(&ready, 1, static_cast<int>(patience.count())) <= 0) return 0;
  const ssize_t count = isSending ? send(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL)
                                  : recv(socket_, bytes.data(), bytes.size(), MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  return count > 0 ? std::optional<std::size_t>(count) : std::nullopt;
}

HeldInterrupt::HeldInterrupt() {
  const std::scoped_lock lock(holdersMutex);
  if (holders++ == 0) replaceEndingHandlers(SIG_DFL, holdSignal);
}

HeldInterrupt::~HeldInterrupt() {
  const std::scoped_lock lock(holdersMutex);
  if (--holders > 0) return;
  replaceEndingHandlers(holdSignal, SIG_DFL);
  if (hasCome()) std::raise(heldSignal);
}

bool HeldInterrupt::hasCome() { return heldSignal != 0; }

}  // namespace opdiff
