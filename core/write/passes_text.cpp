// The text report of one dump: each module's passes, and what they changed.
#include <absl/strings/str_join.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/diff/change_text.h"
#include "core/dump/program_costs.h"
#include "core/write/dump_report.h"
#include "core/write/step_words.h"
#include "core/write/text_blocks.h"
#include "core/write/text_table.h"

namespace opdiff {
namespace {

constexpr std::size_t kLongestPhrase = 56;
constexpr std::size_t kLongestFullPhrase = 110;
// Modules after these, and those far smaller than the largest, get one line each.
constexpr std::size_t kMostTables = 3;
constexpr std::int64_t kSmallShare = 4;

std::string firstLine(const absl::Status& error) {
  const std::string message = messageOf(error);
  return message.substr(0, message.find('\n'));
}

std::string phraseText(const Phrase& phrase, std::size_t limit) {
  return withCommas(phrase.count) + " × " + shortened(phrase.title, limit);
}

std::string leadingPhrase(const DiffStat& stat, const DumpTextOptions& options) {
  if (stat.phrases.empty()) return "";
  if (options.verbose) return phraseText(stat.phrases.front(), kLongestFullPhrase);
  return phraseText(stat.phrases.front(), kLongestPhrase) + (stat.phraseCount > 1 ? ", …" : "");
}

// Separate programs have no end in common.
std::string endFiguresText(const TimelineReport& report) {
  const std::size_t step = costedStepOf(report.timeline);
  if (report.timeline.isUnfinished || (step > 0 && report.timeline.steps[step].startsAnew)) return "";
  const auto& [memory, flops, problems] = report.steps[step].figures;
  std::vector<std::string> parts;
  if (memory) parts.push_back("needs " + figureText(Metric::kMemory, *memory) + " of memory");
  if (flops) parts.push_back("does " + figureText(Metric::kFlops, *flops) + " FLOPs");
  return parts.empty() ? "" : "  in the end it " + absl::StrJoin(parts, " and ") + "\n";
}

bool isUnchanged(const StepSummary& step) { return step.stat && !step.stat->isDifferent(); }

std::int64_t mostNodes(const TimelineReport& report) {
  return std::ranges::max_element(report.steps, {}, &StepSummary::nodes)->nodes;
}

// "54 steps, 31 with changes"
std::string stepsText(const TimelineReport& report) {
  const auto changes = std::ranges::count_if(
      report.steps, [](const StepSummary& step) { return step.stat && step.stat->isDifferent(); });
  const auto damaged = std::ranges::count_if(report.steps, [](const StepSummary& step) { return !step.error.ok(); });
  std::string text = counted(std::ssize(report.steps), "step");
  const auto isUnsure = [](const StepSummary& step) { return step.stat && !step.stat->withheld.empty(); };
  if (changes > 0) {
    text += ", " + withCommas(changes) + " with changes";
  } else if (const auto unsure = std::ranges::find_if(report.steps, isUnsure); unsure != report.steps.end()) {
    text += ", no change seen" + reservationText(unsure->stat->withheld);
  } else if (std::ranges::any_of(report.steps, isUnchanged)) {
    text += ", none with changes";
  }
  return damaged == 0 ? text : text + ", " + withCommas(damaged) + " damaged";
}

void addStep(const TimelineReport& report, const StepSummary& summary, const DumpTextOptions& options,
             TextTable& table) {
  constexpr std::size_t kPhraseColumn = 6;
  const Step& step = report.timeline.steps[summary.step];
  const std::string flops = figureCell(Metric::kFlops, summary.figures.flops);
  const std::string memory = figureCell(Metric::kMemory, summary.figures.memory);
  if (!summary.error.ok()) {
    table.addRow({placeOf(step), titleOf(step), "", "", "", "damaged", firstLine(summary.error)});
  } else if (!summary.stat) {
    const bool isNewFamily = summary.previous != kNoStep;
    table.addRow({placeOf(step), titleOf(step), withCommas(summary.nodes), flops, memory, "",
                  isNewFamily ? "(another format)" : ""});
  } else {
    const DiffStat& stat = *summary.stat;
    table.addRow({placeOf(step), titleOf(step), withCommas(summary.nodes), flops, memory, countsText(stat.summary),
                  leadingPhrase(stat, options)});
    for (std::size_t i = 1; options.verbose && i < stat.phrases.size(); ++i) {
      table.addNote(kPhraseColumn, phraseText(stat.phrases[i], kLongestFullPhrase));
    }
    if (const auto more = static_cast<std::int64_t>(stat.phraseCount) - std::ssize(stat.phrases);
        options.verbose && more > 0) {
      table.addNote(kPhraseColumn, "… and " + counted(more, "more rewrite"));
    }
  }
  if (options.verbose) table.addNote(1, "  " + step.file);
}

std::string timelineText(const TimelineReport& report, const DumpTextOptions& options) {
  const Timeline& timeline = report.timeline;
  const bool hasOwnId = timeline.id != timeline.name && timeline.id != ".";
  const std::string id = hasOwnId ? " (" + shortened(timeline.id, kLongestPhrase) + ")" : "";
  std::vector<const StepSummary*> shown;
  FigureHeadings headings;
  for (const StepSummary& summary : report.steps) {
    if (options.all || !isUnchanged(summary)) headings.note(shown.emplace_back(&summary)->figures);
  }
  TextTable table("rlrrrll");
  table.addRow({"", "pass", "nodes", headings.flops, headings.memory, "changes"});
  for (const StepSummary* summary : shown) addStep(report, *summary, options, table);
  return printable(timeline.name + id + ": " + stepsText(report)) + "\n" + table.text() + endFiguresText(report);
}

}  // namespace

std::string countsText(const Summary& summary) {
  std::vector<std::string> parts;
  for (const auto& [glyph, count] :
       {std::pair("~", summary.changed), std::pair("−", summary.removed), std::pair("+", summary.added)}) {
    if (count > 0) parts.push_back(glyph + withCommas(count));
  }
  return absl::StrJoin(parts, " ");
}

std::string passesText(std::span<const TimelineReport> timelines, const DumpTextOptions& options) {
  std::vector<std::string> blocks;
  std::vector<std::vector<std::string>> others;
  bool hidesSteps = false;
  for (const TimelineReport& report : timelines) {
    if (options.all || (blocks.size() < kMostTables && mostNodes(report) * kSmallShare >= mostNodes(timelines[0]))) {
      blocks.push_back(timelineText(report, options));
      hidesSteps = hidesSteps || (!options.all && std::ranges::any_of(report.steps, isUnchanged));
    } else {
      others.push_back({report.timeline.name, counted(mostNodes(report), "node"), stepsText(report)});
    }
  }
  blocks.push_back(listText("Other modules; --module NAME shows one:", "lrl", others, options));
  if (hidesSteps)
    blocks.emplace_back("~ changed, − removed, + added. --all also lists the steps that change nothing.\n");
  return joinBlocks(std::move(blocks));
}

}  // namespace opdiff
