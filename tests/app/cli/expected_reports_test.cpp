// Each file in tests/expected is a shell transcript on real inputs: a line "$ opdiff ...", then what that prints. After
// a deliberate change, OPDIFF_UPDATE_EXPECTED=1 rewrites them, and git's diff shows what users will see.
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/app/cli/program.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string replayed(const std::string& transcript, const ScratchFolder& folder) {
  constexpr std::string_view kPrompt = "$ opdiff ";
  std::string printed;
  std::istringstream lines(transcript);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(kPrompt)) continue;
    const Outcome outcome = opdiffIn(folder, line.substr(kPrompt.size()));
    printed += printed.empty() ? "" : "\n";
    printed += line + '\n' + outcome.errors + outcome.out + "[exit " + std::to_string(outcome.status) + "]\n";
  }
  return printed;
}

TEST_CASE("real pairs give the reports that are on record") {
  const ScratchFolder folder;
  for (const std::filesystem::path inputs : {"resources/samples", "tests/data/pairs", "tests/data/tf/models"}) {
    std::filesystem::create_directory_symlink(sourcePath(inputs.string()), folder.path() / inputs.filename());
  }
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(sourcePath("tests/expected"))) {
    INFO(entry.path().filename());
    const std::string printed = replayed(contentsOf(entry.path()), folder);
    if (std::getenv("OPDIFF_UPDATE_EXPECTED") != nullptr) std::ofstream(entry.path()) << printed;
    CHECK(printed == contentsOf(entry.path()));
    ++count;
  }
  CHECK(count >= 12);
}

}  // namespace
}  // namespace opdiff::test
