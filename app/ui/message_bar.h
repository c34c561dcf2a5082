// Shows the latest message quietly, below the panes. A note goes away by itself.
#pragma once

#include <QtCore/QTimer>
#include <QtWidgets/QFrame>

#include "app/state/messages.h"

class QLabel;
class QPushButton;

namespace opdiff {

class MessageBar : public QFrame {
 public:
  MessageBar(Messages& messages, QWidget* parent);

 private:
  void say(const Message& message);

  QLabel* message_;
  QLabel* quotation_;
  QPushButton* offer_;
  std::function<void()> accept_;
  QTimer expiry_;
};

}  // namespace opdiff
