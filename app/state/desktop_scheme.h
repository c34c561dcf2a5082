// Whether the desktop is light or dark. Qt 6.4 cannot tell, so this asks the desktop's settings portal, and where there
// is none judges by the colours that the platform gave the application.
#pragma once

#include <QtCore/QObject>

class QDBusVariant;
Q_MOC_INCLUDE(<QtDBus / QDBusVariant>)

namespace opdiff {

class DesktopScheme : public QObject {
  Q_OBJECT

 public:
  DesktopScheme();

  bool isDark() const { return isDark_; }

 Q_SIGNALS:
  void changed();

 private:
  // QtDBus connects by name.
  Q_SLOT void adoptSetting(const QString& group, const QString& key, const QDBusVariant& value);

  bool isDark_;
};

}  // namespace opdiff
