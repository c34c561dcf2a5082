#include "core/write/dump_report.h"

#include <algorithm>

namespace opdiff {

std::vector<Withheld> RunsReport::withheld() const {
  std::vector<Withheld> all = unread;
  for (const PairReport& pair : pairs) {
    for (const Withheld& each : pair.withheld) tally(each, all);
  }
  return all;
}

Verdict RunsReport::verdictOf(const PairReport& pair) const {
  if (pair.divergence || !pair.options.changes.empty()) return Verdict::kDifferent;
  if (requiresConstants && !pair.withheld.empty()) return Verdict::kInconclusive;
  if (pair.options.ignoresSome) return Verdict::kEquivalent;
  const auto isIdentical = [&](const RowComparison& row) {
    return pair.pair.rows[row.row].isShared() && row.stat && row.stat->verdict == Verdict::kIdentical;
  };
  return std::ranges::all_of(pair.rows, isIdentical) ? Verdict::kIdentical : Verdict::kEquivalent;
}

Verdict RunsReport::verdict() const {
  const auto anyPairIs = [this](Verdict verdict) {
    return std::ranges::any_of(pairs, [&](const PairReport& pair) { return verdictOf(pair) == verdict; });
  };
  if (!unpaired[kBefore].empty() || !unpaired[kAfter].empty() || anyPairIs(Verdict::kDifferent))
    return Verdict::kDifferent;
  if (requiresConstants && !withheld().empty()) return Verdict::kInconclusive;
  return anyPairIs(Verdict::kEquivalent) ? Verdict::kEquivalent : Verdict::kIdentical;
}

}  // namespace opdiff
