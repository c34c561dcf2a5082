// opdiff info FILE
#pragma once

#include <string>

namespace opdiff {

struct InfoCommand {
  std::string file;
  bool json = false;
};

// Returns the exit status.
int run(const InfoCommand& command);

}  // namespace opdiff
