// Only what is surely not part of the graph is blanked. Anything doubtful is left for the reader to refuse, since
// dropping it could turn a damaged graph into a smaller one.
#include "core/read/surroundings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/formats.h"

namespace opdiff {
namespace {

// Enough to recognise a graph whose first line does not tell.
constexpr std::size_t kSniffedBytes = 1024;

std::string_view takeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string_view trimmed(std::string_view text) { return toStd(absl::StripAsciiWhitespace(toAbsl(text))); }

// `part` is a view into `text`.
void blank(std::string& text, std::string_view part) {
  char* begin = text.data() + (part.data() - text.data());
  std::replace_if(begin, begin + part.size(), [](char byte) { return byte != '\n'; }, ' ');
}

void blankAround(std::string& text, std::string_view kept) {
  const std::size_t start = kept.data() - text.data();
  blank(text, std::string_view(text).substr(0, start));
  blank(text, std::string_view(text).substr(start + kept.size()));
}

bool isFence(std::string_view line) {
  line = trimmed(line);
  return line.starts_with("```") || line.starts_with("~~~");
}

// A fence that is never closed runs to the end.
std::vector<std::string_view> fencedBlocks(std::string_view text) {
  std::vector<std::string_view> blocks;
  bool isInside = false;
  while (!text.empty()) {
    const std::string_view line = takeLine(text);
    if (!isFence(line)) continue;
    if (isInside) {
      blocks.back() = blocks.back().substr(0, line.data() - blocks.back().data());
    } else {
      blocks.push_back(text);
    }
    isInside = !isInside;
  }
  return blocks;
}

struct LogLine {
  // Empty if the line has none.
  std::string_view prefix;
  // The statement or logger that wrote the line, if the prefix names one.
  std::string_view writer;
  std::string_view message;
};

LogLine splitLogLine(std::string_view line) {
  static const RE2 kPrefix(
      // Added from outside, to every line: a CI runner's time, a launcher's rank, a quotation mark.
      R"((?:\d{4}-\d\d-\d\dT[\d:.]+Z ?)?(?:\[rank ?\d+\]: ?)?(?:> ?)*)"
      // Added by the program: glog or TensorFlow's form of it, Python's logging, a shell's prompt.
      R"(((?:[IWEF]\d{4,8} [\d:.]+ +\d+|\d{4}-\d\d-\d\d [\d:.]+: (?:[IWEF]|\d+)) (\S+:\d+)\] ?)"
      R"(|(?:DEBUG|INFO|WARNING|ERROR):(?:[\w.]+:| )|\$ )?)",
      RE2::Latin1);
  // No prefix starts like the many lines of a graph's body.
  if (line.empty() || line[0] == ' ' || line[0] == '#') return {line.substr(0, 0), {}, line};
  re2::StringPiece rest(line.data(), line.size());
  re2::StringPiece logger;
  re2::StringPiece statement;
  RE2::Consume(&rest, kPrefix, &logger, &statement);
  const re2::StringPiece writer = statement.empty() ? logger : statement;
  return {line.substr(0, line.size() - rest.size()), {writer.data(), writer.size()}, {rest.data(), rest.size()}};
}

// The line that a graph starts on, and everything after it.
absl::StatusOr<std::optional<std::string_view>> findGraph(const Source& source, std::string_view text) {
  // Under an open or stray brace, what looks like a start is the middle of something else.
  bool sawBrace = false;
  while (!text.empty()) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    const std::string_view fromHere = text;
    const LogLine line = splitLogLine(takeLine(text));
    const std::string_view message = trimmed(line.message);
    if (message.empty()) continue;
    if (message.starts_with("HloModule ")) return fromHere;
    if (sawBrace) continue;
    if (findFormat(message) || findFormat(fromHere.substr(line.prefix.size(), kSniffedBytes))) return fromHere;
    sawBrace = message.ends_with('{') || message == "}" || (line.prefix.empty() && message.ends_with('}'));
  }
  return std::nullopt;
}

// A line from the writer of the graph's first line loses its prefix. One from another writer goes altogether.
absl::Status blankLog(const Source& source, std::string& text, std::string_view graph) {
  const std::string writer(splitLogLine(graph.substr(0, graph.find('\n'))).writer);
  while (!graph.empty()) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    const std::string_view whole = takeLine(graph);
    const LogLine line = splitLogLine(whole);
    const bool isStranger = !line.writer.empty() && line.writer != writer;
    blank(text, isStranger || isFence(line.message) ? whole : line.prefix);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status blankSurroundings(const Source& source, std::string& text) {
  const bool startsAsGraph = findFormat(text) != nullptr;
  if (startsAsGraph && trimmed(text).ends_with('}')) return absl::OkStatus();

  std::optional<std::string_view> graph;
  for (const std::string_view block : startsAsGraph ? std::vector<std::string_view>() : fencedBlocks(text)) {
    OPDIFF_ASSIGN_OR_RETURN(const std::optional<std::string_view> found, findGraph(source, block));
    if (found && graph) {
      return source.errorAt(source.offsetOf(*found),
                            absl::StrFormat("this is a second fenced graph, after the one on line %d; save each in a "
                                            "file of its own",
                                            LineCounter(text).lineAt(source.offsetOf(*graph))));
    }
    if (found) graph = found;
  }
  if (startsAsGraph) graph = text;
  if (!graph) {
    OPDIFF_ASSIGN_OR_RETURN(graph, findGraph(source, text));
  }
  if (!graph) return absl::OkStatus();
  blankAround(text, *graph);
  return blankLog(source, text, *graph);
}

}  // namespace opdiff
