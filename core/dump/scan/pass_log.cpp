#include "core/dump/scan/pass_log.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/graph_signs.h"
#include "core/read/log_lines.h"
#include "core/read/log_prefix.h"
#include "core/read/source.h"

namespace opdiff {
namespace {

constexpr std::string_view kMark = " IR Dump ";

// "// -----// IR Dump After CSEPass: cse{options} //----- //". Older versions write "CSE (cse)", and the oldest
// "// *** IR Dump After CSE ***". A pass without a flag has "unknown<Name>" for one.
const RE2& headerPattern() {
  static const RE2 kHeader(R"((?:-----//|\*\*\*) IR Dump (After|Before) (.+?)(?: (Failed))?)"
                           R"((?: \(([^ ']\S*?)\)|: (?:unknown<.*>|([^ {(]*)(?:[{(].*?)?))?)"
                           R"((?: \('.*\))? (?://-----|\*\*\*))",
                           RE2::Latin1);
  return kHeader;
}

struct Section {
  std::size_t line = 0;
  std::string pass;
  bool hasFailed = false;
  std::string_view body;
  // Set if the body is one function or another named op, not a module.
  std::string symbol;
  // From the end of the op to the next header.
  std::string_view trailer;
};

// The name of the op that `line` opens, in pretty or generic form. Empty for a module.
std::string symbolOn(absl::string_view line) {
  static const RE2 kSymbol(R"re(\s*(?:(?:func|\w+\.[\w.]+)(?: [a-z_]+)* @("[^"]*"|[\w.$-]+))re"
                           R"re(|"\w+\.[\w.]+"\(\) <\{.*sym_name = ("[^"]*")))re",
                           RE2::Latin1);
  static const RE2 kModule(R"(\s*"?builtin\.module)", RE2::Latin1);
  re2::StringPiece rest(line.data(), line.size());
  std::string pretty;
  std::string generic;
  return !RE2::Consume(&rest, kModule) && RE2::Consume(&rest, kSymbol, &pretty, &generic) ? pretty + generic : "";
}

std::string symbolOfSection(std::string_view body) {
  for (const absl::string_view line : absl::StrSplit(toAbsl(body), '\n', absl::SkipWhitespace())) {
    if (line[0] != '#' && line[0] != '!') return symbolOn(line);
  }
  return "";
}

// Without the messages that a tool printed after the op's closing brace, or the result that it printed last.
std::string_view withoutTrailingText(std::string_view body) {
  const std::size_t brace = body.find("\n}");
  if (brace == std::string_view::npos) return body;
  std::size_t end = body.find('\n', brace + 1);
  // Aliases of locations may follow, and a generic op's further regions.
  while (end != std::string_view::npos && end + 1 < body.size() &&
         std::string_view("#}^ \r\n{").find(body[end + 1]) != std::string_view::npos) {
    end = body.find('\n', end + 1);
  }
  return body.substr(0, end == std::string_view::npos ? end : end + 1);
}

// The offset of the line that the first graph starts on, or npos.
std::size_t graphStart(std::string_view text) {
  static const RE2 kStart(
      R"re((?m)^(?:.*\] )?(?:HloModule \S.*|"?(?:(?:builtin\.)?module|(?:\w+\.)?func)"?[ (].*\{\r?)$)re"
      R"re((\n *\^\r?$)?)re",
      RE2::Latin1);
  std::array<re2::StringPiece, 2> found;
  for (std::size_t from = 0;
       kStart.Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED, found.data(), found.size());
       from = found[0].data() + found[0].size() - text.data()) {
    // A diagnostic quotes one line of its source, with a caret under it.
    if (found[1].empty()) return found[0].data() - text.data();
  }
  return std::string_view::npos;
}

// Where the aliases begin that stand, as a paragraph, right above the line at `start`.
std::size_t aliasesAbove(std::string_view log, std::size_t start) {
  std::size_t first = start;
  while (first > 1) {
    const std::size_t line = log.rfind('\n', first - 2) + 1;
    if (log[line] == '}') return start;
    if (log[line] != '#' && log[line] != '!') break;
    first = line;
  }
  return first;
}

// `text` is a part of `log`.
std::vector<std::string_view> graphsIn(std::string_view log, std::string_view text) {
  std::vector<std::string_view> graphs;
  for (std::size_t start = graphStart(text); start != std::string_view::npos; start = graphStart(text)) {
    text.remove_prefix(start);
    std::string_view graph = withoutTrailingText(text);
    // HLO closes each computation in the first column.
    if (text.substr(0, text.find('\n')).find("HloModule ") != std::string_view::npos) {
      const std::size_t next = graphStart(text.substr(std::min(text.find('\n'), text.size())));
      graph = next == std::string_view::npos ? text : text.substr(0, text.find('\n') + next);
    }
    const std::size_t first = aliasesAbove(log, text.data() - log.data());
    text.remove_prefix(graph.size());
    graphs.push_back(log.substr(first, text.data() - log.data() - first));
  }
  return graphs;
}

// The first line of a graph that opens a body, precedes another or holds several as a string. Null if there is none.
const char* partOfGraphIn(std::string_view text) {
  std::string_view suspect;
  for (const absl::string_view whole : absl::StrSplit(toAbsl(text), '\n')) {
    const std::string_view line = toStd(absl::StripTrailingAsciiWhitespace(whole));
    const bool isOfGraph = mayHoldGraph(line);
    const bool goesOn = isOfGraph || line.ends_with('}') || suspect.ends_with('{');
    // A diagnostic quotes one line of its source, with a caret under it.
    if (!suspect.empty() && goesOn && !line.ends_with('^')) return suspect.data();
    if (isOfGraph && line.find("{\\n") != std::string_view::npos) return line.data();
    suspect = isOfGraph ? line : "";
  }
  return nullptr;
}

// The same, outside the graphs that graphsIn finds.
const char* strayPartIn(std::string_view log, std::string_view text) {
  const char* from = text.data();
  for (const std::string_view graph : graphsIn(log, text)) {
    if (const char* part = partOfGraphIn({from, std::max(from, graph.data())})) return part;
    from = graph.data() + graph.size();
  }
  return partOfGraphIn({from, text.data() + text.size()});
}

bool areEqualButForSpaces(std::string_view a, std::string_view b) {
  const auto ink = std::views::filter([](char c) { return !absl::ascii_isspace(c); });
  return std::ranges::equal(a | ink, b | ink);
}

// Empty if it has none.
std::string nameOfModule(std::string_view text) {
  static const RE2 kName(
      R"re((?m)^(?:(?:builtin\.)?module @|"builtin\.module"\(\) <\{sym_name = )("[^"]*"|[\w.$-]+))re", RE2::Latin1);
  std::string name;
  RE2::PartialMatch({text.data(), text.size()}, kName, &name);
  return name;
}

std::vector<Section> sectionsOf(std::string_view log, std::size_t most) {
  std::vector<Section> sections;
  LineCounter lines(log);
  for (std::size_t mark = log.find(kMark); mark != std::string_view::npos && sections.size() < most;) {
    const std::size_t start = log.rfind('\n', mark) + 1;
    const std::size_t end = std::min(log.find('\n', mark), log.size() - 1) + 1;
    mark = log.find(kMark, end);
    std::string when;
    std::string name;
    std::string failed;
    std::string oldFlag;
    std::string flag;
    if (!RE2::PartialMatch({log.data() + start, end - start}, headerPattern(), &when, &name, &failed, &oldFlag, &flag))
      continue;
    flag += oldFlag;
    if (!sections.empty()) sections.back().body.remove_suffix(log.size() - start);
    const std::string pass = (when == "Before" ? "before " : "") + (flag.empty() ? name : flag);
    sections.push_back(
        {lines.lineAt(start), failed.empty() ? pass : pass + " (failed)", !failed.empty(), log.substr(end)});
  }
  return sections;
}

// Sections are cut and joined by their indentation, which a prefix hides. Nothing if the first header has no prefix
// that the next line repeats, or if the lines of several writers are mixed.
std::optional<std::string> withoutLogPrefix(std::string_view log) {
  const std::vector<Section> first = sectionsOf(log, 1);
  if (first.empty()) return std::nullopt;
  const std::string_view above = log.substr(0, first.front().body.data() - log.data() - 1);
  const std::string_view header = above.substr(above.rfind('\n') + 1);
  const std::size_t marker = std::min(header.find("// -----//"), header.find("// ***"));
  if (marker == std::string_view::npos || marker <= header.find_first_not_of(" \t")) return std::nullopt;
  LogPrefix prefix(header.substr(0, marker));
  const std::vector<std::string_view> lines = splitLines(log);
  prefix.findWriters(lines);
  const std::optional<LogPrefix::Match> own = prefix.match(first.front().body);
  if (!own) return std::nullopt;
  std::string text;
  for (const std::string_view line : lines) {
    const std::optional<LogPrefix::Match> match = prefix.match(line);
    if (match && match->writer != own->writer) return std::nullopt;
    text.append(line.substr(match ? match->length : 0)).append("\n");
  }
  // A reader takes a missing line feed as a sign that the file is cut short.
  if (!log.ends_with('\n')) text.pop_back();
  return text;
}

// The sections of one pass, each of another function.
using PassSections = std::vector<const Section*>;

// Joins one function's passes to those of the others. It may lack some, which did not change it.
void mergePasses(const PassSections& ofFunction, std::vector<PassSections>& passes) {
  std::vector<PassSections> unmatched;
  auto next = passes.begin();
  for (const Section* section : ofFunction) {
    const auto match =
        std::find_if(next, passes.end(), [&](const PassSections& pass) { return pass.front()->pass == section->pass; });
    if (match == passes.end()) {
      unmatched.push_back({section});
      continue;
    }
    next = passes.insert(match, unmatched.begin(), unmatched.end()) + std::ssize(unmatched);
    next++->push_back(section);
    unmatched.clear();
  }
  passes.insert(passes.end(), unmatched.begin(), unmatched.end());
}

// MLIR takes each function through a whole pipeline before the next, or several at once. The functions do not see each
// other meanwhile, so it is as if each pass had run over all of them.
std::vector<PassSections> passesOverFunctions(std::span<const Section> sections) {
  std::vector<PassSections> functions;
  absl::flat_hash_map<std::string, std::size_t> places;
  for (const Section& section : sections) {
    const auto [place, isNew] = places.try_emplace(section.symbol, functions.size());
    if (isNew) functions.emplace_back();
    functions[place->second].push_back(&section);
  }
  std::vector<PassSections> passes;
  for (const PassSections& ofFunction : functions) mergePasses(ofFunction, passes);
  std::ranges::stable_partition(passes, [](const PassSections& pass) { return !pass.front()->hasFailed; });
  return passes;
}

// A module's text as a row of pieces, of which each function is one.
class PiecedModule {
 public:
  void assign(std::string_view text) {
    pieces_.clear();
    places_.clear();
    end_ = 0;
    bool inFunction = false;
    for (const absl::string_view line : absl::StrSplit(toAbsl(text), '\n')) {
      const std::size_t indent = line.find_first_not_of(' ');
      const bool isInterior = indent > 2 || (indent == 2 && (line[2] == '}' || line[2] == '^'));
      const std::string_view whole = text.substr(line.data() - text.data(), line.size() + 1);
      if (inFunction && isInterior) {
        pieces_.back() = {pieces_.back().data(), pieces_.back().size() + whole.size()};
        continue;
      }
      if (indent == 0 && line[0] == '}') end_ = pieces_.size();
      const std::string symbol = indent == 2 ? symbolOn(line) : "";
      inFunction = !symbol.empty();
      if (inFunction) places_[symbol] = pieces_.size();
      pieces_.push_back(whole);
    }
    if (end_ == 0) end_ = pieces_.size();
  }

  bool has(const std::string& symbol) const { return places_.contains(symbol); }

  void put(const std::string& symbol, std::string_view text) {
    const auto [place, isNew] = places_.try_emplace(symbol, end_);
    if (isNew) pieces_.emplace(pieces_.begin() + static_cast<std::ptrdiff_t>(end_++));
    pieces_[place->second] = text;
  }

  std::string text() const {
    std::string text;
    for (const std::string_view piece : pieces_) text += piece;
    return text;
  }

 private:
  std::vector<std::string_view> pieces_;
  absl::flat_hash_map<std::string, std::size_t> places_;
  // The piece that closes the module.
  std::size_t end_ = 0;
};

// One module, or the functions up to the next module or printed graph.
std::span<const Section> firstRunOf(std::span<const Section> sections) {
  const auto last = std::ranges::adjacent_find(sections, [](const Section& section, const Section& next) {
    return section.symbol.empty() || next.symbol.empty() || holdsGraph(section.trailer);
  });
  return last == sections.end() ? sections : std::span(sections.begin(), last + 1);
}

// Keeps the module as the passes so far have left it, and reports each step.
class StepMaker {
 public:
  StepMaker(std::string_view log, std::span<const Section> sections,
            const std::function<void(const LoggedPass&)>& onPass)
      : log_(log), lines_(log), onPass_(onPass) {
    // Until the first whole module, each function stands as it is first seen, so that none seems to be added.
    module_.assign("module {\n}\n");
    for (const Section& section : sections) {
      if (section.symbol.empty()) break;
      if (!module_.has(section.symbol)) module_.put(section.symbol, section.body);
    }
  }

  void addPass(const PassSections& pass) {
    const Section& first = *pass.front();
    bool startsAnew = std::exchange(followsPrinted_, false);
    if (first.symbol.empty()) {
      module_.assign(first.body);
      const std::string name = nameOfModule(first.body);
      startsAnew = std::exchange(moduleName_, name) != name || startsAnew;
    } else {
      for (const Section* each : pass) module_.put(each->symbol, each->body);
    }
    last_ = {first.line, first.pass, module_.text(), startsAnew, first.hasFailed};
    onPass_(last_);
  }

  // `text` is a part of the log that lies under no header.
  void addPrinted(std::string_view text) {
    for (const std::string_view graph : graphsIn(log_, text)) {
      if (areEqualButForSpaces(graph, last_.module)) continue;
      onPass_({lines_.lineAt(graph.data() - log_.data()), "printed", std::string(graph), true});
      followsPrinted_ = true;
    }
  }

 private:
  std::string_view log_;
  LineCounter lines_;
  const std::function<void(const LoggedPass&)>& onPass_;
  PiecedModule module_;
  std::string moduleName_;
  LoggedPass last_;
  bool followsPrinted_ = false;
};

}  // namespace

bool holdsGraph(std::string_view text) { return graphStart(text) != std::string_view::npos; }

bool holdsPartOfGraph(std::string_view text) { return holdsGraph(text) || partOfGraphIn(text) != nullptr; }

int countPassHeaders(std::string_view text) { return static_cast<int>(sectionsOf(text, 2).size()); }

absl::StatusOr<std::optional<std::size_t>> splitPassLog(std::string_view log,
                                                        const std::function<void(const LoggedPass&)>& onPass,
                                                        const std::stop_token& stop) {
  const std::optional<std::string> unprefixed = withoutLogPrefix(log);
  if (unprefixed) log = *unprefixed;
  std::vector<Section> sections = sectionsOf(log, log.size());
  const std::string_view preamble =
      log.substr(0, sections.empty() ? log.size() : sections.front().body.data() - log.data());
  const char* stray = strayPartIn(log, preamble);
  for (Section& section : sections) {
    section.trailer = section.body.substr(withoutTrailingText(section.body).size());
    section.body.remove_suffix(section.trailer.size());
    section.symbol = symbolOfSection(section.body);
    if (stray == nullptr) stray = strayPartIn(log, section.trailer);
  }

  StepMaker steps(log, sections, onPass);
  steps.addPrinted(preamble);
  const Source source{.stop = stop};
  for (std::span<const Section> rest = sections; !rest.empty();) {
    const std::span<const Section> run = firstRunOf(rest);
    rest = rest.subspan(run.size());
    for (const PassSections& pass : passesOverFunctions(run)) {
      OPDIFF_RETURN_IF_ERROR(source.checkStop());
      steps.addPass(pass);
    }
    steps.addPrinted(run.back().trailer);
  }
  if (stray == nullptr) return std::nullopt;
  return std::optional<std::size_t>(LineCounter(log).lineAt(stray - log.data()));
}

}  // namespace opdiff
