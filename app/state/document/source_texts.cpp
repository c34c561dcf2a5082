#include "app/state/document/source_texts.h"

namespace opdiff {
namespace {

// A file that has been rewritten or deleted since it was read no longer has the nodes' lines.
std::shared_ptr<const SourceText> readListing(const Input& input, const std::stop_token& stop) {
  std::optional<std::string> text = input.source->text(stop).value_or(std::nullopt);
  if (stampOf(*input.source) != input.stamp) text.reset();
  return std::make_shared<const SourceText>(*input.module, std::move(text));
}

}  // namespace

Listings::Listings(Document& document) : document_(document) {
  connect(&document, &Document::aboutToChange, this, [this] {
    job_.cancel();
    kept_ = std::exchange(listings_, {});
    Q_EMIT changed();
  });
  connect(&document, &Document::changed, this, [this] {
    const auto old = std::exchange(kept_, {});
    const auto oldModules = std::exchange(modules_, document_.contents().viewed.modules);
    for (const Side side : kSides) {
      const auto* const found = std::ranges::find(oldModules, modules_[side]);
      if (found != oldModules.end()) listings_[side] = old[found - oldModules.begin()];
    }
    Q_EMIT changed();
  });
}

void Listings::request(const std::function<void()>& use) {
  const bool isRead = std::ranges::all_of(kSides, [&](Side side) { return listings_[side] || !modules_[side]; });
  if (isRead && use) use();
  if (isRead || (job_.isBusy() && !use)) return;
  const auto work = [inputs = document_.contents().inputs, known = listings_](const std::stop_token& stop) {
    Sided<std::shared_ptr<const SourceText>> listings = known;
    for (const Side side : kSides) {
      if (!listings[side] && inputs[side].module) listings[side] = readListing(inputs[side], stop);
    }
    return listings;
  };
  job_.start(tr("Reading"), work, [this, use](Sided<std::shared_ptr<const SourceText>> listings) {
    listings_ = std::move(listings);
    Q_EMIT changed();
    if (use) use();
  });
}

}  // namespace opdiff
