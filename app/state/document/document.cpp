#include "app/state/document/document.h"

#include "core/dump/scan/file_order.h"

namespace opdiff {

void Document::open(Sided<Input> inputs, OnLoad onLoad, std::optional<NamedNode> destination) {
  if (wanted_.inputs[kBefore].source) options_ = options_.withoutPairs();
  load({std::move(inputs), onLoad, std::move(destination)});
}

void Document::openOnSide(Side side, std::shared_ptr<const GraphSource> source) {
  Sided<Input> inputs = wanted_.inputs;
  if (!inputs[kAfter].source) inputs[kAfter] = inputs[kBefore];
  inputs[inputs[kBefore].source ? side : kBefore] = {std::move(source)};
  open(std::move(inputs));
}

void Document::pickModule(Side side, const std::string& name) {
  Sided<Input> inputs = wanted_.inputs;
  if (!inputs[side].source) inputs[side] = inputs[kBefore];
  inputs[side].pick = name;
  inputs[side].module.reset();
  open(std::move(inputs));
}

void Document::swapSides() {
  if (!wanted_.inputs[kAfter].source) return;
  for (auto* pairs : {&options_.pinned, &options_.broken}) {
    for (Sided<std::string>& pair : *pairs) std::swap(pair[kBefore], pair[kAfter]);
  }
  load({{wanted_.inputs[kAfter], wanted_.inputs[kBefore]}, wanted_.onLoad});
}

void Document::reload() { load({{wanted_.inputs[kBefore].unread(), wanted_.inputs[kAfter].unread()}, wanted_.onLoad}); }

void Document::followFiles() {
  Sided<Input> inputs = loaded_.inputs;
  Stamps now;
  bool hasChanged = false;
  for (const Side side : kSides) {
    if (inputs[side].source) now[side] = stampOf(*inputs[side].source);
    if (now[side] == inputs[side].stamp) continue;
    inputs[side] = inputs[side].unread();
    hasChanged = true;
  }
  // A file is read only once it has stayed the same from one call to the next.
  const bool isStill = std::exchange(lastSeen_, now) == now;
  if (!hasChanged || !isStill || std::exchange(lastTried_, now) == now) return;
  load({.inputs = std::move(inputs), .onLoad = OnLoad::kKeepView, .isAutomatic = true});
}

void Document::setOptions(const DiffOptions& options) {
  if (std::exchange(options_, options) != options) load(wanted_);
}

void Document::cancel() {
  job_.cancel();
  wanted_ = {loaded_.inputs, OnLoad::kKeepView};
  if (!loaded_.viewed.isEmpty()) options_ = loaded_.options;
}

void Document::close() {
  Q_EMIT aboutToChange();
  loaded_ = {};
  lastTried_.reset();
  options_ = options_.withoutPairs();
  cancel();
  Q_EMIT changed();
}

void Document::warn(std::vector<std::string> warnings) const {
  if (warnings.empty()) return;
  std::ranges::copy(loaded_.warnings, std::back_inserter(warnings));
  messages_.warn(warnings);
}

void Document::load(Request request) {
  if (!request.inputs[kBefore].source) return;
  wanted_ = request;
  const bool isAutomatic = request.isAutomatic;
  const auto work = [job = &job_, request = std::move(request), options = options_,
                     previous = loaded_.viewed](const std::stop_token& stop) {
    LoadedGraphs loaded{.inputs = request.inputs, .options = options};
    const absl::Status status = loadGraphs(loaded, [&] { job->report(stop, tr("Comparing")); }, stop);
    loaded.opensOnSummary |= request.onLoad == OnLoad::kShowSummary;
    if (status.ok() && request.destination) loaded.destination = findAgain(loaded.viewed, *request.destination);
    if (status.ok() && request.onLoad == OnLoad::kKeepView && !previous.isEmpty()) {
      loaded.mapping.emplace(previous, loaded.viewed, stop);
    }
    return std::pair(status, std::move(loaded));
  };
  job_.start(tr("Reading"), work, [this, isAutomatic](std::pair<absl::Status, LoadedGraphs> result) {
    auto& [status, loaded] = result;
    status.ok() ? adopt(std::move(loaded), isAutomatic) : fail(status, std::move(loaded.inputs), isAutomatic);
  });
}

void Document::adopt(LoadedGraphs loaded, bool isAutomatic) {
  for (const Side side : kSides) {
    const Input& input = loaded.inputs[side];
    if (!isAutomatic || input.file == loaded_.inputs[side].file) continue;
    // It is still being written, and will be read again when that stops.
    if (stampOf(*input.source) != input.stamp) return cancel();
    if (!seemsHalfWritten(*loaded_.inputs[side].file, *input.file)) continue;
    cancel();
    return messages_.post({Message::Tone::kWarning,
                           tr("%1 was rewritten but looks incomplete, so the last good version is shown.")
                               .arg(QString::fromStdString(loaded.viewed.names[side])),
                           tr("Load it anyway"), [this] { reload(); }});
  }
  Q_EMIT aboutToChange();
  loaded_ = std::move(loaded);
  lastTried_.reset();
  options_ = loaded_.options;
  wanted_ = {loaded_.inputs, OnLoad::kKeepView};
  messages_.clear();
  messages_.warn(loaded_.warnings);
  Q_EMIT changed();
}

void Document::fail(const absl::Status& error, Sided<Input> offered, bool isAutomatic) {
  Message message{Message::Tone::kError, Messages::textOf(error)};
  if (isAutomatic) message = {Message::Tone::kWarning, tr("Showing the last good version. ") + message.text};
  for (Input& input : offered) {
    const auto module = input.source && !input.file ? moduleOfSideFile(input.source->path) : std::nullopt;
    if (!module) continue;
    input = {sourceOfPath(*module)};
    message.offer = message.offer.isEmpty() ? tr("Open its module") : tr("Open their modules");
  }
  const auto* good = std::ranges::find_if(offered, [](const Input& input) { return input.module != nullptr; });
  if (message.offer.isEmpty() && good != offered.end() && loaded_.viewed.isEmpty() && !good->source->step) {
    offered = {*good};
    message.offer = tr("Open the other alone");
  }
  if (!message.offer.isEmpty()) message.accept = [this, offered] { open(offered); };
  cancel();
  messages_.post(message);
  Q_EMIT failed();
}

}  // namespace opdiff
