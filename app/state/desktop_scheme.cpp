#include "app/state/desktop_scheme.h"

#include <QtDBus/QDBusConnection>
#include <QtDBus/QDBusPendingReply>
#include <QtDBus/QDBusVariant>
#include <QtGui/QGuiApplication>
#include <QtGui/QPalette>

namespace opdiff {
namespace {

constexpr const char* kService = "org.freedesktop.portal.Desktop";
constexpr const char* kPath = "/org/freedesktop/portal/desktop";
constexpr const char* kInterface = "org.freedesktop.portal.Settings";
constexpr const char* kGroup = "org.freedesktop.appearance";
constexpr const char* kKey = "color-scheme";
constexpr unsigned kPrefersDark = 1;
constexpr unsigned kPrefersLight = 2;

// Asked once, before opdiff's own colours replace the platform's.
bool hasDarkPlatform() {
  static const bool isDark = QGuiApplication::palette().window().color().lightness() < 128;
  return isDark;
}

}  // namespace

DesktopScheme::DesktopScheme() : isDark_(hasDarkPlatform()) {
  // Without an address, libdbus would start a bus of its own.
  if (qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS")) return;
  qRegisterMetaType<QDBusVariant>();  // or the slot is not found
  QDBusConnection bus = QDBusConnection::sessionBus();
  bus.connect(kService, kPath, kInterface, "SettingChanged", this, SLOT(adoptSetting(QString, QString, QDBusVariant)));
  QDBusMessage question = QDBusMessage::createMethodCall(kService, kPath, kInterface, "Read");
  question << kGroup << kKey;
  auto* call = new QDBusPendingCallWatcher(bus.asyncCall(question), this);
  connect(call, &QDBusPendingCallWatcher::finished, this, [this, call] {
    const QDBusPendingReply<QDBusVariant> reply = *call;
    if (reply.isValid()) adoptSetting(kGroup, kKey, reply.value());
  });
}

void DesktopScheme::adoptSetting(const QString& group, const QString& key, const QDBusVariant& value) {
  if (group != kGroup || key != kKey) return;
  QVariant scheme = value.variant();
  // Read wraps its answer twice.
  if (scheme.canConvert<QDBusVariant>()) scheme = scheme.value<QDBusVariant>().variant();
  const bool isDark = scheme.toUInt() == kPrefersDark || (scheme.toUInt() != kPrefersLight && hasDarkPlatform());
  if (std::exchange(isDark_, isDark) != isDark) Q_EMIT changed();
}

}  // namespace opdiff
