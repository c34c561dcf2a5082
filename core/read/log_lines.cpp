#include "core/read/log_lines.h"

#include <absl/strings/ascii.h>
#include <re2/re2.h>

#include <algorithm>

namespace opdiff {
namespace {

LogLine split(std::string_view line) {
  static const RE2 kPrefix(
      // Added from outside, to every line: a CI runner's job and time, a launcher's rank, a quotation mark.
      R"((?:(?:[^\t]+\t[^\t]+\t|\[)?\d{4}-\d\d-\d\dT[\d:.]+Z\]? ?)?(?:(?:\[rank ?\d+\]|\d+):(?: |$))?(?:> ?)*)"
      // Added by the program: glog or TensorFlow's form of it, Python's logging, a shell's prompt.
      R"(((?:[IWEF]\d{4,8} [\d:.]+ +\d+|\d{4}-\d\d-\d\d [\d:.]+: (?:[IWEF]|\d+)) (\S+:\d+)\] ?)"
      R"(|(?:DEBUG|INFO|WARNING|ERROR):(?:[\w.]+:| )|\$ )?)",
      RE2::Latin1);
  // No prefix starts like the many lines of a graph's body.
  if (line.empty() || line[0] == ' ' || line[0] == '#') return {line, {}, line};
  re2::StringPiece rest(line.data(), line.size());
  re2::StringPiece logger;
  re2::StringPiece statement;
  RE2::Consume(&rest, kPrefix, &logger, &statement);
  const re2::StringPiece writer = statement.empty() ? logger : statement;
  return {line, {writer.data(), writer.size()}, {rest.data(), rest.size()}};
}

void skipDigits(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of("0123456789"), text.size()));
}

std::string_view withoutLabel(std::string_view line, std::string_view label) {
  std::string_view rest = line;
  while (!label.empty() && !rest.empty()) {
    if (absl::ascii_isdigit(label.front()) && absl::ascii_isdigit(rest.front())) {
      skipDigits(label);
      skipDigits(rest);
    } else if (label.front() == rest.front()) {
      label.remove_prefix(1);
      rest.remove_prefix(1);
    } else {
      break;
    }
  }
  // An empty line may have lost the space that ends the label.
  return label.find_first_not_of(' ') == std::string_view::npos ? rest : line;
}

}  // namespace

std::optional<LogLine> LogLines::next() {
  if (rest_.empty()) return std::nullopt;
  LogLine line = split(rest_.substr(0, rest_.find('\n')));
  endsAbruptly_ = line.whole.size() == rest_.size();
  rest_.remove_prefix(std::min(line.whole.size() + 1, rest_.size()));
  line.message = withoutLabel(line.message, label_);
  return line;
}

std::string LogLines::preview(std::size_t size) const {
  LogLines ahead = *this;
  const std::optional<LogLine> first = ahead.next();
  if (!first) return {};
  std::string text(first->message);
  // Prefixes can be most of a line. The bound keeps a look from each of many lines linear.
  constexpr std::size_t kMostOverhead = 8;
  ahead.rest_ = ahead.rest_.substr(0, kMostOverhead * size);
  for (size += text.size(); text.size() < size;) {
    const std::optional<LogLine> line = ahead.next();
    if (!line) break;
    text.append("\n").append(line->message);
  }
  return text;
}

}  // namespace opdiff
