// The types that a MetaGraph states beside its graph: of a signature's tensors, which a server checks requests against,
// and of the variables that Python's loader makes. They say something only where their nodes do not say the same.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/graph/module_builder.h"
#include "core/read/tensorflow/model_outline.h"

namespace opdiff::tf {

class DeclaredTypes {
 public:
  DeclaredTypes(const Module& module, const ModelOutline& outline);

  // Gives those nodes `signature_type` or `loaded_as`. The builder must go on with the same module.
  void addTo(ModuleBuilder& builder) const;

 private:
  struct Statement {
    NodeId node = kNone;
    std::string_view key;
    std::string text;
    // Otherwise it only says more than its node, and is compared where both sides do.
    bool contradicts = false;
  };

  void findInSignatures(const Module& module, const ModelOutline& outline);
  void findInVariables(const Module& module, const ModelOutline& outline);

  std::vector<Statement> statements_;
};

}  // namespace opdiff::tf
