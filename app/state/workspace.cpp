#include "app/state/workspace.h"

#include "app/state/editor.h"
#include "core/base/platform.h"
#include "core/dump/scan/file_order.h"

namespace opdiff {
namespace {

constexpr qsizetype kMostRecent = 9;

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
  const auto followSettings = [this] {
    // A dump follows its own files.
    liveReload_.setEnabled(preferences.settings().followsFiles && !passes.isOpen());
    passes.setFollowsFiles(preferences.settings().followsFiles);
  };
  QObject::connect(&preferences, &Preferences::changed, &liveReload_, followSettings);
  QObject::connect(&passes, &Passes::changed, &liveReload_, followSettings);
  QObject::connect(&document, &Document::changed, &liveReload_, [this] { followContents(); });
  QObject::connect(&passes, &Passes::aboutToJump, &viewer, &Viewer::rememberContents);
  QObject::connect(&passes, &Passes::runsChanged, &viewer, [this] {
    viewer.setTripMaker([this](std::optional<Destination> node) { return passes.wayBack(std::move(node)); });
  });
  const auto tidyIfIdle = [this] {
    if (std::ranges::none_of(jobs(), &Job::isBusy)) QThreadPool::globalInstance()->tryStart(releaseFreeMemory);
  };
  for (const Job* job : jobs()) {
    // Queued, since a job that has finished often starts the next.
    QObject::connect(job, &Job::progressed, &liveReload_, tidyIfIdle, Qt::QueuedConnection);
    QObject::connect(job, &Job::ranOutOfMemory, &liveReload_,
                     [this] { messages.fail(absl::ResourceExhaustedError("There is not enough memory for that.")); });
  }
  followSettings();
}

std::array<Job*, 6> Workspace::jobs() {
  return {&countJob_, &passes.job(), &document.job(), &viewer.job(), &exportJob, &passes.figuresJob()};
}

void Workspace::countDumps(const Paths& paths, const std::function<void(std::ptrdiff_t)>& use) {
  passes.holdStill();
  countJob_.start(
      QObject::tr("Reading"), [paths](const std::stop_token&) { return std::ranges::count_if(paths, isDump); }, use);
}

void Workspace::followContents() {
  // Graphs from elsewhere replace the dump only now that they have loaded.
  const Sided<Input>& inputs = document.contents().inputs;
  const auto isForeign = [&](const Input& input) { return input.source && input.source->step() == nullptr; };
  if (!passes.runs().empty() && std::ranges::any_of(inputs, isForeign)) passes.close();

  Paths paths;
  for (const Paths& run : passes.runs()) paths.insert(paths.end(), run.begin(), run.end());
  for (const Input& input : inputs) {
    if (input.source && !passes.isOpen()) paths.push_back(input.source->path());
  }
  const QStringList names = absoluteNames(paths);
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
  viewer.expect(flags);
  Paths paths(flags.files.begin(), flags.files.end());
  if (paths.size() == 1 && !flags.modules[kAfter].empty()) paths.push_back(paths.front());
  openPaths(paths, flags.modules);
}

void Workspace::open(const Paths& paths) { openPaths(paths, {}); }

void Workspace::openPaths(const Paths& paths, const Sided<std::string>& picks) {
  if (paths.empty()) return;
  countDumps(paths, [this, paths, picks](std::ptrdiff_t dumps) {
    if (paths.size() == 2 && dumps == 2) return passes.open({{paths[kBefore]}, {paths[kAfter]}});
    if (paths.size() > 2 || dumps > 0) return passes.open({paths});
    Sided<Input> inputs;
    for (std::size_t side = 0; side < paths.size(); ++side) inputs[side] = {sourceOfPath(paths[side]), picks[side]};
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
    Passes::Runs runs = passes.runs();
    runs.resize(runs.empty() ? 1 : 2, runs.empty() ? Paths() : runs.front());
    runs[runs.size() == 1 ? kBefore : side] = {path};
    passes.open(runs);
  });
}

void Workspace::openOnSide(Side side, std::shared_ptr<const GraphSource> source) {
  countJob_.cancel();
  passes.holdStill();
  document.openOnSide(side, std::move(source));
}

void Workspace::swapSides() {
  passes.isOpen() && passes.list().hasTwoRuns() ? passes.swapRuns() : document.swapSides();
}

void Workspace::close() {
  countJob_.cancel();
  passes.close();
  document.close();
  finder.setQuery({});
  messages.clear();
}

void Workspace::cancel() {
  document.cancel();
  viewer.cancelLayout();
  for (Job* job : jobs()) job->cancel();
}

DrawOptions Workspace::exportDrawing() const { return {themeFor(preferences.palette()), viewer.state().showsPorts}; }

void Workspace::exportTo(std::shared_ptr<const Scene> scene, const ExportOptions& options,
                         const std::filesystem::path& path) {
  for (const Input& input : document.contents().inputs) {
    if (std::error_code ignored; input.source && std::filesystem::equivalent(input.source->path(), path, ignored)) {
      return messages.fail(
          absl::InvalidArgumentError(path.string() + ": it is one of the inputs; choose another name"));
    }
  }
  const auto work = [job = &exportJob, scene = std::move(scene), options, path](const std::stop_token& stop) {
    ExportOptions reporting = options;
    reporting.onProgress = [&](double done) {
      job->report(stop, QObject::tr("Exporting"), static_cast<int>(100 * done));
    };
    return exportScene(*scene, reporting, path, stop);
  };
  exportJob.start(QObject::tr("Exporting"), work, [this, path](const absl::Status& status) {
    status.ok() ? messages.note(QObject::tr("Exported to %1").arg(QString::fromStdString(path.string())))
                : messages.fail(status);
  });
}

void Workspace::openLocation(std::string_view location) {
  Paths folders{"."};
  for (const Input& input : document.contents().inputs) {
    if (input.source) folders.push_back(input.source->path().parent_path());
  }
  const QString& editor = preferences.settings().editor;
  const absl::Status opened = openInEditor(editor.isEmpty() ? guessEditor() : editor, location, folders);
  if (!opened.ok()) messages.fail(opened);
}

}  // namespace opdiff
