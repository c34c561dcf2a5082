#include <sys/stat.h>

#include <QtGui/QClipboard>
#include <QtTest/QTest>
#include <QtWidgets/QApplication>
#include <QtWidgets/QDialogButtonBox>
#include <QtWidgets/QFileDialog>
#include <QtWidgets/QLineEdit>
#include <QtWidgets/QPushButton>

#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::string negation(const std::string& op = "negate") {
  return hlo("x = f32[4] parameter(0)\n ROOT r = f32[4] " + op + "(x)");
}

TEST_CASE("an empty window offers the samples") {
  Driver app;
  REQUIRE(app.window.findChild<QWidget*>("welcome")->isVisible());
  CHECK_FALSE(app.widget("Inspector")->isVisible());
  app.clickButton("TensorFlow: convolutions fused");
  CHECK(app.window.windowTitle().toStdString() == "fusion.before.pbtxt → fusion.after.pbtxt — opdiff");
  CHECK(app.pane(kAfter)->isVisible());
  app.press("N");
  app.press("Ctrl+W");
  CHECK(app.window.findChild<QWidget*>("welcome")->isVisible());
}

TEST_CASE("two dropped files are ordered by their stages, not by the alphabet") {
  Driver app;
  const auto first = app.folder.write("module_0001.f.before_optimizations.txt", negation());
  const auto last = app.folder.write("module_0001.f.after_optimizations.txt", negation("tanh"));
  app.drop({last, first});
  CHECK(app.fileNames() == Lines{first.filename(), last.filename()});
  app.press("X");
  CHECK(app.fileNames() == Lines{last.filename(), first.filename()});
}

TEST_CASE("one file shows one pane, and another can be dropped on either side") {
  Driver app;
  app.drop({app.folder.write("a", negation())});
  CHECK_FALSE(app.pane(kAfter)->isVisible());
  app.drop({app.folder.write("b", negation("tanh"))}, 0.1);
  CHECK(app.fileNames() == Lines{"b", "a"});
  app.drop({app.folder.write("c", negation("sine"))}, 0.9);
  CHECK(app.fileNames() == Lines{"b", "c"});
  CHECK(app.rows("Changes") == Lines{"1 × | tanh → sine"});
}

TEST_CASE("a bad file shows its error and leaves the open graphs alone") {
  Driver app;
  app.open(negation(), negation("tanh"));
  const auto bad = app.folder.write("bad.txt", "HloModule m\nENTRY e {\n  a = f32[] add(,)\n}\n");
  app.drop({bad}, 0.9);
  CHECK(app.message().starts_with(bad.string() + ":3:17: "));
  CHECK(app.fileNames() == Lines{"before.txt", "after.txt"});
}

TEST_CASE("if one of the first two files is bad, the other is offered alone") {
  Driver app;
  const bool isFirstBad = GENERATE(true, false);
  app.open(isFirstBad ? "HloModule m {" : negation(), isFirstBad ? negation() : "HloModule m {");
  auto* offer = app.window.findChild<QPushButton*>("offer");
  CHECK(offer->text().toStdString() == "Open the other alone");
  app.clickAt(offer, offer->rect().center());
  CHECK(app.fileNames() == Lines{isFirstBad ? "after.txt" : "before.txt", ""});
}

TEST_CASE("three or more files on the command line are the steps of one timeline") {
  Driver app;
  app.run({app.folder.write("1.txt", negation()), app.folder.write("2.txt", negation("tanh")),
           app.folder.write("3.txt", negation("sine"))});
  CHECK(app.rows("Passes").size() == 4);
  CHECK(app.rows("Changes") == Lines{"1 × | negate → sine"});
  app.press("]");
  CHECK(app.rows("Changes") == Lines{"1 × | negate → tanh"});
}

TEST_CASE("a warning names its file") {
  Driver app;
  app.open(tfNode("a", "Neg"), tfNode("a", "Neg", {"gone"}));
  CHECK(app.message().starts_with("after.txt: line 1: node 'a' has the input"));
}

TEST_CASE("a side file offers its module") {
  Driver app;
  app.folder.write("module_0001.f.cpu_after_optimizations.txt", negation());
  app.drop(
      {app.folder.write("module_0001.f.cpu_after_optimizations-buffer-assignment.txt", "allocation 0: size 16\n")});
  auto* offer = app.window.findChild<QPushButton*>("offer");
  CHECK(offer->text().toStdString() == "Open its module");
  app.clickAt(offer, offer->rect().center());
  CHECK(app.fileNames() == Lines{"module_0001.f.cpu_after_optimizations.txt", ""});
}

TEST_CASE("the file that was asked for last is the one shown") {
  Driver app;
  app.workspace.open({app.folder.write("slow", chainOfBlocks(3000))});
  app.drop({app.folder.write("quick", negation())});
  CHECK(app.fileNames() == Lines{"quick", ""});
}

TEST_CASE("cancelling a load keeps what was open") {
  Driver app;
  app.open(negation());
  app.workspace.open({app.folder.write("slow", chainOfBlocks(3000))});
  auto* cancel = app.window.findChild<QPushButton*>("cancel");
  REQUIRE(cancel->isVisible());
  cancel->click();
  app.settle();
  CHECK(app.fileNames() == Lines{"before.txt", ""});
}

TEST_CASE("a pipe that stays silent does not hold up the next file") {
  Driver app;
  const std::filesystem::path pipe = app.folder.path() / "pipe";
  REQUIRE(mkfifo(pipe.c_str(), S_IRUSR | S_IWUSR) == 0);
  app.workspace.open({pipe});
  waitUntil([&] { return app.workspace.document.job().isBusy(); });
  app.open(negation());
  CHECK(app.fileNames() == Lines{"before.txt", ""});
  app.folder.write("pipe", "");
}

TEST_CASE("File > Open opens what the dialog chose") {
  Driver app;
  app.press("Ctrl+O");
  auto* dialog = app.window.findChild<QFileDialog*>();
  REQUIRE(dialog != nullptr);
  auto* name = dialog->findChild<QLineEdit*>("fileNameEdit");
  name->setText(QString::fromStdString(app.folder.write("chosen", negation())));
  QTest::keyClick(name, Qt::Key_Return);
  app.settle();
  CHECK(app.fileNames() == Lines{"chosen", ""});
}

TEST_CASE("a graph can be pasted into either pane") {
  Driver app;
  QApplication::clipboard()->setText(QString::fromStdString(negation()));
  app.press("Ctrl+V");
  CHECK(app.fileNames() == Lines{"clipboard", ""});
  QApplication::clipboard()->setText(QString::fromStdString("```\n" + negation("tanh") + "```\n"));
  app.press("Ctrl+Shift+V");
  CHECK(app.rows("Changes") == Lines{"1 × | tanh → negate"});
  QApplication::clipboard()->setText(" ");
  app.press("Ctrl+V");
  CHECK(app.message() == "The clipboard holds no text and no file.");
}

TEST_CASE("two modules of one file can be compared") {
  Driver app;
  app.open(negation());
  CHECK_FALSE(app.widget("Module before")->isVisible());
  const auto module = [](const std::string& name, const std::string& op) {
    return "module @" + name + " {\n func.func @" + name + "(%a: tensor<4xf32>) -> tensor<4xf32> {\n %0 = stablehlo." +
           op + " %a : tensor<4xf32>\n return %0 : tensor<4xf32>\n }\n}\n";
  };
  app.open(module("one", "tanh") + "// -----\n" + module("two", "sine"));
  app.choose("Module after", "two");
  CHECK(app.rows("Changes") == Lines{"1 × | stablehlo.tanh → stablehlo.sine"});
  app.choose("Module before", "two");
  CHECK(app.viewed().diff->verdict() == Verdict::kIdentical);
}

TEST_CASE("graphs of different families open without colours, with a note why") {
  Driver app;
  app.open(negation(), chainOfBlocks(1));
  CHECK(app.message().starts_with("Shown without colours: "));
  CHECK(app.pane(kAfter)->isVisible());
  app.clickNode("block0/add");
  CHECK(app.inspector().starts_with("block0/add in main op AddV2"));
}

TEST_CASE("a rewritten file is followed, keeping the selection, the folds and the zoom") {
  Driver app;
  app.open(chainOfBlocks(200), chainOfBlocks(200, 120));
  app.press("Ctrl+F");
  app.type("block30/add");
  app.press("Return");
  app.press("-");
  const QPoint pixel = app.pixelOf("block30/add");
  const double zoom = app.workspace.viewer.camera().zoom();

  app.folder.write("after.txt", tfNode("first", "Neg", {"block199/act"}) + chainOfBlocks(200, 120));
  waitUntil([&] { return app.viewed().diff->summary().added == 1; });
  app.settle();
  CHECK(app.selected() == "block30/add");
  CHECK(app.isDrawn("block30/mul"));
  CHECK(app.pixelOf("block30/add") == pixel);
  CHECK(app.workspace.viewer.camera().zoom() == zoom);
}

TEST_CASE("a half-written or deleted file does not replace a good one") {
  Driver app;
  const std::string whole = chainOfBlocks(10);
  app.open(whole);
  const auto expectWarning = [&](const std::string& start) {
    waitUntil([&] { return app.message().starts_with(start); });
    CHECK(app.viewed().module(kBefore).nodes().size() == 31);
  };
  app.folder.write("before.txt", whole.substr(0, whole.size() - 20));
  expectWarning("Showing the last good version. ");
  app.folder.write("before.txt", chainOfBlocks(4));
  expectWarning("before.txt was rewritten but looks incomplete");
  std::filesystem::remove(app.folder.path() / "before.txt");
  expectWarning("Showing the last good version. ");

  app.folder.write("before.txt", chainOfBlocks(11));
  waitUntil([&] { return app.viewed().module(kBefore).nodes().size() == 34; });
  CHECK(app.message().empty());
}

}  // namespace
}  // namespace opdiff::test
