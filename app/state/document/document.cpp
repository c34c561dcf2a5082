#include "app/state/document/document.h"

#include "core/base/status.h"
#include "core/dump/scan/file_order.h"

namespace opdiff {

Document::Document(Messages& messages) : messages_(messages) {
  connect(&job_, &Job::ranOutOfMemory, this, &Document::cancel);
}

void Document::open(Sided<Input> inputs, Place place, std::optional<Destination> destination) {
  if (wanted_.inputs[kBefore].source) options_ = options_.withoutPairs();
  load({std::move(inputs), place, std::move(destination)});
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
  load({{wanted_.inputs[kAfter], wanted_.inputs[kBefore]}, wanted_.place});
}

void Document::reload() { load({{wanted_.inputs[kBefore].unread(), wanted_.inputs[kAfter].unread()}, wanted_.place}); }

void Document::followFiles() {
  Sided<Input> inputs = contents_.inputs;
  for (Input& input : inputs) {
    if (input.source && stampOf(*input.source) != input.stamp) input = input.unread();
  }
  load({.inputs = std::move(inputs), .place = Place::kKept, .isUnasked = true});
}

void Document::setOptions(const DiffOptions& options) {
  if (std::exchange(options_, options) != options) load(wanted_);
}

void Document::cancel() {
  job_.cancel();
  wanted_ = {contents_.inputs, Place::kKept};
  if (!contents_.viewed.isEmpty()) options_ = contents_.options;
}

void Document::close() {
  Q_EMIT aboutToChange();
  contents_ = {};
  options_ = options_.withoutPairs();
  cancel();
  Q_EMIT changed();
}

void Document::load(Request request) {
  if (!request.inputs[kBefore].source) return;
  wanted_ = request;
  const bool isUnasked = request.isUnasked;
  const auto work = [job = &job_, request = std::move(request), options = options_,
                     previous = contents_.viewed](const std::stop_token& stop) {
    Contents contents{.inputs = request.inputs, .options = options};
    const absl::Status status = loadContents(contents, [&] { job->report(stop, tr("Comparing")); }, stop);
    if (status.ok() && request.destination)
      contents.destination = findDestination(contents.viewed, *request.destination);
    if (status.ok() && request.place == Place::kKept && !previous.isEmpty()) {
      contents.mapping.emplace(previous, contents.viewed, stop);
    }
    return std::pair(status, std::move(contents));
  };
  job_.start(tr("Reading"), work, [this, isUnasked](std::pair<absl::Status, Contents> loaded) {
    auto& [status, contents] = loaded;
    status.ok() ? adopt(std::move(contents), isUnasked) : fail(status, std::move(contents.inputs), isUnasked);
  });
}

void Document::adopt(Contents contents, bool isUnasked) {
  for (const Side side : kSides) {
    const Input& input = contents.inputs[side];
    if (!isUnasked || input.file == contents_.inputs[side].file) continue;
    // It is still being written, and will be read again when that stops.
    if (stampOf(*input.source) != input.stamp) return cancel();
    if (!seemsHalfWritten(*contents_.inputs[side].file, *input.file)) continue;
    cancel();
    return messages_.post({Message::Tone::kWarning,
                           tr("%1 was rewritten but looks incomplete, so the last good version is shown.")
                               .arg(QString::fromStdString(contents.viewed.names[side])),
                           tr("Load it anyway"), [this] { reload(); }});
  }
  Q_EMIT aboutToChange();
  contents_ = std::move(contents);
  options_ = contents_.options;
  wanted_ = {contents_.inputs, Place::kKept};
  messages_.clear();
  messages_.warn(contents_.warnings);
  Q_EMIT changed();
}

void Document::fail(const absl::Status& error, Sided<Input> offered, bool isUnasked) {
  Message message{Message::Tone::kError, Messages::textOf(error)};
  if (isUnasked) message = {Message::Tone::kWarning, tr("Showing the last good version. ") + message.text};
  for (Input& input : offered) {
    const auto module = input.source && !input.file ? moduleOfSideFile(input.source->path()) : std::nullopt;
    if (!module) continue;
    input = {sourceOfPath(*module)};
    message.offer = message.offer.isEmpty() ? tr("Open its module") : tr("Open their modules");
  }
  const auto* good = std::ranges::find_if(offered, [](const Input& input) { return input.module != nullptr; });
  if (message.offer.isEmpty() && good != offered.end() && contents_.viewed.isEmpty() && !good->source->step()) {
    offered = {*good};
    message.offer = tr("Open the other alone");
  }
  if (!message.offer.isEmpty()) message.accept = [this, offered] { open(offered); };
  cancel();
  messages_.post(message);
  Q_EMIT failed();
}

}  // namespace opdiff
