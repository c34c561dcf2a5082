#include "app/state/history.h"

#include "app/state/view/view_edits.h"

namespace opdiff {

void History::add(Location location) {
  constexpr std::ptrdiff_t kMostLocations = 100;
  locations_.resize(cursor_);
  if (cursor_ == kMostLocations) locations_.erase(locations_.begin());
  locations_.push_back(std::move(location));
  cursor_ = std::ssize(locations_);
}

const History::Location* History::next(Direction direction) const {
  const std::ptrdiff_t index = direction == kBack ? cursor_ - 1 : cursor_;
  return index >= 0 && index < std::ssize(locations_) ? &locations_[index] : nullptr;
}

History::Location History::take(Direction direction, Location here) {
  return std::exchange(locations_[direction == kBack ? --cursor_ : cursor_++], std::move(here));
}

void History::carryOver(const NodeMapping& mapping, const ViewedModules& next) {
  for (Location& location : locations_) {
    if (auto* view = std::get_if<ViewLocation>(&location)) *view = {carriedOver(view->state, mapping, next)};
  }
}

}  // namespace opdiff
