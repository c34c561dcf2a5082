// Stock widgets and layouts, set up as the window wants them. `name` is the accessible name.
#pragma once

#include <QtWidgets/QBoxLayout>
#include <QtWidgets/QComboBox>
#include <QtWidgets/QLabel>

namespace opdiff {

// A panel's faint remark, in plain text that wraps.
inline QLabel* hintLabel(const QString& name, QWidget* parent) {
  auto* label = new QLabel(parent);
  label->setObjectName("hint");
  label->setAccessibleName(name);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  return label;
}

// A click leaves the keys with the graph, and long items do not widen it.
inline QComboBox* makeChooser(const QString& name, QWidget* parent) {
  auto* chooser = new QComboBox(parent);
  chooser->setAccessibleName(name);
  chooser->setFocusPolicy(Qt::TabFocus);
  chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  return chooser;
}

// A faint one, for a panel's header, as wide as its items.
inline QComboBox* quietChooser(const QString& name, QWidget* parent) {
  QComboBox* chooser = makeChooser(name, parent);
  chooser->setObjectName("quiet");
  chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  return chooser;
}

struct Stretched {
  QWidget* widget = nullptr;
  int stretch = 0;
};

// Fills `owner` with these, with no margins or gaps.
inline QBoxLayout* tightLayout(QWidget* owner, std::initializer_list<Stretched> items,
                               QBoxLayout::Direction direction = QBoxLayout::TopToBottom) {
  auto* layout = new QBoxLayout(direction, owner);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  for (const auto& [widget, stretch] : items) layout->addWidget(widget, stretch);
  return layout;
}

}  // namespace opdiff
