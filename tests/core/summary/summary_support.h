// Pairs to summarise, and the parts of a summary as lines of text.
#pragma once

#include <absl/strings/substitute.h>

#include "core/dump/program_costs.h"
#include "core/findings/findings.h"
#include "core/summary/summary.h"
#include "tests/core/dump/dump_support.h"
#include "tests/core/read/reading.h"
#include "tests/core/view/view_support.h"
#include "tests/support/files.h"

namespace opdiff::test {

inline ViewedModules samplePair(const std::string& before, const std::string& after) {
  return modulesOf(contentsOf(sourcePath("resources/samples/" + before)),
                   contentsOf(sourcePath("resources/samples/" + after)));
}

inline ViewedModules dataPair(const std::string& name, const std::string& suffix) {
  return modulesOf(dataBytes("pairs/" + name + ".before." + suffix), dataBytes("pairs/" + name + ".after." + suffix));
}

inline Lines tileLines(const ModelSummary& summary) {
  Lines lines;
  for (const SummaryTile& tile : summary.tiles)
    lines.push_back(absl::Substitute("$0|$1|$2|$3", tile.title, tile.value, tile.change, tile.quality));
  return lines;
}

// Of the section with this title.
inline Lines rowLines(const ModelSummary& summary, const std::string& title) {
  Lines lines;
  for (const SummarySection& section : summary.sections) {
    if (section.title != title) continue;
    for (const SummaryRow& row : section.rows)
      lines.push_back(absl::Substitute("$0|$1|$2|$3", row.amount, row.title, row.line, row.detail));
  }
  return lines;
}

// "1 removed Conv2D" for each box by its row, and then "0>1" for each arrow.
inline Lines sketchLines(const Sketch& sketch) {
  Lines lines;
  for (const Sketch::Box& box : sketch.boxes)
    lines.push_back(absl::Substitute("$0 $1 $2", box.row, std::string(nameOf(box.status)), box.op));
  for (const auto& [from, to] : sketch.arrows) lines.push_back(absl::Substitute("$0>$1", from, to));
  return lines;
}

inline Lines cardTitles(const ModelSummary& summary) {
  Lines titles;
  for (const RewriteCard& card : summary.cards) titles.push_back(card.title);
  return titles;
}

// Two programs with their costs.
struct CostedPair {
  CostedPair(const std::filesystem::path& before, const std::filesystem::path& after) {
    const std::vector<CostedProgram> programs = valueOf(openPrograms({before, after}, "")).programs;
    costs = {programs[kBefore].costs, programs[kAfter].costs};
    viewed = {{costs[kBefore]->sharedModule(), costs[kAfter]->sharedModule()}, {"a", "b"}};
    viewed.diff = valueOf(diffModules(viewed.modules, {}));
    const CostComparison comparison = valueOf(compareCosts({programs[kBefore], programs[kAfter]}));
    summary = summarize(viewed, {costs, &comparison});
  }

  SidedCosts costs;
  ViewedModules viewed;
  ModelSummary summary;
};

inline ModelSummary costedSummaryOf(const std::string& before, const std::string& after) {
  const ScratchFolder folder;
  return CostedPair(folder.write("a.hlo", before), folder.write("b.hlo", after)).summary;
}

// Its arguments have no names: the layers' matrices and biases, and then the data.
inline std::string unnamedLayers(int layers) {
  std::string body = absl::Substitute("h0 = f32[2,4] parameter($0)\n", 2 * layers);
  for (int layer = 0; layer < layers; ++layer) {
    body += absl::Substitute(R"hlo(Arg_$2 = f32[4,4] parameter($2)
      Arg_$3 = f32[4] parameter($3)
      d$0 = f32[2,4] dot(h$0, Arg_$2), lhs_contracting_dims={1}, rhs_contracting_dims={0}
      b$0 = f32[2,4] broadcast(Arg_$3), dimensions={1}
      h$1 = f32[2,4] add(d$0, b$0)
      )hlo",
                             layer, layer + 1, 2 * layer, 2 * layer + 1);
  }
  return hlo(body);
}

}  // namespace opdiff::test
