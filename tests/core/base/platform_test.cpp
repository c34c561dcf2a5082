#include "core/base/platform.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>

#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

// The signal that ended a process which ran `work`, or 0.
int endOf(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGTERM, SIG_DFL);
    work();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

TEST_CASE("a held interrupt ends the process once it has tidied up, or when it comes again") {
  const ScratchFolder folder;
  const int times = GENERATE(0, 1, 2);
  const int end = endOf([&] {
    const HeldInterrupt held;
    for (int time = 0; time < times; ++time) std::raise(SIGTERM);
    if (HeldInterrupt::hasCome()) folder.write("tidied", "");
  });
  CHECK(end == (times == 0 ? 0 : SIGTERM));
  CHECK(std::filesystem::exists(folder.path() / "tidied") == (times == 1));
}

TEST_CASE("a signal that was ignored stays so") {
  CHECK(endOf([] {
          std::signal(SIGHUP, SIG_IGN);
          {
            const HeldInterrupt held;
          }
          std::raise(SIGHUP);
        }) == 0);
}

TEST_CASE("a program's exit status is had even where SIGCHLD is ignored") {
  std::signal(SIGCHLD, SIG_IGN);
  int status = 0;
  CHECK_FALSE(runAndWait({"sh", "-c", "exit 3"}, currentVariables(), status));
  CHECK(status == 3);
}

}  // namespace
}  // namespace opdiff::test
