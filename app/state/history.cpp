#include "app/state/history.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestHistory = 100;

}  // namespace

void History::add(Visit visit) {
  std::vector<Visit>& back = visits_[kBack];
  if (back.size() == kLongestHistory) back.erase(back.begin());
  back.push_back(std::move(visit));
  visits_[kForward].clear();
}

History::Visit History::step(Way way, Visit here) {
  Visit visit = std::move(visits_[way].back());
  visits_[way].pop_back();
  visits_[way == kBack ? kForward : kBack].push_back(std::move(here));
  return visit;
}

void History::carryOver(const std::function<ViewState(const ViewState&)>& carry) {
  for (std::vector<Visit>& visits : visits_) {
    for (Visit& visit : visits) {
      if (Look* look = std::get_if<Look>(&visit)) *look = {carry(look->state)};
    }
  }
}

void History::forgetLooks() {
  for (std::vector<Visit>& visits : visits_) {
    std::erase_if(visits, [](const Visit& visit) { return std::holds_alternative<Look>(visit); });
  }
}

void History::forgetTrips() {
  for (std::vector<Visit>& visits : visits_) {
    std::erase_if(visits, [](const Visit& visit) { return std::holds_alternative<Trip>(visit); });
  }
}

}  // namespace opdiff
