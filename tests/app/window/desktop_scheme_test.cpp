#include <QtCore/QProcess>
#include <QtDBus/QDBusConnection>
#include <QtDBus/QDBusMessage>
#include <QtDBus/QDBusVariant>
#include <QtDBus/QDBusVirtualObject>

#include "tests/app/window/driver.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

constexpr const char* kPath = "/org/freedesktop/portal/desktop";

// A settings portal whose desktop prefers dark.
class Portal : public QDBusVirtualObject {
 public:
  QString introspect(const QString& /*path*/) const override { return {}; }
  bool handleMessage(const QDBusMessage& message, const QDBusConnection& bus) override {
    const QVariant wrapped = QVariant::fromValue(QDBusVariant(1U));
    return message.member() == "Read" && bus.send(message.createReply(QVariant::fromValue(QDBusVariant(wrapped))));
  }
};

TEST_CASE("the theme follows the desktop's, unless one is chosen") {
  const ScratchFolder folder;
  const QString address = QString::fromStdString("unix:path=" + (folder.path() / "bus").string());
  QProcess daemon;
  daemon.start("dbus-daemon", {"--session", "--nofork", "--print-address", "--address=" + address});
  REQUIRE(daemon.waitForReadyRead());
  Portal portal;
  QDBusConnection bus = QDBusConnection::connectToBus(address, "portal");
  REQUIRE(bus.registerVirtualObject(kPath, &portal));
  REQUIRE(bus.registerService("org.freedesktop.portal.Desktop"));
  {
    qputenv("DBUS_SESSION_BUS_ADDRESS", address.toUtf8());
    Driver app;
    qunsetenv("DBUS_SESSION_BUS_ADDRESS");
    const auto isDark = [&] { return app.window.palette().window().color().lightness() < 128; };
    waitUntil(isDark);

    QDBusMessage news = QDBusMessage::createSignal(kPath, "org.freedesktop.portal.Settings", "SettingChanged");
    bus.send(news << "org.freedesktop.appearance" << "color-scheme" << QVariant::fromValue(QDBusVariant(2U)));
    waitUntil(std::not_fn(isDark));
    app.press("Ctrl+T, D");
    CHECK(isDark());
  }
  QDBusConnection::disconnectFromBus("portal");
  daemon.terminate();
  daemon.waitForFinished();
}

}  // namespace
}  // namespace opdiff::test
