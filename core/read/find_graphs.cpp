// Each line is kept for the reader, dropped as chatter, or recorded as lost. Within a graph's brackets only another
// logger's lines are dropped, so that damage is the reader's to refuse and never makes a smaller graph.
#include "core/read/find_graphs.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/graph/module_builder.h"
#include "core/read/foreign.h"
#include "core/read/formats.h"
#include "core/read/graph_signs.h"
#include "core/read/log_lines.h"
#include "core/read/text_encoding.h"

namespace opdiff {
namespace {

// Enough to recognise a graph whose first line does not tell.
constexpr std::size_t kSniffedBytes = 1024;

std::string_view trimmed(std::string_view text) { return toStd(absl::StripAsciiWhitespace(toAbsl(text))); }

bool isFence(std::string_view line) { return line.starts_with("```") || line.starts_with("~~~"); }

bool isCloser(std::string_view line) { return line == "}" || line.starts_with("}, ") || line.starts_with("} loc("); }

// As the last line of a body does, and no row of a table, alias or statement.
bool closesBody(std::string_view line) {
  if (isCloser(line)) return true;
  return line.ends_with('}') && !absl::ascii_isdigit(line.front()) && !line.starts_with('#') && !isStatement(line);
}

struct Beginning {
  Syntax syntax = Syntax::kHlo;
  // What stands before it in the line's message.
  std::string_view label;
  // Of statements without a body around them.
  bool isBare = false;
};

// What `line` begins, if anything. `after` stands behind it.
std::optional<Beginning> beginningAt(const LogLine& line, LogLines after) {
  const auto sniff = [&](std::string_view label) -> std::optional<Beginning> {
    const std::string_view first = trimmed(line.message.substr(label.size()));
    const bool isBare = isStatement(first);
    if (!isBare && !mayBeginGraph(first)) return std::nullopt;
    if (!label.empty()) after.learnPrefix(label);
    const std::string rest = after.preview(kSniffedBytes);
    // "Compiling HloModule step" is a header only if a body follows.
    if (!label.empty() && first.starts_with("HloModule") && first.find('=') == std::string_view::npos) {
      const std::string_view body = trimmed(rest);
      if (body.starts_with("HloModule") || (!body.starts_with("FileNames") && syntaxOf(body) != Syntax::kHlo)) {
        return std::nullopt;
      }
    }
    const std::optional<Syntax> syntax = syntaxOf(std::string(first).append("\n").append(rest));
    return syntax ? std::optional(Beginning{*syntax, label, isBare}) : std::nullopt;
  };
  if (const std::optional<Beginning> plain = sniff({})) return plain;
  const std::string_view label = line.message.substr(0, labelLength(line.message));
  // In a comment or an indented line, it is part of something else.
  if (label.empty() || label.starts_with(' ') || label.starts_with("//")) return std::nullopt;
  return sniff(label);
}

// That of the graphs to read. Bare statements count only if there is nothing else, since messages quote them.
absl::StatusOr<std::optional<Beginning>> firstBeginning(const Source& source) {
  std::optional<Beginning> bare;
  LogLines lines(source.bytes);
  while (const std::optional<LogLine> line = lines.next()) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    // After these, what looks like a beginning is the middle of something else.
    if (bare && line->message.starts_with(' ')) continue;
    const std::optional<Beginning> found = beginningAt(*line, lines);
    if (found && !found->isBare) return found;
    if (!bare) bare = found;
  }
  return bare;
}

struct Passage {
  std::uint32_t firstLine = 0;
  std::uint32_t lastLine = 0;
};

struct Sifted {
  // With spaces in place of prefixes, and an empty line for each that is dropped.
  std::string text;
  std::vector<Passage> lost;
};

class Sifter {
 public:
  Sifter(const Source& source, const Beginning& first)
      : source_(source), syntax_(first.syntax), isBare_(first.isBare), lines_(source.bytes), nesting_(syntax_) {}

  absl::StatusOr<Sifted> run() && {
    sifted_.text.reserve(source_.bytes.size());
    while (const std::optional<LogLine> line = lines_.next()) {
      OPDIFF_RETURN_IF_ERROR(source_.checkStop());
      ++number_;
      sift(*line);
      if (!lines_.endsAbruptly()) sifted_.text += '\n';
    }
    return std::move(sifted_);
  }

 private:
  void sift(const LogLine& line) {
    const std::string_view text = trimmed(line.message);
    if (text.empty()) return;
    if (isFence(text)) {
      isInGraph_ = false;
      isComplete_ = hasBegun_ && !holdsSeveralGraphs();
      return;
    }
    const bool isOwn = isInGraph_ && (line.writer.empty() || line.writer == writer_);
    if (isInGraph_ && (!nesting_.isOutermost() || isUnfinished_)) {
      if (isOwn) return keep(line);
      if (line.message.starts_with(' ') || isCloser(text) || mayHoldGraph(text)) lose();
    } else if (isOwn && (isBare_ || awaitsBody_)) {
      keep(line);
    } else {
      siftBetweenBodies(line, text, isOwn);
    }
  }

  void siftBetweenBodies(const LogLine& line, std::string_view text, bool isOwn) {
    const std::optional<Beginning> beginning = beginningAt(line, lines_);
    // Then a brace in the chatter was never closed.
    if (beginning && !beginning->isBare && !line.message.starts_with(' ')) chatterDepth_ = 0;
    if (beginning && beginning->syntax == syntax_ && beginning->isBare == isBare_ && chatterDepth_ == 0) {
      // A second GraphDef would merge with the first. Its first line tells it from the next node.
      const bool isAnnounced = !beginning->label.empty() || (!line.writer.empty() && line.writer != writer_);
      isComplete_ |= hasBegun_ && !holdsSeveralGraphs() && (isAnnounced || syntax_ == Syntax::kJson);
      if (!isComplete_) return begin(line, beginning->label);
    } else if (!beginning || beginning->syntax == syntax_) {
      if (continuesGraph(line, text, isOwn)) return keep(line);
    }
    drop(text, beginning.has_value());
  }

  bool continuesGraph(const LogLine& line, std::string_view text, bool isOwn) const {
    if (isComplete_ || chatterDepth_ > 0) return false;
    if (syntax_ == Syntax::kMlir && text.starts_with("//")) return true;
    if (hasBegun_ && lines_.endsAbruptly() && isCutKeyword(text)) return true;
    if (isOwn && isCloser(text)) return true;
    // Past chatter, "steps: 3" is more of it.
    const bool isTelling = text.starts_with('#') || text.starts_with("//") || text.starts_with("{-#") ||
                           (syntax_ == Syntax::kTextProto && text.ends_with('{') && line.writer.empty());
    return (isOwn || (hasBegun_ && isTelling)) && standsBetweenBodies(syntax_, text);
  }

  bool holdsSeveralGraphs() const { return syntax_ == Syntax::kHlo || syntax_ == Syntax::kMlir; }

  void begin(LogLine line, std::string_view label) {
    if (!label.empty()) lines_.learnPrefix(label);
    line.message.remove_prefix(label.size());
    hasBegun_ = true;
    writer_ = line.writer.empty() && isInGraph_ ? writer_ : line.writer;
    keep(line);
  }

  void keep(const LogLine& line) {
    sifted_.text.append(line.whole.size() - line.message.size(), ' ').append(line.message);
    nesting_.pass(line.message);
    const std::string_view text = trimmed(line.message);
    isUnfinished_ = !text.starts_with("//") && (text.ends_with(',') || text.ends_with('=') || text.ends_with("->"));
    awaitsBody_ = text.starts_with("HloModule") || text == "FileNames" || (awaitsBody_ && !closesBody(text));
    isInGraph_ = hasBegun_;
    isAfterLoss_ = false;
  }

  void drop(std::string_view text, bool beginsGraph) {
    const bool closesNothing = chatterDepth_ == 0 && isCloser(text);
    if (beginsGraph || closesNothing || mayHoldGraph(text)) {
      lose();
    } else if (chatterDepth_ == 0 && !isAfterLoss_ && !holdsSeveralGraphs() && text.starts_with('#')) {
      return;  // a comment
    }
    if (text.ends_with('{')) ++chatterDepth_;
    if (text.starts_with('}') && chatterDepth_ > 0) --chatterDepth_;
    // An HLO header's tables may come after another logger's line.
    isInGraph_ = isInGraph_ && syntax_ == Syntax::kHlo && !isBare_;
  }

  void lose() {
    if (!std::exchange(isAfterLoss_, true)) sifted_.lost.push_back({number_});
    sifted_.lost.back().lastLine = number_;
  }

  const Source& source_;
  const Syntax syntax_;
  const bool isBare_;
  LogLines lines_;
  Nesting nesting_;
  Sifted sifted_;
  std::uint32_t number_ = 0;
  // Of the graph's first line.
  std::string_view writer_;
  // Open braces in the dropped lines, as of a printed configuration.
  std::size_t chatterDepth_ = 0;
  bool hasBegun_ = false;
  bool isInGraph_ = false;
  // The last line kept calls for another.
  bool isUnfinished_ = false;
  // Only a header, tables or aliases have come, so bare statements may follow.
  bool awaitsBody_ = holdsSeveralGraphs();
  // The format holds one graph, and that has ended.
  bool isComplete_ = false;
  // No line was kept since the last that was lost.
  bool isAfterLoss_ = false;
};

Module withLosses(Module module, const std::vector<Passage>& lost) {
  if (lost.empty()) return module;
  ModuleBuilder builder(std::move(module));
  for (const auto& [first, last] : lost) {
    const std::string place =
        first == last ? absl::StrFormat("line %d", first) : absl::StrFormat("lines %d-%d", first, last);
    builder.warn(place + ": this looks like part of a graph, but could not be read with the rest");
    builder.addLostPart({"passage",
                         "it looks like part of a graph, but could not be read with the rest; save each graph whole, "
                         "in a file of its own"});
  }
  return std::move(builder).finish();
}

absl::StatusOr<Module> readPlain(const Source& source) {
  if (trimmed(source.bytes).empty()) return source.error("the file is empty");
  const Format* format = findFormat(source.bytes);
  if (format == nullptr) return source.error(describeForeign(source));
  return readInProportion(source, format->read);
}

// If it does not, a lenient reader could take the chatter for one more op or field.
bool endsAsGraph(std::string_view text) {
  text = trimmed(text);
  const std::string_view last = trimmed(text.substr(text.rfind('\n') + 1));
  return last.ends_with('}') || last.starts_with('#') || last.starts_with("//");
}

bool sameButForSpace(std::string_view one, std::string_view other) {
  const auto visible = std::views::filter([](char c) { return !absl::ascii_isspace(c); });
  return std::ranges::equal(one | visible, other | visible);
}

}  // namespace

absl::StatusOr<Module> findAndReadGraphs(const Source& source) {
  if (!isText(source.bytes)) return readPlain(source);
  // Most files hold a graph and nothing else, and need not be searched.
  std::optional<absl::StatusOr<Module>> plain;
  if (endsAsGraph(source.bytes)) {
    plain = readPlain(source);
    if (plain->ok()) return *std::move(plain);
  }
  OPDIFF_ASSIGN_OR_RETURN(const std::optional<Beginning> first, firstBeginning(source));
  if (!first) return plain ? *std::move(plain) : readPlain(source);
  OPDIFF_ASSIGN_OR_RETURN(const Sifted sifted, Sifter(source, *first).run());
  if (sameButForSpace(sifted.text, source.bytes)) return plain ? *std::move(plain) : readPlain(source);

  Source graphs = source;
  graphs.bytes = sifted.text;
  absl::StatusOr<Module> read = readPlain(graphs);
  if (!plain && (!read.ok() || !sifted.lost.empty())) {
    if (absl::StatusOr<Module> whole = readPlain(source); whole.ok()) return whole;
  }
  OPDIFF_ASSIGN_OR_RETURN(Module module, std::move(read));
  return withLosses(std::move(module), sifted.lost);
}

}  // namespace opdiff
