#include "app/cli/diff_flags.h"

#include <CLI/CLI.hpp>

namespace opdiff {

void addDiffFlags(CLI::App& app, DiffOptions& options) {
  app.add_flag("--identity", options.identity, "Use tf_op_graph's identity check")->group("Comparing");
}

void addDiffCommandFlags(CLI::App& app, DiffCommand& command) {
  app.add_option("A", command.before, "The graph before; - is standard input")->required();
  app.add_option("B", command.after, "The graph after")->required();
  app.add_flag("--json", command.json, "Print JSON");
  app.add_flag("--all", command.all, "With --json, list the unchanged nodes too");
  addDiffFlags(app, command.options);
}

}  // namespace opdiff
