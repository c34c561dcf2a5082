// The lines of a log, each split into what the logging put before it and what the program wrote.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace opdiff {

struct LogLine {
  // Without its line feed.
  std::string_view whole;
  // The statement or logger that wrote the line, if its prefix names one.
  std::string_view writer;
  // The end of `whole`, after any prefix.
  std::string_view message;
};

// Cheap to copy, which is how to look ahead.
class LogLines {
 public:
  explicit LogLines(std::string_view text) : rest_(text) {}

  // Nothing at the end.
  std::optional<LogLine> next();
  // Whether the last line was given, and no line feed ends it.
  bool endsAbruptly() const { return endsAbruptly_; }
  // From here on, lines that start like `label`, apart from its numbers, have it as their prefix.
  void learnPrefix(std::string_view label) { label_ = label; }
  // The next messages, one to a line: the first, and then about `size` bytes.
  std::string preview(std::size_t size) const;

 private:
  std::string_view rest_;
  std::string_view label_;
  bool endsAbruptly_ = false;
};

}  // namespace opdiff
