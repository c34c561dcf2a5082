// Where the user has been, for Back and Forward.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <variant>
#include <vector>

#include "app/state/view/view_state.h"
#include "render/layout/point.h"

namespace opdiff {

class History {
 public:
  // A place in the contents that are open.
  struct Look {
    ViewState state;
    // Absent once the scene that it was in cannot be made again.
    std::optional<Point> centre;
    double zoom = 1;
  };
  // Opens the contents that a place is in, such as another pass.
  using Trip = std::function<void()>;
  using Visit = std::variant<Look, Trip>;

  enum Way : std::uint8_t { kBack, kForward };

  // Notes a place that is being left. Forgets the way forward.
  void add(Visit visit);
  // Null at the end.
  const Visit* next(Way way) const { return visits_[way].empty() ? nullptr : &visits_[way].back(); }
  // Takes next(way), and makes `here` the next in the other way.
  Visit step(Way way, Visit here);

  // For new contents: `carry` says what becomes of each state.
  void carryOver(const std::function<ViewState(const ViewState&)>& carry);
  void forgetLooks();
  void forgetTrips();

 private:
  std::array<std::vector<Visit>, 2> visits_;
};

}  // namespace opdiff
