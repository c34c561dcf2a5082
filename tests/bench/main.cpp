// `opdiff-bench MODE ARGUMENTS` opens the real window offscreen, as `opdiff ARGUMENTS` would, and measures for run.py:
//   first-picture  exits as soon as the picture is painted
//   first-summary  the same for the summary, where the input opens on it
//   summary-frames prints the milliseconds of each frame of the summary, as the window is resized
//   frames         prints the zoom and the milliseconds of each frame of a sweep
//   crossings      prints the crossings of opdiff's layout and of whole-graph dot's
//   search, source, next-pass   print the milliseconds of each response; see responses.h
//   soak           prints the resident megabytes after each round of opens and pass steps
#include <QtWidgets/QApplication>
#include <cstdlib>
#include <iostream>
#include <map>

#include "app/cli/command_line.h"
#include "app/cli/console.h"
#include "app/ui/appearance.h"
#include "app/ui/main_window.h"
#include "app/ui/pane_widget.h"
#include "core/base/status.h"
#include "tests/bench/frames.h"
#include "tests/bench/responses.h"
#include "tests/bench/whole_graph_dot.h"

namespace opdiff {
namespace {

constexpr QSize kWindowSize{1600, 1000};

absl::Status awaitFirstScreen(Workspace& workspace) {
  Viewer& viewer = workspace.viewer;
  QEventLoop loop;
  absl::Status status;
  QObject::connect(&workspace.messages, &Messages::posted, &loop, [&](const Message& message) {
    if (message.tone != Message::Tone::kError) return;
    status = absl::InvalidArgumentError(message.text.toStdString());
    loop.quit();
  });
  QObject::connect(&workspace, &Workspace::sceneChanged, &loop, &QEventLoop::quit);
  QObject::connect(&workspace.overview, &Overview::summaryChanged, &loop, &QEventLoop::quit);
  while (status.ok() && !(viewer.showsSummary() ? workspace.overview.isSummaryCurrent() : viewer.isCurrent()))
    loop.exec();
  // The stand-in for Graphviz is faster and plainer, so its figures would mislead.
  if (status.ok() && viewer.scene() && !viewer.scene()->notes.empty())
    return absl::InternalError(viewer.scene()->notes.front());
  return status;
}

absl::Status paintFirstSummary(QWidget& window, Workspace& /*workspace*/) {
  return timeSummaryFrame(window, [] {}).status();
}

absl::Status printSummaryFrames(QWidget& window, Workspace& workspace) {
  // With its costs, as it then stays.
  while (std::ranges::any_of(workspace.jobs(), &Job::isBusy))
    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<double> frames, timeSummaryResizes(window));
  for (const double frame : frames) std::cout << frame << '\n';
  return absl::OkStatus();
}

absl::Status paintFirstPicture(QWidget& window, Workspace& workspace) {
  const auto makeStale = [&] {
    window.update();
    // That passes over opaque children, and the panes may have been painted already.
    for (PaneWidget* pane : window.findChildren<PaneWidget*>()) pane->update();
  };
  return timeFrame(window, workspace.viewer, makeStale).status();
}

absl::Status printFrames(QWidget& window, Workspace& workspace) {
  OPDIFF_RETURN_IF_ERROR(paintFirstPicture(window, workspace));
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<TimedFrame> frames, timeSweep(window, workspace.viewer));
  for (const TimedFrame& frame : frames) std::cout << frame.zoom << ' ' << frame.milliseconds << '\n';
  return absl::OkStatus();
}

absl::Status printCrossings(QWidget& /*window*/, Workspace& workspace) {
  const Scene& scene = *workspace.viewer.scene();
  std::vector<Polyline> ours;
  for (ViewEdgeId edge = 0; edge < scene.view.edges.size(); ++edge) {
    if (!scene.isStub(edge)) ours.push_back(flattenedRoute(scene.routes[edge]));
  }
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<Polyline> dots, linesByWholeGraphDot(scene));
  if (dots.size() != ours.size()) return absl::InternalError("dot drew another number of edges");
  std::cout << countCrossings(ours) << ' ' << countCrossings(dots) << '\n';
  return absl::OkStatus();
}

template <auto measure>
absl::Status printFigures(QWidget& window, Workspace& workspace) {
  OPDIFF_RETURN_IF_ERROR(paintFirstPicture(window, workspace));
  OPDIFF_ASSIGN_OR_RETURN(const std::vector<double> figures, measure(window, workspace));
  for (const double figure : figures) std::cout << figure << '\n';
  return absl::OkStatus();
}

int runProgram(int argc, char** argv) {
  const std::map<std::string, absl::Status (*)(QWidget&, Workspace&)> modes{
      {"first-picture", paintFirstPicture}, {"frames", printFrames},
      {"crossings", printCrossings},        {"search", printFigures<timeKeystrokes>},
      {"source", printFigures<timeSource>}, {"next-pass", printFigures<timePassSteps>},
      {"first-summary", paintFirstSummary}, {"summary-frames", printSummaryFrames},
      {"soak", printFigures<soak>}};
  const absl::Status usage = absl::InvalidArgumentError("usage: opdiff-bench MODE A [B]");
  if (argc < 3 || !modes.contains(argv[1])) return reportError(usage);
  const Command command = parseCommandLine({argv + 2, argv + argc});
  const auto* request = std::get_if<WindowCommand>(&command);
  if (request == nullptr || request->picture.files.empty()) return reportError(usage);

  qputenv("QT_QPA_PLATFORM", "offscreen");
  int count = 1;
  const QApplication application(count, argv);
  Preferences preferences({});
  followAppearance(preferences);
  Workspace workspace(preferences);
  workspace.openRequest(request->picture);
  MainWindow window(workspace);
  window.resize(kWindowSize);
  window.show();
  absl::Status status = awaitFirstScreen(workspace);
  if (status.ok()) status = modes.at(argv[1])(window, workspace);
  std::cout.flush();
  // The process is timed from outside, and closing the window is no part of showing a picture.
  std::_Exit(status.ok() ? kExitOk : reportError(status));
}

}  // namespace
}  // namespace opdiff

int main(int argc, char** argv) { return opdiff::runProgram(argc, argv); }
