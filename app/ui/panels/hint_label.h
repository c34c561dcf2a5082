#pragma once

#include <QtWidgets/QLabel>

namespace opdiff {

// A panel's faint remark, in plain text that wraps. `name` is its accessible name.
inline QLabel* hintLabel(const QString& name, QWidget* parent) {
  auto* label = new QLabel(parent);
  label->setObjectName("hint");
  label->setAccessibleName(name);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  return label;
}

}  // namespace opdiff
