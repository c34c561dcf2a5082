#include "tests/app/cli/program.h"

#include <absl/strings/str_replace.h>
#include <sys/wait.h>

#include <cstdlib>

namespace opdiff::test {

Outcome opdiffIn(const ScratchFolder& folder, const std::string& arguments, const std::string& variables) {
  const std::string here = std::filesystem::canonical(folder.path());
  const std::string line = "cd '" + here + "' && env -i PATH=\"$PATH\" TMPDIR=. " + variables +
                           " '" OPDIFF_PROGRAM "' " + arguments + " >.out 2>.errors";
  const int status = std::system(line.c_str());
  const auto textOf = [&](const char* name) {
    return absl::StrReplaceAll(contentsOf(folder.path() / name), {{here, "HERE"}});
  };
  return {WEXITSTATUS(status), textOf(".out"), textOf(".errors")};
}

}  // namespace opdiff::test
