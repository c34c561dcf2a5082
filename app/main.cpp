// `opdiff` runs the text commands itself. It links no graphics library, so it starts in milliseconds and works on a
// server; for the window and for pictures it becomes its sibling `opdiff-gui`.
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <new>

#include "app/cli/command_line.h"
#include "app/cli/console.h"
#include "app/cli/heap.h"
#include "core/base/process.h"

namespace opdiff {
namespace {

int becomeGui(char** argv) {
  const std::string gui = siblingProgram("opdiff-gui").string();
  execv(gui.c_str(), argv);
  return reportError(absl::NotFoundError("cannot start " + gui + ": " + std::strerror(errno) +
                                         "; the window and pictures need a build with -DOPDIFF_GUI=ON"));
}

int runProgram(int argc, char** argv) {
  const Command command = parseCommandLine({argv + 1, argv + argc});
  if (const auto* finished = std::get_if<Finished>(&command)) return finished->exitStatus;
  if (const auto* info = std::get_if<InfoCommand>(&command)) return run(*info);
  if (const auto* diff = std::get_if<DiffCommand>(&command)) return run(*diff);
  if (const auto* passes = std::get_if<PassesCommand>(&command)) return run(*passes);
  if (const auto* blame = std::get_if<BlameCommand>(&command)) return run(*blame);
  if (const auto* capture = std::get_if<CaptureCommand>(&command)) return run(*capture);
  return becomeGui(argv);
}

}  // namespace
}  // namespace opdiff

int main(int argc, char** argv) {
  opdiff::prepareHeap();
  try {
    return opdiff::runProgram(argc, argv);
  } catch (const std::bad_alloc&) {
    return opdiff::reportError(absl::ResourceExhaustedError("out of memory"));
  }
}
