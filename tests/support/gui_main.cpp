#include <QtWidgets/QApplication>
#include <iostream>

#include "tests/support/catch_runner.h"

int main(int argc, char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  // The tests are to be the same on any desktop, and to leave it alone.
  qunsetenv("QT_QPA_PLATFORMTHEME");
  qunsetenv("DBUS_SESSION_BUS_ADDRESS");
  qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& message) {
    if (!message.startsWith("This plugin does not support")) std::cerr << message.toStdString() << '\n';
  });
  int count = 1;
  const QApplication application(count, argv);
  return opdiff::test::runCatch(argc, argv);
}
