#include "render/layout/worker/dot.h"

#include <algorithm>
#include <memory>
#include <string>

// Last, and in this file alone: these headers define MIN, MAX, TRUE and more.
#include <graphviz/cgraph.h>
#include <graphviz/gvc.h>

// Linked directly, so that layout does not depend on Graphviz's plugin configuration.
extern "C" gvplugin_library_t gvplugin_dot_layout_LTX_library;

namespace opdiff {
namespace {

constexpr double kPointsPerInch = 72;

// Graphviz 2.42 takes char* for text that it does not change.
char* text(const std::string& value) { return const_cast<char*>(value.c_str()); }

class DotGraph {
 public:
  DotGraph() : graph_(agopen(text("band"), Agdirected, nullptr), agclose) {
    declare(AGRAPH, "splines", "none");
    declare(AGRAPH, "nodesep", std::to_string(kColumnGap / kPointsPerInch));
    declare(AGNODE, "shape", "box");
    declare(AGNODE, "label", "");
    declare(AGNODE, "fixedsize", "true");
    declare(AGNODE, "height", "0.5");
    rank_ = declare(AGRAPH, "rank", "");
    width_ = declare(AGNODE, "width", "0.02");
    weight_ = declare(AGEDGE, "weight", "1");
  }

  Agraph_t* get() { return graph_.get(); }

  Agraph_t* addRow() {
    Agraph_t* row = agsubg(get(), text("r" + std::to_string(rows_++)), 1);
    agxset(row, rank_, text("same"));
    return row;
  }

  Agnode_t* addNode(Agraph_t* row, int width) {
    Agnode_t* node = agnode(row, nullptr, 1);
    if (width > 0) agxset(node, width_, text(std::to_string(width / kPointsPerInch)));
    return node;
  }

  void addEdge(Agnode_t* tail, Agnode_t* head, int weight) {
    Agedge_t* edge = agedge(get(), tail, head, nullptr, 1);
    if (weight != 1) agxset(edge, weight_, text(std::to_string(weight)));
  }

 private:
  Agsym_t* declare(int kind, const std::string& name, const std::string& value) {
    return agattr(get(), kind, text(name), text(value));
  }

  std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> graph_;
  Agsym_t* rank_ = nullptr;
  Agsym_t* width_ = nullptr;
  Agsym_t* weight_ = nullptr;
  int rows_ = 0;
};

}  // namespace

Dot::Dot() {
  static const lt_symlist_t kPlugins[] = {{"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library}, {}};
  context_ = gvContextPlugins(kPlugins, 0);
}

Dot::~Dot() { gvFreeContext(context_); }

std::optional<Placement> Dot::place(const Band& band) {
  DotGraph graph;
  std::vector<Agnode_t*> nodes;
  std::vector<Agraph_t*> rows;
  for (std::size_t row = 0; row < band.rowCount(); ++row) {
    rows.push_back(graph.addRow());
    for (std::int32_t i = band.rowStarts[row]; i < band.rowStarts[row + 1]; ++i) {
      nodes.push_back(graph.addNode(rows.back(), 2 * std::max(band.vertices[i].left, band.vertices[i].right)));
    }
  }
  for (const Band::Segment& segment : band.segments)
    graph.addEdge(nodes[segment.upper], nodes[segment.lower], segment.weight);
  // Dot keeps an edge within a row pointing rightwards.
  for (std::int32_t i = 1; band.isFirstRowPinned && i < band.rowStarts[1]; ++i)
    graph.addEdge(nodes[i - 1], nodes[i], 1);
  // A chain beside the graph keeps the rows in order where the band falls into unconnected parts.
  Agnode_t* above = nullptr;
  for (Agraph_t* row : rows) {
    Agnode_t* link = graph.addNode(row, 0);
    if (above != nullptr) graph.addEdge(above, link, 1);
    above = link;
  }

  if (gvLayout(context_, graph.get(), "dot") != 0) return std::nullopt;
  Placement placement;
  placement.reserve(nodes.size());
  for (Agnode_t* node : nodes) placement.push_back(ND_coord(node).x);
  gvFreeLayout(context_, graph.get());
  return placement;
}

}  // namespace opdiff
