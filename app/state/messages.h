// What the window has to tell the user. It shows one message at a time, in a bar.
#pragma once

#include <absl/status/status.h>

#include <QtCore/QObject>
#include <functional>
#include <string>
#include <vector>

namespace opdiff {

struct Message {
  enum class Tone : std::uint8_t { kNote, kWarning, kError };

  Tone tone = Tone::kNote;
  // Plain text. Lines after the first quote a file. Empty takes the last message away.
  QString text;
  // A button's text, and what it does.
  QString offer;
  std::function<void()> accept;
  // Further warnings of the same kind.
  std::vector<std::string> others;
};

class Messages : public QObject {
  Q_OBJECT

 public:
  void post(const Message& message) { Q_EMIT posted(message); }
  void clear() { post({}); }
  void note(const QString& text) { post({Message::Tone::kNote, text}); }
  void fail(const absl::Status& error) { post({Message::Tone::kError, textOf(error)}); }
  void warn(const std::vector<std::string>& warnings) {
    if (warnings.empty()) return;
    post({.tone = Message::Tone::kWarning,
          .text = QString::fromStdString(warnings.front()),
          .others{warnings.begin() + 1, warnings.end()}});
  }

  static QString textOf(const absl::Status& error) { return QString::fromStdString(std::string(error.message())); }

 Q_SIGNALS:
  void posted(const opdiff::Message& message);
};

}  // namespace opdiff
