#include "core/dump/running_order.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <string>
#include <utility>

#include "core/dump/costs/timed_program.h"
#include "core/dump/program_costs.h"
#include "core/dump/step_walk.h"
#include "core/dump/stored_profile.h"
#include "core/read/hlo/interface.h"
#include "core/read/profile/profile.h"

namespace opdiff {
namespace {

// Over all its runs, in the latest profile that ran it.
std::int64_t runningTimeOf(const Timeline& timeline, const std::shared_ptr<const Module>& module,
                           const std::stop_token& stop) {
  if (!module) return 0;
  for (const auto& profile : timeline.steps[costedStepOf(timeline)].costFiles.profiles) {
    const absl::StatusOr<TimedProgram> timed = findTimedProgram(*profile, *module, stop);
    if (timed.ok() && timed->timing) return busyNs(*timed->timing);
  }
  return 0;
}

// Each item goes with the timeline of its index.
template <typename Item>
void sortAs(std::span<const Timeline> timelines, std::vector<Item>& items, const std::stop_token& stop) {
  const auto readCosted = [&](std::size_t index) {
    return readForCosts(timelines[index].steps[costedStepOf(timelines[index])], stop).value_or(nullptr);
  };
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const std::size_t index : byRunningTime(timelines, stepRange(0, items.size()), readCosted, stop))
    sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

}  // namespace

const StoredProfile* latestProfileOf(std::span<const Timeline> timelines) {
  for (const Timeline& timeline : timelines) {
    const StoredProfiles& profiles = timeline.steps.back().costFiles.profiles;
    if (!profiles.empty()) return profiles.front().get();
  }
  return nullptr;
}

std::vector<std::size_t> byRunningTime(std::span<const Timeline> timelines, std::vector<std::size_t> indices,
                                       const std::function<std::shared_ptr<const Module>(std::size_t)>& readCosted,
                                       const std::stop_token& stop) {
  const StoredProfile* stored = indices.size() > 1 ? latestProfileOf(timelines) : nullptr;
  // A profile's own timelines come in this order.
  if (stored == nullptr || timelines.front().steps.back().costFiles.program) return indices;
  const absl::StatusOr<const StoredProfile::Contents*> contents = stored->read(stop);
  if (!contents.ok()) return indices;

  absl::flat_hash_map<std::string, std::size_t> places;
  for (const ProfiledProgram& program : (*contents)->profile->programs) {
    if (program.timing.runs > 0) places.try_emplace(hlo::shownModuleName(program.name), places.size());
  }
  std::ranges::stable_sort(indices, {}, [&](std::size_t index) {
    const auto place = places.find(timelines[index].stem);
    return place == places.end() ? places.size() : place->second;
  });

  const auto isNamesake = [&](std::size_t index) { return timelines[index].stem == timelines[indices.front()].stem; };
  if (std::ranges::count_if(indices, isNamesake) == 1) return indices;
  std::vector<std::int64_t> times;
  times.reserve(indices.size());
  for (const std::size_t index : indices)
    times.push_back(isNamesake(index) ? runningTimeOf(timelines[index], readCosted(index), stop) : 0);
  const auto longest = indices.begin() + (std::ranges::max_element(times) - times.begin());
  std::rotate(indices.begin(), longest, longest + 1);
  return indices;
}

void sortByRunningTime(std::vector<Timeline>& timelines, const std::stop_token& stop) {
  sortAs(timelines, timelines, stop);
}

void sortByRunningTime(std::vector<TimelinePair>& pairs, const std::stop_token& stop) {
  std::vector<Timeline> timelines;
  timelines.reserve(pairs.size());
  for (const TimelinePair& pair : pairs) timelines.push_back(pair.timelines[kBefore]);
  sortAs(timelines, pairs, stop);
}

}  // namespace opdiff
