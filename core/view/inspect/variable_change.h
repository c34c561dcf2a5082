// How the variable that a parameter stands for has changed, for its box and for the inspector.
#pragma once

#include <optional>
#include <string>

#include "core/view/viewed_modules.h"

namespace opdiff {

struct VariableChange {
  NodeRef variable;
  // "weight" if its elements changed, else "variable".
  std::string kind;
  // "3 of 216 elements changed, by up to 0.31", or "changed in shape, value". It quotes nothing of the variable.
  std::string text;
  // "3 changed", "1 new NaN"
  std::string shortText;
};

// Also for the reads and reshapes after the parameter, which its chip takes in. Nothing if the variable is the same.
std::optional<VariableChange> variableChangeAt(const ViewedModules& viewed, NodeRef ref);

}  // namespace opdiff
