// Each of the wheel's commands. A wheel cannot hold a link, and a console script would start Python first.
// The arguments pass unchanged, the command's own name too, and so does the environment.
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <string>

int main(int /*argc*/, char** argv) {
  std::error_code ignored;  // without /proc, starting the program fails with a message
  const auto program = std::filesystem::read_symlink("/proc/self/exe", ignored).remove_filename() / OPDIFF_PROGRAM;
  execv(program.c_str(), argv);
  std::perror(
      ("opdiff: install the wheel again rather than copy this command; cannot start " + program.string()).c_str());
  return 2;
}
