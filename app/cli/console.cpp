#include "app/cli/console.h"

#include <absl/strings/str_split.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/base/text.h"

namespace opdiff {

int reportError(const absl::Status& error) {
  // An error may quote the offending line under its first one.
  const char* prefix = "opdiff: ";
  for (const absl::string_view line : absl::StrSplit(error.message(), '\n')) {
    std::fprintf(stderr, "%s%s\n", std::exchange(prefix, ""), printable(toStd(line)).c_str());
  }
  return kExitTrouble;
}

void reportNote(std::string_view message) { std::fprintf(stderr, "opdiff: %s\n", printable(message).c_str()); }

absl::Status writeOutput(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(std::string("cannot write to standard output: ") + std::strerror(errno));
}

}  // namespace opdiff
