// The real window, offscreen, worked by mouse and key events as a user would.
#pragma once

#include <QtWidgets/QAbstractButton>
#include <functional>

#include "app/ui/main_window.h"
#include "tests/core/view/view_support.h"
#include "tests/support/files.h"

namespace opdiff::test {

// Runs the event loop until `isDone`. Throws after a long time.
void waitUntil(const std::function<bool()>& isDone);

class Driver {
 public:
  // With an empty path the settings are not stored.
  explicit Driver(const QString& settingsFile = {});
  ~Driver();

  // Each of these returns once the window has finished what it set off.
  void settle();
  // Writes the graphs to before.txt and after.txt, and opens them as the command line would.
  void open(const std::string& before, const std::string& after = "");
  void openSample(const std::string& name);
  void run(const std::vector<std::string>& arguments);
  // `across` is from 0 at the left of the panes to 1 at the right.
  void drop(const Workspace::Paths& paths, double across = 0.5);
  // "Ctrl+G, L"
  void press(const QString& keys);
  void type(const QString& text);
  void clickAt(QWidget* widget, QPoint place, Qt::KeyboardModifiers modifiers = {});
  void clickNode(std::string_view name, Side pane = kAfter, bool twice = false);
  void clickButton(const QString& accessibleName);
  void clickRow(const QString& list, const std::string& text, Qt::KeyboardModifiers modifiers = {});
  void clickLink(const QString& text);
  void choose(const QString& comboBox, const std::string& text);

  // By accessible name. Throws if there is none.
  QWidget* widget(const QString& name) const;
  template <typename Widget>
  Widget* find(const QString& name) const {
    return dynamic_cast<Widget*>(widget(name));
  }
  QWidget* pane(Side side) const { return widget(side == kBefore ? "Graph before" : "Graph after"); }
  // Where a node's box is in its pane.
  QPoint pixelOf(std::string_view name);
  // The rows on show, children indented.
  Lines rows(const QString& list) const;
  std::string currentRow(const QString& list) const;
  // Its text, with single spaces for all white space.
  std::string inspector() const;
  // The message bar's text; empty if it is hidden.
  std::string message() const;
  std::string text(const QString& label) const;
  // Which of the four is chosen, as the menu calls it, or "".
  std::string view() const;
  // What a screen reader says of the summary, and its links in order.
  std::string summaryText() const;
  QList<QAbstractButton*> summaryLinks() const;
  // The selected node's name, or "".
  std::string selected() const;
  Lines drawnNodes() const { return boxNames(workspace.viewer.scene()->view, BoxKind::kNode); }
  bool isDrawn(std::string_view name) const;
  const ViewedModules& viewed() const { return workspace.viewer.viewed(); }
  Lines fileNames() const { return {viewed().names[kBefore], viewed().names[kAfter]}; }

  ScratchFolder folder;
  Preferences preferences;
  Workspace workspace{preferences};
  MainWindow window{workspace};
};

inline bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace opdiff::test
