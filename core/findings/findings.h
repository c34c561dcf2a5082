// What a change costs, and why: each metric's change, shared out among its causes.
//
//   OPDIFF_ASSIGN_OR_RETURN(const CostComparison comparison, compareCosts({before, after}));
//   for (const Finding& finding : comparison.findings) print(finding.text());
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/cost/metric.h"
#include "core/diff/diff.h"
#include "core/dump/program_costs.h"
#include "core/graph/side.h"

namespace opdiff {

enum class Cause : std::uint8_t { kEdit, kDonation, kCompiler, kUnattributed };

// As JSON spells it.
std::string_view nameOf(Cause cause);

// A part of the program where a cause shows.
struct Landing {
  // A scope or a function, or else a line: "attn", "model.py:12".
  std::string place;
  // The line in it that changed the most. May be empty.
  std::string location;
  std::int64_t delta = 0;
};

// Whether it is at least a twentieth of the finding's change.
inline bool isWorthTelling(const Landing& landing, std::int64_t whole) {
  return std::abs(landing.delta) >= std::abs(whole) / 20;
}

struct Finding {
  Metric metric = Metric::kMemory;
  std::int64_t delta = 0;
  Cause cause = Cause::kUnattributed;
  // "remat removed"
  std::string title;
  // The edited line, on the side after: "/src/model.py:48". Empty if there is none.
  std::string location;
  // The line that calls it, where the edit may be of an argument there. Mostly empty.
  std::string caller;
  std::string scope;

  // What the compiler made of it: "18 more all-gather a step", "a fusion split in 2". Mostly empty.
  std::string symptom;
  // The largest first.
  std::vector<Landing> landings;
  // In the modules that were costed, the heaviest first: the nodes where it lands.
  Sided<std::vector<NodeId>> nodes;

  // It harms, and no figure shows by how much: an overlap that was lost, or a donation where memory is unknown.
  bool isUnmeasuredLoss = false;

  // Both are printable: "remat removed at model.py:48",
  std::string causeText() const;
  // and "remat removed at model.py:48; lands in attn (51.0 MiB), mlp (19.5 MiB)".
  std::string text() const;
};

struct MetricChange {
  Metric metric = Metric::kMemory;
  Sided<Figure> figures;
  // False if they are of different kinds, as an estimate and an exact figure are, or are lower bounds that leave out
  // different kinds of op, or if only one is for a single device. They then have no findings.
  bool isComparable = true;
  // What they leave out is of the same kinds, but has other shapes or runs. So the change is only that of the rest.
  bool isPartial = false;
  // A change in time that lies within the spread, or between two runs of one program. It has no findings.
  bool isNoise = false;
  // For time: both sides ran one optimised program.
  bool isOfSameCode = false;
  // The part of a change in time that is noise. It is the unattributed finding, if there are others.
  std::int64_t noise = 0;

  std::int64_t delta() const { return figures[kAfter].amount - figures[kBefore].amount; }
  // Without the noise, as a share of the figure before. Infinite if that is 0.
  double growth() const;
  // Whether the two figures alone would mislead.
  bool isMuchNoise() const { return std::abs(noise) > std::abs(delta() - noise) / 20; }
  // "4.3 times", "−12%". Empty if there is no change, or was nothing before.
  std::string growthText() const;
  // "needs 4.3 times the memory". Only for a CostComparison's leading change.
  std::string claimText() const;
};

struct CostComparison {
  Sided<CostedProgram> programs;
  // For the metrics that both sides give.
  std::vector<MetricChange> changes;
  // By metric, and then by weight. Those of a metric add up to its change.
  std::vector<Finding> findings;

  // Which of the costed modules a compiler has been at. If only one, what reads as an edit is mostly its work.
  Sided<bool> isOptimised{};

  bool areOfOneStage() const { return isOptimised[kBefore] == isOptimised[kAfter]; }
  // Null unless both sides give it.
  const MetricChange* find(Metric metric) const;
  // The one that the headline tells, unless it is a gain and there is an unmeasured loss: the worst loss, or else the
  // best gain. Null if nothing changed.
  const MetricChange* leadingChange() const;
  // Printable: "jit_train_step needs 4.3 times the memory: 22.2 → 95.5 MiB". Empty if no metric can be compared.
  std::string headline() const;
};

// Printable: "jit_train_step needs 22.2 MiB, does 1.94 G FLOPs and takes 3.2 ms".
std::string headlineOf(const CostedProgram& program);

// `diff`, if it is given, is that of the two costed modules, and serves where a side has no written one.
absl::StatusOr<CostComparison> compareCosts(Sided<CostedProgram> programs, const Diff* diff = nullptr,
                                            const std::stop_token& stop = {});

// Quicker, for a diff's report: it may have only the findings that go with the headline, and those of lost donations
// and overlaps. `diff` is that of the costed modules.
CostComparison compareCostsBriefly(const Sided<CostedProgram>& programs, const Diff& diff);
// By what the two graphs alone say. It points into the diff.
CostComparison compareCostsBriefly(const Diff& diff);

}  // namespace opdiff
