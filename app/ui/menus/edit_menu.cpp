#include <QtCore/QMimeData>
#include <QtGui/QClipboard>
#include <QtGui/QGuiApplication>
#include <QtGui/QImage>
#include <QtWidgets/QMenu>

#include "app/state/command_text.h"
#include "app/ui/file_dialogs.h"
#include "app/ui/menus/actions.h"
#include "core/view/inspect/node_text.h"

namespace opdiff {
namespace {

// Sharp on a dense screen, and where it is pasted.
constexpr double kImageDensity = 2;

void copyText(Workspace& workspace, const std::string& text, const QString& what) {
  QGuiApplication::clipboard()->setText(QString::fromStdString(text));
  workspace.messages.note(tr("Copied %1.").arg(what));
}

void copyNodeText(Workspace& workspace) {
  workspace.sourceTexts.request([&workspace, node = *workspace.viewer.state().selection.node] {
    const SourceText& source = *workspace.sourceTexts.of(node.side);
    const LineRange lines = source.linesOf(node.node);
    const std::string text = lines.isEmpty() ? nodeText(workspace.viewer.viewed().module(node.side), node.node)
                                             : std::string(source.text(lines));
    copyText(workspace, text, tr("the node's text"));
  });
}

void copyNodeName(Workspace& workspace) {
  const Viewer& viewer = workspace.viewer;
  copyText(workspace, viewer.viewed().node(*viewer.state().selection.node).name.str(), tr("the node's name"));
}

void copyImage(Workspace& workspace) {
  const Camera& camera = workspace.viewer.camera();
  const ExportOptions options{.drawing = workspace.exportDrawing(),
                              .scale = kImageDensity,
                              .crop = camera.visibleArea(),
                              .cropShift = camera.shift(),
                              .view = workspace.viewer.state().view,
                              .summary = workspace.overview.summary()};
  QGuiApplication::clipboard()->setImage(exportImage(*workspace.viewer.scene(), options, camera.zoom()));
  workspace.messages.note(tr("Copied what is in view as an image."));
}

void copyCommandLine(Workspace& workspace) {
  ViewState state = workspace.viewer.state();
  state.view = workspace.viewer.optionsByKey();
  const auto arguments = argumentsFor(workspace.viewer.loaded(), state, workspace.preferences.palette());
  if (!arguments.ok()) return workspace.messages.fail(arguments.status());
  copyText(workspace, "opdiff " + shellText(*arguments), tr("the command line"));
}

void paste(Workspace& workspace, Side side) {
  const QMimeData* data = QGuiApplication::clipboard()->mimeData();
  const Workspace::Paths files = data != nullptr ? localFilesOf(*data) : Workspace::Paths();
  if (files.size() > 1) return workspace.openUnordered(files);
  if (files.size() == 1) return workspace.openOnSide(side, files.front());
  if (data == nullptr || data->text().trimmed().isEmpty()) {
    return workspace.messages.fail(absl::NotFoundError("The clipboard holds no text and no file."));
  }
  workspace.openOnSide(side, sourceOfBytes("clipboard", data->text().toStdString()));
}

}  // namespace

void fillEditMenu(QMenu* menu, Workspace& workspace, Actions& actions) {
  const auto run = [&workspace](void (*copy)(Workspace&)) { return [&workspace, copy] { copy(workspace); }; };
  actions.add(menu, {"copy-text", tr("Copy the node's text"), {"Ctrl+C"}, run(copyNodeText), actions.hasNode});
  actions.add(menu, {"copy-name", tr("Copy the node's name"), {"Ctrl+Alt+C"}, run(copyNodeName), actions.hasNode});
  actions.add(menu, {"copy-image", tr("Copy as an image"), {"Ctrl+Shift+C"}, run(copyImage), actions.canExport});
  actions.add(menu, {"copy-command", tr("Copy the command line"), {"Ctrl+L"}, run(copyCommandLine), actions.isOpen});
  menu->addSeparator();
  actions.add(menu,
              {"paste-before", tr("Paste as before"), {"Ctrl+Shift+V"}, [&workspace] { paste(workspace, kBefore); }});
  actions.add(menu, {"paste-after", tr("Paste as after"), {"Ctrl+V"}, [&workspace] { paste(workspace, kAfter); }});
  menu->addSeparator();
  Finder& finder = workspace.finder;
  const auto hasQuery = [&finder] { return !finder.query().isEmpty(); };
  actions.add(menu, {"search", tr("Search"), {"Ctrl+F", "/"}, {}, actions.isOpen});
  actions.add(menu, {"next-match", tr("Next match"), {"F3"}, [&finder] { finder.step(1); }, hasQuery});
  actions.add(menu, {"previous-match", tr("Previous match"), {"Shift+F3"}, [&finder] { finder.step(-1); }, hasQuery});
}

}  // namespace opdiff
