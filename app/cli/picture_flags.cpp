#include "app/cli/picture_flags.h"

#include <CLI/CLI.hpp>
#include <charconv>

#include "app/cli/choice_flags.h"
#include "app/cli/diff_flags.h"
#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr const char* kGroup = "Drawing";

BoxKey parseKey(const std::string& text) {
  BoxKey key = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), key, 16);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw CLI::ValidationError("'" + printable(text) + "' is not a box's key; a .json export lists them");
  }
  return key;
}

void addFocusFlags(CLI::App& app, PictureFlags& flags) {
  CLI::Option* focus = app.add_option("--focus", flags.focus, "Draw this node's neighbourhood");
  focus->type_name("NODE")->group(kGroup);
  CLI::Option* radius =
      app.add_option("--radius", flags.view.radius, "How many edges the neighbourhood reaches (default: 2)");
  radius->check(CLI::Range(0, kFarthestRadius).description(""))->type_name("N")->needs(focus)->group(kGroup);
  CLI::Option* reach =
      addChoice(app, "--reach", flags.view.direction, "Follow edges both ways (default), or only one")->group(kGroup);
  app.add_option("--path-to", flags.pathTo, "Draw the paths between the focus and this node")
      ->type_name("NODE")
      ->needs(focus)
      ->excludes(radius)
      ->excludes(reach->needs(focus))
      ->group(kGroup);
}

}  // namespace

void addPictureFlags(CLI::App& app, PictureFlags& flags) {
  ViewOptions& view = flags.view;
  app.add_option("--graph", flags.graph, "The function or computation to draw (default: the entry)")
      ->type_name("NAME")
      ->group(kGroup);
  addChoice(app, "--view", view.coverage,
            "Every node, the changes with the rest folded (auto above 300 nodes), the map, or the summary")
      ->group(kGroup);
  addFocusFlags(app, flags);
  for (CLI::Option* option : {
           app.add_option("--select", flags.select, "Ring this node, and open the folds that hide it")
               ->type_name("NODE"),
           addRepeatable(app, "--hide", "OP", "Leave out this op, but keep the paths through it",
                         [&view](const std::string& op) { view.hiddenOps.insert(op); }),
           addRepeatable(app, "--open", "KEY", "Open the fold or caller with this key",
                         [&view](const std::string& key) { view.opened.insert(parseKey(key)); }),
           addRepeatable(app, "--close", "KEY", "Close the fold or caller with this key",
                         [&view](const std::string& key) { view.closed.insert(parseKey(key)); }),
           addRepeatable(app, "--dissolve", "KEY", "Open the fold with this key, without a frame around it",
                         [&view](const std::string& key) { view.dissolved.insert(parseKey(key)); }),
           app.add_flag_callback(
               "--no-control-edges", [&view] { view.controlEdges = false; }, "Leave out control edges"),
           app.add_flag("--no-ports", flags.hidePorts, "Leave out port numbers"),
           app.add_flag("--edge-shapes", view.edgeShapes, "Write on each edge the shape that it carries"),
           addChoice(app, "--color-by", view.coloring, "What the colours of a single graph tell (default: kind of op)"),
           addChoice(
               app, "--tint", [&view](std::ptrdiff_t index) { view.tint = kMetrics[index]; },
               "Show each box's amount of this metric"),
           addChoice(app, "--layout", flags.arrangement,
                     "Two panes beside or above each other (default: as fits better), or both graphs in one"),
           addChoice(app, "--palette", flags.palette, "The colours (default: classic, which are tf_op_graph's)")
               ->each([&flags](const std::string&) { flags.hasPalette = true; }),
       }) {
    option->group(kGroup);
  }
  addModuleFlags(app, flags.modules);
  addDiffFlags(app, flags.diff);
}

}  // namespace opdiff
