#include "app/ui/main_window.h"

#include <QtCore/QFile>
#include <QtGui/QScreen>
#include <QtWidgets/QApplication>
#include <QtWidgets/QBoxLayout>
#include <QtWidgets/QSplitter>
#include <QtWidgets/QStackedLayout>

#include "app/ui/actions.h"
#include "app/ui/drop_area.h"
#include "app/ui/graph_area.h"
#include "app/ui/inspector.h"
#include "app/ui/message_bar.h"
#include "app/ui/status_bar.h"
#include "app/ui/tool_bar.h"
#include "app/ui/welcome_page.h"
#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr QSize kUsualSize{1500, 950};

QString titleOf(const Subject& subject) {
  const std::string files = subject.names[kBefore] + (subject.isPair() ? " → " + subject.names[kAfter] : "");
  return QString::fromStdString(printable(files) + " — opdiff");
}

}  // namespace

MainWindow::MainWindow(Document& document, Viewer& viewer) {
  setWindowTitle("opdiff");
  const auto* actions = new Actions(document, viewer, menuBar());
  addToolBar(new ToolBar(document, viewer, *actions, this));
  setStatusBar(new StatusBar(document, viewer, this));

  auto* dropArea = new DropArea(document, this);
  auto* graphArea = new GraphArea(viewer, actions->forSelection, dropArea);
  auto* pages = new QStackedLayout(dropArea);
  pages->addWidget(new WelcomePage(*actions, dropArea));
  pages->addWidget(graphArea);
  auto* inspector = new Inspector(viewer, this);
  auto* splitter = new QSplitter(this);
  splitter->addWidget(dropArea);
  splitter->addWidget(inspector);
  splitter->setStretchFactor(0, 1);
  splitter->setCollapsible(0, false);
  splitter->setHandleWidth(1);
  inspector->hide();

  setCentralWidget(new QWidget(this));
  auto* column = new QVBoxLayout(centralWidget());
  column->setContentsMargins({});
  column->setSpacing(0);
  column->addWidget(new MessageBar(document, viewer, this));
  column->addWidget(splitter, 1);

  connect(&document, &Document::changed, this, [=, this, &document] {
    setWindowTitle(titleOf(document.contents().subject));
    pages->setCurrentWidget(graphArea);
    inspector->show();
    graphArea->setFocus();
  });
  resize(kUsualSize.boundedTo(screen()->availableSize()));
}

void applyAppearance() {
  QApplication::setStyle("Fusion");
  const Theme theme;
  // The pictures are light, so the window is too, whatever the desktop's colours.
  QPalette palette(QColor::fromRgba(theme.panel), QColor::fromRgba(theme.panel));
  palette.setColor(QPalette::Highlight, QColor::fromRgba(theme.accent));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  QApplication::setPalette(palette);
  QApplication::setFont(qtFont(Font::kBody));
  QApplication::setWindowIcon(QIcon(":/icon.png"));
  if (QFile sheet(":/style.qss"); sheet.open(QIODevice::ReadOnly))
    qApp->setStyleSheet(QString::fromUtf8(sheet.readAll()));
}

}  // namespace opdiff
