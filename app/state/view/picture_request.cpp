#include "app/state/view/picture_request.h"

#include <filesystem>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/view/navigate/navigation.h"

namespace opdiff {

absl::StatusOr<ViewState> viewStateFor(const PictureFlags& flags, const ViewedModules& viewed) {
  ViewState state{flags.view, flags.arrangement, !flags.hidePorts};
  ViewOptions& view = state.view;
  view.graphs = viewed.entries();
  bool isGraphChosen = !flags.graph.empty();
  if (isGraphChosen) {
    OPDIFF_ASSIGN_OR_RETURN(view.graphs, viewed.findGraphs(flags.graph));
  }
  // The first node that is named chooses the graph, if no flag has.
  for (const auto& [name, target] :
       {std::pair(&flags.focus, &view.focus), {&flags.pathTo, &view.pathEnd}, {&flags.select, &state.selection.node}}) {
    if (name->empty()) continue;
    OPDIFF_ASSIGN_OR_RETURN(const NodeRef node, viewed.findNode(*name, view.graphs));
    const GraphId home = viewed.node(node).graph;
    if (!std::exchange(isGraphChosen, true)) view.graphs = viewed.graphsOf(node.side, home);
    if (home != view.graphs[node.side] && name != &flags.select) {
      return absl::NotFoundError(printable("the node \"" + *name + "\" is in another graph, \"" +
                                           viewed.module(node.side).graph(home).name.str() + "\""));
    }
    *target = node;
  }
  if (view.pathEnd && !areJoined(viewed, *view.focus, *view.pathEnd)) {
    return absl::NotFoundError(printable("no path joins \"" + flags.focus + "\" and \"" + flags.pathTo + "\""));
  }
  const Side side = latestSide(sidesOf(view.graphs));
  state.callPath = callPathTo(viewed, side, view.graphs[side]);
  if (state.selection.node) view.openings = {{*state.selection.node}};
  if (!state.selection.node) state.selection.node = view.focus;
  return state;
}

bool asksForGraph(const PictureFlags& flags) {
  const ViewOptions& view = flags.view;
  return !flags.graph.empty() || !flags.focus.empty() || !flags.select.empty() || !view.opened.empty() ||
         !view.closed.empty() || !view.dissolved.empty() || !view.hiddenOps.empty() || view.tint;
}

Sided<std::string> captionNames(const Sided<std::string>& files) {
  Sided<std::filesystem::path> folders;
  Sided<std::filesystem::path> names;
  for (const Side side : kSides) {
    folders[side] = std::filesystem::path(files[side]).parent_path();
    names[side] = files[side] == "-" ? "standard input" : std::filesystem::path(files[side]).filename();
  }
  while (names[kBefore] == names[kAfter] && folders[kBefore] != folders[kAfter]) {
    for (const Side side : kSides) {
      if (folders[side].has_filename()) names[side] = folders[side].filename() / names[side];
      folders[side] = folders[side].has_filename() ? folders[side].parent_path() : "";
    }
  }
  return {names[kBefore].string(), names[kAfter].string()};
}

}  // namespace opdiff
