// The attributes of a function, of its arguments and results, and of the module that it heads.
#pragma once

#include <string>
#include <vector>

#include "core/translate/op_translation.h"

namespace opdiff::translate {

Meshes meshesOf(const Graph& entry);

class FunctionAttributes {
 public:
  FunctionAttributes(const Context& context, GraphId function);

  // Takes what HLO says of an argument elsewhere than on its parameter.
  void takeArgument(OpTranslation& argument);
  // The draft's block in hand is the function's, and has its results.
  void finish() &&;

 private:
  void finishResults(Block& block);
  hlo::ModuleHeader takeHeader(Block& block);

  const Context& context_;
  GraphId function_;
  bool isEntry_;
  bool returnsTuple_;
  Fields fields_;
  // By result.
  std::vector<Fields> results_;
  std::vector<std::string> aliases_;
  std::vector<std::string> donors_;
};

}  // namespace opdiff::translate
