// Return is the shortcut for entering a callee, so a widget that has its own use for that key must claim it.
#pragma once

#include <QtGui/QKeyEvent>

namespace opdiff {

// For a widget's event(): true if the event offered Return, which is now the widget's.
inline bool claimReturnKey(QEvent& event) {
  if (event.type() != QEvent::ShortcutOverride) return false;
  const auto& press = static_cast<QKeyEvent&>(event);
  if (press.key() != Qt::Key_Return || press.modifiers() != Qt::NoModifier) return false;
  event.accept();
  return true;
}

}  // namespace opdiff
