#include "app/state/document/live_reload.h"

namespace opdiff {

LiveReload::LiveReload(Document& document) : document_(document) {
  timer_.setInterval(std::chrono::milliseconds(300));
  connect(&timer_, &QTimer::timeout, this, &LiveReload::poll);
  connect(&document, &Document::changed, this, [this] { lastTried_.reset(); });
}

void LiveReload::setEnabled(bool isEnabled) {
  if (isEnabled != timer_.isActive()) isEnabled ? timer_.start() : timer_.stop();
}

void LiveReload::poll() {
  if (document_.job().isBusy()) return;
  Stamps now;
  bool hasChanged = false;
  for (const Side side : kSides) {
    const Input& input = document_.contents().inputs[side];
    if (input.source) now[side] = stampOf(*input.source);
    hasChanged |= now[side] != input.stamp;
  }
  // A file is read only once it has stood still from one look to the next.
  const bool isStill = std::exchange(lastSeen_, now) == now;
  if (hasChanged && isStill && std::exchange(lastTried_, now) != now) document_.followFiles();
}

}  // namespace opdiff
