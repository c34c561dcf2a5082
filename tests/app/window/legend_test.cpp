#include <QtGui/QClipboard>
#include <QtWidgets/QApplication>
#include <QtWidgets/QTextBrowser>

#include "app/ui/text.h"
#include "render/scene/legend.h"
#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

Lines legendTexts(const Driver& app) {
  Lines texts;
  for (const LegendEntry& entry : legendOf(*app.workspace.viewer.scene(), true)) texts.push_back(entry.text);
  return texts;
}

TEST_CASE("the palettes are one click away on the legend", "[legend]") {
  Driver app;
  app.open(chainOfBlocks(2), chainOfBlocks(2, 1));
  CHECK(app.preferences.palette() == Palette::kClassic);
  app.clickButton("Git palette");
  CHECK(app.preferences.settings().palette == Palette::kGit);
  CHECK(app.widget("Colour-blind palette")->isVisible());
  CHECK_FALSE(app.widget("Colour by device")->isVisible());
}

TEST_CASE("one graph's legend chooses its colours, which the command line repeats", "[legend]") {
  Driver app;
  app.open(tfNode("a", "Placeholder", {}, R"(device: "/CPU:0")") + tfNode("b", "Relu", {"a"}, R"(device: "/GPU:0")"));
  CHECK(legendTexts(app) == Lines{"elementwise"});
  CHECK_FALSE(app.widget("Git palette")->isVisible());
  app.clickButton("Colour by device");
  CHECK(legendTexts(app) == Lines{"/CPU:0", "/GPU:0"});
  app.press("V, S");
  app.press("Ctrl+L");
  CHECK(holds(QApplication::clipboard()->text().toStdString(), " --color-by device --edge-shapes"));

  Driver other;
  other.run({app.folder.write("bare", chainOfBlocks(1)), "--color-by", "device", "--edge-shapes"});
  CHECK(legendTexts(other) == Lines{"no device is named"});
  CHECK(other.workspace.viewer.scene()->view.edgeShapes);
  other.clickButton("No colours");
  CHECK(legendTexts(other).empty());
}

TEST_CASE("a legend that is too long for the window takes another line", "[legend]") {
  Driver app;
  app.open(tangledModel(12, 1), tangledModel(12, 1, true));
  app.press("A");
  app.press("V, R");
  const QWidget* legend = app.window.findChild<QWidget*>("legend");
  const std::vector<LegendEntry> entries = legendOf(*app.workspace.viewer.scene(), true);
  for (const int width : {1900, 1280, 960}) {
    app.window.resize(width, 720);
    app.settle();
    const double needed = drawLegend(entries, legend->width() - 12, {}, nullptr);
    CHECK(legend->width() < width);
    CHECK(legend->height() == needed + 3);
    if (width != 1280) CHECK(needed == (width == 960 ? 2 : 1) * kLegendLineHeight);
  }
}

TEST_CASE("the inspector shows a removed attribute as removed, and not in the green of a changed one", "[legend]") {
  Driver app;
  const std::string note = R"(attr { key: "note" value { s: "a remark that is too long for one column" } })";
  app.open(tfNode("n", "Step", {}, note), tfNode("n", "Step"));
  app.clickNode("n");
  REQUIRE(holds(app.inspector(), "− \"a remark"));
  const QString html = app.find<QTextBrowser>("Inspector")->toHtml();
  const Theme theme = app.preferences.theme();
  CHECK(html.contains(cssColor(theme[ColorRole::kRemoved].fill)));
  CHECK_FALSE(html.contains(cssColor(theme[ColorRole::kChangedBefore].fill)));
}

TEST_CASE("the window's title keeps what tells two long names apart", "[legend]") {
  Driver app;
  const std::string middle = ".module_0005.jit_train_step.simplification.after_pipeline-start.before_algsimp.txt";
  app.run({app.folder.write("0012" + middle, chainOfBlocks(1)), app.folder.write("0013" + middle, chainOfBlocks(1))});
  CHECK(app.window.windowTitle().toStdString() ==
        "0012.module_0005.jit_train…before_algsimp.txt → 0013.module_0005.jit_train…before_algsimp.txt — opdiff");
}

}  // namespace
}  // namespace opdiff::test
