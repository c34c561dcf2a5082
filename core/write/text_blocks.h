// What the text reports of one dump and of two are both made of.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/write/dump_report.h"

namespace opdiff {

inline constexpr std::size_t kMostOneLiners = 20;

// The headings of the two columns of figures, each empty if no step knows its figure.
struct FigureHeadings {
  std::string flops;
  std::string memory;

  void note(const StepFigures& figures) {
    if (figures.flops) flops = titleOf(Metric::kFlops);
    if (figures.memory) memory = titleOf(Metric::kMemory);
  }
};

// Empty if there is no figure.
std::string figureCell(Metric metric, const std::optional<Figure>& figure);

// The first of `lines` as a table, and a count of the rest. Empty if there are none.
std::string listText(const std::string& heading, std::string alignments,
                     const std::vector<std::vector<std::string>>& lines, const DumpTextOptions& options);

// With an empty line between those that are not empty.
std::string joinBlocks(std::vector<std::string> blocks);

}  // namespace opdiff
