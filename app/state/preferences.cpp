#include "app/state/preferences.h"

#include <QtCore/QDir>
#include <QtCore/QJsonArray>
#include <QtCore/QJsonDocument>
#include <QtCore/QJsonObject>
#include <QtCore/QLockFile>
#include <QtCore/QSaveFile>
#include <QtCore/QStandardPaths>

namespace opdiff {
namespace {

constexpr int kFormatVersion = 1;
constexpr std::array kSchemeWords{"system", "light", "dark"};

template <typename Enum, std::size_t count>
Enum enumOf(const QJsonValue& value, const std::array<const char*, count>& words) {
  const auto* const found = std::ranges::find(words, value.toString().toStdString());
  return static_cast<Enum>(found == words.end() ? 0 : found - words.begin());
}

QStringList stringsOf(const QJsonValue& value) {
  QStringList strings;
  for (const auto& item : value.toArray()) {
    if (item.isString()) strings << item.toString();
  }
  return strings;
}

// Nothing if the file is there but damaged.
std::optional<QJsonObject> readObject(const QString& path) {
  QFile file(path);
  if (path.isEmpty() || !file.open(QIODevice::ReadOnly)) return QJsonObject();
  const QJsonDocument document = QJsonDocument::fromJson(file.readAll());
  return document.isObject() ? std::optional(document.object()) : std::nullopt;
}

Settings settingsOf(const QJsonObject& object) {
  Settings settings{.palette = enumOf<Palette>(object["palette"], kPaletteWords),
                    .scheme = enumOf<ColorScheme>(object["theme"], kSchemeWords),
                    .followsFiles = object["live_reload"].toBool(true),
                    .showsMinimap = object["minimap"].toBool(true),
                    .editor = object["editor"].toString(),
                    .hiddenPanels = stringsOf(object["hidden_panels"]),
                    .geometry = QByteArray::fromBase64(object["geometry"].toString().toLatin1()),
                    .docks = QByteArray::fromBase64(object["docks"].toString().toLatin1())};
  for (const auto& entry : object["recent"].toArray()) {
    if (const QStringList paths = stringsOf(entry); !paths.isEmpty()) settings.recent << paths;
  }
  return settings;
}

// Keys that a later version wrote stay as they are.
void store(const Settings& settings, QJsonObject& object) {
  QJsonArray recent;
  for (const QStringList& paths : settings.recent) recent.append(QJsonArray::fromStringList(paths));
  object["version"] = std::max(kFormatVersion, object["version"].toInt());
  object["palette"] = kPaletteWords[static_cast<int>(settings.palette)];
  object["theme"] = kSchemeWords[static_cast<int>(settings.scheme)];
  object["live_reload"] = settings.followsFiles;
  object["minimap"] = settings.showsMinimap;
  object["editor"] = settings.editor;
  object["recent"] = recent;
  object["hidden_panels"] = QJsonArray::fromStringList(settings.hiddenPanels);
  object["geometry"] = QString::fromLatin1(settings.geometry.toBase64());
  object["docks"] = QString::fromLatin1(settings.docks.toBase64());
}

// Settings are a convenience, so a folder that cannot be written is no reason to bother the user.
void editFile(const QString& path, const std::function<void(Settings&)>& change) {
  QDir().mkpath(QFileInfo(path).path());
  // Another window must not write between this one's reading and writing. One that hangs is not waited for.
  constexpr int kLongestWaitMs = 2000;
  QLockFile lock(path + ".lock");
  lock.tryLock(kLongestWaitMs);
  const std::optional<QJsonObject> old = readObject(path);
  if (!old) {
    QFile::remove(path + ".damaged");
    QFile::rename(path, path + ".damaged");
  }
  QJsonObject object = old.value_or(QJsonObject());
  Settings settings = settingsOf(object);
  change(settings);
  store(settings, object);
  QSaveFile file(path);
  if (file.open(QIODevice::WriteOnly) && file.write(QJsonDocument(object).toJson()) > 0) file.commit();
}

}  // namespace

Preferences::Preferences(QString file)
    : file_(std::move(file)), settings_(settingsOf(readObject(file_).value_or(QJsonObject()))) {
  connect(&desktop_, &DesktopScheme::changed, this, &Preferences::changed);
}

QString Preferences::usualFile() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/opdiff/settings.json";
}

Theme Preferences::theme() const {
  const ColorScheme scheme = settings_.scheme;
  return themeFor(palette(), scheme == ColorScheme::kSystem ? desktop_.isDark() : scheme == ColorScheme::kDark);
}

void Preferences::edit(const std::function<void(Settings&)>& change) {
  change(settings_);
  if (!file_.isEmpty()) editFile(file_, change);
  Q_EMIT changed();
}

void Preferences::overridePalette(std::optional<Palette> palette) {
  if (std::exchange(paletteOverride_, palette) != palette) Q_EMIT changed();
}

}  // namespace opdiff
