#include "tests/bench/responses.h"

#include <unistd.h>

#include <QtCore/QElapsedTimer>
#include <QtGui/QAction>
#include <QtWidgets/QApplication>
#include <fstream>

#include "core/dump/step_reader.h"

namespace opdiff {
namespace {

constexpr int kMostPassSteps = 20;
constexpr std::size_t kSourcePlaces = 20;
constexpr int kSoakRounds = 20;
constexpr int kStepsInRound = 8;

void await(const std::function<bool()>& isDone) {
  while (!isDone()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

double millisecondsFor(const std::function<void()>& act, const std::function<bool()>& isDone) {
  QElapsedTimer timer;
  timer.start();
  act();
  await(isDone);
  // This paints.
  QApplication::processEvents();
  return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

double residentMegabytes() {
  double allPages = 0;
  double residentPages = 0;
  std::ifstream("/proc/self/statm") >> allPages >> residentPages;
  return residentPages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

}  // namespace

absl::StatusOr<std::vector<double>> timeKeystrokes(QWidget& /*window*/, Workspace& workspace) {
  Finder& finder = workspace.finder;
  std::vector<double> times;
  for (const QString query : {"add.1", "/^mul.*[13]$/", "op:dot type:f32", "attr:dimensions=0", "status:same"}) {
    for (qsizetype length = 1; length <= query.size(); ++length) {
      times.push_back(
          millisecondsFor([&] { finder.setQuery(query.left(length)); }, [&] { return !finder.isSearching(); }));
    }
    if (finder.nodes().empty()) return absl::InternalError(query.toStdString() + " found nothing");
  }
  return times;
}

absl::StatusOr<std::vector<double>> timePassSteps(QWidget& window, Workspace& workspace) {
  const auto isShown = [&] {
    return !workspace.passes.job().isBusy() && !workspace.document.job().isBusy() && workspace.viewer.isCurrent();
  };
  if (!workspace.dump.isOpen()) return absl::InvalidArgumentError("this is no dump");
  await([&] { return workspace.passes.list().isComplete && isShown(); });
  std::vector<double> times;
  auto* next = window.findChild<QAction*>("next-pass");
  while (times.size() < kMostPassSteps && next->isEnabled())
    times.push_back(millisecondsFor([&] { next->trigger(); }, isShown));
  return times;
}

absl::StatusOr<std::vector<double>> timeSource(QWidget& window, Workspace& workspace) {
  const auto isRead = [&] { return workspace.sourceTexts.of(kBefore) != nullptr; };
  std::vector<double> times{millisecondsFor([&] { window.findChild<QAction*>("page-source")->trigger(); }, isRead)};
  if (workspace.sourceTexts.of(kBefore)->isGenerated()) return absl::InvalidArgumentError("the file has no text");
  const std::vector<SceneBox>& boxes = workspace.viewer.scene()->panes.front().boxes;
  for (std::size_t place = 0; place < kSourcePlaces; ++place) {
    const BoxId box = boxes[boxes.size() * place / kSourcePlaces].box;
    times.push_back(millisecondsFor([&] { workspace.navigator.goTo(box, kBefore); }, isRead));
  }
  return times;
}

absl::StatusOr<std::vector<double>> soak(QWidget& window, Workspace& workspace) {
  if (!workspace.dump.isOpen()) return absl::InvalidArgumentError("this is no dump");
  const auto settle = [&] {
    await([&] { return std::ranges::none_of(workspace.jobs(), &Job::isBusy) && !workspace.finder.isSearching(); });
    window.repaint();
    QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
  };
  const Workspace::Paths dump = workspace.dump.runs().front();
  const std::vector<Step> steps = workspace.passes.list().timeline().steps;
  auto* next = window.findChild<QAction*>("next-pass");
  window.findChild<QAction*>("page-source")->trigger();
  workspace.finder.setQuery("add");
  std::vector<double> megabytes;
  while (megabytes.size() < kSoakRounds) {
    workspace.open({*stepPath(steps.front()), *stepPath(steps.back())});
    settle();
    workspace.open(dump);
    settle();
    for (int step = 0; step < kStepsInRound; ++step) {
      if (!next->isEnabled()) return absl::InvalidArgumentError("the dump has too few passes");
      workspace.navigator.stepChange(1);
      next->trigger();
      settle();
    }
    // An idle window hands memory back in the background.
    QApplication::processEvents();
    QThreadPool::globalInstance()->waitForDone();
    megabytes.push_back(residentMegabytes());
  }
  return megabytes;
}

}  // namespace opdiff
