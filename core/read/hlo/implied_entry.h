// XLA takes the last computation of a module without ENTRY for its entry. But so does a file look that is cut between
// two computations, and it must not pass for a smaller module. This tells the two apart.
#pragma once

#include <string_view>

#include "core/read/hlo/module_settings.h"

namespace opdiff::hlo {

struct LastComputation {
  std::string_view name;
  Signature signature;
  // Every other computation is called, and this one is not.
  bool isOnlyUncalled = false;
  // Whether it or another is written with its signature.
  bool hasWrittenSignatures = false;
};

// False if the file is more likely cut short.
bool isImpliedEntry(const LastComputation& last, const ModuleHeader& header);

}  // namespace opdiff::hlo
