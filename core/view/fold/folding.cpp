#include "core/view/fold/folding.h"

#include <algorithm>
#include <map>
#include <queue>
#include <ranges>
#include <set>

#include "core/view/fold/repeats.h"
#include "core/view/fold/scope_runs.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostUnitsUnfolded = 30;
// Repeats that make up less than one part in this many are not worth a box.
constexpr std::size_t kSmallestShareOfRepeats = 40;

Piece joined(std::span<const Piece> pieces) {
  Piece whole{.repeats = pieces.size() == 1 ? pieces[0].repeats : 1};
  for (const Piece& piece : pieces) whole.units.insert(whole.units.end(), piece.units.begin(), piece.units.end());
  return whole;
}

// Equal for blocks with the same ops and the same changes.
Hash signatureOf(const Outline& outline, const Piece& piece) {
  Hash sum = 0;
  for (const UnitId unit : piece.units) {
    sum += mixHash(outline.graph.node(unit).op.hash(), static_cast<Hash>(outline.graph.unit(unit).status));
  }
  return sum;
}

// Where a single stretch of repeats is all there is, its blocks in at most `most` groups.
std::vector<Piece> cutIntoBlocks(std::span<const Piece> runs, const Stretch& stretch, std::size_t most) {
  const std::size_t groups = std::min(most, stretch.repeats);
  std::vector<Piece> pieces;
  for (std::size_t group = 0; group < groups; ++group) {
    const std::size_t first = group * stretch.repeats / groups;
    const std::size_t count = (group + 1) * stretch.repeats / groups - first;
    pieces.push_back(joined(runs.subspan(first * stretch.period, count * stretch.period)));
    pieces.back().repeats = static_cast<int>(count);
  }
  return pieces;
}

// Joins each stretch in which one run, or one sequence of runs, repeats.
std::vector<Piece> joinRepeats(const Outline& outline, std::span<const Piece> runs, std::size_t most) {
  std::vector<Hash> signatures;
  signatures.reserve(runs.size());
  for (const Piece& run : runs) signatures.push_back(signatureOf(outline, run));
  std::vector<Piece> pieces;
  std::size_t done = 0;
  for (const Stretch& stretch : findRepeats(signatures, runs.size() / kSmallestShareOfRepeats)) {
    if (stretch.end() - stretch.start == runs.size()) return cutIntoBlocks(runs, stretch, most);
    std::ranges::copy(runs.subspan(done, stretch.start - done), std::back_inserter(pieces));
    pieces.push_back(joined(runs.subspan(stretch.start, stretch.end() - stretch.start)));
    pieces.back().repeats = static_cast<int>(stretch.repeats);
    done = stretch.end();
  }
  std::ranges::copy(runs.subspan(done), std::back_inserter(pieces));
  return pieces;
}

// Joins neighbours, smallest first and repeats last, until at most `most` pieces are left.
std::vector<Piece> joinNeighbours(std::span<const Piece> pieces, std::size_t most) {
  // A stretch is known by the index at which it starts; `before[i]` counts the units ahead of piece i.
  std::vector<std::size_t> before{0};
  std::set<std::size_t> starts{0};
  for (const Piece& piece : pieces) {
    starts.insert(before.size());
    before.push_back(before.back() + piece.units.size());
  }
  const auto sizeWithout = [&](std::size_t cut) {
    const auto at = starts.find(cut);
    const bool bordersRepeats = pieces[cut - 1].repeats > 1 || pieces[cut].repeats > 1;
    return before[*std::next(at)] - before[*std::prev(at)] + (bordersRepeats ? before.back() : 0);
  };
  using Cut = std::pair<std::size_t, std::size_t>;
  std::priority_queue<Cut, std::vector<Cut>, std::greater<>> cuts;
  for (std::size_t cut = 1; cut < pieces.size(); ++cut) cuts.emplace(sizeWithout(cut), cut);
  while (starts.size() > most + 1) {
    const auto [size, cut] = cuts.top();
    cuts.pop();
    if (size == sizeWithout(cut)) {
      starts.erase(cut);
    } else {
      cuts.emplace(sizeWithout(cut), cut);
    }
  }
  std::vector<Piece> result;
  for (auto at = starts.begin(); std::next(at) != starts.end(); ++at) {
    result.push_back(joined(pieces.subspan(*at, *std::next(at) - *at)));
  }
  return result;
}

std::vector<Piece> oneByOne(std::span<const UnitId> units) {
  std::vector<Piece> pieces;
  pieces.reserve(units.size());
  for (const UnitId unit : units) pieces.push_back({{unit}});
  return pieces;
}

// Gives each unit outside the spotlight a depth, such that no lit unit lies on a path between two of one depth.
std::vector<std::uint32_t> depthsAround(const Outline& outline, const std::vector<bool>& spotlight) {
  std::vector<std::uint32_t> depth(outline.graph.size());
  for (const UnitId unit : outline.order) {
    for (const Arc& arc : outline.graph.inputs(unit)) {
      if (outline.isForward(arc)) depth[unit] = std::max(depth[unit], depth[arc.from] + (spotlight[arc.from] ? 1 : 0));
    }
  }
  // What feeds no lit unit joins its users: a layer's weights belong with the layer, not at the top.
  for (const UnitId unit : outline.order | std::views::reverse) {
    std::uint32_t ofUsers = kNone;
    for (const Arc& arc : outline.graph.outputs(unit)) {
      if (outline.isForward(arc)) ofUsers = std::min(ofUsers, spotlight[arc.to] ? depth[unit] : depth[arc.to]);
    }
    depth[unit] = ofUsers;
  }
  return depth;
}

}  // namespace

std::vector<Piece> foldAround(const Outline& outline, const std::vector<bool>& spotlight) {
  const std::vector<std::uint32_t> depth = depthsAround(outline, spotlight);
  std::map<std::uint32_t, Piece> byDepth;
  for (const UnitId unit : outline.order) {
    if (!spotlight[unit]) byDepth[depth[unit]].units.push_back(unit);
  }
  std::vector<Piece> pieces;
  pieces.reserve(byDepth.size());
  for (auto& entry : byDepth) pieces.push_back(std::move(entry.second));
  return pieces;
}

std::vector<Piece> unfold(const Outline& outline, const Piece& piece, std::size_t mostPieces) {
  const std::size_t size = piece.units.size();
  if (size <= kMostUnitsUnfolded) return oneByOne(piece.units);
  std::vector<Piece> runs;
  for (Run& run : runsByScope(outline, groupByScope(outline, piece.units))) runs.push_back({std::move(run)});
  if (runs.size() == 1) {
    runs = oneByOne(inFileOrder(outline, piece.units));
    mostPieces = std::min(mostPieces, size / kMostUnitsUnfolded + 2);
  }
  std::vector<Piece> pieces = joinNeighbours(joinRepeats(outline, runs, mostPieces), mostPieces);
  for (Piece& part : pieces) std::ranges::sort(part.units, {}, [&](UnitId unit) { return outline.place[unit]; });
  return pieces;
}

}  // namespace opdiff
