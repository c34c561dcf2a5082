#include "app/ui/welcome_page.h"

#include <QtWidgets/QBoxLayout>
#include <QtWidgets/QLabel>
#include <QtWidgets/QPushButton>

namespace opdiff {

WelcomePage::WelcomePage(const Actions& actions, QWidget* parent) : QWidget(parent) {
  setObjectName("welcome");
  setAttribute(Qt::WA_StyledBackground);
  auto* layout = new QVBoxLayout(this);
  const auto addLabel = [&](const char* name, const QString& text) {
    auto* label = new QLabel(text, this);
    label->setObjectName(name);
    label->setAlignment(Qt::AlignCenter);
    layout->addWidget(label);
    return label;
  };
  const auto addButton = [&](const char* name, QAction* action) {
    auto* button = new QPushButton(action->text(), this);
    button->setObjectName(name);
    button->setCursor(Qt::PointingHandCursor);
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    const auto follow = [button, action] {
      button->setText(action->text());
      button->setAccessibleName(action->text());
      button->setToolTip(action->toolTip());
      button->setVisible(action->isVisible());
    };
    connect(action, &QAction::changed, button, follow);
    follow();
    layout->addWidget(button, 0, Qt::AlignHCenter);
  };

  layout->addStretch(2);
  addLabel("headline", tr("Drop two graphs or a dump folder here"));
  addLabel("hint", tr("TensorFlow, XLA HLO or StableHLO, as text or binary. One file shows one graph, and two folders\n"
                      "show where two runs part. A graph can be pasted too."));
  layout->addSpacing(14);
  addButton("primary", actions["open"]);
  addButton("link", actions["open-folder"]);
  layout->addSpacing(24);
  const QList<QAction*> recent = actions.startingWith("recent-").first(4);
  QLabel* recentTitle = addLabel("hint", tr("Recent"));
  connect(recent.front(), &QAction::visibleChanged, recentTitle,
          [=] { recentTitle->setVisible(recent.front()->isVisible()); });
  recentTitle->setVisible(recent.front()->isVisible());
  for (QAction* entry : recent) addButton("link", entry);
  layout->addSpacing(14);
  addLabel("hint", tr("Samples"));
  for (QAction* sample : actions.startingWith("sample-")) addButton("link", sample);
  layout->addStretch(3);
}

}  // namespace opdiff
