// Errors, warnings and confirmations, in a quiet bar above the panes.
#pragma once

#include <QtWidgets/QFrame>

#include "app/state/viewer.h"

class QLabel;
class QPushButton;

namespace opdiff {

class MessageBar : public QFrame {
 public:
  MessageBar(Document& document, Viewer& viewer, QWidget* parent);

 private:
  // `tone` is "error", "warning" or "note". A second and later line of `message` quote a file.
  void say(const char* tone, const QString& message, const QString& offer = {});
  void sayWarnings(const std::vector<std::string>& warnings);

  QLabel* message_;
  QLabel* quotation_;
  QPushButton* offer_;
};

}  // namespace opdiff
