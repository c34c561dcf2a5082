#include <QtCore/QProcess>
#include <QtGui/QClipboard>
#include <QtTest/QTest>
#include <QtWidgets/QApplication>
#include <QtWidgets/QFileDialog>
#include <QtWidgets/QLabel>
#include <QtWidgets/QLineEdit>
#include <QtWidgets/QPushButton>
#include <QtWidgets/QRadioButton>

#include "app/state/command_text.h"
#include "core/base/text.h"
#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// Chooses a part in the export dialog, and returns the size that it then shows.
std::string choosePart(Driver& app, int index) {
  QRadioButton* choice = app.window.findChildren<QRadioButton*>().at(index);
  app.clickAt(choice, {8, choice->height() / 2});
  waitUntil([&] { return app.text("Size") != "Laying out…"; });
  return app.text("Size");
}

std::filesystem::path finishExport(Driver& app, const std::string& name) {
  auto* button = app.widget("Size")->window()->findChild<QPushButton*>("primary");
  app.clickAt(button, button->rect().center());
  auto* field = app.window.findChild<QFileDialog*>()->findChild<QLineEdit*>("fileNameEdit");
  field->setText(QString::fromStdString(app.folder.path() / name));
  QTest::keyClick(field, Qt::Key_Return);
  app.settle();
  return app.folder.path() / name;
}

// As a shell takes it apart.
std::vector<std::string> wordsOf(const QString& commandLine) {
  QProcess shell;
  shell.start("sh", {"-c", "printf '%s\\n' " + commandLine});
  shell.waitForFinished();
  std::vector<std::string> words;
  for (const QByteArray& word : shell.readAllStandardOutput().chopped(1).split('\n'))
    words.push_back(word.toStdString());
  return words;
}

TEST_CASE("an export has the size that the dialog showed first") {
  Driver app;
  app.open(chainOfBlocks(110), chainOfBlocks(110, 60));
  app.press("N");
  app.press("1");
  app.press("Ctrl+E");
  const std::string size = choosePart(app, GENERATE(2, 4, 5));
  const std::filesystem::path path = finishExport(app, "out.png");
  const QImage image(QString::fromStdString(path));
  CHECK(size == withCommas(image.width()) + " × " + withCommas(image.height()) + " pixels");
  CHECK(app.message() == "Exported to " + path.string());
}

TEST_CASE("the whole graph or the selection is exported as SVG") {
  Driver app;
  app.open(chainOfBlocks(110), chainOfBlocks(110, 60));
  app.press("N");
  const bool isWhole = GENERATE(true, false);
  app.press("Ctrl+E");
  choosePart(app, isWhole ? 3 : 5);
  app.choose("Format", "SVG");
  const std::string svg = contentsOf(finishExport(app, "out.svg"));
  CHECK(holds(svg, ">block60/act<"));
  CHECK(holds(svg, ">block3/act<") == isWhole);
}

TEST_CASE("the export dialog previews what is chosen, with its title") {
  Driver app;
  app.openSample("fusion");
  app.press("Ctrl+E");
  const std::string untitled = choosePart(app, 2);
  const auto preview = [&] { return app.find<QLabel>("Preview")->pixmap().toImage(); };
  const QImage first = preview();
  CHECK((first.width() == 560 || first.height() == 315));
  QTest::keyClicks(app.widget("Title"), "Conv fused");
  waitUntil([&] { return app.text("Size") != untitled; });
  CHECK(preview() != first);
  app.choose("Format", "SVG");
  CHECK(holds(contentsOf(finishExport(app, "out.svg")), ">Conv fused<"));
}

TEST_CASE("the summary and the map are exported from any picture") {
  Driver app;
  app.openSample("fusion");
  app.press("Ctrl+E");
  const bool isSummary = GENERATE(true, false);
  const std::string size = choosePart(app, isSummary ? 0 : 1);
  CHECK((size == "1,280 × 720 pixels") == isSummary);
  QTest::keyClicks(app.widget("Title"), "Two fusions");
  app.choose("Format", "SVG");
  const std::string svg = contentsOf(finishExport(app, "out.svg"));
  CHECK(holds(svg, ">Two fusions<"));
  CHECK(holds(svg, ">Different: 2 changed, 4 removed<") == !isSummary);
  if (!isSummary) CHECK_FALSE(holds(svg, ">2 × Conv2D + BiasAdd + Relu → _FusedConv2D<"));
}

TEST_CASE("the view, a node's text and its name can be copied") {
  Driver app;
  app.open(tfNode("a", "Source") + "node {\n  name: 'b'\n  op: 'Step' input: 'a'\n}\n");
  app.clickNode("b");
  app.press("Ctrl+C");
  waitUntil([&] { return app.message() == "Copied the node's text."; });
  CHECK(QApplication::clipboard()->text().toStdString() == "node {\n  name: 'b'\n  op: 'Step' input: 'a'\n}");
  app.press("Ctrl+Alt+C");
  CHECK(QApplication::clipboard()->text().toStdString() == "b");
  app.press("1");
  app.press("Ctrl+Shift+C");
  CHECK(QApplication::clipboard()->image().width() == 800);
}

TEST_CASE("the copied command line shows the same view") {
  Driver app;
  app.run({app.folder.write("it's before", chainOfBlocks(200)), app.folder.write("after $x", chainOfBlocks(200, 120)),
           "--ignore", "attr=_x.*"});
  app.press("Ctrl+F");
  app.type("block30/add");
  app.press("Return");
  for (const char* keys : {"Ctrl+G, D", "Ctrl+G, N", "Ctrl+H, S", "O", "T", "Ctrl+T, G"}) app.press(keys);
  if (GENERATE(false, true)) {
    for (const char* keys : {"Shift+Up", ",", "Up", "H"}) app.press(keys);
  }
  app.press("Ctrl+L");
  std::vector<std::string> words = wordsOf(QApplication::clipboard()->text());
  REQUIRE(words.front() == "opdiff");

  Driver other;
  other.run({words.begin() + 1, words.end()});
  CHECK(other.drawnNodes() == app.drawnNodes());
  CHECK(edgeNames(other.workspace.viewer.scene()->view) == edgeNames(app.workspace.viewer.scene()->view));
  CHECK(other.selected() == (app.selected().empty() ? "block30/add" : app.selected()));
  CHECK(other.workspace.document.options() == app.workspace.document.options());
  CHECK(other.workspace.viewer.state().arrangement == Arrangement::kOverlay);
  CHECK_FALSE(other.workspace.viewer.state().showsPorts);
  CHECK(other.preferences.palette() == Palette::kGit);
}

TEST_CASE("the copied command line keeps open the folds that a search has opened") {
  Driver app;
  app.run({app.folder.write("before", chainOfBlocks(200)), app.folder.write("after", chainOfBlocks(200, 120))});
  app.press("Ctrl+F");
  app.type("block30/add");
  app.press("Return");
  app.workspace.navigator.goTo(refOf(app.viewed(), "block120/act"));
  app.settle();
  REQUIRE(app.isDrawn("block30/add"));
  app.press("Ctrl+L");
  const std::vector<std::string> words = wordsOf(QApplication::clipboard()->text());
  Driver other;
  other.run({words.begin() + 1, words.end()});
  CHECK(other.drawnNodes() == app.drawnNodes());
}

}  // namespace
}  // namespace opdiff::test
