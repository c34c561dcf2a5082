#include "core/view/folding.h"

#include <algorithm>
#include <map>
#include <queue>
#include <ranges>
#include <set>

#include "core/view/scopes.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostUnitsUnfolded = 30;
constexpr std::size_t kLongestPeriod = 32;

// Orders a piece's units so that arcs point forwards and each scope stays together as far as they allow.
class ScopeWalk {
 public:
  ScopeWalk(const Outline& outline, const std::vector<ScopeGroup>& groups)
      : outline_(outline),
        groupOf_(outline.graph.size(), kNone),
        waitingFor_(outline.graph.size()),
        groups_(groups.size()) {
    for (std::uint32_t group = 0; group < groups.size(); ++group) {
      for (const UnitId unit : groups[group].units) groupOf_[unit] = group;
    }
    for (const ScopeGroup& group : groups) {
      for (const UnitId unit : group.units) countInputs(unit);
    }
    for (const ScopeGroup& group : groups) {
      for (const UnitId unit : group.units) {
        if (waitingFor_[unit] == 0) markReady(unit);
      }
    }
  }

  // Each run holds units of one scope.
  std::vector<Piece> runs() && {
    std::vector<Piece> runs;
    while (!queue_.empty()) {
      const std::uint32_t group = std::get<2>(queue_.top());
      queue_.pop();
      Piece run;
      for (std::vector<UnitId>& ready = groups_[group].ready; !ready.empty();) {
        run.units.push_back(ready.back());
        ready.pop_back();
        release(run.units.back());
      }
      if (!run.units.empty()) runs.push_back(std::move(run));
    }
    return runs;
  }

 private:
  struct Group {
    std::vector<UnitId> ready;
    std::size_t arcsFromOthers = 0;
  };

  bool isInside(const Arc& arc) const {
    return outline_.isForward(arc) && groupOf_[arc.from] != kNone && groupOf_[arc.to] != kNone;
  }

  void countInputs(UnitId unit) {
    for (const Arc& arc : outline_.graph.inputs(unit)) {
      if (!isInside(arc)) continue;
      ++waitingFor_[unit];
      if (groupOf_[arc.from] != groupOf_[unit]) ++groups_[groupOf_[unit]].arcsFromOthers;
    }
  }

  // A scope that can be finished in one run goes before one that would have to wait halfway.
  void offer(UnitId unit) {
    queue_.emplace(groups_[groupOf_[unit]].arcsFromOthers > 0, outline_.place[unit], groupOf_[unit]);
  }

  void markReady(UnitId unit) {
    groups_[groupOf_[unit]].ready.push_back(unit);
    offer(unit);
  }

  void release(UnitId unit) {
    for (const Arc& arc : outline_.graph.outputs(unit)) {
      if (!isInside(arc)) continue;
      if (groupOf_[arc.to] != groupOf_[unit] && --groups_[groupOf_[arc.to]].arcsFromOthers == 0) offer(arc.to);
      if (--waitingFor_[arc.to] == 0) markReady(arc.to);
    }
  }

  using Offer = std::tuple<bool, std::uint32_t, std::uint32_t>;

  const Outline& outline_;
  std::vector<std::uint32_t> groupOf_;
  std::vector<std::uint32_t> waitingFor_;
  std::vector<Group> groups_;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> queue_;
};

Piece joined(std::span<const Piece> pieces, int repeats) {
  Piece whole{.repeats = pieces.size() == 1 ? pieces[0].repeats : repeats};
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

// Joins each stretch in which one run, or one sequence of runs, repeats.
std::vector<Piece> joinRepeats(const Outline& outline, std::span<const Piece> runs) {
  std::vector<Hash> signatures;
  for (const Piece& run : runs) signatures.push_back(signatureOf(outline, run));
  std::vector<Piece> pieces;
  for (std::size_t start = 0; start < runs.size();) {
    std::size_t length = 1;
    std::size_t repeats = 1;
    for (std::size_t period = 1; period <= kLongestPeriod && start + 2 * period <= runs.size(); ++period) {
      std::size_t end = start + period;
      while (end < runs.size() && signatures[end] == signatures[end - period]) ++end;
      const std::size_t whole = (end - start) / period;
      if (whole > 1 && whole * period > length) std::tie(length, repeats) = std::pair(whole * period, whole);
    }
    pieces.push_back(joined(runs.subspan(start, length), static_cast<int>(repeats)));
    start += length;
  }
  return pieces;
}

// Joins neighbours, smallest first, until at most `most` pieces are left.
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
    return before[*std::next(at)] - before[*std::prev(at)];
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
    result.push_back(joined(pieces.subspan(*at, *std::next(at) - *at), 1));
  }
  return result;
}

std::vector<Piece> cutEvenly(const Piece& piece, std::size_t count) {
  std::vector<Piece> pieces(count);
  for (std::size_t i = 0; i < piece.units.size(); ++i) {
    pieces[i * count / piece.units.size()].units.push_back(piece.units[i]);
  }
  return pieces;
}

}  // namespace

std::vector<Piece> foldAround(const Outline& outline, const std::vector<bool>& spotlight) {
  // Units with the same number of lit units on their longest path from the top cannot have one between them.
  std::vector<std::uint32_t> depth(outline.graph.size());
  for (const UnitId unit : outline.order) {
    for (const Arc& arc : outline.graph.inputs(unit)) {
      if (outline.isForward(arc)) depth[unit] = std::max(depth[unit], depth[arc.from] + (spotlight[arc.from] ? 1 : 0));
    }
  }
  std::vector<bool> leadsToLight = spotlight;
  for (const UnitId unit : outline.order | std::views::reverse) {
    for (const Arc& arc : outline.graph.outputs(unit)) {
      if (outline.isForward(arc) && leadsToLight[arc.to]) leadsToLight[unit] = true;
    }
  }
  std::map<std::uint32_t, Piece> byDepth;
  for (const UnitId unit : outline.order) {
    if (!spotlight[unit]) byDepth[leadsToLight[unit] ? depth[unit] : kNone].units.push_back(unit);
  }
  std::vector<Piece> pieces;
  pieces.reserve(byDepth.size());
  for (auto& entry : byDepth) pieces.push_back(std::move(entry.second));
  return pieces;
}

std::vector<Piece> unfold(const Outline& outline, const Piece& piece, std::size_t mostPieces) {
  const std::size_t size = piece.units.size();
  if (size <= kMostUnitsUnfolded) return cutEvenly(piece, size);
  const std::vector<Piece> runs = ScopeWalk(outline, groupByScope(outline, piece.units)).runs();
  if (runs.size() == 1) return cutEvenly(piece, std::min(size / kMostUnitsUnfolded + 1, mostPieces));

  const std::vector<Piece> blocks = joinRepeats(outline, runs);
  // A piece that is nothing but repeats opens into them.
  const bool isAllRepeats = blocks.size() == 1;
  std::vector<Piece> pieces = isAllRepeats ? joinNeighbours(runs, mostPieces) : joinNeighbours(blocks, mostPieces);
  for (Piece& part : pieces) std::ranges::sort(part.units, {}, [&](UnitId unit) { return outline.place[unit]; });
  return pieces;
}

}  // namespace opdiff
