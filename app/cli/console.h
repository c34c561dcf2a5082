// How commands talk: results to standard output, everything else to standard error.
#pragma once

#include <absl/status/status.h>

#include <string_view>

namespace opdiff {

inline constexpr int kExitOk = 0;
inline constexpr int kExitDifferent = 1;
inline constexpr int kExitTrouble = 2;

// Prints "opdiff: MESSAGE" and returns kExitTrouble.
int reportError(const absl::Status& error);

// Prints "opdiff: MESSAGE".
void reportNote(std::string_view message);

// Writes and flushes standard output. Fails if it is full or closed.
absl::Status writeOutput(std::string_view text);

}  // namespace opdiff
