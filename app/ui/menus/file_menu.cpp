#include <QtCore/QDir>
#include <QtWidgets/QInputDialog>
#include <QtWidgets/QMenu>
#include <array>

#include "app/state/editor.h"
#include "app/state/view/picture_request.h"
#include "app/ui/export_dialog.h"
#include "app/ui/file_dialogs.h"
#include "app/ui/menus/actions.h"
#include "app/ui/text.h"

namespace opdiff {
namespace {

constexpr int kRecentEntries = 9;
constexpr std::size_t kLongestRecentName = 48;

// The pairs that are built into the program.
struct Sample {
  const char* title;
  const char* before;
  const char* after;
};

constexpr std::array kSamples{
    Sample{"TensorFlow: convolutions fused", ":/samples/fusion.before.pbtxt", ":/samples/fusion.after.pbtxt"},
    Sample{"TensorFlow: output ports rewired", ":/samples/ports.before.pbtxt", ":/samples/ports.after.pbtxt"},
    Sample{"TensorFlow: control edges dropped", ":/samples/control.before.pbtxt", ":/samples/control.after.pbtxt"},
    Sample{"XLA: a training step optimised", ":/samples/mlp.before.hlo", ":/samples/mlp.after.hlo"},
    Sample{"ONNX: a ResNet optimised", ":/samples/resnet.before.onnx", ":/samples/resnet.after.onnx"},
};

QString titleOf(const QStringList& paths) {
  if (paths.size() > 2) return tr("%1 files").arg(paths.size());
  const auto trimmed = [&](int index) { return QDir::cleanPath(paths.value(index)).toStdString(); };
  const Sided<std::string> names = captionNames({trimmed(0), trimmed(1)});
  const QString first = plainText(names[kBefore], kLongestRecentName);
  return paths.size() == 1 ? first : first + " → " + plainText(names[kAfter], kLongestRecentName);
}

void addRecent(QMenu* menu, Workspace& workspace, Actions& actions) {
  Preferences& preferences = workspace.preferences;
  for (int index = 0; index < kRecentEntries; ++index) {
    const auto open = [&workspace, index] {
      Workspace::Paths paths;
      for (const QString& path : workspace.preferences.settings().recent.value(index)) {
        paths.emplace_back(path.toStdString());
      }
      workspace.open(paths);
    };
    QAction* action =
        actions.add(menu, {QString("recent-%1").arg(index), {}, {QString("Alt+%1").arg(index + 1)}, open});
    const auto refresh = [&preferences, menu, action, index] {
      const QStringList paths = preferences.settings().recent.value(index);
      action->setText(buttonText(titleOf(paths)));
      action->setToolTip(toolTipText(paths.join('\n')));
      action->setVisible(!paths.isEmpty());
      menu->setEnabled(!preferences.settings().recent.isEmpty());
    };
    QObject::connect(&preferences, &Preferences::changed, action, refresh);
    refresh();
  }
  menu->setToolTipsVisible(true);
}

void askForEditor(Preferences& preferences, QWidget* parent) {
  auto* dialog = new QInputDialog(parent);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Editor"));
  dialog->setLabelText(
      tr("The command that opens a source location, as in\ncode --goto {file}:{line}    or    xterm -e vim "
         "+{line} {file}"));
  dialog->setTextValue(preferences.settings().editor.isEmpty() ? guessEditor() : preferences.settings().editor);
  QObject::connect(dialog, &QInputDialog::textValueSelected, &preferences, [&preferences](const QString& command) {
    preferences.edit([&](Settings& settings) { settings.editor = command.trimmed(); });
  });
  dialog->open();
}

}  // namespace

void fillFileMenu(QMenu* menu, Workspace& workspace, Actions& actions) {
  QWidget* window = windowOf(menu);
  const auto asking = [&workspace, window](std::optional<Side> side) {
    return [&workspace, window, side] { askToOpen(workspace, side, window); };
  };
  actions.add(menu, {"open", tr("Open…"), {"Ctrl+O"}, asking(std::nullopt)});
  actions.add(menu, {"open-before", tr("Open as before…"), {"Ctrl+1"}, asking(kBefore), actions.isOpen});
  actions.add(menu, {"open-after", tr("Open as after…"), {"Ctrl+2"}, asking(kAfter), actions.isOpen});
  const auto openFolder = [&workspace, window] { askForFolder(workspace, std::nullopt, window); };
  const auto openRun = [&workspace, window] { askForFolder(workspace, kAfter, window); };
  const auto hasDump = [&workspace] { return workspace.dump.isOpen(); };
  actions.add(menu, {"open-folder", tr("Open a folder…"), {"Ctrl+Shift+O"}, openFolder});
  actions.add(menu, {"open-second-run", tr("Compare with another run…"), {"Ctrl+3"}, openRun, hasDump});
  actions.add(menu, {"add-profile", tr("Add a profile…"), {"Ctrl+4"}, [&workspace, window] {
                       askForProfile(workspace, window);
                     }});
  addRecent(menu->addMenu(tr("Open recent")), workspace, actions);
  QMenu* samples = menu->addMenu(tr("Open a sample"));
  for (std::size_t i = 0; i < kSamples.size(); ++i) {
    const auto open = [&workspace, i] { workspace.open({kSamples[i].before, kSamples[i].after}); };
    actions.add(samples, {QString("sample-%1").arg(i), kSamples[i].title, {QString("Ctrl+Alt+%1").arg(i + 1)}, open});
  }
  menu->addSeparator();
  Preferences& preferences = workspace.preferences;
  actions.add(menu, {"reload", tr("Reload"), {"Ctrl+R", "F5"}, [&] { workspace.document.reload(); }, actions.isOpen});
  const auto follows = [&preferences] { return preferences.settings().followsFiles; };
  const auto flipFollowing = [&preferences, follows] {
    preferences.edit([wanted = !follows()](Settings& settings) { settings.followsFiles = wanted; });
  };
  actions.add(menu, {"live-reload", tr("Reload when files change"), {"Ctrl+Shift+R"}, flipFollowing, {}, follows});
  menu->addSeparator();
  const auto askToExport = [&workspace, window] { (new ExportDialog(workspace, window))->open(); };
  const auto canExport = [&workspace, &actions] { return actions.canExport() && !workspace.exportJob.isBusy(); };
  actions.add(menu, {"export", tr("Export…"), {"Ctrl+E"}, askToExport, canExport});
  actions.add(menu,
              {"editor", tr("Editor…"), {"Ctrl+,"}, [&preferences, window] { askForEditor(preferences, window); }});
  menu->addSeparator();
  actions.add(menu, {"close", tr("Close"), {"Ctrl+W"}, [&workspace] { workspace.close(); }, actions.isOpen});
  actions.add(menu, {"quit", tr("Quit"), {"Ctrl+Q"}, [window] { window->close(); }});
}

}  // namespace opdiff
