// Which of a dump's modules matters most, for the window, `export` and `cost` alike.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <vector>

#include "core/dump/runs/runs.h"
#include "core/graph/module.h"

namespace opdiff {

// The latest that goes with any of them, or null.
const StoredProfile* latestProfileOf(std::span<const Timeline> timelines);

// These indices of timelines, with those that ran the longest in that profile first. The others keep their order, and
// all do if there is no profile or it cannot be read. `readCosted` gives the module of a timeline's costed step, or
// null: only that tells which of a function's compilations has run.
std::vector<std::size_t> byRunningTime(std::span<const Timeline> timelines, std::vector<std::size_t> indices,
                                       const std::function<std::shared_ptr<const Module>(std::size_t)>& readCosted,
                                       const std::stop_token& stop = {});

// Puts one dump's timelines in that order.
void sortByRunningTime(std::vector<Timeline>& timelines, const std::stop_token& stop = {});
// The same by the run before. Runs are paired first, since namesakes that are alike pair in the order of their listing.
void sortByRunningTime(std::vector<TimelinePair>& pairs, const std::stop_token& stop = {});

}  // namespace opdiff
