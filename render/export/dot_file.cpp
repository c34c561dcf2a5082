#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include "core/view/label.h"
#include "render/export/writers.h"
#include "render/scene/draw_box.h"
#include "render/scene/legend.h"

namespace opdiff {
namespace {

// For use inside a quoted string, where Graphviz reads both escapes and entities.
std::string escaped(const std::string& text) {
  return absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}, {"&", "&amp;"}});
}

std::string labelOf(const BoxAppearance& appearance) {
  std::string label = textOf(appearance.glyph);
  if (appearance.glyph != Glyph::kNoGlyph) label += ' ';
  for (const TextLine& line : appearance.lines)
    label += (&line == appearance.lines.data() ? "" : "\\n") + escaped(line.text);
  return isCard(appearance.shape) && appearance.heat > 0 ? label + "\\n" + appearance.amount : label;
}

Color rgb(Color color) { return color & 0xffffff; }

bool isOpenFold(const View& view, BoxId id) {
  return id != kNone && view.boxes[id].kind == BoxKind::kFold && view.boxes[id].isOpen;
}

// A node's statement, inside a cluster for each open fold round it. A cluster may be opened any number of times.
std::string inClusters(const Scene& scene, std::size_t pane, BoxId id, std::string statement) {
  const View& view = scene.view;
  while ((id = view.levels[view.boxes[id].level].parent) != kNone) {
    if (!isOpenFold(view, id)) continue;
    statement = absl::StrFormat("subgraph cluster_%d_%d { label=\"%s\"; style=rounded; %s }", pane, id,
                                escaped(view.folds[view.boxes[id].fold].title), statement);
  }
  return statement;
}

// An edge cannot end at a cluster, so it leads to the first or last node in it, and is cut off at the rim.
BoxId nodeFor(const Scene& scene, const Pane& pane, BoxId id, bool isLast) {
  const View& view = scene.view;
  while (id != kNone && isOpenFold(view, id)) {
    const Level& inside = *std::ranges::find(view.levels, id, &Level::parent);
    id = kNone;
    for (BoxId box = inside.firstBox; box < inside.endBox; ++box) {
      if (pane.find(box) != nullptr && view.boxes[box].host == kNone && (isLast || id == kNone)) id = box;
    }
  }
  return id;
}

std::string attributesOf(const View& view, const SceneEdge& edge, std::size_t pane, bool showsPorts) {
  const ViewEdge& own = view.edges[edge.id];
  std::string more = own.control ? ", style=dashed" : "";
  if (showsPorts && !edge.port.empty()) more += ", taillabel=\"" + escaped(edge.port) + "\"";
  if (isOpenFold(view, own.from)) more += absl::StrFormat(", ltail=cluster_%d_%d", pane, own.from);
  if (isOpenFold(view, own.to)) more += absl::StrFormat(", lhead=cluster_%d_%d", pane, own.to);
  return more;
}

void writePane(const Scene& scene, std::size_t index, const DrawOptions& options, Output& out) {
  const Pane& pane = scene.panes[index];
  const PaneCaption caption = captionOf(scene, pane);
  out.write(
      absl::StrFormat("  subgraph cluster_%d {\n    label=\"%s: %s\";\n", index, caption.role, escaped(caption.file)));
  const auto writeEdge = [&](BoxId from, BoxId to, ColorRole colorRole, const std::string& more) {
    out.write(absl::StrFormat("    p%d_%d -> p%d_%d [color=\"#%06x\"%s];\n", index, from, index, to,
                              rgb(options.theme[colorRole].strong), more));
  };
  for (BoxId id = 0; id < scene.view.boxes.size() && out.isGood(); ++id) {
    const SceneBox* drawn = pane.find(id);
    if (drawn == nullptr || isOpenFold(scene.view, id)) continue;
    const ViewBox& box = scene.view.boxes[id];
    const Shade& shade = options.theme[drawn->appearance.colorRole];
    const std::string statement = absl::StrFormat(
        "p%d_%d [label=\"%s\", tooltip=\"%s\", fillcolor=\"#%06x\", color=\"#%06x\"];", index, id,
        labelOf(drawn->appearance), escaped(shortNameOf(scene.view, box, latestSide(box.sides & pane.sides))),
        rgb(fillOf(drawn->appearance, options.theme)), rgb(shade.outline));
    out.write("    " + inClusters(scene, index, id, statement) + "\n");
    if (box.host != kNone) writeEdge(id, box.host, drawn->tieColorRole, "");
    // DOT cannot nest a graph in a node, so a dotted line leads from a caller to the end of its callee.
    const Level& level = scene.view.levels[box.level];
    const bool isLast = box.host == kNone && std::ranges::none_of(scene.edgesOfBox[id], [&](ViewEdgeId viewEdge) {
                          return scene.view.edges[viewEdge].from == id && pane.indexOfEdge[viewEdge] != kNone;
                        });
    if (isLast && pane.find(level.parent) != nullptr && !isOpenFold(scene.view, level.parent))
      writeEdge(id, level.parent, ColorRole::kSame, ", style=dotted");
  }
  for (const SceneEdge& edge : pane.edges) {
    if (!out.isGood()) return;
    const ViewEdge& viewEdge = scene.view.edges[edge.id];
    // Between nodes, the edges that cross a frame say more than the one that ends at it.
    const bool endsAtFrame = isOpenFold(scene.view, viewEdge.from) || isOpenFold(scene.view, viewEdge.to);
    if (endsAtFrame && !scene.view.levels[scene.view.levelOf(viewEdge)].holdsParts) continue;
    const BoxId from = nodeFor(scene, pane, viewEdge.from, true);
    const BoxId to = nodeFor(scene, pane, viewEdge.to, false);
    if (from != kNone && to != kNone)
      writeEdge(from, to, edge.colorRole, attributesOf(scene.view, edge, index, options.showsPorts));
  }
  out.write("  }\n");
}

}  // namespace

absl::Status writeDot(const Scene& scene, const ExportOptions& options, Output& out) {
  out.write(
      "digraph opdiff {\n  graph [fontname=Helvetica];\n  edge [fontname=Helvetica, fontsize=10];\n"
      "  node [shape=box, style=\"filled,rounded\", fontname=Helvetica, fontsize=11];\n");
  if (scene.view.isMap) out.write("  compound=true;\n");
  for (std::size_t pane = 0; pane < scene.panes.size(); ++pane) writePane(scene, pane, options.drawing, out);
  out.write("}\n");
  return absl::OkStatus();
}

}  // namespace opdiff
