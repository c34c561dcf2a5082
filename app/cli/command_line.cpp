#include "app/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <filesystem>

#include "app/cli/completion.h"
#include "app/cli/console.h"
#include "app/cli/diff_flags.h"
#include "app/cli/dump_flags.h"
#include "app/cli/integration_flags.h"
#include "app/cli/picture_flags.h"

namespace opdiff {
namespace {

constexpr const char* kAbout =
    "Shows what changed between two TensorFlow, XLA, ONNX or TensorFlow Lite graphs.\n"
    "Without a command it opens the window.";
constexpr const char* kFooter =
    "Examples:\n"
    "  opdiff before.pbtxt after.pbtxt\n"
    "  opdiff diff before.txt after.txt\n"
    "  opdiff export before.pb after.pb -o changes.svg\n"
    "  opdiff cost dump_before dump_after\n"
    "  opdiff capture -- python train.py\n"
    "  opdiff passes /tmp/xla_dump\n"
    "  opdiff blame /tmp/xla_dump copy.3\n"
    "  opdiff -g0 before.pbtxt -g1 after.pbtxt -o out.png\n\n"
    "Exit status: 0 fine or no difference, 1 different, 2 trouble.";

// CLI11 has no flags of several letters after one dash.
std::vector<std::string> withLongFlags(std::vector<std::string> arguments) {
  for (std::string& argument : arguments) {
    if (argument == "--") break;
    const std::string flag = argument.substr(0, argument.find('='));
    if (flag == "-g0" || flag == "-g1") argument.replace(0, 2, "--graph");
    if (flag == "-stdin_fmt" || flag == "-stdout_fmt") argument.insert(0, "-");
  }
  return arguments;
}

// The words to complete, if that is what is asked. Under another of the program's names, the command comes first.
std::optional<std::vector<std::string>> wordsToComplete(std::vector<std::string> arguments) {
  const auto mark = std::ranges::find(arguments, "--complete");
  if (mark == arguments.end() || mark - arguments.begin() > 1) return std::nullopt;
  arguments.erase(mark);
  return withLongFlags(std::move(arguments));
}

}  // namespace

std::vector<std::string> argumentsOf(int argc, char** argv) {
  if (argc == 0) return {};
  std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string name = std::filesystem::path(argv[0]).filename();
  if (name == "xla2graph" || name == "graphdef2pydot") arguments.insert(arguments.begin(), name);
  return arguments;
}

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
  exportApp->add_option("FILES", picture.picture.files, "One graph or dump, or two; - is standard input")
      ->required()
      ->expected(1, 2);
  exportApp->add_option("-o,--output", picture.output, "Ends in .png, .svg, .pdf, .html, .dot or .json")
      ->required()
      ->type_name("OUT");
  exportApp->add_option("--scale", picture.scale, "Pixels per point (default: 1)")
      ->check(CLI::Range(0.001, 1000.0).description(""))
      ->type_name("X");
  exportApp->add_option("--title", picture.title, "A heading for the picture")->type_name("TEXT");
  exportApp
      ->add_option("--module", picture.module, "Of a dump: this module (default: the slowest, or else the largest)")
      ->type_name("NAME");
  exportApp
      ->add_option("--step", picture.step,
                   "Of a dump: this step, by file, number or pass (default: first to last, or where two runs part)")
      ->type_name("FILE");
  addPictureFlags(*exportApp, picture.picture);

  CostCommand cost;
  const CLI::App* costApp = addCommand(app, cost);
  PassesCommand passes;
  const CLI::App* passesApp = addCommand(app, passes);
  BlameCommand blame;
  const CLI::App* blameApp = addCommand(app, blame);
  CaptureCommand capture;
  const CLI::App* captureApp = addCommand(app, capture);

  GitDiffCommand gitDiff;
  const CLI::App* gitDiffApp = addCommand(app, gitDiff);
  Xla2GraphCommand xla2graph;
  CLI::App* xla2graphApp = addCommand(app, xla2graph);
  xla2graphApp->set_version_flag("--version", "opdiff " OPDIFF_VERSION);
  PydotFlags pydot;
  CLI::App* pydotApp = app.add_subcommand("graphdef2pydot", "Draw the identity check, as tf_op_graph's tool does");
  pydot.addTo(*pydotApp)->required();

  WindowCommand window;
  CLI::Option* windowFiles = app.add_option("FILES", window.picture.files,
                                            "For the window: one graph or dump, before and after, or a pass each");
  addPictureFlags(app, window.picture);
  pydot.addTo(app)->excludes(windowFiles);
  app.footer(kFooter);

  if (const auto words = wordsToComplete(arguments)) {
    return Finished{writeOutput(completions(app, *words)).ok() ? kExitOk : kExitTrouble};
  }
  capture.command = takeCapturedCommand(arguments);
  arguments = withLongFlags(std::move(arguments));
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));  // it wants them last first
  } catch (const CLI::Success& request) {
    return Finished{app.exit(request)};
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : " " + app.get_subcommands().front()->get_name();
    reportError(absl::InvalidArgumentError(error.what() + ("; see opdiff" + command + " --help")));
    if (!xla2graphApp->parsed()) return Finished{kExitTrouble};
    const bool hasSecondFile = xla2graphApp->remaining_size() > 0 && !xla2graphApp->remaining()[0].starts_with('-');
    return Finished{hasSecondFile ? kXla2GraphBadInput : kXla2GraphFailed};
  }
  if (!app.get_subcommands().empty() && !app.parse_order().empty()) {
    return Finished{reportError(absl::InvalidArgumentError("put the command first, then its files and options"))};
  }
  if (infoApp->parsed()) return info;
  if (diffApp->parsed()) return diff;
  if (exportApp->parsed()) return picture;
  if (costApp->parsed()) return cost;
  if (passesApp->parsed()) return passes;
  if (blameApp->parsed()) return blame;
  if (captureApp->parsed()) return capture;
  if (gitDiffApp->parsed()) return gitDiff;
  if (xla2graphApp->parsed()) return xla2graph;
  if (pydotApp->parsed() || !pydot.first.empty()) return pydot.toCommand(window.picture);
  // For an added or a deleted file, git difftool shows the one graph that there is.
  if (window.picture.files.size() == 2) std::erase(window.picture.files, kGitNoFile);
  return window;
}

}  // namespace opdiff
