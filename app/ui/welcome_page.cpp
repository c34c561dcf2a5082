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
  };
  const auto addButton = [&](const char* name, QAction* action) {
    auto* button = new QPushButton(action->text(), this);
    button->setObjectName(name);
    button->setCursor(Qt::PointingHandCursor);
    connect(button, &QPushButton::clicked, action, &QAction::trigger);
    layout->addWidget(button, 0, Qt::AlignHCenter);
  };

  layout->addStretch(2);
  addLabel("headline", tr("Drop two graphs here to see what changed"));
  addLabel("hint", tr("TensorFlow, XLA HLO or StableHLO, as text or binary, straight from a dump folder.\nOne file "
                      "shows one graph."));
  layout->addSpacing(14);
  addButton("primary", actions.open);
  layout->addSpacing(34);
  addLabel("hint", tr("Or try a sample"));
  for (QAction* sample : actions.samples) addButton("link", sample);
  layout->addStretch(3);
}

}  // namespace opdiff
