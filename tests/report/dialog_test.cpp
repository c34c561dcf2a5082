#include <QtTest/QTest>
#include <QtWidgets/QFileDialog>
#include <QtWidgets/QLineEdit>
#include <QtWidgets/QPushButton>

#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

TEST_CASE("the window exports a report that opens at its selection") {
  Driver app;
  app.open(tfNode("a", "Source"), tfNode("a", "Other"));
  app.press("N");
  app.press("Ctrl+E");
  app.choose("Format", "HTML");
  CHECK(app.text("Size") == "This picture, the other graphs and every node's details.");
  app.widget("Size")->window()->findChild<QPushButton*>("primary")->click();
  const std::filesystem::path path = app.folder.path() / "report.html";
  auto* name = app.window.findChild<QFileDialog*>()->findChild<QLineEdit*>("fileNameEdit");
  name->setText(QString::fromStdString(path));
  QTest::keyClick(name, Qt::Key_Return);
  app.settle();
  CHECK(holds(contentsOf(path), R"("headline":"Different: 1 changed")"));
  CHECK(holds(contentsOf(path), R"("selected":1,)"));
}

}  // namespace
}  // namespace opdiff::test
