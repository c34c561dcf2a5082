#include "app/state/picture_request.h"

#include <filesystem>

#include "core/base/status.h"

namespace opdiff {

absl::StatusOr<ViewOptions> viewOptionsFor(const PictureFlags& flags, const Subject& subject) {
  ViewOptions options{.graphs = subject.entries(),
                      .coverage = flags.coverage,
                      .radius = flags.radius,
                      .controlEdges = !flags.hideControlEdges};
  if (!flags.graph.empty()) {
    OPDIFF_ASSIGN_OR_RETURN(options.graphs, subject.findGraphs(flags.graph));
  }
  if (flags.focus.empty()) return options;
  OPDIFF_ASSIGN_OR_RETURN(options.focus, subject.findNode(flags.focus, options.graphs));
  const GraphId home = subject.node(*options.focus).graph;
  if (home != options.graphs[options.focus->side] && !flags.graph.empty()) {
    return absl::NotFoundError("the node \"" + flags.focus + "\" is in the graph \"" +
                               subject.module(options.focus->side).graph(home).name.str() + "\"; leave out --graph");
  }
  options.graphs = subject.graphsOf(options.focus->side, home);
  return options;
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
