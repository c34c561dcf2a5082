// Tells the modules of one file apart. A lone module's name is noise; among several, it is how users find the one that
// they want, so two that trade bodies must be a change.
#pragma once

#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"

namespace opdiff::mlir {

// A module's top-level graph, and the names that it goes by.
struct ModuleNames {
  GraphId graph = kNone;
  std::string_view module;
  std::string_view entry;
  std::string_view pass;
};

// Gives each graph those of its names that tell it from the others, as attributes.
void tellModulesApart(std::vector<ModuleNames> modules, ModuleBuilder& builder);

}  // namespace opdiff::mlir
