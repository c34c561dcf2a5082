#include "app/cli/dump_flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/cli/diff_flags.h"

namespace opdiff {
namespace {

// A pinned pair names nodes of two files, which means nothing along a timeline.
void addStepDiffFlags(CLI::App& app, DiffOptions& options) {
  addDiffFlags(app, options);
  for (const char* flag : {"--pair", "--unpair"}) app.remove_option(app.get_option(flag));
}

}  // namespace

CLI::App* addCommand(CLI::App& app, PassesCommand& command) {
  CLI::App* passes = app.add_subcommand("passes", "List what each pass in a dump did, or find where two runs part");
  passes->add_option("DIR", command.paths, "A dump folder, archive or pass log; two to compare; or graph files")
      ->required();
  passes->add_option("--module", command.module, "Only this module")->type_name("NAME");
  CLI::Option* json = passes->add_flag("--json", command.json, "Print JSON");
  passes->add_flag("--all", command.all, "List every module, and the steps that change nothing");
  passes->add_flag("-v,--verbose", command.verbose, "Also give file names and more rewrites")->excludes(json);
  addStepDiffFlags(*passes, command.options);
  return passes;
}

CLI::App* addCommand(CLI::App& app, BlameCommand& command) {
  CLI::App* blame = app.add_subcommand("blame", "Follow a node, a kernel or a source line through the passes");
  blame->add_option("DIR", command.dump, "A dump folder, archive or pass log")->required();
  blame
      ->add_option("NODE", command.node,
                   "A node's or a kernel's name (GRAPH:NAME if it repeats), FILE:LINE or an op_name")
      ->required();
  blame->add_option("--module", command.module, "The module to look in (default: the largest that has the node)")
      ->type_name("NAME");
  blame
      ->add_option("--step", command.step,
                   "The step to look in, by file, number or pass (default: the last that has it)")
      ->type_name("FILE");
  CLI::Option* json = blame->add_flag("--json", command.json, "Print JSON");
  blame->add_flag("-v,--verbose", command.verbose, "Also give each event's file and graph")->excludes(json);
  addStepDiffFlags(*blame, command.options);
  return blame;
}

CLI::App* addCommand(CLI::App& app, CaptureCommand& command) {
  CLI::App* capture = app.add_subcommand("capture", "Run a program with every pass dumped, then show the dump");
  capture->add_option("-o,--output", command.output, "The folder for the dump (default: a new temporary one)")
      ->type_name("DIR");
  capture->add_flag("--no-window", command.noWindow, "Print the timelines even if there is a display");
  capture->footer("Give the program last: opdiff capture -o dump -- python train.py");
  capture->allow_extras();
  capture->callback([capture, &command] {
    if (command.command.empty() || capture->remaining_size() > 0) {
      throw CLI::ValidationError("give opdiff's options, then --, then the program: opdiff capture -- python train.py");
    }
  });
  return capture;
}

std::vector<std::string> takeCapturedCommand(std::vector<std::string>& arguments) {
  const auto mark = std::ranges::find(arguments, "--");
  if (mark == arguments.end() || arguments.front() != "capture") return {};
  std::vector<std::string> command(mark + 1, arguments.end());
  arguments.erase(mark, arguments.end());
  return command;
}

}  // namespace opdiff
