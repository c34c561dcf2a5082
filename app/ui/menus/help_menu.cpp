#include <QtWidgets/QDialog>
#include <QtWidgets/QMenuBar>
#include <QtWidgets/QMessageBox>
#include <QtWidgets/QTextBrowser>

#include "app/ui/menus/actions.h"
#include "app/ui/text.h"
#include "app/ui/widget_makers.h"

namespace opdiff {
namespace {

constexpr int kColumns = 3;

struct Section {
  QString title;
  // What it does, and its keys.
  QList<std::pair<QString, QString>> entries;
};

// Made from the menus, so that it cannot fall behind them.
QList<Section> sectionsOf(const QWidget& menuBar) {
  QList<Section> sections{{tr("In the panes"),
                           {{tr("Pan"), tr("Drag, Shift+Wheel")},
                            {tr("Zoom"), tr("Wheel, Pinch")},
                            {tr("Open a fold, enter a callee"), tr("Double-click")},
                            {tr("Follow an edge"), tr("Up, Down")},
                            {tr("The next input or user"), tr("Left, Right")},
                            {tr("Select nothing"), tr("Esc")}}}};
  for (QList<QAction*> waiting = menuBar.actions(); !waiting.isEmpty();) {
    const QAction* menu = waiting.takeFirst();
    Section section{menu->text().remove('&')};
    qsizetype submenus = 0;
    for (QAction* action : menu->menu()->actions()) {
      if (action->menu() != nullptr) waiting.insert(submenus++, action);
      if (action->shortcut().isEmpty() || !action->isVisible()) continue;
      section.entries.emplace_back(action->text(), action->shortcut().toString(QKeySequence::NativeText));
    }
    if (!section.entries.isEmpty()) sections << section;
  }
  return sections;
}

QString sheetOf(const QList<Section>& sections, const Theme& theme) {
  qsizetype total = 0;
  for (const Section& section : sections) total += section.entries.size() + 2;
  const QString column = "<td width='33%'><table width='100%' cellspacing='0' cellpadding='1'>";
  QString html = "<table width='100%' cellspacing='14'><tr>" + column;
  qsizetype lines = 0;
  int columns = 1;
  for (const Section& section : sections) {
    if (lines + section.entries.size() / 2 > total * columns / kColumns && columns < kColumns) {
      html += "</table></td>" + column;
      ++columns;
    }
    html += "<tr><td colspan='2' style='padding-top:10px'><b>" + section.title.toHtmlEscaped() + "</b></td></tr>";
    for (const auto& [text, keys] : section.entries) {
      html += "<tr><td>" + text.toHtmlEscaped() +
              "</td><td align='right' style='white-space:pre;color:" + cssColor(theme.accent) + "'>" +
              keys.toHtmlEscaped() + "</td></tr>";
    }
    lines += section.entries.size() + 2;
  }
  return html + "</table></td></tr></table>";
}

void showShortcuts(const QWidget& menuBar, const Theme& theme) {
  auto* dialog = new QDialog(menuBar.window());
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  dialog->setWindowTitle(tr("Shortcuts"));
  auto* sheet = new QTextBrowser(dialog);
  sheet->setAccessibleName(tr("Shortcuts"));
  sheet->setHtml(sheetOf(sectionsOf(menuBar), theme));
  tightLayout(dialog, {{sheet}});
  dialog->resize(QSize(1080, 860).boundedTo(menuBar.window()->size() * 0.94));
  dialog->open();
}

}  // namespace

void fillHelpMenu(QMenu* menu, Workspace& workspace, Actions& actions) {
  actions.add(menu, {"shortcuts", tr("Shortcuts"), {"F1", "?"}, [&workspace, menu] {
                       showShortcuts(*menu->parentWidget(), workspace.preferences.theme());
                     }});
  const auto about = [window = windowOf(menu)] {
    QMessageBox::about(window, tr("About opdiff"),
                       tr("<b>opdiff %1</b><p>Shows what changed between two machine-learning compiler graphs.</p>")
                           .arg(OPDIFF_VERSION));
  };
  actions.add(menu, {"about", tr("About opdiff"), {"Shift+F1"}, about});
}

}  // namespace opdiff
