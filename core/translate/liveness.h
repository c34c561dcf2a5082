// Which parts of a draft reach HLO, and what its regions take from outside.
#pragma once

#include <vector>

#include "core/translate/draft.h"

namespace opdiff::translate {

struct Liveness {
  // By value, and by block. Every function is live.
  std::vector<bool> values;
  std::vector<bool> blocks;
  // By block, in the order of first use, without those that are copied. A loop's two blocks have the same.
  std::vector<std::vector<Value>> captures;
};

// Whether each computation that uses it gets its own copy.
inline bool isCopied(const Instruction& instruction) {
  return instruction.op == "constant" && instruction.annotations.verbatim.empty();
}

// `module` is the one that was drafted.
Liveness livenessOf(const Module& module, const Draft& draft);

}  // namespace opdiff::translate
