#include <absl/strings/str_format.h>

#include <QtWidgets/QLabel>
#include <QtWidgets/QTreeView>

#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

TEST_CASE("many rewrites stand in groups, which open into them and follow the selection", "[changes]") {
  constexpr int kRewrites = 100;
  const auto chain = [](const std::string& prefix) {
    std::string text = tfNode("n0", "Source");
    for (int i = 1; i <= kRewrites; ++i)
      text += tfNode("n" + std::to_string(i), prefix + std::to_string(i), {"n" + std::to_string(i - 1)});
    return text;
  };
  Driver app;
  app.open(chain("Old"), chain("New"));
  REQUIRE(app.rows("Changes").size() == 1);
  CHECK(app.rows("Changes").front().starts_with("100 | "));
  CHECK(app.rows("Changes").front().ends_with(" | 100 rewrites"));
  app.clickRow("Changes", "100 rewrites");
  CHECK(app.view() == "Summary");
  CHECK(app.rows("Changes").size() == 1 + kRewrites);
  app.clickRow("Changes", "Old7 → New7");
  CHECK(app.selected() == "n7");
  app.workspace.navigator.goTo(refOf(app.viewed(), "n21"));
  app.settle();
  CHECK(app.currentRow("Changes") == "    n21");
  app.choose("Kind of change", "Replaced");
  CHECK(app.rows("Changes").front() == "1 × | Old1 → New1");
}

TEST_CASE("where a change starts leads the list, and goes there", "[changes]") {
  const auto program = [](const std::string& cast, const std::string& type) {
    return hlo("x = f32[4] parameter(0)\n" + cast + "\n a = " + type + " tanh(c)\n b = " + type +
               " sine(a)\n ROOT r = " + type + " negate(b)");
  };
  const std::string line = R"(, metadata={source_file="/src/model.py" source_line=7})";
  Driver app;
  app.open(program("c = f16[4] convert(x)" + line, "f16[4]"), program("c = bf16[4] convert(x)" + line, "bf16[4]"));
  CHECK(app.rows("Changes").front().starts_with("Starts at model.py:7: "));
  CHECK(holds(app.rows("Changes").front(), " | 3 nodes follow"));
  app.clickRow("Changes", "Starts at");
  CHECK(app.selected() == "c");
  CHECK(app.currentRow("Changes").starts_with("Starts at"));
}

TEST_CASE("a changed weight counts once, however many functions use it", "[changes]") {
  Driver app;
  const std::filesystem::path original = sourcePath("tests/data/tf/models/two_layers");
  std::filesystem::copy(original, app.folder.path(), std::filesystem::copy_options::recursive);
  for (const std::string file : {"variables.index", "variables.data-00000-of-00001"})
    app.folder.write("variables/" + file, contentsOf(sourcePath("tests/data/tf/retrained/" + file)));
  app.run({original, app.folder.path()});
  const auto* counter = app.window.findChild<QLabel*>("changeCounter");
  CHECK(counter->text().toStdString() == "2 changes");
  app.press("C");
  app.press("N");
  CHECK(counter->text().toStdString() ==
        "1 of " + std::to_string(app.workspace.viewer.loaded().changes.size()) + " places");
}

TEST_CASE("a rewrite that two groups list stays in the one where it was chosen", "[changes]") {
  constexpr int kOtherRewrites = 40;
  const auto program = [](const std::string& prefix, const std::string& tail) {
    std::string body = "n0 = f32[4] parameter(0)\n";
    for (int i = 1; i <= kOtherRewrites; ++i) {
      body += absl::StrFormat("n%d = f32[4] custom-call(n%d), custom_call_target=\"%s%d\"\n", i, i - 1, prefix, i);
    }
    return hlo(body + "a = f32[4] abs(n40)\n b = f32[4] sine(a)\n" + tail);
  };
  Driver app;
  app.open(program("old", "ROOT r = f32[4] negate(b)"),
           program("new",
                   "c = f32[4] copy(b)\n g = f32[4] collective-permute(c), source_target_pairs={{0,1}}\n"
                   "ROOT r = f32[4] negate(g)"));
  app.clickRow("Changes", "collective added");
  const auto* list = app.find<QTreeView>("Changes");
  const auto groupOfCurrent = [&] {
    QModelIndex index = list->currentIndex();
    while (index.parent().isValid()) index = index.parent();
    return index.data().toString().toStdString();
  };
  app.press("Down");
  CHECK(groupOfCurrent() == "1 | collective added | 1 rewrite");
  app.clickRow("Changes", "copy added | 1 rewrite");
  app.press("Down");
  CHECK(groupOfCurrent() == "1 | copy added | 1 rewrite");
}

}  // namespace
}  // namespace opdiff::test
