// Where the user has been, for Back and Forward: a vector of plain values, and a cursor in it.
#pragma once

#include <variant>

#include "app/state/dump/pass_list.h"
#include "app/state/view/view_state.h"
#include "render/layout/point.h"

namespace opdiff {

// A place in the graphs that are open.
struct ViewLocation {
  ViewState state;
  // Absent once the scene that it was in cannot be made again.
  std::optional<Point> centre;
  double zoom = 1;
};

class History {
 public:
  using Location = std::variant<ViewLocation, PassLocation>;
  enum Direction : std::uint8_t { kBack, kForward };

  // Notes a location that is being left, and forgets those ahead.
  void add(Location location);
  // Null at the end.
  const Location* next(Direction direction) const;
  // Takes next(direction), which must exist. The opposite direction then leads to `here`.
  Location take(Direction direction, Location here);
  // Restates every ViewLocation for the modules that are viewed next.
  void carryOver(const NodeMapping& mapping, const ViewedModules& next);

  // Drops every ViewLocation, or every PassLocation.
  template <typename Kind>
  void forget() {
    const auto isOfKind = [](const Location& location) { return std::holds_alternative<Kind>(location); };
    cursor_ -= std::count_if(locations_.begin(), locations_.begin() + cursor_, isOfKind);
    std::erase_if(locations_, isOfKind);
  }

 private:
  std::vector<Location> locations_;
  // Back leads to those before it, and Forward to the rest. Where the user is now is not among them.
  std::ptrdiff_t cursor_ = 0;
};

}  // namespace opdiff
