// The user's text on its way into a widget, where it must stay text.
#pragma once

#include <QtCore/QString>
#include <string_view>

#include "core/base/text.h"
#include "render/scene/theme.h"

namespace opdiff {

// On one line, and of bounded length.
inline QString plainText(std::string_view text, std::size_t limit = 600) {
  return QString::fromStdString(printable(shortened(text, limit)));
}

inline QString htmlText(std::string_view text, std::size_t limit = 600) {
  return plainText(text, limit).toHtmlEscaped();
}

// Qt guesses whether a tool tip is HTML, so it is made so.
inline QString toolTipText(const QString& plain) {
  return plain.isEmpty() ? plain : "<p style='white-space:pre-wrap'>" + plain.toHtmlEscaped() + "</p>";
}

// In a menu or on a button, & marks a key.
inline QString buttonText(QString plain) { return plain.replace('&', "&&"); }

inline QString cssColor(Color color) { return QString("#%1").arg(color & 0xffffff, 6, 16, QChar('0')); }

// "+3", "−1,200", or nothing for 0.
inline QString signedText(std::int64_t number, std::string (*format)(std::int64_t) = withCommas) {
  return number == 0 ? QString() : QString::fromStdString((number < 0 ? "−" : "+") + format(std::abs(number)));
}

}  // namespace opdiff
