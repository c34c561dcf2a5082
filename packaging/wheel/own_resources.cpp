// Points the wheel's Qt and fontconfig at the wheel's plugins and fonts, before main. It sets no environment variable,
// which an editor that the window starts would inherit.
#include <fontconfig/fontconfig.h>

#include <QtCore/QCoreApplication>
#include <QtCore/QFile>

#include "core/base/platform.h"

namespace opdiff {
namespace {

void useOwnResources() {
  // This replaces QT_PLUGIN_PATH, whose plugins are another Qt's.
  QCoreApplication::setLibraryPaths({QFile::decodeName(siblingProgram("plugins").c_str())});

  FcConfig* config = FcConfigCreate();
  FcConfigParseAndLoad(config, reinterpret_cast<const FcChar8*>(siblingProgram("fonts.conf").c_str()), FcTrue);
  FcConfigSetCurrent(config);
  FcConfigDestroy(config);
}
Q_CONSTRUCTOR_FUNCTION(useOwnResources)

}  // namespace
}  // namespace opdiff
