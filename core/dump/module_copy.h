// Adds to a module what only the dump around its file tells.
#pragma once

#include <functional>
#include <memory>

#include "core/graph/module_builder.h"

namespace opdiff {

// Either may be empty.
struct ModuleEdit {
  // May rewrite an attribute that is withheld, for the reason that `gap` gives. `node` is kNone for a graph's.
  std::function<void(ModuleBuilder& builder, NodeId node, const Gap& gap, Attribute& attribute)> onWithheld;
  std::function<void(ModuleBuilder& builder)> atEnd;
};

// Every id stays.
std::shared_ptr<const Module> editedCopy(std::shared_ptr<const Module> original, const ModuleEdit& edit);

}  // namespace opdiff
