#include "app/cli/diff_command.h"

#include <cstdlib>
#include <string_view>

#include "app/cli/console.h"
#include "app/cli/inputs.h"
#include "core/base/platform.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/diff/diff.h"
#include "core/read/file_bytes.h"
#include "core/write/diff_json.h"
#include "core/write/diff_markdown.h"
#include "core/write/diff_text.h"

namespace opdiff {
namespace {

std::string_view environmentValue(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

absl::StatusOr<Verdict> compareAndReport(const DiffCommand& command) {
  OPDIFF_ASSIGN_OR_RETURN(const auto modules, readInputs({command.before, command.after}, command.modules));
  OPDIFF_ASSIGN_OR_RETURN(const auto diff, diffInputs({command.before, command.after}, modules, command.options));
  const Ranking ranking = command.rankByBytes ? Ranking::kBytes : Ranking::kCount;
  if (command.json) {
    OPDIFF_RETURN_IF_ERROR(writeDiffJson(*diff, {command.all, ranking}, writeOutput));
  } else if (command.markdown) {
    OPDIFF_RETURN_IF_ERROR(
        writeOutput(diffMarkdown(*diff, {displayName(command.before), displayName(command.after)}, ranking)));
  } else if (!command.quiet) {
    OPDIFF_RETURN_IF_ERROR(writeOutput(diffText(*diff, {command.verbose, wantsColor(), ranking})));
  }
  if (diff->verdict() != Verdict::kDifferent) {
    OPDIFF_RETURN_IF_ERROR(noteUncomparedConstants(diff->uncomparedConstants(), command.requiresConstants));
  }
  return diff->verdict();
}

}  // namespace

absl::Status noteUncomparedConstants(std::int64_t count, bool areRequired) {
  if (count == 0) return absl::OkStatus();
  const std::string message = counted(count, "constant") +
                              " could not be compared, since a file does not give the value; dump XLA with "
                              "--xla_dump_large_constants=true, or pass --ignore constants for a model's weights";
  if (areRequired) return absl::FailedPreconditionError(message);
  reportNote("warning: " + message);
  return absl::OkStatus();
}

bool wantsColor() {
  return isTerminal(stdout) && environmentValue("NO_COLOR").empty() && environmentValue("TERM") != "dumb";
}

int run(const DiffCommand& command) {
  const absl::StatusOr<Verdict> verdict = compareAndReport(command);
  if (!verdict.ok()) return reportError(verdict.status());
  return *verdict == Verdict::kDifferent ? kExitDifferent : kExitOk;
}

}  // namespace opdiff
