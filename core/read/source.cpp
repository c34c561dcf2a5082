#include "core/read/source.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/utf8.h"

namespace opdiff {
namespace {

// How many bytes of a long line are shown on either side of the error.
constexpr std::size_t kContextBytes = 60;
constexpr std::size_t kLongestCause = 600;

std::uint32_t countNewlines(std::string_view text) {
  std::uint32_t count = 0;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) ++count;
  return count;
}

std::string shown(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\t', ' ');
  return printable(spaced);
}

// Two lines: the part of `line` around the byte `at`, and a caret under that byte.
std::string excerpt(std::string_view line, std::size_t at) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  at = std::min(at, line.size());
  std::size_t begin = at - std::min(at, kContextBytes);
  while (begin < at && continuesCharacter(line[begin])) ++begin;
  std::size_t end = std::min(line.size(), begin + 2 * kContextBytes);
  while (end > at && end < line.size() && continuesCharacter(line[end])) --end;

  const std::string left = (begin > 0 ? "…" : "") + shown(line.substr(begin, at - begin));
  const std::string right = shown(line.substr(at, end - at)) + (end < line.size() ? "…" : "");
  const std::size_t indent = left.size() - std::ranges::count_if(left, continuesCharacter);
  return absl::StrFormat("  %s%s\n  %s^", left, right, std::string(indent, ' '));
}

absl::Status placedError(std::string_view name, std::string_view place, std::string_view what,
                         std::string_view below = {}) {
  return absl::InvalidArgumentError(
      absl::StrFormat("%s%s: %s%s", printable(name), place, shortened(printable(what), kLongestCause), below));
}

}  // namespace

absl::Status Source::error(std::string_view what) const { return placedError(name, "", what); }

absl::Status Source::errorAt(std::size_t offset, std::string_view what) const {
  // An error at the very end points behind the last thing written, not at the empty line after it.
  if (offset >= bytes.size()) offset = bytes.find_last_not_of(" \t\r\n") + 1;
  const std::size_t lineStart = bytes.substr(0, offset).rfind('\n') + 1;
  const std::string_view line = bytes.substr(lineStart, bytes.find('\n', offset) - lineStart);
  const std::string place = absl::StrFormat(":%d:%d", LineCounter(*this).lineAt(offset), offset - lineStart + 1);
  return placedError(name, place, what, "\n" + excerpt(line, offset - lineStart));
}

absl::Status Source::errorAtByte(std::size_t offset, std::string_view what) const {
  return placedError(name, absl::StrFormat(": byte %d", offset), what);
}

absl::Status Source::checkStop() const {
  return stop.stop_requested() ? absl::CancelledError(printable(name) + ": reading was cancelled") : absl::OkStatus();
}

std::uint32_t LineCounter::lineAt(std::size_t offset) {
  offset = std::min(offset, text_.size());
  if (offset >= offset_) {
    line_ += countNewlines(text_.substr(offset_, offset - offset_));
  } else {
    line_ -= countNewlines(text_.substr(offset, offset_ - offset));
  }
  offset_ = offset;
  return numbers_.empty() ? line_ : numbers_[std::min<std::size_t>(line_, numbers_.size()) - 1];
}

}  // namespace opdiff
