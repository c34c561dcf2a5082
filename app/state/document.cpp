#include "app/state/document.h"

#include <QtCore/QFile>
#include <future>

#include "app/state/picture_request.h"
#include "core/base/status.h"
#include "core/dump/file_order.h"
#include "core/read/read_file.h"

namespace opdiff {
namespace {

absl::StatusOr<std::shared_ptr<const Module>> readInput(const Input& input, const std::stop_token& stop) {
  if (input.module || input.path.empty()) return input.module;
  QFile sample(QString::fromStdString(input.path.string()));
  if (!sample.fileName().startsWith(":/") || !sample.open(QIODevice::ReadOnly)) return readFile(input.path, stop);
  return readBytes(input.path.filename().string(), sample.readAll().toStdString(), stop);
}

absl::Status readBoth(Contents& contents, const std::stop_token& stop) {
  auto after = std::async(std::launch::async, [&] { return readInput(contents.inputs[kAfter], stop); });
  OPDIFF_ASSIGN_OR_RETURN(contents.subject.modules[kBefore], readInput(contents.inputs[kBefore], stop));
  OPDIFF_ASSIGN_OR_RETURN(contents.subject.modules[kAfter], after.get());
  for (const Side side : kSides) {
    const std::shared_ptr<const Module>& module = contents.inputs[side].module = contents.subject.modules[side];
    if (module) contents.warnings.insert(contents.warnings.end(), module->warnings().begin(), module->warnings().end());
  }
  contents.subject.names =
      captionNames({contents.inputs[kBefore].path.string(), contents.inputs[kAfter].path.string()});
  return absl::OkStatus();
}

// Two graphs that cannot be compared still open: the user is often halfway through replacing both.
void compareSides(Contents& contents, const std::stop_token& stop) {
  const absl::StatusOr<std::shared_ptr<const Diff>> diff =
      diffModules(contents.subject.modules, contents.options, stop);
  if (diff.ok()) {
    contents.subject.diff = *diff;
  } else {
    contents.warnings.insert(contents.warnings.begin(), "Shown without colours: " + messageOf(diff.status()));
  }
}

}  // namespace

void Document::open(const std::filesystem::path& before, const std::filesystem::path& after) {
  load({Input{before}, Input{after}});
}

void Document::openUnordered(const std::vector<std::filesystem::path>& files) {
  if (files.size() == 1) {
    open(files[0]);
  } else if (files.size() == 2) {
    const auto [before, after] = orderPair(files[0], files[1]);
    open(before, after);
  } else if (!files.empty()) {
    Q_EMIT failed(tr("%1 files were chosen. Choose one graph, or two to compare.").arg(files.size()), {});
  }
}

void Document::openOnSide(Side side, const std::filesystem::path& file) {
  Sided<Input> inputs = wanted_;
  if (inputs[kAfter].path.empty()) inputs[kAfter] = inputs[kBefore];
  inputs[inputs[kBefore].path.empty() ? kBefore : side] = {file};
  load(std::move(inputs));
}

void Document::swapSides() {
  if (wanted_[kAfter].path.empty()) return;
  for (Sided<std::string>& pin : options_.pinned) std::swap(pin[kBefore], pin[kAfter]);
  load({wanted_[kAfter], wanted_[kBefore]});
}

void Document::reload() {
  Sided<Input> inputs = wanted_;
  for (Input& input : inputs) {
    if (input.path != "-") input.module.reset();
  }
  load(std::move(inputs));
}

void Document::setOptions(const DiffOptions& options) {
  if (std::exchange(options_, options) != options) load(wanted_);
}

void Document::cancel() {
  job_.cancel();
  wanted_ = contents_.inputs;
  if (!contents_.subject.isEmpty()) options_ = contents_.options;
}

void Document::acceptOffer() { load(std::exchange(offered_, {})); }

void Document::load(Sided<Input> inputs) {
  if (inputs[kBefore].path.empty()) return;
  wanted_ = inputs;
  const auto work = [job = &job_, request = Contents{std::move(inputs), options_}](
                        const std::stop_token& stop) -> absl::StatusOr<Contents> {
    Contents contents = request;
    OPDIFF_RETURN_IF_ERROR(readBoth(contents, stop));
    if (contents.subject.isPair()) {
      job->report(stop, tr("Comparing"));
      compareSides(contents, stop);
    }
    contents.graphs = listGraphs(contents.subject);
    contents.changes = listChanges(contents.subject);
    return contents;
  };
  job_.start(tr("Reading"), work, [this](absl::StatusOr<Contents> contents) {
    if (!contents.ok()) return fail(contents.status());
    contents_ = *std::move(contents);
    wanted_ = contents_.inputs;
    Q_EMIT changed();
  });
}

void Document::fail(const absl::Status& error) {
  offered_ = wanted_;
  cancel();
  QString offer;
  for (Input& input : offered_) {
    const std::optional<std::filesystem::path> module = input.module ? std::nullopt : moduleOfSideFile(input.path);
    if (!module) continue;
    input.path = *module;
    offer = offer.isEmpty() ? tr("Open its module") : tr("Open their modules");
  }
  Q_EMIT failed(QString::fromStdString(messageOf(error)), offer);
}

}  // namespace opdiff
