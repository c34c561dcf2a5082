#include "core/read/log_lines.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string>

#include "core/base/text.h"
#include "core/read/log_prefix.h"

namespace opdiff {
namespace {

// These bounds keep a look ahead from each of many lines linear.
constexpr std::size_t kLongestLead = 1024;
constexpr std::size_t kMostLinesAhead = 256;
// Enough to recognise a graph whose first line does not tell.
constexpr std::size_t kSniffedBytes = 1024;

std::string_view withoutBlanks(std::string_view text) { return toStd(absl::StripAsciiWhitespace(toAbsl(text))); }

// The part of `lead` that stands before the next few lines that read as a graph's. Nothing if there are no such lines.
std::optional<std::string_view> repeatedPart(std::string_view lead, std::span<const std::string_view> after) {
  constexpr int kWitnesses = 3;
  const LogPrefix whole(lead);
  std::size_t longest = 0;
  int witnesses = 0;
  for (const std::string_view line : after) {
    const std::size_t shared = whole.sharedWith(line);
    const std::optional<LogPrefix::Match> match = LogPrefix(lead.substr(0, shared)).match(line);
    if (!match || !readsAsGraph(withoutBlanks(line.substr(match->length, kSniffedBytes)))) continue;
    longest = std::max(longest, shared);
    if (++witnesses == kWitnesses || longest == lead.size()) break;
  }
  return witnesses > 0 ? std::optional(lead.substr(0, longest)) : std::nullopt;
}

// What the writer of the first line wrote next: a whole line, and then about kSniffedBytes.
std::string preview(std::string_view sample, std::span<const std::string_view> lines) {
  LogPrefix prefix(sample);
  prefix.findWriters(lines);
  const std::string writer = prefix.match(lines.front()).value_or(LogPrefix::Match()).writer;
  std::string text;
  std::size_t enough = kSniffedBytes;
  for (std::string_view line : lines.subspan(1)) {
    const std::optional<LogPrefix::Match> match = prefix.match(line);
    if (match ? match->writer != writer : prefix.resembles(line)) continue;
    if (match) line.remove_prefix(match->length);
    if (isStamped(line)) continue;
    if (text.empty()) enough += line.size();
    if (text.append(line.substr(0, enough)).append("\n").size() >= enough) break;
  }
  return text;
}

std::optional<Beginning> beginningFrom(std::span<const std::string_view> lines, std::size_t marker) {
  const std::string_view first = withoutBlanks(lines.front().substr(marker));
  const bool isBare = isStatement(first);
  if (!isBare && !mayBeginGraph(first)) return std::nullopt;
  std::string_view prefix = lines.front().substr(0, marker);
  if (marker > 0) {
    const std::optional<std::string_view> repeated = repeatedPart(prefix, lines.subspan(1));
    // A message quotes a single statement.
    if (!repeated && isBare) return std::nullopt;
    prefix = repeated.value_or(prefix);
  }
  const std::string rest = preview(prefix, lines);
  // "Compiling HloModule step" is a header only if a body follows.
  if (marker > 0 && first.starts_with("HloModule") && first.find('=') == std::string_view::npos) {
    const std::string_view body = withoutBlanks(rest);
    if (body.starts_with("HloModule") || (!body.starts_with("FileNames") && syntaxOf(body) != Syntax::kHlo)) {
      return std::nullopt;
    }
  }
  const std::optional<Syntax> syntax = syntaxOf(std::string(first).append("\n").append(rest));
  return syntax ? std::optional(Beginning{*syntax, marker, prefix, isBare}) : std::nullopt;
}

}  // namespace

std::vector<std::string_view> splitLines(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

std::optional<Beginning> beginningAt(std::span<const std::string_view> lines, std::size_t known) {
  lines = lines.first(std::min(lines.size(), kMostLinesAhead));
  if (const std::optional<Beginning> plain = beginningFrom(lines, known)) return plain;
  const std::string_view message = lines.front().substr(known);
  const std::string_view label = message.substr(0, markerIn(message));
  if (withoutBlanks(label).empty() || label.size() > kLongestLead) return std::nullopt;
  // In a comment or behind a statement, it is part of something else.
  if (label.starts_with("//") || label.find("// ") != std::string_view::npos || mayHoldGraph(label))
    return std::nullopt;
  return beginningFrom(lines, known + label.size());
}

}  // namespace opdiff
