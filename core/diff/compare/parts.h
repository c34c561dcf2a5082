// All that a Diff is made of.
#pragma once

#include <future>
#include <mutex>
#include <optional>

#include "core/base/lazy.h"
#include "core/diff/compare/comparison.h"
#include "core/diff/quantisation.h"

namespace opdiff {

class SamenessProof;

struct SamenessClaim {
  Computes computes = Computes::kUnknown;
  Forms forms;
  std::string obstacle;
};

struct Diff::Parts {
  Parts(Sided<std::shared_ptr<const Module>> compared, DiffOptions given, Matching pairs, Comparison found);

  Sided<std::shared_ptr<const Module>> modules;
  DiffOptions options;
  Matching matching;
  Comparison comparison;
  Summary summary;
  Sided<std::vector<std::int64_t>> changesByGraph;
  mutable Sided<Lazy<std::vector<std::int64_t>>> changesInside;
  mutable Lazy<std::optional<QuantisationStory>> story;

  // These are set if form was ignored. The changes then point into `normal`.
  std::optional<std::vector<Rewrite>> rewrites;
  std::shared_ptr<const Diff> normal;

  // It may not have been started. It comes after the modules, so that it ends before they go.
  std::shared_future<std::shared_ptr<const SamenessProof>> proof;
  // A claim that is there before the flag is set has yet to be checked for what the comparison could not see.
  mutable std::once_flag isClaimed;
  mutable std::optional<SamenessClaim> claim;
};

}  // namespace opdiff
