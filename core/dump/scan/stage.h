// What the name of a dumped file says about its place in the compiler's pipeline.
//
//   const auto a = stageOf("module_0001.jit_f.before_optimizations.txt");
//   const auto b = stageOf("module_0001.jit_f.0004.simplification.after_algsimp.before_dce.txt");
//   compareStages(*a, *b);  // less
#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/dump/timeline.h"

namespace opdiff {

// The passes of XLA's snapshots, which repeat the last stage or the first with the values of one execution.
inline constexpr std::string_view kSnapshotPass = "snapshot";
inline constexpr std::string_view kUnoptimisedSnapshotPass = "unoptimized_snapshot";

struct DumpStage {
  enum class Dumper : std::uint8_t { kXla, kGrappler, kRuntime, kMosaic };

  // In a rank, a Grappler pass whose place in the pipeline is not known.
  static constexpr std::int64_t kUnknownPlace = -1;
  // In a rank, the end of a Grappler iteration or of all of them.
  static constexpr std::int64_t kLast = std::numeric_limits<std::int64_t>::max();

  Dumper dumper = Dumper::kXla;
  // What the stages of one graph have in common: "module_0001.jit_f", Grappler's id, or a function's or kernel's name.
  std::string series;
  // Ranks of one dumper sort in the order of dumping. Grappler's are {the name's repeat, iteration, place in it}, and
  // {kLast, repeat} for its result. Mosaic's are {the name's time, number}.
  std::vector<std::int64_t> rank;
  // The device that a partition of a function is for. Else empty.
  std::string partition;
  // The pass that XLA ran next. May be empty.
  std::string nextPass;
  // Its pass, pipeline, phase and number.
  Step step;
};

// Nothing unless it is the name of a dumped graph. XLA's side files have no stage.
std::optional<DumpStage> stageOf(std::string_view fileName);

// A graph file's name or path without the extensions that tell its encoding. Nothing if it has none.
std::optional<std::string> withoutEncoding(const std::string& file);
// Without the time that may lead XLA's names, which differs between one module's files.
std::string withoutDumpTime(std::string name);
// "module_0001" for any of that module's files.
std::string moduleIdOf(const std::filesystem::path& file);
// "jit_f" for the series "module_0001.jit_f", and for a TPU's "module_0001.jit_f.cl_81". Empty for "module_0001": XLA
// leaves the name out of a file's name that would grow too long.
std::string moduleNameOf(std::string series);
// By its extension.
bool isProtoFile(const std::string& file);

// Unordered if the dumpers differ or a pass's place is unknown. The series play no part.
std::partial_ordering compareStages(const DumpStage& a, const DumpStage& b);

}  // namespace opdiff
