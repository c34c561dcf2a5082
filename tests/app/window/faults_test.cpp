// The window under strain: closed while it works, left without its layout worker, and given hostile names.
#include <QtCore/QRegularExpression>
#include <QtGui/QTextDocumentFragment>
#include <QtTest/QTest>
#include <QtWidgets/QAbstractButton>
#include <QtWidgets/QApplication>
#include <QtWidgets/QLabel>
#include <QtWidgets/QToolTip>
#include <QtWidgets/QTreeView>
#include <csignal>
#include <cstring>
#include <fstream>

#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

std::vector<int> childProcesses() {
  std::vector<int> children;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    // "ID (NAME) STATE PARENT ...", where the name may hold anything.
    std::string line;
    std::ifstream file(process.path() / "stat");
    if (!std::getline(file, line) || line.find(") ") == std::string::npos) continue;
    const int parent = std::stoi(line.substr(line.rfind(") ") + std::strlen(") S ")));
    if (parent == QCoreApplication::applicationPid()) children.push_back(std::stoi(line));
  }
  return children;
}

// As Qt would show it, which guesses whether it is HTML.
std::string shownText(const QString& text, Qt::TextFormat format = Qt::AutoText) {
  const bool isRich = format == Qt::RichText || (format == Qt::AutoText && Qt::mightBeRichText(text));
  return (isRich ? QTextDocumentFragment::fromHtml(text).toPlainText() : text).toStdString();
}

TEST_CASE("a window that closes while it works leaves no process") {
  const QString activity = GENERATE("Reading", "Laying out");
  const ScratchFolder folder;
  const std::vector<int> others = childProcesses();
  {
    Driver app;
    app.workspace.openRequest(
        {.files = {folder.write("a", chainOfBlocks(3000)), folder.write("b", chainOfBlocks(3000, 7))},
         .view = {.coverage = Coverage::kAll}});
    waitUntil([&] { return std::ranges::count(app.workspace.jobs(), activity, &Job::activity) > 0; });
    if (activity == "Laying out") waitUntil([&] { return childProcesses() != others; });
    CHECK(app.window.close());
  }
  QApplication::processEvents();
  CHECK(childProcesses() == others);
}

TEST_CASE("closing waits for an export, which is whole") {
  Driver app;
  app.openSample("fusion");
  const std::filesystem::path path = app.folder.path() / "out.svg";
  app.workspace.exportTo(app.workspace.viewer.scene(), {app.workspace.exportDrawing()}, path);
  CHECK_FALSE(app.window.close());
  waitUntil([&] { return !app.window.isVisible(); });
  CHECK(contentsOf(path).ends_with("</svg>\n"));
}

TEST_CASE("an export that fails says why, and the view stays") {
  Driver app;
  app.openSample("fusion");
  app.clickNode("conv1/Relu");
  const std::filesystem::path path = app.folder.path() / "gone/out.png";
  app.workspace.exportTo(app.workspace.viewer.scene(), {app.workspace.exportDrawing()}, path);
  app.settle();
  CHECK(app.message() == path.string() + ": cannot write it: No such file or directory");
  CHECK(app.selected() == "conv1/Relu");
}

TEST_CASE("a layout worker that is killed between two views is replaced") {
  const std::vector<int> others = childProcesses();
  Driver app;
  app.openSample("ports");
  std::vector<int> workers = childProcesses();
  std::erase_if(workers, [&](int child) { return std::ranges::count(others, child) > 0; });
  REQUIRE(workers.size() == 1);
  kill(workers.front(), SIGKILL);
  app.openSample("mlp");
  CHECK(app.message().empty());
  CHECK(app.workspace.viewer.scene()->notes.empty());
}

TEST_CASE("graphs and widgets are let go of as others are opened") {
  Driver app;
  std::vector<std::weak_ptr<const Module>> modules;
  std::vector<qsizetype> objects;
  for (int round = 0; round < 10; ++round) {
    app.open(chainOfBlocks(5), chainOfBlocks(5, 2));
    app.press("N");
    app.press("Z");
    modules.emplace_back(app.viewed().modules[kAfter]);
    // Qt's animations of the docks come and go.
    const auto isLasting = [](const QObject* object) { return !object->inherits("QAbstractAnimation"); };
    objects.push_back(std::ranges::count_if(app.window.findChildren<QObject*>(), isLasting));
  }
  CHECK(std::ranges::count_if(modules, &std::weak_ptr<const Module>::expired) == 9);
  CHECK(objects.back() == objects[1]);
}

TEST_CASE("names that look like markup stay text in labels, lists and tool tips") {
  const std::string name = "<b>bold&amp;";
  const auto graph = [&](const std::string& op) { return tfNode("in", "Source") + tfNode(name, op, {"in"}); };
  Driver app;
  app.run({app.folder.write(name + "1", graph(name)), app.folder.write(name + "2", graph("Other"))});
  app.clickNode(name);
  app.press("M");
  CHECK(app.inspector().starts_with(name + " Changed"));
  CHECK(app.rows("Changes").front() == "1 × | " + name + " → Other");
  CHECK(app.window.windowTitle().toStdString() == name + "1 → " + name + "2 — opdiff");

  QWidget* pane = app.pane(kAfter);
  QHelpEvent hover(QEvent::ToolTip, app.pixelOf(name), pane->mapToGlobal(app.pixelOf(name)));
  QApplication::sendEvent(pane, &hover);
  CHECK(holds(shownText(QToolTip::text()), name));
  QToolTip::hideText();

  app.drop({app.folder.write(name + "3", "node { name: \"" + name + "\" !")});
  app.press("Ctrl+F");
  app.type(QString::fromStdString("/" + name + "(/"));
  Lines shown;
  for (const QWidget* widget : app.window.findChildren<QWidget*>()) {
    shown.push_back(shownText(widget->toolTip()));
    if (const auto* label = qobject_cast<const QLabel*>(widget)) {
      shown.push_back(shownText(label->text(), label->textFormat()));
    } else if (const auto* button = qobject_cast<const QAbstractButton*>(widget)) {
      shown.push_back(button->text().replace(QRegularExpression("&(.)"), "\\1").toStdString());
    } else if (const auto* list = qobject_cast<const QTreeView*>(widget)) {
      shown.push_back(shownText(list->model()->index(0, 0).data(Qt::ToolTipRole).toString()));
    }
  }
  std::erase_if(shown, [](const std::string& text) { return !holds(text, "bold"); });
  CHECK(shown.size() >= 4);
  for (const std::string& text : shown) {
    INFO(text);
    CHECK(holds(text, name));
  }
}

}  // namespace
}  // namespace opdiff::test
