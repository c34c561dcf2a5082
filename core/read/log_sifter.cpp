// Each line is kept for the reader, dropped as chatter, or recorded as lost. Within a graph's brackets only another
// writer's lines are dropped, so that damage is the reader's to refuse and never makes a smaller graph.
#include "core/read/log_sifter.h"

#include <absl/container/node_hash_map.h>
#include <absl/strings/ascii.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/graph_signs.h"
#include "core/read/log_lines.h"
#include "core/read/log_prefix.h"

namespace opdiff {
namespace {

// Each is tried on every line.
constexpr std::size_t kMostPrefixes = 256;

std::string_view stripped(std::string_view text) { return toStd(absl::StripAsciiWhitespace(toAbsl(text))); }

bool isFence(std::string_view line) { return line.starts_with("```") || line.starts_with("~~~"); }

// As the last line of a body does, and no row of a table, alias or statement.
bool closesBody(std::string_view line) {
  if (isCloser(line)) return true;
  return line.ends_with('}') && !absl::ascii_isdigit(line.front()) && !line.starts_with('#') && !isStatement(line);
}

// Of "} (took 3 s)", or of a brace and the quotes that close a string, only the brace, if that ends the graph.
std::string_view withoutBracketedRemark(Nesting nesting, std::string_view message) {
  const std::string_view text = stripped(message);
  const bool closesString = text.starts_with('}') && text.find_first_of("\"'`") == 1 &&
                            text.find_first_not_of("\"'`),;", 1) == std::string_view::npos;
  const bool hasRemark = closesString || text.starts_with("} (") || text.starts_with("} [");
  if (nesting.isOutermost() || !hasRemark || mayHoldGraph(text.substr(2))) return message;
  const std::string_view graph = message.substr(0, message.find('}') + 1);
  nesting.pass(graph);
  return nesting.isOutermost() ? graph : message;
}

// That of the graphs to read. Bare statements count only if there is nothing else, since messages quote them.
absl::StatusOr<std::optional<Beginning>> firstBeginning(const Source& source, std::span<const std::string_view> lines) {
  std::optional<Beginning> bare;
  for (; !lines.empty(); lines = lines.subspan(1)) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    const std::optional<Beginning> found = beginningAt(lines);
    // After these, what looks like a beginning is the middle of something else.
    if (!found || (bare && found->marker == 0 && lines.front().starts_with(' '))) continue;
    if (!found->isBare) return found;
    if (!bare) bare = found;
  }
  return bare;
}

struct KeptLine {
  // The lines of one module stay together, in the order in which the modules began.
  std::size_t module = 0;
  std::uint32_t number = 0;
  std::size_t column = 0;
  std::string_view text;
};

// The lines with one prefix and one rank, or those with no prefix.
struct LogStream {
  Nesting nesting;
  const LogPrefix* prefix = nullptr;
  // Only a header, tables or aliases have come, so bare statements may follow.
  bool awaitsBody = false;
  bool isInGraph = false;
  // The last line kept calls for another.
  bool isUnfinished = false;
  // The last line kept ends a body.
  bool isAfterBody = false;
  // Open braces in the dropped lines, as of a printed configuration.
  std::size_t chatterDepth = 0;
  std::optional<std::size_t> module;
  // The passage that no kept line has followed yet.
  std::optional<std::size_t> loss;

  bool isInBrackets() const { return isInGraph && (!nesting.isOutermost() || isUnfinished); }
  bool isOpen() const { return isInBrackets() || (isInGraph && awaitsBody); }
};

class Sifter {
 public:
  Sifter(const Source& source, std::span<const std::string_view> lines, const Beginning& first)
      : source_(source), lines_(lines), syntax_(first.syntax), isBare_(first.isBare) {
    prefixes_.reserve(kMostPrefixes);
    learn(first.prefix);
  }

  absl::StatusOr<SiftedLog> run() && {
    for (; index_ < lines_.size(); ++index_) {
      OPDIFF_RETURN_IF_ERROR(source_.checkStop());
      sift(ownerOfLine());
    }
    join();
    return std::move(sifted_);
  }

 private:
  struct Line {
    LogStream* stream = nullptr;
    // After the prefix.
    std::string_view message;
  };

  std::string_view whole() const { return lines_[index_]; }
  std::uint32_t number() const { return static_cast<std::uint32_t>(index_ + 1); }
  bool isCutOff() const { return index_ + 1 == lines_.size() && !source_.bytes.ends_with('\n'); }
  bool holdsSeveralGraphs() const { return syntax_ == Syntax::kHlo || syntax_ == Syntax::kMlir; }

  LogStream& streamOf(const LogPrefix* prefix, std::string writer) {
    const LogStream fresh{.nesting = Nesting(syntax_), .prefix = prefix, .awaitsBody = holdsSeveralGraphs()};
    return streams_.try_emplace({prefix, std::move(writer)}, fresh).first->second;
  }

  // Null for an empty one, and past the limit.
  const LogPrefix* learn(std::string_view sample) {
    if (stripped(sample).empty()) return nullptr;
    LogPrefix prefix(sample);
    const auto known = std::ranges::find_if(prefixes_, [&](const LogPrefix& other) { return other.isSameAs(prefix); });
    if (known != prefixes_.end()) return &*known;
    if (prefixes_.size() == kMostPrefixes) return nullptr;
    prefix.findWriters(lines_);
    return &prefixes_.emplace_back(std::move(prefix));
  }

  // A graph that is under way has the first claim, and then the longest prefix.
  Line ownerOfLine() {
    Line best{&unprefixed_, whole()};
    for (const LogPrefix& prefix : prefixes_) {
      std::optional<LogPrefix::Match> match = prefix.match(whole());
      if (!match) continue;
      const Line line{&streamOf(&prefix, std::move(match->writer)), whole().substr(match->length)};
      const bool isLonger = line.message.size() < best.message.size();
      if (line.stream->isOpen() == best.stream->isOpen() ? isLonger : line.stream->isOpen()) best = line;
    }
    return best;
  }

  void sift(const Line& line) {
    LogStream& stream = *line.stream;
    const std::string_view text = stripped(line.message);
    if (text.empty()) return;
    if (isFence(text)) {
      stream.isInGraph = false;
      isComplete_ = latest_ != nullptr && !holdsSeveralGraphs();
      return;
    }
    const bool isOwn = stream.isInGraph && !isStamped(line.message);
    if (stream.isInBrackets()) {
      if (isOwn) return keep(stream, line.message);
      // Under the stamp may lie a line of this very graph.
      if (text.ends_with('}') || text.find("  ", text.rfind(']')) != std::string_view::npos || mayHoldGraph(text)) {
        lose(stream);
      }
    } else if (isOwn && (isBare_ || stream.awaitsBody)) {
      keep(stream, line.message);
    } else {
      siftBetweenBodies(line, text, isOwn);
    }
  }

  void siftBetweenBodies(const Line& line, std::string_view text, bool isOwn) {
    LogStream& stream = *line.stream;
    const std::optional<Beginning> beginning =
        beginningAt(lines_.subspan(index_), whole().size() - line.message.size());
    const bool isInterruption = latest_ != nullptr && latest_->isInBrackets();
    const bool isAtMargin = !line.message.starts_with(' ');
    if (isInterruption && continuesLatest(stream, beginning)) return keep(*latest_, whole());
    // Then a brace in the chatter was never closed.
    if (beginning && !beginning->isBare && isAtMargin) stream.chatterDepth = 0;
    if (beginning && beginning->syntax == syntax_ && beginning->isBare == isBare_ && stream.chatterDepth == 0) {
      return begin(line, *beginning);
    }
    if ((!beginning || beginning->syntax == syntax_) && continuesGraph(stream, text, isOwn)) {
      return keep(stream, line.message);
    }
    drop(stream, text, beginning.has_value() || (isInterruption && !isAtMargin));
  }

  // One message of several lines has the prefix on the first only, and a terminal wraps long lines.
  bool continuesLatest(const LogStream& stream, const std::optional<Beginning>& beginning) const {
    if (&stream != &unprefixed_ || latest_->prefix == nullptr || (beginning && beginning->marker > 0)) return false;
    return !isStamped(whole()) && !isProse(whole()) &&
           (whole().starts_with(' ') || !latest_->prefix->resembles(whole()));
  }

  bool continuesGraph(const LogStream& stream, std::string_view text, bool isOwn) const {
    if (isComplete_ || stream.chatterDepth > 0) return false;
    if (syntax_ == Syntax::kMlir && text.starts_with("//")) return true;
    if (!stream.module) return false;
    if (isCutOff() && isCutKeyword(text)) return true;
    if (isOwn && isCloser(text)) return true;
    // Past chatter, "steps: 3" is more of it.
    const bool isTelling = text.starts_with('#') || text.starts_with("//") || text.starts_with("{-#") ||
                           (syntax_ == Syntax::kTextProto && text.ends_with('{'));
    return (isOwn || (latest_ != nullptr && isTelling)) && standsBetweenBodies(syntax_, text);
  }

  void begin(const Line& line, const Beginning& beginning) {
    const bool isLabelled = beginning.marker > whole().size() - line.message.size();
    LogStream* stream = line.stream;
    if (isLabelled || !stream->isInGraph) {
      const LogPrefix* prefix = learn(beginning.prefix);
      std::optional<LogPrefix::Match> match = prefix == nullptr ? std::nullopt : prefix->match(whole());
      stream = match ? &streamOf(prefix, std::move(match->writer)) : &unprefixed_;
    }
    const std::string_view message = whole().substr(beginning.marker);
    if (latest_ != nullptr && !holdsSeveralGraphs()) {
      // A second GraphDef would merge with the first. Its writer or its label tells it from the next node.
      isComplete_ |= stream == latest_ && (isLabelled || syntax_ == Syntax::kJson);
      if (isComplete_ || stream != latest_) return drop(*stream, stripped(message), true);
    }
    latest_ = stream;
    keep(*stream, message);
  }

  // `message` is the end of the line.
  void keep(LogStream& stream, std::string_view message) {
    const std::size_t column = whole().size() - message.size();
    const bool wasOutermost = stream.nesting.isOutermost();
    if (!isBare_) message = withoutBracketedRemark(stream.nesting, message);
    const std::size_t end = stream.nesting.pass(message);
    if (!isBare_ && stream.nesting.isOutermost() && isRemark(message, end)) message = message.substr(0, end);
    const std::string_view text = stripped(message);
    if (!stream.module || (wasOutermost && beginsModule(text, stream.isAfterBody))) stream.module = moduleCount_++;
    kept_.push_back({*stream.module, number(), column, message});
    if (text.starts_with("//") && !stream.isInGraph && latest_ != &stream) return;
    stream.isUnfinished =
        !text.starts_with("//") && (text.ends_with(',') || text.ends_with('=') || text.ends_with("->"));
    stream.isAfterBody = closesBody(text);
    stream.awaitsBody =
        text.starts_with("HloModule") || text == "FileNames" || (stream.awaitsBody && !stream.isAfterBody);
    stream.isInGraph = true;
    stream.loss.reset();
    latest_ = &stream;
  }

  // Whether the words behind a graph's last bracket, which is at `end`, were just printed on the same line.
  bool isRemark(std::string_view message, std::size_t end) const {
    const std::string_view graph = stripped(message.substr(0, end));
    const std::string_view rest = stripped(message.substr(end));
    if (rest.empty() || (!graph.ends_with('}') && !isCloser(graph) && !graph.starts_with("#loc"))) return false;
    if (graph.starts_with("HloModule") || graph.starts_with('%') || graph.ends_with('[')) return false;
    return absl::ascii_isalnum(rest.front()) && !standsBetweenBodies(syntax_, rest) && !mayHoldGraph(rest) &&
           !(isCutOff() && isCutKeyword(rest));
  }

  void drop(LogStream& stream, std::string_view text, bool isSuspect) {
    const bool closesNothing = stream.chatterDepth == 0 && isCloser(text);
    if (isSuspect || closesNothing || mayHoldGraph(text)) {
      lose(stream);
    } else if (stream.chatterDepth == 0 && !stream.loss && !holdsSeveralGraphs() && text.starts_with('#')) {
      return;  // a comment
    }
    if (text.ends_with('{')) ++stream.chatterDepth;
    if (text.starts_with('}') && stream.chatterDepth > 0) --stream.chatterDepth;
    // An HLO header's tables may come after another logger's line.
    stream.isInGraph = stream.isInGraph && syntax_ == Syntax::kHlo && !isBare_;
  }

  void lose(LogStream& stream) {
    if (!stream.loss) {
      stream.loss = sifted_.lost.size();
      sifted_.lost.push_back({number()});
    }
    sifted_.lost[*stream.loss].lastLine = number();
  }

  void join() {
    const bool isInterleaved = holdsSeveralGraphs() && !std::ranges::is_sorted(kept_, {}, &KeptLine::module);
    if (isInterleaved) std::ranges::stable_sort(kept_, {}, &KeptLine::module);
    std::string& text = sifted_.text;
    text.reserve(source_.bytes.size());
    std::uint32_t next = 1;
    for (const KeptLine& line : kept_) {
      if (isInterleaved) {
        sifted_.lineNumbers.push_back(line.number);
      } else {
        text.append(line.number - std::exchange(next, line.number + 1), '\n');
      }
      text.append(line.column, ' ').append(line.text).append("\n");
    }
    // A reader takes a missing line feed as a sign that the file is cut short.
    if (!kept_.empty() && kept_.back().number == lines_.size() && !source_.bytes.ends_with('\n')) text.pop_back();
  }

  const Source& source_;
  const std::span<const std::string_view> lines_;
  const Syntax syntax_;
  const bool isBare_;
  std::size_t index_ = 0;
  // Never grows past what is reserved, as the streams point into it.
  std::vector<LogPrefix> prefixes_;
  absl::node_hash_map<std::pair<const LogPrefix*, std::string>, LogStream> streams_;
  LogStream& unprefixed_ = streamOf(nullptr, "");
  // The last to have a line of a graph kept.
  LogStream* latest_ = nullptr;
  std::vector<KeptLine> kept_;
  std::size_t moduleCount_ = 0;
  SiftedLog sifted_;
  // The format holds one graph, and that has ended.
  bool isComplete_ = false;
};

}  // namespace

absl::StatusOr<std::optional<SiftedLog>> siftLog(const Source& source) {
  const std::vector<std::string_view> lines = splitLines(source.bytes);
  OPDIFF_ASSIGN_OR_RETURN(const std::optional<Beginning> first, firstBeginning(source, lines));
  if (!first) return std::nullopt;
  OPDIFF_ASSIGN_OR_RETURN(SiftedLog sifted, Sifter(source, lines, *first).run());
  return std::optional(std::move(sifted));
}

}  // namespace opdiff
