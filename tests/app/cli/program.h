// Runs the built program, as a shell would.
#pragma once

#include <string>

#include "tests/support/files.h"

namespace opdiff::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string errors;
};

// In `folder`, whose path reads "HERE" in the outcome, and with no variables but PATH and `variables`.
Outcome opdiffIn(const ScratchFolder& folder, const std::string& arguments, const std::string& variables = "");

}  // namespace opdiff::test
