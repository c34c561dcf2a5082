#include "app/state/document/source_texts.h"

namespace opdiff {
namespace {

// A file that has been rewritten or deleted since it was read no longer has the nodes' lines.
std::shared_ptr<const SourceText> readTextOf(const Input& input, const Module& shown, const std::stop_token& stop) {
  std::optional<std::string> text = input.source->text(stop).value_or(std::nullopt);
  if (stampOf(*input.source) != input.stamp) text.reset();
  return std::make_shared<const SourceText>(shown, std::move(text));
}

}  // namespace

void SourceTexts::setAside() {
  job_.cancel();
  aside_ = std::exchange(texts_, {});
  Q_EMIT changed();
}

void SourceTexts::followDocument() {
  const Texts old = std::exchange(aside_, {});
  const auto oldModules = std::exchange(modules_, document_.loaded().viewed.modules);
  for (const Side side : kSides) {
    const auto* const found = std::ranges::find(oldModules, modules_[side]);
    if (found != oldModules.end()) texts_[side] = old[found - oldModules.begin()];
  }
  Q_EMIT changed();
}

void SourceTexts::request(const std::function<void()>& use) {
  const bool isRead = std::ranges::all_of(kSides, [&](Side side) { return texts_[side] || !modules_[side]; });
  if (isRead && use) use();
  if (isRead || (job_.isBusy() && !use)) return;
  const auto work = [inputs = document_.loaded().inputs, modules = document_.loaded().viewed.modules,
                     known = texts_](const std::stop_token& stop) {
    Texts texts = known;
    for (const Side side : kSides) {
      if (!texts[side] && modules[side]) texts[side] = readTextOf(inputs[side], *modules[side], stop);
    }
    return texts;
  };
  job_.start(tr("Reading"), work, [this, use](Texts texts) {
    texts_ = std::move(texts);
    Q_EMIT changed();
    if (use) use();
  });
}

}  // namespace opdiff
