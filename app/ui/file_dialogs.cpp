#include "app/ui/file_dialogs.h"

#include <QtWidgets/QFileDialog>

namespace opdiff {
namespace {

// Starts in the folder of the files that are open.
QFileDialog* makeDialog(const Contents& contents, const QString& title, QWidget* parent) {
  const QString folder = QString::fromStdString(contents.inputs[kBefore].path.parent_path().string());
  auto* dialog = new QFileDialog(parent, title, folder.startsWith(':') ? QString() : folder);
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  return dialog;
}

}  // namespace

void askToOpen(Document& document, std::optional<Side> side, QWidget* parent) {
  const QString title = !side             ? QObject::tr("Open one graph, or two to compare")
                        : side == kBefore ? QObject::tr("Open the graph before")
                                          : QObject::tr("Open the graph after");
  QFileDialog* dialog = makeDialog(document.contents(), title, parent);
  dialog->setFileMode(side ? QFileDialog::ExistingFile : QFileDialog::ExistingFiles);
  QObject::connect(dialog, &QFileDialog::filesSelected, &document, [&document, side](const QStringList& names) {
    std::vector<std::filesystem::path> files;
    for (const QString& name : names) files.emplace_back(name.toStdString());
    side && !files.empty() ? document.openOnSide(*side, files.front()) : document.openUnordered(files);
  });
  dialog->open();
}

void askToExport(Viewer& viewer, QWidget* parent) {
  QFileDialog* dialog = makeDialog({}, QObject::tr("Export the picture"), parent);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setNameFilters({QObject::tr("PNG image (*.png)"), QObject::tr("SVG drawing (*.svg)"),
                          QObject::tr("PDF document (*.pdf)"), QObject::tr("Graphviz source (*.dot)")});
  dialog->setDefaultSuffix("png");
  dialog->selectFile(viewer.contents().subject.isPair() ? "diff" : "graph");
  QObject::connect(dialog, &QFileDialog::filterSelected, dialog,
                   [dialog](const QString& filter) { dialog->setDefaultSuffix(filter.section("*.", 1).chopped(1)); });
  QObject::connect(dialog, &QFileDialog::fileSelected, &viewer,
                   [&viewer](const QString& name) { viewer.exportTo(name.toStdString()); });
  dialog->open();
}

}  // namespace opdiff
