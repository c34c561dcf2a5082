// Which timeline of one run goes with which of the other, and which step with which.
#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include "core/base/hash.h"
#include "core/base/status.h"
#include "core/dump/runs/likeness.h"
#include "core/dump/runs/runs.h"
#include "core/dump/step_reader.h"
#include "core/dump/step_walk.h"

namespace opdiff {
namespace {

// Small modules have most in common by chance, so those of different names must be all but equal.
constexpr double kLeastLikenessWithoutName = 0.9;

using Indices = Sided<std::vector<std::size_t>>;

// Pairs timelines of `group`, which have no partners yet.
absl::Status pairGroup(const Sided<std::span<const Timeline>>& timelines, const TimelineReader& read,
                       const Indices& group, double leastLikeness, Indices& partners, const std::stop_token& stop) {
  const auto join = [&](std::size_t before, std::size_t after) {
    partners[kBefore][before] = after;
    partners[kAfter][after] = before;
  };
  if (group[kBefore].empty() || group[kAfter].empty()) return absl::OkStatus();
  if (leastLikeness == 0 && group[kBefore].size() == 1 && group[kAfter].size() == 1) {
    join(group[kBefore].front(), group[kAfter].front());
    return absl::OkStatus();
  }
  Sided<std::vector<Likened>> modules;
  for (const Side side : kSides) {
    modules[side].resize(group[side].size());
    const auto count = [&](std::size_t i, const std::stop_token& ending) -> absl::StatusOr<Delivery> {
      const std::filesystem::path id = timelines[side][group[side][i]].id;
      modules[side][i] = {censusOf(read(side, group[side][i], ending)), hashBytes(id.parent_path().native())};
      return [] { return true; };
    };
    OPDIFF_RETURN_IF_ERROR(runInOrder(group[side].size(), Backlog::kAny, count, stop));
  }
  OPDIFF_ASSIGN_OR_RETURN(const auto pairs, pairByLikeness(modules, leastLikeness, stop));
  for (const auto& [before, after] : pairs) join(group[kBefore][before], group[kAfter][after]);
  return absl::OkStatus();
}

std::vector<Hash> passKeys(const Timeline& timeline) {
  std::vector<Hash> keys;
  keys.reserve(timeline.steps.size());
  for (const Step& step : timeline.steps) {
    // JAX's input has a phase only where it stands alone.
    keys.push_back(
        hashBytes(step.pass == kInputPass ? step.pass : step.pipeline + "\n" + step.pass + "\n" + step.phase));
  }
  return keys;
}

// A longest common subsequence, since passes repeat too often to anchor on unique ones. Of equal choices it takes the
// earliest, so a further turn of a loop of passes comes last.
std::vector<Sided<bool>> alignKeys(const std::vector<Hash>& a, const std::vector<Hash>& b) {
  const auto start = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const std::size_t width = b.size() - start;
  std::vector<bool> skipsA((a.size() - start) * width);
  std::vector<std::uint32_t> row(width + 1);
  std::vector<std::uint32_t> below(width + 1);
  for (std::size_t i = a.size(); i-- > start;) {
    std::swap(row, below);
    for (std::size_t j = width; j-- > 0;) {
      skipsA[(i - start) * width + j] = below[j] >= row[j + 1];
      row[j] = a[i] == b[start + j] ? below[j + 1] + 1 : std::max(below[j], row[j + 1]);
    }
  }

  // Files with no name in common line up by position.
  const bool byPosition = start == 0 && row.front() == 0;
  std::vector<Sided<bool>> moves;
  for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
    Sided<bool> move{i < a.size(), j < b.size()};
    if (move[kBefore] && move[kAfter] && a[i] != b[j] && !byPosition) {
      move[skipsA[(i - start) * width + j - start] ? kAfter : kBefore] = false;
    }
    moves.push_back(move);
    i += move[kBefore] ? 1 : 0;
    j += move[kAfter] ? 1 : 0;
  }
  return moves;
}

TimelinePair aligned(const Timeline& before, const Timeline& after) {
  TimelinePair pair{{before, after}};
  Sided<std::size_t> steps{kNoStep, kNoStep};
  for (const Sided<bool> has : alignKeys(passKeys(before), passKeys(after))) {
    for (const Side side : kSides) {
      if (has[side]) steps[side] = steps[side] == kNoStep ? 0 : steps[side] + 1;
    }
    pair.rows.push_back({steps, has});
  }
  return pair;
}

}  // namespace

std::size_t tellingStepOf(const Timeline& timeline) {
  return timeline.steps.front().pass == kInputPass && timeline.steps.back().pass != kInputPass ? 1 : 0;
}

absl::StatusOr<Indices> findPartners(const Sided<std::span<const Timeline>>& timelines, const TimelineReader& read,
                                     const std::stop_token& stop) {
  Indices partners;
  std::map<std::string_view, Indices> byStem;
  for (const Side side : kSides) {
    partners[side].resize(timelines[side].size(), kNoStep);
    for (std::size_t i = 0; i < partners[side].size(); ++i) byStem[timelines[side][i].stem][side].push_back(i);
  }
  for (const auto& [stem, group] : byStem) OPDIFF_RETURN_IF_ERROR(pairGroup(timelines, read, group, 0, partners, stop));

  Indices rest;
  for (const Side side : kSides) {
    for (std::size_t i = 0; i < partners[side].size(); ++i) {
      if (partners[side][i] == kNoStep) rest[side].push_back(i);
    }
  }
  // Two dumps of one module each are meant to be compared.
  const bool areAlone = partners[kBefore].size() == 1 && partners[kAfter].size() == 1;
  OPDIFF_RETURN_IF_ERROR(pairGroup(timelines, read, rest, areAlone ? 0 : kLeastLikenessWithoutName, partners, stop));
  return partners;
}

std::vector<Withheld> unreadParts(const Dump& before, const Dump& after) {
  std::vector<Withheld> unread;
  for (const Side side : kSides) {
    for (const std::string& warning : (side == kBefore ? before : after).warnings) {
      tally({{"file", unread.size() < kMostCauses ? warning : kFurtherCauses}, 1, oriented(side, true, false)}, unread);
    }
  }
  return unread;
}

absl::StatusOr<RunPairing> pairRuns(const Dump& before, const Dump& after, const std::stop_token& stop) {
  const Sided<std::span<const Timeline>> timelines{before.timelines, after.timelines};
  const auto read = [&](Side side, std::size_t index, const std::stop_token& ending) {
    const Timeline& timeline = timelines[side][index];
    return readStep(timeline.steps[tellingStepOf(timeline)], ending).value_or(nullptr);
  };
  OPDIFF_ASSIGN_OR_RETURN(const Indices partners, findPartners(timelines, read, stop));
  RunPairing pairing{.unread = unreadParts(before, after)};
  for (std::size_t i = 0; i < before.timelines.size(); ++i) {
    if (partners[kBefore][i] == kNoStep) {
      pairing.unpaired[kBefore].push_back(before.timelines[i]);
    } else {
      pairing.pairs.push_back(aligned(before.timelines[i], after.timelines[partners[kBefore][i]]));
    }
  }
  for (std::size_t i = 0; i < after.timelines.size(); ++i) {
    if (partners[kAfter][i] == kNoStep) pairing.unpaired[kAfter].push_back(after.timelines[i]);
  }
  return pairing;
}

}  // namespace opdiff
