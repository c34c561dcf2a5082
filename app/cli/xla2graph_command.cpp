#include "app/cli/xla2graph_command.h"

#include "app/cli/console.h"
#include "app/cli/inputs.h"
#include "core/base/status.h"
#include "core/read/file_bytes.h"
#include "core/read/hlo/file_order.h"

namespace opdiff {
namespace {

int failWith(int exitStatus, const absl::Status& error) {
  reportError(error);
  return exitStatus;
}

}  // namespace

int run(const Xla2GraphCommand& command) {
  const Source input{displayName(command.file)};
  const auto module = readHloInFileOrder(command.file);
  if (absl::IsFailedPrecondition(module.status())) {
    // Scripts may look for ProGraML's words.
    return failWith(kXla2GraphFailed, input.error("Failed to locate entry computation"));
  }
  if (!module.ok()) return failWith(kXla2GraphBadInput, module.status());
  reportWarnings(command.file, **module);
  const absl::StatusOr<std::string> graph = programGraph(**module, command.encoding);
  if (!graph.ok()) return failWith(kXla2GraphFailed, input.error(messageOf(graph.status())));
  const absl::Status written = writeOutput(*graph);
  return written.ok() ? kExitOk : failWith(kXla2GraphFailed, written);
}

}  // namespace opdiff
