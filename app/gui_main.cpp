// `opdiff-gui` runs the commands that draw. `opdiff` hands them over with their arguments unchanged.
#include <QtWidgets/QApplication>
#include <cstdlib>
#include <iostream>
#include <new>

#include "app/cli/command_line.h"
#include "app/cli/console.h"
#include "app/cli/heap.h"
#include "app/export_command.h"
#include "app/ui/appearance.h"
#include "app/ui/main_window.h"

namespace opdiff {
namespace {

// Qt gets only the program's name, or it would take flags such as -style for its own.
int runExport(const ExportCommand& command, char** argv) {
  prepareHeap();
  // Text needs an application, but no display, desktop theme or runtime folder.
  qputenv("QT_QPA_PLATFORM", "offscreen");
  qunsetenv("QT_QPA_PLATFORMTHEME");
  qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& message) {
    if (type == QtFatalMsg) reportNote(message.toStdString());
  });
  int count = 1;
  const QGuiApplication application(count, argv);
  const absl::Status exported = run(command);
  return exported.ok() ? kExitOk : reportError(exported);
}

// Qt aborts if none of its platform plugins starts, and has no way to ask beforehand.
void endIfNoDisplayOpens(QtMsgType type, const QMessageLogContext& context, const QString& message) {
  if (type != QtFatalMsg) {
    std::cerr << qFormatLogMessage(type, context, message).toStdString() << '\n';
    return;
  }
  const bool wantsWayland =
      qgetenv("QT_QPA_PLATFORM").startsWith("wayland") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY");
  const std::string advice = wantsWayland ? "for Wayland, install Qt's plugin (qt6-wayland) and check WAYLAND_DISPLAY"
                                          : "check DISPLAY and QT_QPA_PLATFORM, and that Qt's plugins are installed";
  std::_Exit(reportError(
      absl::FailedPreconditionError("the window cannot open the display; " + advice +
                                    ". Without one, use opdiff diff A B or opdiff export A B -o picture.png")));
}

int runWindow(const WindowCommand& command, char** argv) {
  const auto isUnset = qEnvironmentVariableIsEmpty;
  if (isUnset("DISPLAY") && isUnset("WAYLAND_DISPLAY") && isUnset("QT_QPA_PLATFORM")) {
    return reportError(absl::FailedPreconditionError(
        "the window needs a display; without one, use opdiff diff A B or opdiff export A B -o picture.png"));
  }
  int count = 1;
  const QtMessageHandler usual = qInstallMessageHandler(endIfNoDisplayOpens);
  const QApplication application(count, argv);
  qInstallMessageHandler(usual);
  QApplication::setApplicationName("opdiff");
  QApplication::setDesktopFileName("org.opdiff.opdiff");
  Preferences preferences(Preferences::usualFile());
  followAppearance(preferences);
  Workspace workspace(preferences);
  // Reading starts before the widgets are made.
  workspace.openRequest(command.picture);
  MainWindow window(workspace);
  window.show();
  return QApplication::exec();
}

int runProgram(int argc, char** argv) {
  const Command command = parseCommandLine({argv + 1, argv + argc});
  if (const auto* finished = std::get_if<Finished>(&command)) return finished->exitStatus;
  if (const auto* picture = std::get_if<ExportCommand>(&command)) return runExport(*picture, argv);
  if (const auto* window = std::get_if<WindowCommand>(&command)) return runWindow(*window, argv);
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
