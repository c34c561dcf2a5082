// Cuts what `--mlir-print-ir-after-all` and its kin print into one whole module for each pass.
#pragma once

#include <absl/status/statusor.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace opdiff {

struct LoggedPass {
  // Of one of its headers. Passes over functions may not come in the order of their lines.
  std::size_t line = 0;
  // "cse", "before cse" or "cse (failed)".
  std::string pass;
  std::string module;
  // It is another module than the step before.
  bool startsAnew = false;
  bool hasFailed = false;
};

// Whether a line of `text` starts an HLO module, or a module or function of MLIR.
bool holdsGraph(std::string_view text);

// Whether `text` holds a graph or a piece of one, in any text format and behind any prefix. A single line that a
// message quotes does not count.
bool holdsPartOfGraph(std::string_view text);

// How many headers `text` holds, counted no further than two.
int countPassHeaders(std::string_view text);

// A pass over functions prints each on its own. Its sections make one step, wherever they stand between two whole
// modules: the module as it last was, with those functions replaced. A graph under no header, such as a tool's
// result, is a step called "printed", unless it only repeats the step before.
// Returns the first line, if any, of what looks like part of a graph and is in no step.
absl::StatusOr<std::optional<std::size_t>> splitPassLog(std::string_view log,
                                                        const std::function<void(const LoggedPass&)>& onPass,
                                                        const std::stop_token& stop = {});

}  // namespace opdiff
