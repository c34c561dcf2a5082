#include "app/state/workspace.h"

#include "app/state/editor.h"
#include "app/state/view/view_edits.h"
#include "core/base/platform.h"
#include "core/dump/scan/file_order.h"

namespace opdiff {
namespace {

constexpr qsizetype kMostRecent = 9;

// Empty for an input that has no file of its own.
Workspace::Paths pathsOf(const Sided<Input>& inputs) {
  Workspace::Paths paths;
  for (const Input& input : inputs) {
    if (input.source) paths.push_back(input.source->path);
  }
  return paths;
}

QStringList absoluteNames(const Workspace::Paths& paths) {
  QStringList names;
  for (const std::filesystem::path& path : paths) {
    std::error_code ignored;
    if (path.empty()) return {};
    names << QString::fromStdString(std::filesystem::absolute(path, ignored).lexically_normal().string());
  }
  return names;
}

}  // namespace

Workspace::Workspace(Preferences& sharedPreferences) : preferences(sharedPreferences) {
  connectParts();
  for (Job* job : jobs()) followJob(*job);
  const auto mayPoll = [this] {
    return preferences.settings().followsFiles && !document.job().isBusy() && !passes.job().isBusy();
  };
  connect(&fileTimer_, &QTimer::timeout, this, [this, mayPoll] {
    if (mayPoll() && !dump.isOpen()) document.followFiles();
  });
  connect(&dumpTimer_, &QTimer::timeout, this, [this, mayPoll] {
    // Two runs are compared from their start whenever they grow, so one comparison is let finish.
    const bool isComparing = dump.isOpen() && passes.list().hasTwoRuns() && summariser.job().isBusy();
    if (mayPoll() && !isComparing) dump.rescan();
  });
  fileTimer_.start(std::chrono::milliseconds(300));
  dumpTimer_.start(std::chrono::seconds(1));
}

void Workspace::connectParts() {
  connect(&document, &Document::aboutToChange, this, [this] {
    finder.forgetNodes();
    sourceTexts.setAside();
    costing.forgetShown();
    overview.forget();
    Q_EMIT documentAboutToChange();
  });
  connect(&document, &Document::changed, this, &Workspace::followDocument);
  connect(&document, &Document::failed, this, [this] {
    requestedView_.reset();
    passes.setSuspended(false);
    followScreen();
  });
  connect(&viewer, &Viewer::stateChanged, this, [this] {
    blame.follow();
    if (viewer.showsSummary()) overview.followSummary();
    Q_EMIT viewChanged();
  });
  connect(&viewer, &Viewer::sceneChanged, this, [this] {
    boxes.forgetStep();
    Q_EMIT sceneChanged();
    followScreen();
  });
  connect(&dump, &OpenDump::listsReplaced, this, [this](const std::vector<PassList>& old) {
    if (!dump.isOpen()) {
      summariser.job().cancel();
      history.forget<PassLocation>();
    }
    passes.followLists(old);
  });
  connect(&summariser, &PassSummariser::advanced, this, [this] {
    passes.followSummaries();
    Q_EMIT summariesChanged();
  });
  connect(&passes, &PassSelector::changed, this, [this] {
    blame.follow();
    finder.followDump();
    Q_EMIT passesChanged();
    Q_EMIT panelsFilled();
    followScreen();
  });
  connect(&costing, &Costing::studyChanged, this, [this] {
    // An exported report opens on the summary too.
    if (costing.study()) overview.followSummary();
    Q_EMIT costsChanged();
    Q_EMIT panelsFilled();
  });
  connect(&costing, &Costing::shownChanged, this, [this] {
    if (costing.shown()) viewer.followCosts(costing.shown()->costs);
    if (costing.shown()) overview.followParts();
    Q_EMIT shownCostsChanged();
  });
  connect(&overview, &Overview::summaryChanged, this, [this] {
    if (overview.isSummaryCurrent()) followScreen();
  });
}

void Workspace::followDocument() {
  const LoadedGraphs& loaded = document.loaded();
  loaded.mapping ? history.carryOver(*loaded.mapping, loaded.viewed) : history.forget<ViewLocation>();
  // Before the others, whose signals have widgets look up the selection in the new graphs.
  viewer.followDocument(loaded.mapping || loaded.viewed.isEmpty() ? std::nullopt : std::exchange(requestedView_, {}));
  if (!loaded.mapping) overview.dropSummary();
  passes.followDocument();
  finder.search();
  sourceTexts.followDocument();
  // Graphs from elsewhere replace the dump only now that they have loaded.
  const auto isForeign = [](const Input& input) { return input.source && !input.source->step; };
  if (!dump.runs().empty() && std::ranges::any_of(loaded.inputs, isForeign)) dump.close();
  rememberRecent();
  Q_EMIT documentChanged();
  Q_EMIT panelsFilled();
}

// What is on screen comes first. The rest waits for it, and for the step that is on its way.
void Workspace::followScreen() {
  if (viewer.showsSummary()) overview.followSummary();
  const bool isOnScreen = viewer.showsSummary() ? overview.isSummaryCurrent() : viewer.isCurrent();
  if (!viewer.viewed().isEmpty() && (!isOnScreen || document.job().isBusy() || passes.job().isBusy())) return;
  costing.follow();
  overview.followParts();
}

void Workspace::followJob(Job& job) {
  const auto tidyIfIdle = [this] {
    if (std::ranges::none_of(jobs(), &Job::isBusy)) QThreadPool::globalInstance()->tryStart(releaseFreeMemory);
  };
  // Queued, since a job that has finished often starts the next.
  connect(&job, &Job::progressed, this, tidyIfIdle, Qt::QueuedConnection);
  connect(&job, &Job::ranOutOfMemory, this, [this, &job] {
    if (&job == &document.job()) document.cancel();
    if (&job == &viewer.job()) viewer.cancelLayout();
    // Last, to replace what those have said.
    messages.fail(absl::ResourceExhaustedError("There is not enough memory for that."));
  });
}

std::array<Job*, 11> Workspace::jobs() {
  return {&countJob_,       &dump.job(), &passes.job(),       &document.job(),     &overview.summaryJob(),
          &viewer.job(),    &exportJob,  &costing.shownJob(), &costing.studyJob(), &overview.partsJob(),
          &summariser.job()};
}

void Workspace::suspendDump() {
  dump.cancel();
  passes.setSuspended(true);
}

void Workspace::countDumps(const Paths& paths, const std::function<void(std::ptrdiff_t)>& use) {
  suspendDump();
  countJob_.start(tr("Reading"), [paths](const std::stop_token&) { return std::ranges::count_if(paths, isDump); }, use);
}

Workspace::Paths Workspace::openPaths() const {
  Paths paths = dump.isOpen() ? Paths() : pathsOf(document.loaded().inputs);
  for (const Paths& run : dump.runs()) paths.insert(paths.end(), run.begin(), run.end());
  return paths;
}

void Workspace::rememberRecent() {
  const QStringList names = absoluteNames(openPaths());
  if (names.isEmpty() || preferences.settings().recent.value(0) == names) return;
  preferences.edit([&](Settings& settings) {
    settings.recent.removeAll(names);
    settings.recent.prepend(names);
    settings.recent = settings.recent.mid(0, kMostRecent);
  });
}

void Workspace::openRequest(const PictureFlags& flags) {
  if (flags.hasPalette) preferences.overridePalette(flags.palette);
  document.setOptions(flags.diff);
  if (viewer.viewed().isEmpty())
    viewer.apply({flags.view.movedTo({kNone, kNone}), flags.arrangement, !flags.hidePorts});
  if (!flags.files.empty()) requestedView_ = flags;
  Paths paths(flags.files.begin(), flags.files.end());
  if (paths.size() == 1 && !flags.modules[kAfter].empty()) paths.push_back(paths.front());
  open(paths, flags.modules);
}

void Workspace::open(const Paths& paths, const Sided<std::string>& modules) {
  if (paths.empty()) return;
  countDumps(paths, [this, paths, modules](std::ptrdiff_t dumps) {
    if (paths.size() == 2 && dumps == 2) return dump.open({{paths[kBefore]}, {paths[kAfter]}});
    if (paths.size() > 2 || dumps > 0) return dump.open({paths});
    Sided<Input> inputs;
    for (std::size_t side = 0; side < paths.size(); ++side) inputs[side] = {sourceOfPath(paths[side]), modules[side]};
    document.open(std::move(inputs));
  });
}

void Workspace::openUnordered(const Paths& paths) {
  if (paths.size() != 2) return open(paths);
  const auto [before, after] = orderPair(paths[0], paths[1]);
  open({before, after});
}

void Workspace::openOnSide(Side side, const std::filesystem::path& path) {
  countDumps({path}, [this, side, path](std::ptrdiff_t dumps) {
    if (dumps == 0) return openOnSide(side, sourceOfPath(path));
    OpenDump::Runs runs = dump.runs();
    runs.resize(runs.empty() ? 1 : 2, runs.empty() ? Paths() : runs.front());
    runs[runs.size() == 1 ? kBefore : side] = {path};
    dump.open(runs);
  });
}

void Workspace::openOnSide(Side side, std::shared_ptr<const GraphSource> source) {
  countJob_.cancel();
  suspendDump();
  document.openOnSide(side, std::move(source));
}

void Workspace::take(const std::filesystem::path& path, std::optional<Side> side) {
  const auto joins = [path, others = openPaths()](const std::stop_token&) {
    return !others.empty() && isProfile(path) && !std::ranges::all_of(others, isProfile);
  };
  countJob_.start(tr("Reading"), joins, [this, path, side](bool isJoining) {
    if (isJoining) return addProfile(path, side);
    side ? openOnSide(*side, path) : open({path});
  });
}

void Workspace::addProfile(const std::filesystem::path& path, std::optional<Side> side) {
  if (viewer.viewed().isEmpty()) return open({path});
  costing.join({path, side}, [this, path] { open({path}); });
}

void Workspace::showView(Coverage coverage) {
  ViewState state = viewer.state();
  const bool keepsPlace = !isOverview(coverage) && !isOverview(state.view.coverage);
  const std::optional<NodeRef> node = coverage == Coverage::kSummary ? std::nullopt : state.selection.node;
  if (node && coverage == Coverage::kMap) return navigator.showPart(viewer.viewed().outline->partOf(*node));
  // What the camera saw of an isolated instance lies far apart in the graph.
  const bool keepsCamera = keepsPlace && !state.view.isolation;
  if (keepsPlace) {
    state.view = state.view.movedTo(state.view.graphs);
    if (node) state.view.openings = {{*node}};
    if (state.selection.patch) state.view.closedCallers = viewer.state().view.closedCallers;
  } else {
    moveToGraphs(state, viewer.viewed(), viewer.loaded().firstGraphs());
    if (node) reveal(state, viewer.viewed(), *node);
  }
  state.view.coverage = coverage;
  // This resumes a summary that was cancelled.
  if (state == viewer.state()) return followScreen();
  navigator.remember();
  keepsCamera ? viewer.edit([&](ViewState& now) { now = state; }) : viewer.apply(state);
}

void Workspace::showCosts() {
  if (viewer.showsSummary()) showView(Coverage::kAuto);
  costing.follow();
  Q_EMIT costsWanted();
}

void Workspace::tintBy(std::optional<Metric> metric) {
  if (metric && viewer.showsSummary()) showView(Coverage::kMap);
  viewer.edit([metric](ViewState& state) { state.view.tint = metric; });
  const auto gives = [&](const auto& costs) { return costs && std::ranges::count(costs->metrics, metric) > 0; };
  if (costing.shown() && !gives(costing.shown()) && gives(costing.study())) costing.showLastSteps();
}

void Workspace::swapSides() {
  if (!dump.isOpen() || !passes.list().hasTwoRuns()) return document.swapSides();
  dump.swapRuns();
  history.forget<PassLocation>();
  summariser.start(passes.position().list);
  passes.choose(passes.position());
}

void Workspace::close() {
  countJob_.cancel();
  dump.close();
  document.close();
  finder.setQuery({});
  messages.clear();
}

void Workspace::cancel() {
  document.cancel();
  viewer.cancelLayout();
  costing.cancelJoin();
  for (Job* job : jobs()) job->cancel();
  if (!viewer.showsSummary() || overview.isSummaryCurrent()) return;
  overview.dropSummary();
  messages.note(tr("The summary was cancelled. Press Y to make it."));
}

DrawOptions Workspace::exportDrawing() const { return {themeFor(preferences.palette()), viewer.state().showsPorts}; }

void Workspace::exportTo(std::shared_ptr<const Scene> scene, const ExportOptions& options,
                         const std::filesystem::path& path) {
  if (const absl::Status checked = checkExportPath(path, pathsOf(document.loaded().inputs)); !checked.ok())
    return messages.fail(checked);
  const auto work = [job = &exportJob, scene = std::move(scene), options, path](const std::stop_token& stop) {
    ExportOptions reporting = options;
    reporting.onProgress = [&](double done) { job->report(stop, tr("Exporting"), static_cast<int>(100 * done)); };
    return exportScene(*scene, reporting, path, stop);
  };
  exportJob.start(tr("Exporting"), work, [this, path](const absl::Status& status) {
    status.ok() ? messages.note(tr("Exported to %1").arg(QString::fromStdString(path.string())))
                : messages.fail(status);
  });
}

void Workspace::openLocation(std::string_view location) {
  Paths folders{"."};
  for (const std::filesystem::path& path : pathsOf(document.loaded().inputs)) folders.push_back(path.parent_path());
  const QString& editor = preferences.settings().editor;
  const absl::Status opened = openInEditor(editor.isEmpty() ? guessEditor() : editor, location, folders);
  if (!opened.ok()) messages.fail(opened);
}

}  // namespace opdiff
