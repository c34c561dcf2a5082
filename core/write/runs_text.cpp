// The text report of two dumps: where the runs part, and what that costs.
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "core/base/text.h"
#include "core/diff/change_text.h"
#include "core/dump/program_costs.h"
#include "core/write/dump_report.h"
#include "core/write/step_words.h"
#include "core/write/text_blocks.h"
#include "core/write/text_table.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostCausesOfCost = 3;

std::string fromTo(Sided<std::int64_t> values) {
  return withCommas(values[kBefore]) + (values[kBefore] == values[kAfter] ? "" : " → " + withCommas(values[kAfter]));
}

// Figures of different kinds are only set side by side. Rounding could hide the growth of others.
std::string changeCell(Metric metric, const std::optional<Figure>& before, const std::optional<Figure>& after) {
  if (before == after) return figureCell(metric, before);
  if (!before || !after || before->quality != after->quality)
    return (before ? figureText(metric, *before) : "?") + " | " + (after ? figureText(metric, *after) : "?");
  const bool isBound = before->quality == Quality::kLowerBound;
  return transitionText(metric, *before, *after) +
         (isBound ? "" : " (" + deltaText(metric, after->amount - before->amount) + ")");
}

std::string divergenceText(const PairReport& report) {
  const Divergence& divergence = *report.divergence;
  if (divergence.inInputs) return "the inputs already differ";
  const std::string& number = report.pair.stepOf(divergence.row).number;
  return "the runs part " + partingPlace(report.pair, divergence, kLongestPass) +
         onlyText(report.pair.rows[divergence.row]) + (number.empty() ? "" : ", step " + number);
}

bool mayHideDifference(const DiffStat& stat) { return !stat.isDifferent() && !stat.withheld.empty(); }

bool areTurnsOfOnePass(const Step& a, const Step& b) {
  const bool boundsPipeline = a.pass == kPipelineStart || a.pass == kPipelineEnd;
  return a.pass == b.pass && a.phase == b.phase && a.within == b.within && a.followsGap == b.followsGap &&
         (!boundsPipeline || a.pipeline == b.pipeline);
}

// A row is shown if the size of the difference is not that of the row before. Of a pass that one run alone
// repeats, only the last time is.
std::vector<const RowComparison*> growthRows(const PairReport& report, const DumpTextOptions& options) {
  const auto sizeOf = [](const DiffStat& stat) {
    const Summary& counts = stat.summary;
    return std::tuple(stat.isDifferent(), mayHideDifference(stat), counts.changed, counts.removed, counts.added);
  };
  const auto runsAgain = [&](const RowComparison& earlier, std::size_t row) {
    const TimelinePair& pair = report.pair;
    return earlier.stat && earlier.row != report.divergence->row && !pair.rows[row].isShared() &&
           pair.rows[row].has == pair.rows[earlier.row].has &&
           areTurnsOfOnePass(pair.stepOf(row), pair.stepOf(earlier.row));
  };
  std::vector<const RowComparison*> shown;
  const DiffStat* last = nullptr;
  for (const RowComparison& row : report.rows) {
    if (!row.error.ok()) shown.push_back(&row);
    if (!row.stat) continue;
    const bool keepsSize = last != nullptr && sizeOf(*last) == sizeOf(*row.stat);
    last = &*row.stat;
    if (keepsSize && !options.all && &row != &report.rows.back()) continue;
    if (!options.all && !shown.empty() && runsAgain(*shown.back(), row.row)) shown.pop_back();
    shown.push_back(&row);
  }
  return shown;
}

std::string growthText(const PairReport& report, const DumpTextOptions& options) {
  const std::vector<const RowComparison*> rows = growthRows(report, options);
  FigureHeadings headings;
  for (const RowComparison* row : rows) {
    for (const Side side : kSides) headings.note(row->figures[side]);
  }
  TextTable table("rlllll");
  table.addRow({"", "pass", "difference", "nodes", headings.flops, headings.memory});
  bool isUnsure = false;
  for (const RowComparison* row : rows) {
    const Step& step = report.pair.stepOf(row->row);
    const std::string pass = titleOf(step) + onlyText(report.pair.rows[row->row]);
    if (!row->stat) {
      table.addRow({placeOf(step), pass, "damaged"});
      continue;
    }
    const DiffStat& stat = *row->stat;
    isUnsure |= mayHideDifference(stat);
    const char* none = mayHideDifference(stat) ? "none seen" : "none";
    const std::string counts = !stat.isDifferent() ? none : stat.size() > 0 ? countsText(stat.summary) : "attributes";
    const auto& [before, after] = row->figures;
    table.addRow({placeOf(step), pass, counts, fromTo(stat.nodes),
                  changeCell(Metric::kFlops, before.flops, after.flops),
                  changeCell(Metric::kMemory, before.memory, after.memory)});
  }
  return table.text() +
         (isUnsure ? "  none seen: the files leave out constants, so the runs may differ there too\n" : "");
}

std::string tellingText(const TimelinePair& pair, const PairReport::Telling& telling) {
  TextTable files("ll");
  for (const Side side : kSides) {
    const std::size_t step = pair.rows[telling.row].steps[side];
    files.addRow({side == kBefore ? "before" : "after", pair.timelines[side].steps[step].file});
  }
  std::string text = files.text() + "\n";
  for (const absl::string_view line : absl::StrSplit(telling.diffText, '\n', absl::SkipEmpty())) {
    text.append("  ").append(toStd(line)).append("\n");
  }
  return text;
}

std::string optionLines(const std::vector<Change>& changes) {
  std::string text;
  for (const Change& change : changes) text += "    " + optionText(change) + "\n";
  return text;
}

// No option changes what the compiler is given.
std::string causeText(const PairReport& report) {
  if (report.options.changes.empty()) return "";
  return (report.divergence->inInputs ? "  the compiler's options differ too:\n"
                                      : "  the likely cause is that the compiler's options differ:\n") +
         optionLines(report.options.changes) + "\n";
}

std::string headlineCell(const PairReport& report) {
  return report.costs && report.costs->leadingChange() != nullptr ? report.costs->headline() : "";
}

// For the pairs that have no telling. A flag mostly reaches every module, so those with equal changes are told as one.
void addOptionBlocks(const RunsReport& report, const DumpTextOptions& options, std::vector<std::string>& blocks) {
  std::vector<std::pair<std::vector<Change>, std::vector<std::vector<std::string>>>> groups;
  for (const PairReport& pair : report.pairs) {
    if (pair.options.changes.empty() || !pair.tellings.empty()) continue;
    const std::vector<Change>& changes = pair.options.changes;
    auto group = std::ranges::find(groups, changes, [](const auto& each) -> auto& { return each.first; });
    if (group == groups.end()) group = groups.insert(group, {changes, {}});
    group->second.push_back(
        {pair.pair.timelines[kBefore].name,
         pair.divergence ? divergenceText(pair)
                         : (pair.passing.empty() ? "no graph is seen to differ" : passingText(pair.pair, pair)) +
                               reservationText(pair.withheld),
         headlineCell(pair)});
  }
  for (const auto& [changes, modules] : groups) {
    blocks.push_back("The compiler's options differ, which can alter results:\n" + optionLines(changes) +
                     listText("for these modules:", "lll", modules, options));
  }
}

std::string pairCostText(const PairReport& report) {
  const MetricChange* lead = report.costs ? report.costs->leadingChange() : nullptr;
  if (lead == nullptr) return "";
  std::vector<const Finding*> causes;
  for (const Finding& finding : report.costs->findings) {
    if (finding.metric == lead->metric && finding.delta != 0) causes.push_back(&finding);
  }
  TextTable table("rl");
  for (const Finding* cause : causes | std::views::take(kMostCausesOfCost))
    table.addRow({"  " + deltaText(cause->metric, cause->delta), cause->text()});
  if (causes.size() > kMostCausesOfCost)
    table.addNote(1, "… and " + counted(static_cast<std::int64_t>(causes.size() - kMostCausesOfCost), "more cause") +
                         "; opdiff cost lists them");
  return "  " + report.costs->headline() + "\n" + table.text() + "\n";
}

std::string pairText(const PairReport& report, const DumpTextOptions& options) {
  const std::string name = printable(report.pair.timelines[kBefore].name);
  const std::string passing = printable(passingText(report.pair, report));
  std::string text = name + ": " + printable(divergenceText(report)) + "\n" +
                     (passing.empty() ? "" : "  before that, " + passing + "\n") + causeText(report) +
                     pairCostText(report) + tellingText(report.pair, report.tellings.front()) + "\n" +
                     growthText(report, options);
  if (report.tellings.size() > 1)
    text += "\n" + name + ": in the end\n" + tellingText(report.pair, report.tellings.back());
  return text;
}

std::string inconclusiveText(const std::vector<Withheld>& withheld, const DumpTextOptions& options) {
  std::string text = "inconclusive: no difference was found" + printable(reservationText(withheld)) + "\n";
  const std::size_t shown = options.all ? withheld.size() : std::min(withheld.size(), kMostOneLiners);
  for (const Withheld& each : std::span(withheld).first(shown)) text += "withheld: " + withheldText(each) + "\n";
  if (shown < withheld.size())
    text += "… and " + withCommas(static_cast<std::int64_t>(withheld.size() - shown)) + " more\n";
  return text;
}

}  // namespace

const char* onlyText(const AlignedStep& row) {
  return row.isShared() ? "" : row.has[kBefore] ? " (only before)" : " (only after)";
}

std::string partingPlace(const TimelinePair& pair, const Divergence& divergence, std::size_t longestTitle) {
  Step step = pair.stepOf(divergence.row);
  const bool isVague = std::exchange(step.followsGap, false) || divergence.mayBeEarlier;
  return (isVague ? "at or before " : "at ") + shortened(step.title(), longestTitle);
}

std::string passingText(const TimelinePair& pair, const RunsOutcome& outcome) {
  if (outcome.passing.empty()) return "";
  const auto& [from, agreedRow] = outcome.passing.front();
  const std::int64_t more = std::ssize(outcome.passing) - 1;
  return (from.inInputs ? "the inputs differ" : "they differ " + partingPlace(pair, from, kLongestPass)) +
         ", but the runs agree again at " + titleOf(pair.stepOf(agreedRow)) +
         (more > 0 ? ", and so " + counted(more, "more time") : "");
}

std::string runsText(const RunsReport& report, const DumpTextOptions& options) {
  std::vector<std::string> blocks;
  std::vector<std::vector<std::string>> parted;
  std::vector<std::vector<std::string>> same;
  std::vector<std::vector<std::string>> unsure;
  for (const PairReport& pair : report.pairs) {
    const std::string& name = pair.pair.timelines[kBefore].name;
    if (!pair.options.changes.empty() && pair.tellings.empty()) continue;
    if (!pair.divergence) {
      const auto compared = std::ranges::count_if(
          pair.rows, [&](const RowComparison& row) { return row.stat && pair.pair.rows[row.row].isShared(); });
      // What was not read may be of any module.
      const bool isUnsure = report.requiresConstants && (!pair.withheld.empty() || !report.unread.empty());
      (isUnsure ? unsure : same)
          .push_back({name, counted(compared, "step") + " compared" + reservationText(pair.withheld),
                      passingText(pair.pair, pair), headlineCell(pair)});
    } else if (pair.tellings.empty()) {
      parted.push_back({name, divergenceText(pair), headlineCell(pair)});
    } else {
      blocks.push_back(pairText(pair, options));
    }
  }
  addOptionBlocks(report, options, blocks);
  blocks.push_back(listText("These part too; --module NAME shows one:", "lll", parted, options));
  for (const Side side : kSides) {
    std::vector<std::vector<std::string>> lines;
    for (const Timeline& timeline : report.unpaired[side]) lines.push_back({timeline.name, timeline.id});
    blocks.push_back(listText(side == kBefore ? "Only before:" : "Only after:", "ll", lines, options));
  }
  blocks.push_back(listText("No difference seen:", "llll", unsure, options));
  blocks.push_back(listText("The same in both runs:", "llll", same, options));
  if (report.verdict() == Verdict::kInconclusive)
    blocks.insert(blocks.begin(), inconclusiveText(report.withheld(), options));
  return joinBlocks(std::move(blocks));
}

}  // namespace opdiff
