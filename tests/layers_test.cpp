// Link rules alone do not stop <QtWidgets/QWidget> in render or "app/..." in core, so this reads the includes.
#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff {
namespace {

using Prefixes = std::vector<std::string>;

struct Layer {
  std::string folder;
  Prefixes mayInclude;  // besides itself and the libraries that no layer reserves
};

// The first folder that matches a file is its layer.
std::vector<Layer> layers() {
  return {
      {"core/base/", {}},
      {"core/graph/", {"core/base/"}},
      {"core/read/", {"core/base/", "core/graph/", "google/protobuf/"}},
      {"core/cost/", {"core/base/", "core/graph/", "core/read/"}},
      {"core/diff/", {"core/base/", "core/graph/", "core/cost/"}},
      {"core/view/", {"core/base/", "core/graph/", "core/cost/", "core/diff/"}},
      {"core/translate/", {"core/base/", "core/graph/", "core/read/"}},
      {"core/dump/", {"core/base/", "core/graph/", "core/read/", "core/translate/", "core/cost/", "core/diff/"}},
      {"core/findings/", {"core/base/", "core/graph/", "core/translate/", "core/cost/", "core/diff/", "core/dump/"}},
      {"core/write/", {"core/", "google/protobuf/"}},
      {"core/summary/", {"core/"}},
      {"render/layout/worker/", {"render/layout/", "core/base/", "graphviz/"}},
      {"render/layout/", {"core/base/"}},
      {"render/", {"core/", "QtCore/", "QtGui/"}},
      {"app/cli/", {"core/"}},
      {"app/state/", {"app/cli/picture_commands.h", "core/", "render/", "QtCore/", "QtDBus/", "QtGui/"}},
      {"app/", {"core/", "render/", "Qt"}},
  };
}

bool startsWithAny(const std::string& text, const Prefixes& prefixes) {
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) { return text.starts_with(prefix); });
}

bool isPrivateToDiff(const std::string& file) {
  return startsWithAny(file, {"core/diff/form/", "core/diff/match/", "core/diff/compare/", "core/diff/rewrites/"});
}

bool isAllowed(const std::string& file, const std::string& included) {
  // A public header would hand a private one on to all that include it.
  if (isPrivateToDiff(included))
    return isPrivateToDiff(file) || (file.starts_with("core/diff/") && file.ends_with(".cpp"));
  if (startsWithAny(included, {"sys/", "linux/", "unistd.h", "fcntl.h", "poll.h", "sched.h", "spawn.h", "malloc.h"})) {
    // The last two are hints about memory, which compile to nothing where they are unknown.
    return startsWithAny(file, {"core/base/platform.cpp", "core/base/huge_pages.cpp", "app/cli/heap.cpp"});
  }
  // Qt's headers must name their module (<QtGui/QImage>), or they could not be told apart.
  const Prefixes reserved{"app/", "core/", "render/", "tests/", "..", "Q", "graphviz/", "gvc", "cgraph", "google/"};
  for (const Layer& layer : layers()) {
    if (!file.starts_with(layer.folder)) continue;
    return included.starts_with(layer.folder) || startsWithAny(included, layer.mayInclude) ||
           !startsWithAny(included, reserved);
  }
  return false;
}

std::vector<std::string> includesOf(const std::filesystem::path& file) {
  std::vector<std::string> includes;
  std::istringstream lines(test::contentsOf(file));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("#include")) continue;
    const std::size_t start = line.find_first_of("<\"") + 1;
    includes.push_back(line.substr(start, line.find_first_of(">\"", start) - start));
  }
  return includes;
}

// Each as "namespace Name".
std::vector<std::string> typesOf(const std::filesystem::path& file) {
  std::vector<std::string> types;
  std::string space;
  std::istringstream lines(test::contentsOf(file));
  for (std::string line; std::getline(lines, line);) {
    std::string keyword;
    std::string name;
    std::istringstream(line.starts_with("enum class") ? line.substr(5) : line) >> keyword >> name;
    if (line.starts_with("namespace")) space = name;
    const bool isType = keyword == "class" || keyword == "struct" || keyword == "enum";
    if (isType && line[0] != ' ' && line.find('{') != std::string::npos) types.push_back((space + " ").append(name));
  }
  return types;
}

TEST_CASE("the layer rules refuse includes that point the wrong way") {
  CHECK(isAllowed("render/scene/a.cpp", "QtGui/QPainter"));
  CHECK_FALSE(isAllowed("render/scene/a.cpp", "QtWidgets/QWidget"));
  CHECK_FALSE(isAllowed("render/scene/a.cpp", "QWidget"));
  CHECK_FALSE(isAllowed("render/scene/a.cpp", "graphviz/cgraph.h"));
  CHECK_FALSE(isAllowed("core/diff/a.cpp", "core/read/hlo/a.h"));
  CHECK_FALSE(isAllowed("core/view/a.cpp", "QtCore/QString"));
  CHECK_FALSE(isAllowed("core/unlisted/a.cpp", "vector"));
  CHECK_FALSE(isAllowed("app/cli/a.cpp", "unistd.h"));
}

TEST_CASE("only the differ includes its private headers") {
  CHECK(isAllowed("core/diff/diff.cpp", "core/diff/match/a.h"));
  CHECK(isAllowed("core/diff/compare/a.h", "core/diff/match/a.h"));
  CHECK(isAllowed("core/view/a.cpp", "core/diff/diff.h"));
  CHECK_FALSE(isAllowed("core/diff/diff.h", "core/diff/compare/a.h"));
  CHECK_FALSE(isAllowed("core/view/a.cpp", "core/diff/match/a.h"));
  CHECK_FALSE(isAllowed("app/ui/a.cpp", "core/diff/rewrites/a.h"));
}

// The linker takes one definition for both, without a word.
TEST_CASE("no two headers define a type of one name") {
  std::map<std::string, std::filesystem::path> headerOf;
  for (const char* top : {"app", "core", "render"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(test::sourcePath(top))) {
      if (entry.path().extension() != ".h") continue;
      for (const std::string& type : typesOf(entry.path())) {
        CHECK(headerOf.try_emplace(type, entry.path()).first->second == entry.path());
      }
    }
  }
  CHECK(headerOf.contains("opdiff Module"));
}

TEST_CASE("includes point from app to render to core, and within core towards graph") {
  const std::filesystem::path root = test::sourcePath("");
  int checked = 0;
  for (const char* top : {"app", "core", "render"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root / top)) {
      if (entry.path().extension() != ".h" && entry.path().extension() != ".cpp") continue;
      const std::string file = entry.path().lexically_relative(root).generic_string();
      for (const std::string& included : includesOf(entry.path())) {
        INFO(file << " includes " << included);
        CHECK(isAllowed(file, included));
        ++checked;
      }
    }
  }
  CHECK(checked > 20);
}

}  // namespace
}  // namespace opdiff
