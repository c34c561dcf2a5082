// `opdiff` runs the text commands itself. It links no graphics library, so it starts in milliseconds and works on a
// server; for the window and for pictures it becomes its sibling `opdiff-gui`.

#include <new>

#include "app/cli/command_line.h"
#include "app/cli/console.h"
#include "app/cli/heap.h"
#include "core/base/platform.h"

namespace opdiff {
namespace {

int becomeGui(std::vector<std::string> arguments) {
  const std::string gui = siblingProgram("opdiff-gui").string();
  arguments.insert(arguments.begin(), gui);
  return reportError(absl::NotFoundError(
      "cannot start " + gui + ": " + becomeProgram(arguments).message() +
      "; the window and pictures need the package opdiff beside opdiff-cli, or a build with -DOPDIFF_GUI=ON"));
}

int runProgram(const std::vector<std::string>& arguments) {
  const Command command = parseCommandLine(arguments);
  if (const auto* finished = std::get_if<Finished>(&command)) return finished->exitStatus;
  if (const auto* info = std::get_if<InfoCommand>(&command)) return run(*info);
  if (const auto* diff = std::get_if<DiffCommand>(&command)) return run(*diff);
  if (const auto* passes = std::get_if<PassesCommand>(&command)) return run(*passes);
  if (const auto* blame = std::get_if<BlameCommand>(&command)) return run(*blame);
  if (const auto* capture = std::get_if<CaptureCommand>(&command)) return run(*capture);
  if (const auto* gitDiff = std::get_if<GitDiffCommand>(&command)) return run(*gitDiff);
  if (const auto* xla2graph = std::get_if<Xla2GraphCommand>(&command)) return run(*xla2graph);
  return becomeGui(arguments);
}

}  // namespace
}  // namespace opdiff

int main(int argc, char** argv) {
  opdiff::prepareHeap();
  try {
    return opdiff::runProgram(opdiff::argumentsOf(argc, argv));
  } catch (const std::bad_alloc&) {
    return opdiff::reportError(absl::ResourceExhaustedError("out of memory"));
  }
}
