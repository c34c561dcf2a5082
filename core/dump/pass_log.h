// Cuts what `--mlir-print-ir-after-all` and its kin print into one whole module for each pass.
#pragma once

#include <absl/status/status.h>

#include <cstddef>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

namespace opdiff {

struct LoggedPass {
  // Of its first header.
  std::size_t line = 0;
  // "cse", or "before cse".
  std::string pass;
  std::string module;
};

// How many headers `text` holds, counted no further than two.
int countPassHeaders(std::string_view text);

// A pass over functions prints each on its own. Its sections make one step: the module as it last was, with those
// functions replaced.
absl::Status splitPassLog(std::string_view log, const std::function<void(const LoggedPass&)>& onPass,
                          const std::stop_token& stop = {});

}  // namespace opdiff
