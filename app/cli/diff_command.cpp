#include "app/cli/diff_command.h"

#include "app/cli/console.h"

namespace opdiff {

int run(const DiffCommand& /*command*/) { return reportError(absl::UnimplementedError("diff is not built yet")); }

}  // namespace opdiff
