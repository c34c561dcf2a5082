// `opdiff-gui` runs the commands that draw. `opdiff` hands them over with their arguments unchanged.
#include <QtGui/QGuiApplication>
#include <new>

#include "app/cli/command_line.h"
#include "app/cli/console.h"
#include "app/export_command.h"

namespace opdiff {
namespace {

int runProgram(int argc, char** argv) {
  const Command command = parseCommandLine({argv + 1, argv + argc});
  if (const auto* finished = std::get_if<Finished>(&command)) return finished->exitStatus;
  // Qt would take flags such as -style from the arguments.
  int qtArgumentCount = 1;
  if (const auto* picture = std::get_if<ExportCommand>(&command)) {
    // Text needs an application, but no display and no desktop theme.
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME");
    const QGuiApplication application(qtArgumentCount, argv);
    return run(*picture);
  }
  return reportError(absl::InvalidArgumentError("opdiff-gui only draws; run opdiff for the text commands"));
}

}  // namespace
}  // namespace opdiff

int main(int argc, char** argv) {
  try {
    return opdiff::runProgram(argc, argv);
  } catch (const std::bad_alloc&) {
    return opdiff::reportError(absl::ResourceExhaustedError("out of memory"));
  }
}
