#include "render/layout/worker/dot.h"

#include <dlfcn.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <utility>

// Last, and in this file alone: these headers define MIN, MAX, TRUE and more.
#include <graphviz/cgraph.h>
#include <graphviz/gvc.h>

namespace opdiff {
namespace {

constexpr double kPointsPerInch = 72;
// Dot's ordering depends much on the order that it starts from, so it gets several, and the best counts.
constexpr unsigned kAttempts = 3;
constexpr std::size_t kMostVerticesRetried = 450;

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
    ordering_ = declare(AGNODE, "ordering", "");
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

  // Its edges will lead from left to right in the order in which they were added.
  void keepOrderOfOutputs(Agnode_t* node) { agxset(node, ordering_, text("out")); }

 private:
  Agsym_t* declare(int kind, const std::string& name, const std::string& value) {
    return agattr(get(), kind, text(name), text(value));
  }

  std::unique_ptr<Agraph_t, int (*)(Agraph_t*)> graph_;
  Agsym_t* rank_ = nullptr;
  Agsym_t* ordering_ = nullptr;
  Agsym_t* width_ = nullptr;
  Agsym_t* weight_ = nullptr;
  int rows_ = 0;
};

// 0, 1, 2, … as they are for the first attempt, backwards for the second, and after that shuffled, alike on every run.
std::vector<std::size_t> orderFor(unsigned attempt, std::size_t count) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  if (attempt == 1) std::ranges::reverse(order);
  std::minstd_rand random(attempt + count);
  for (std::size_t i = count; attempt > 1 && i > 1; --i) std::swap(order[i - 1], order[random() % i]);
  return order;
}

std::size_t countCrossings(const Band& band, const BandPlacement& x) {
  std::size_t crossings = 0;
  for (auto one = band.segments.begin(); one != band.segments.end(); ++one) {
    const std::int32_t rowEnd = *std::ranges::upper_bound(band.rowStarts, one->upper);
    for (auto other = one + 1; other != band.segments.end() && other->upper < rowEnd; ++other) {
      const bool areAtPorts = one->upper == other->upper && one->port > 0 && other->port > 0;
      const double above = areAtPorts ? one->port - other->port : x[one->upper] - x[other->upper];
      crossings += above * (x[one->lower] - x[other->lower]) < 0 ? 1 : 0;
    }
  }
  return crossings;
}

GVC_t* makeContext() {
  // Loaded by its path: Graphviz's own way needs its plugin configuration, and linking needs a search path that Debian
  // forbids. Without the plugin, every layout fails.
  constexpr const char* kSymbol = "gvplugin_dot_layout_LTX_library";
  void* plugin = dlopen(OPDIFF_DOT_PLUGIN, RTLD_NOW);
  void* library = plugin == nullptr ? nullptr : dlsym(plugin, kSymbol);
  static const lt_symlist_t kPlugins[] = {{library == nullptr ? nullptr : kSymbol, library}, {}};
  return gvContextPlugins(kPlugins, 0);
}

std::optional<BandPlacement> attempt(const Band& band, unsigned number) {
  static GVC_t* const context = makeContext();
  DotGraph graph;
  std::vector<Agnode_t*> nodes(band.vertices.size());
  std::vector<Agraph_t*> rows;
  for (std::size_t row = 0; row < band.rowCount(); ++row) {
    rows.push_back(graph.addRow());
    for (const std::size_t offset : orderFor(number, band.rowStarts[row + 1] - band.rowStarts[row])) {
      const std::size_t i = band.rowStarts[row] + offset;
      nodes[i] = graph.addNode(rows.back(), 2 * std::max(band.vertices[i].left, band.vertices[i].right));
    }
  }
  std::vector<std::size_t> order = orderFor(number, band.segments.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return band.segments[i].port; });
  std::vector<std::int32_t> lastPorts(nodes.size());
  for (const std::size_t i : order) {
    const auto& [upper, lower, weight, port] = band.segments[i];
    graph.addEdge(nodes[upper], nodes[lower], weight);
    const std::int32_t last = std::exchange(lastPorts[upper], port);
    if (last > 0 && last != port) graph.keepOrderOfOutputs(nodes[upper]);
  }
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

  if (gvLayout(context, graph.get(), "dot") != 0) return std::nullopt;
  BandPlacement placement;
  placement.reserve(nodes.size());
  for (Agnode_t* node : nodes) placement.push_back(ND_coord(node).x);
  // Or freeing the layout looks for every node and edge in each of them.
  for (Agraph_t* row : rows) agclose(row);
  gvFreeLayout(context, graph.get());
  return placement;
}

}  // namespace

std::optional<BandPlacement> placeWithDot(const Band& band) {
  std::optional<BandPlacement> best = attempt(band, 0);
  if (!best || band.vertices.size() > kMostVerticesRetried) return best;
  std::size_t fewest = countCrossings(band, *best);
  for (unsigned number = 1; number < kAttempts && fewest > 0; ++number) {
    std::optional<BandPlacement> other = attempt(band, number);
    if (!other || countCrossings(band, *other) >= fewest) continue;
    fewest = countCrossings(band, *other);
    best = std::move(other);
  }
  return best;
}

}  // namespace opdiff
