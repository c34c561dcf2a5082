#include <QtTest/QTest>
#include <QtWidgets/QLineEdit>

#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

TEST_CASE("the inspector gives way while nothing is selected, and what is clicked stays under the pointer", "[space]") {
  Driver app;
  app.open(chainOfBlocks(2), chainOfBlocks(2, 1));
  CHECK_FALSE(app.widget("Inspector")->isVisible());
  const auto placeOfNode = [&] { return app.pane(kBefore)->mapTo(&app.window, app.pixelOf("block0/add")); };
  const QPoint place = placeOfNode();
  const double zoom = app.workspace.viewer.camera().zoom();
  app.clickNode("block0/add", kBefore);
  CHECK(app.widget("Inspector")->isVisible());
  CHECK(placeOfNode() == place);
  CHECK(app.workspace.viewer.camera().zoom() == zoom);
  app.clickAt(app.pane(kBefore), {5, 5});
  CHECK_FALSE(app.widget("Inspector")->isVisible());
  CHECK(placeOfNode() == place);
}

TEST_CASE("the inspector waits for a second click before it takes the place of the first", "[space]") {
  Driver app;
  app.open(chainOfBlocks(2), chainOfBlocks(2, 1));
  QWidget* pane = app.pane(kAfter);
  app.workspace.viewer.camera().panBy({pane->width() - 100.0 - app.pixelOf("block0/add").x(), 0});
  QTest::mouseClick(pane, Qt::LeftButton, {}, app.pixelOf("block0/add"));
  CHECK(app.selected() == "block0/add");
  CHECK_FALSE(app.widget("Inspector")->isVisible());
  app.settle();
  CHECK(app.widget("Inspector")->isVisible());
  CHECK(pane->rect().contains(app.pixelOf("block0/add")));
}

TEST_CASE("an inspector that was asked for stays, until the summary", "[space]") {
  Driver app;
  app.open(chainOfBlocks(2), chainOfBlocks(2, 1));
  app.press("Ctrl+I");
  app.clickAt(app.pane(kBefore), {5, 5});
  CHECK(app.widget("Inspector")->isVisible());
  app.press("Y");
  CHECK_FALSE(app.widget("Inspector")->isVisible());
}

TEST_CASE("the window fits a small screen with every panel open, and keeps its search and views", "[space]") {
  const QSize size = GENERATE(QSize(1280, 720), QSize(940, 500));
  Driver app;
  app.window.resize(size);
  app.run({sourcePath("resources/samples/run_relu.tar.xz"), sourcePath("resources/samples/run_gelu.tar.xz")});
  CHECK_FALSE(app.widget("Findings")->isVisible());
  app.press("N");
  CHECK_FALSE(app.widget("Findings")->isVisible());
  app.press("Ctrl+Shift+K");
  for (const char* name : {"Findings", "Inspector", "Passes", "Changes", "Summary", "Map", "All nodes"}) {
    INFO(name);
    CHECK_FALSE(app.widget(name)->visibleRegion().isEmpty());
  }
  CHECK(app.window.width() == size.width());
  CHECK(app.window.height() == size.height());
  const auto* search = app.window.findChild<QLineEdit*>("searchField");
  CHECK(search->visibleRegion().boundingRect().width() >= 150);
}

TEST_CASE("the verdict on two runs is whole on a small screen", "[space]") {
  Driver app;
  app.run({sourcePath("resources/samples/run_relu.tar.xz"), sourcePath("resources/samples/run_no_folding.tar.xz")});
  const QWidget* verdict = app.widget("Verdict on the passes");
  CHECK(verdict->height() >= verdict->heightForWidth(verdict->width()));
}

}  // namespace
}  // namespace opdiff::test
