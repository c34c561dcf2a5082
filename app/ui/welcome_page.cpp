#include <QtWidgets/QBoxLayout>
#include <QtWidgets/QLabel>
#include <QtWidgets/QPushButton>

#include "app/ui/window_parts.h"

namespace opdiff {

QWidget* makeWelcomePage(const Actions& actions, QWidget* parent) {
  auto* page = new QWidget(parent);
  page->setObjectName("welcome");
  page->setAttribute(Qt::WA_StyledBackground);
  auto* layout = new QVBoxLayout(page);
  const auto addLabel = [&](const char* name, const QString& text) {
    auto* label = new QLabel(text, page);
    label->setObjectName(name);
    label->setAlignment(Qt::AlignCenter);
    layout->addWidget(label);
    return label;
  };
  const auto addButton = [&](const char* name, QAction* action) {
    auto* button = new QPushButton(action->text(), page);
    button->setObjectName(name);
    button->setCursor(Qt::PointingHandCursor);
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    const auto follow = [button, action] {
      button->setText(action->text());
      button->setAccessibleName(action->text());
      button->setToolTip(action->toolTip());
      button->setVisible(action->isVisible());
    };
    QObject::connect(action, &QAction::changed, button, follow);
    follow();
    layout->addWidget(button, 0, Qt::AlignHCenter);
  };

  layout->addStretch(2);
  addLabel("headline", tr("Drop two graphs or a dump folder here"));
  addLabel("hint", tr("TensorFlow, XLA HLO, StableHLO, ONNX or TensorFlow Lite. One file shows one graph, and two\n"
                      "folders show where two runs part. A graph can be pasted too."));
  layout->addSpacing(14);
  addButton("primary", actions["open"]);
  addButton("link", actions["open-folder"]);
  layout->addSpacing(24);
  const QList<QAction*> recent = actions.startingWith("recent-").first(4);
  QLabel* recentTitle = addLabel("hint", tr("Recent"));
  QObject::connect(recent.front(), &QAction::visibleChanged, recentTitle,
                   [=] { recentTitle->setVisible(recent.front()->isVisible()); });
  recentTitle->setVisible(recent.front()->isVisible());
  for (QAction* entry : recent) addButton("link", entry);
  layout->addSpacing(14);
  addLabel("hint", tr("Samples"));
  for (QAction* sample : actions.startingWith("sample-")) addButton("link", sample);
  layout->addStretch(3);
  return page;
}

}  // namespace opdiff
