#include <QtCore/QJsonDocument>
#include <QtCore/QJsonObject>
#include <QtWidgets/QAbstractButton>
#include <QtWidgets/QAbstractItemView>
#include <QtWidgets/QComboBox>
#include <QtWidgets/QDockWidget>
#include <QtWidgets/QLineEdit>
#include <QtWidgets/QMenu>
#include <QtWidgets/QTextBrowser>
#include <QtWidgets/QToolBar>
#include <thread>

#include "app/ui/menus/actions.h"
#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

QString settingsIn(const ScratchFolder& folder) { return QString::fromStdString(folder.path() / "settings.json"); }

Color cornerColor(QWidget* widget) { return widget->grab().toImage().pixel(1, widget->height() - 2); }

TEST_CASE("the window remembers files, colours, panels and its size") {
  const ScratchFolder folder;
  {
    Driver app(settingsIn(folder));
    app.openSample("fusion");
    app.openSample("ports");
    for (const char* keys : {"Ctrl+T, D", "Ctrl+T, B", "Ctrl+B"}) app.press(keys);
    app.window.resize(790, 560);
    app.window.addDockWidget(Qt::BottomDockWidgetArea, app.window.findChild<QDockWidget*>("details"));
  }
  Driver app(settingsIn(folder));
  // In a wider font the window cannot be that narrow.
  CHECK(app.window.width() == std::max(790, app.window.minimumSizeHint().width()));
  CHECK(app.window.height() == 560);
  app.clickButton("fusion.before.pbtxt → fusion.after.pbtxt");
  CHECK(app.fileNames() == Lines{"fusion.before.pbtxt", "fusion.after.pbtxt"});
  app.press("Alt+2");
  CHECK(app.fileNames() == Lines{"ports.before.pbtxt", "ports.after.pbtxt"});
  CHECK(app.preferences.theme().isDark);
  CHECK(app.preferences.palette() == Palette::kColorblind);
  CHECK_FALSE(app.widget("Changes")->isVisible());
  CHECK(app.window.dockWidgetArea(app.window.findChild<QDockWidget*>("details")) == Qt::BottomDockWidgetArea);
}

TEST_CASE("settings of version 1 are read whole, and keys of later versions survive") {
  const ScratchFolder folder;
  folder.write("settings.json",
               R"({"version": 1, "palette": "git", "theme": "dark", "live_reload": false, "minimap": false,
    "editor": "vi", "recent": [["/a", "/b"], ["/c"]], "hidden_panels": ["passes"], "geometry": "AQ==", "docks": "Ag==", "later": 7})");
  Preferences preferences(settingsIn(folder));
  CHECK(
      preferences.settings() ==
      Settings{Palette::kGit, ColorScheme::kDark, false, false, "vi", {{"/a", "/b"}, {"/c"}}, {"passes"}, "\1", "\2"});

  Preferences otherWindow(settingsIn(folder));
  otherWindow.edit([](Settings& settings) { settings.editor = "ed"; });
  preferences.edit([](Settings& settings) { settings.showsMinimap = true; });
  const QJsonObject stored =
      QJsonDocument::fromJson(QByteArray::fromStdString(contentsOf(folder.path() / "settings.json"))).object();
  CHECK(stored["later"].toInt() == 7);
  CHECK(stored["editor"].toString().toStdString() == "ed");
  CHECK(stored["minimap"].toBool());
}

TEST_CASE("windows that open files at the same time keep each other's recent files") {
  const ScratchFolder folder;
  constexpr int kEach = 20;
  {
    Preferences one(settingsIn(folder));
    Preferences other(settingsIn(folder));
    const auto open = [](Preferences& window, const QString& name) {
      for (int i = 0; i < kEach; ++i) {
        window.edit([&](Settings& settings) { settings.recent.prepend({name + QString::number(i)}); });
      }
    };
    const std::jthread meanwhile([&] { open(one, "/a"); });
    open(other, "/b");
  }
  CHECK(Preferences(settingsIn(folder)).settings().recent.size() == 2 * kEach);
}

TEST_CASE("damaged settings give the defaults, and are set aside") {
  const ScratchFolder folder;
  const std::string damage = GENERATE("{\"palette\": \"gi", "[]");
  folder.write("settings.json", damage);
  Driver app(settingsIn(folder));
  CHECK(app.preferences.settings() == Settings());
  app.press("Ctrl+T, G");
  CHECK(contentsOf(folder.path() / "settings.json.damaged") == damage);
  CHECK(Preferences(settingsIn(folder)).palette() == Palette::kGit);
}

TEST_CASE("the theme colours the panes and the panels") {
  Driver app;
  app.openSample("fusion");
  for (const bool isDark : {true, false}) {
    app.press(isDark ? "Ctrl+T, D" : "Ctrl+T, L");
    const Theme theme = themeFor(Palette::kClassic, isDark);
    CHECK(cornerColor(app.pane(kBefore)) == theme.background);
    CHECK(cornerColor(app.widget("Inspector")) == theme.panel);
    CHECK(cornerColor(app.widget("Changes")) == theme.panel);
  }
}

TEST_CASE("every action has a menu entry and keys of its own, which the shortcut sheet lists") {
  Driver app;
  app.openSample("fusion");
  app.press("F1");
  const QString sheet = app.find<QTextBrowser>("Shortcuts")->toPlainText();
  QList<QKeySequence> taken;
  const auto* actions = app.window.findChild<QObject*>("open")->parent();
  for (const QAction* action : actions->findChildren<QAction*>()) {
    INFO(action->objectName().toStdString());
    CHECK(std::ranges::any_of(action->associatedObjects(), [](QObject* owner) { return qobject_cast<QMenu*>(owner); }));
    REQUIRE_FALSE(action->shortcut().isEmpty());
    CHECK((!action->isVisible() || sheet.contains(action->text())));
    for (const QKeySequence& keys : action->shortcuts()) {
      CHECK(std::ranges::none_of(
          taken, [&](const QKeySequence& other) { return keys.matches(other) || other.matches(keys); }));
      taken << keys;
    }
  }
  CHECK(taken.size() > 90);
}

TEST_CASE("every control has an accessible name, and all fit at 1280 × 720") {
  Driver app;
  app.openSample("mlp");
  REQUIRE(app.window.size() == QSize(1280, 720));
  for (const QWidget* widget : app.window.findChildren<QWidget*>()) {
    const bool isControl = widget->inherits("QAbstractButton") || widget->inherits("QComboBox") ||
                           widget->inherits("QLineEdit") || widget->inherits("QAbstractScrollArea");
    INFO(widget->metaObject()->className() << " " << widget->objectName().toStdString());
    if (isControl && widget->isVisible()) CHECK_FALSE(widget->accessibleName().isEmpty());
  }
  CHECK(app.widget("Search")->isVisible());
  CHECK(app.widget("Search")->width() >= 150);
  app.press("N");
  CHECK(app.pane(kAfter)->width() >= 360);
}

}  // namespace
}  // namespace opdiff::test
