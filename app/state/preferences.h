// What the window remembers from one run to the next. docs/window.md gives the file's format.
#pragma once

#include <QtCore/QByteArray>
#include <QtCore/QObject>
#include <QtCore/QStringList>
#include <functional>

#include "app/state/desktop_scheme.h"
#include "render/scene/theme.h"

namespace opdiff {

enum class ColorScheme : std::uint8_t { kSystem, kLight, kDark };

struct Settings {
  Palette palette = Palette::kClassic;
  ColorScheme scheme = ColorScheme::kSystem;
  bool followsFiles = true;
  bool showsMinimap = true;
  // A program and its arguments, with {file} and {line}. Empty until it is first needed.
  QString editor;
  // The newest first. Each is the paths that were opened together.
  QList<QStringList> recent;
  QStringList hiddenPanels;
  // As QMainWindow saves them.
  QByteArray geometry;
  QByteArray docks;

  friend bool operator==(const Settings&, const Settings&) = default;
};

class Preferences : public QObject {
  Q_OBJECT

 public:
  // With an empty path nothing is stored. What a damaged file does not give is left at its default.
  explicit Preferences(QString file);
  static QString usualFile();

  const Settings& settings() const { return settings_; }
  Palette palette() const { return paletteOverride_.value_or(settings_.palette); }
  Theme theme() const;

  // Changes and stores them, keeping what other windows have stored meanwhile.
  void edit(const std::function<void(Settings&)>& change);
  // For this window alone; with nothing, it follows the settings again.
  void overridePalette(std::optional<Palette> palette);

 Q_SIGNALS:
  void changed();

 private:
  QString file_;
  Settings settings_;
  std::optional<Palette> paletteOverride_;
  DesktopScheme desktop_;
};

}  // namespace opdiff
