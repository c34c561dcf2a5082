// Pairs the modules of two runs by what they hold, in time that grows with their number and not with its square.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <stop_token>
#include <vector>

#include "core/base/hash.h"
#include "core/graph/module.h"
#include "core/graph/side.h"

namespace opdiff {

// How often each op occurs, alone and with its types.
using Census = std::map<Hash, std::int64_t>;

// Empty for null.
Census censusOf(const std::shared_ptr<const Module>& module);

struct Likened {
  Census census;
  // Of equal modules, those with the same place pair first: a rank's with that rank's.
  Hash place = 0;
};

// The most alike first, and equals in their order. A pair shares at least the part `leastLikeness` of its ops; if that
// is 0, all of the shorter list are paired. Among many hundreds that have no equal, a module is tried only with those
// that share a rare op or type with it, and then with those near it in the lists.
absl::StatusOr<std::vector<Sided<std::size_t>>> pairByLikeness(const Sided<std::vector<Likened>>& modules,
                                                               double leastLikeness, const std::stop_token& stop);

}  // namespace opdiff
