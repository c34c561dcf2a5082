#include "app/cli/info_command.h"

#include "app/cli/console.h"
#include "app/cli/inputs.h"
#include "core/write/info_report.h"

namespace opdiff {

int run(const InfoCommand& command) {
  const auto modules = readInputs({command.file});
  if (!modules.ok()) return reportError(modules.status());
  const Module& module = *modules->front();
  const absl::Status written = writeOutput(command.json ? infoJson(module) : infoText(module));
  return written.ok() ? kExitOk : reportError(written);
}

}  // namespace opdiff
