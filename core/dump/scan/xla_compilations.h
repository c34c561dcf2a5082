// Tells which of XLA's files are the stages of one compilation. The module in a file's name does not: a long name is
// left out, a TPU goes on under a new number, and processes that share a folder use the same numbers.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/dump/scan/timelines.h"

namespace opdiff {

struct XlaStage {
  const ScannedGraph* graph = nullptr;
  // As the file's name has it: "module_0001.jit_f".
  std::string series;
  // Set for a stage that no rule knows, such as "after_spmd_partitioning". Its graph has no `stage`.
  std::string unknownPass;
};

struct XlaCompilation {
  std::filesystem::path folder;
  // Of its first module, and unique in the folder.
  std::string series;
  // "jit_f". The module's id if nothing tells.
  std::string name;
  // In order, without the snapshots that repeat one.
  ScannedGraphs stages;
  // In the order of their times, which is all that places them.
  std::vector<XlaStage> unknownStages;

  // Whether it has a stage from after the passes, or is a snapshot, which only a compiled module gives.
  bool isFinished() const;
};

// By folder, and then in the order of compiling. `stages` are in natural order.
std::vector<XlaCompilation> compilationsOf(const std::vector<XlaStage>& stages);

}  // namespace opdiff
