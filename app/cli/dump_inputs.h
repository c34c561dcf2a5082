// What the commands on dumps share.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/dump/runs/runs.h"

namespace opdiff {

// Prints the dump's warnings. Fails if it holds no graph.
absl::StatusOr<Dump> openDumpInput(const std::vector<std::filesystem::path>& paths);

// The timelines that --module names, or all if it is empty. Fails with their names if none fits.
absl::StatusOr<std::vector<Timeline>> chooseTimelines(const Dump& dump, std::string_view module);

// Opens two dumps and pairs their timelines: those that --module names, or all if it is empty.
absl::StatusOr<RunPairing> pairDumps(const std::vector<std::string>& paths, const std::string& module);

// What --step names: one step by its file or number, or every run of a pass. May be none.
std::vector<std::size_t> stepsNamed(const Timeline& timeline, const std::string& name);
absl::Status noSuchStep(const std::string& dump, const std::string& name);

// A count of steps on standard error, if that is a terminal. It is wiped at the end.
class StepCounter {
 public:
  explicit StepCounter(std::size_t total);
  ~StepCounter();
  StepCounter(const StepCounter&) = delete;
  StepCounter& operator=(const StepCounter&) = delete;

  void advance();

 private:
  std::size_t total_;
  std::size_t done_ = 0;
  bool isShown_;
};

}  // namespace opdiff
