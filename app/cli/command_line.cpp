#include "app/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/cli/console.h"
#include "app/cli/diff_flags.h"
#include "app/cli/dump_flags.h"
#include "app/cli/picture_flags.h"

namespace opdiff {
namespace {

constexpr const char* kAbout =
    "Shows what changed between two TensorFlow or XLA graphs. Without a command it opens the window.";
constexpr const char* kFooter =
    "Examples:\n"
    "  opdiff before.pbtxt after.pbtxt\n"
    "  opdiff diff before.txt after.txt\n"
    "  opdiff export before.pb after.pb -o changes.svg\n"
    "  opdiff capture -- python train.py\n"
    "  opdiff passes /tmp/xla_dump\n"
    "  opdiff blame /tmp/xla_dump copy.3\n"
    "  opdiff -g0 before.pbtxt -g1 after.pbtxt -o out.png\n\n"
    "Exit status: 0 fine or no difference, 1 different, 2 trouble.";

// The flags of tf_op_graph's graphdef2pydot.
struct PydotFlags {
  std::string first;
  std::string second;
  std::string output = "default_pydot.png";

  void addTo(CLI::App& app, CLI::Option* windowFiles) {
    const char* group = "As graphdef2pydot (a picture of the identity check)";
    CLI::Option* graph0 = app.add_option("--graph0", first, "The graph before; also -g0")->excludes(windowFiles);
    graph0->type_name("A")->group(group);
    app.add_option("--graph1", second, "The graph after; also -g1")->needs(graph0)->type_name("B")->group(group);
    app.add_option("-o,--output", output, "The picture (default: default_pydot.png)")
        ->needs(graph0)
        ->type_name("OUT")
        ->group(group);
  }

  ExportCommand toCommand(PictureFlags picture) const {
    picture.files = {first};
    if (!second.empty()) picture.files.push_back(second);
    picture.diff.identity = true;
    return {.picture = std::move(picture), .output = output};
  }
};

// CLI11 wants the arguments last first, and has no short flags of two letters.
std::vector<std::string> forParser(std::vector<std::string> arguments) {
  for (std::string& argument : arguments) {
    const std::string flag = argument.substr(0, argument.find('='));
    if (flag == "-g0" || flag == "-g1") argument.replace(0, 2, "--graph");
  }
  std::ranges::reverse(arguments);
  return arguments;
}

}  // namespace

Command parseCommandLine(std::vector<std::string> arguments) {
  CLI::App app(kAbout, "opdiff");
  app.set_version_flag("--version", "opdiff " OPDIFF_VERSION);
  app.require_subcommand(0, 1);

  InfoCommand info;
  CLI::App* infoApp = app.add_subcommand("info", "Count a file's graphs, nodes and ops");
  infoApp->add_option("FILE", info.file, "The graph file; - is standard input")->required();
  infoApp->add_flag("--json", info.json, "Print JSON");

  DiffCommand diff;
  CLI::App* diffApp = app.add_subcommand("diff", "Say what changed between two graphs");
  addDiffCommandFlags(*diffApp, diff);

  ExportCommand picture;
  CLI::App* exportApp = app.add_subcommand("export", "Draw one graph, or what changed between two");
  exportApp->add_option("FILES", picture.picture.files, "A, or A and B; - is standard input")
      ->required()
      ->expected(1, 2);
  exportApp->add_option("-o,--output", picture.output, "Ends in .png, .svg, .pdf, .dot or .json")
      ->required()
      ->type_name("OUT");
  exportApp->add_option("--scale", picture.scale, "Pixels per point (default: 1)")
      ->check(CLI::Range(0.001, 1000.0).description(""))
      ->type_name("X");
  addPictureFlags(*exportApp, picture.picture);

  PassesCommand passes;
  const CLI::App* passesApp = addCommand(app, passes);
  BlameCommand blame;
  const CLI::App* blameApp = addCommand(app, blame);
  CaptureCommand capture;
  const CLI::App* captureApp = addCommand(app, capture);
  capture.command = takeCapturedCommand(arguments);

  WindowCommand window;
  CLI::Option* windowFiles =
      app.add_option("FILES", window.picture.files, "For the window: one graph or dump folder, or before and after")
          ->expected(0, 2);
  addPictureFlags(app, window.picture);
  PydotFlags pydot;
  pydot.addTo(app, windowFiles);
  app.footer(kFooter);

  try {
    app.parse(forParser(std::move(arguments)));
  } catch (const CLI::Success& request) {
    return Finished{app.exit(request)};
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : " " + app.get_subcommands().front()->get_name();
    return Finished{reportError(absl::InvalidArgumentError(error.what() + ("; see opdiff" + command + " --help")))};
  }
  if (!app.get_subcommands().empty() && !app.parse_order().empty()) {
    return Finished{reportError(absl::InvalidArgumentError("put the command first, then its files and options"))};
  }
  if (infoApp->parsed()) return info;
  if (diffApp->parsed()) return diff;
  if (exportApp->parsed()) return picture;
  if (passesApp->parsed()) return passes;
  if (blameApp->parsed()) return blame;
  if (captureApp->parsed()) return capture;
  if (!pydot.first.empty()) return pydot.toCommand(window.picture);
  return window;
}

}  // namespace opdiff
