#include "core/write/info_report.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "core/base/commonest.h"
#include "core/base/text.h"
#include "core/base/text_map.h"
#include "core/write/json_writer.h"

namespace opdiff {
namespace {

// A synthetic constant without a type only keeps the slot of an optional input that is left out.
bool standsForOmitted(const Module& module, NodeId id) {
  return module.node(id).synthetic && module.node(id).opClass == OpClass::kConstant && module.types(id).empty();
}

constexpr std::size_t kListedGraphs = 10;
constexpr std::size_t kListedOps = 12;

struct Counts {
  std::int64_t nodes = 0;
  std::int64_t dataInputs = 0;
  std::int64_t controlEdges = 0;
  TextMap<std::int64_t> ops;

  void add(const Module& module, const Graph& graph) {
    for (const NodeId id : graph.nodes) {
      const Node& node = module.node(id);
      // What a region captures reaches its owner through a synthetic tuple, and counts where it is used.
      if (node.synthetic && node.opClass == OpClass::kTuple) dataInputs -= std::ssize(module.outputs(id));
      if (node.synthetic) continue;
      ++nodes;
      ++ops[node.op.view()];
      for (const Edge& edge : module.dataInputs(id)) dataInputs += standsForOmitted(module, edge.producer) ? 0 : 1;
      controlEdges += std::ssize(module.controlInputs(id));
    }
  }
};

void appendGraphs(const Module& module, std::string& out) {
  std::vector<GraphId> order(module.graphs().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](GraphId id) { return std::tuple(id != module.entry(), -std::ssize(module.graph(id).nodes), id); });
  out += "\n    nodes  graph\n";
  for (const GraphId id : order | std::views::take(kListedGraphs)) {
    absl::StrAppendFormat(&out, "%9s  %s%s\n", withCommas(countWrittenNodes(module, id)),
                          shortened(printable(module.graph(id).name.view()), 100),
                          id == module.entry() ? " (entry)" : "");
  }
  if (order.size() > kListedGraphs) {
    absl::StrAppendFormat(&out, "%9s  and %s\n", "", counted(order.size() - kListedGraphs, "more graph"));
  }
}

void appendOps(const Counts& counts, std::string& out) {
  const auto ops = commonestFirst(counts.ops);
  if (ops.empty()) return;
  out += "\n    nodes  op\n";
  for (const auto& [op, count] : ops | std::views::take(kListedOps)) {
    absl::StrAppendFormat(&out, "%9s  %s\n", withCommas(count), shortened(printable(op), 100));
  }
  if (ops.size() > kListedOps) {
    absl::StrAppendFormat(&out, "%9s  and %s\n", "", counted(ops.size() - kListedOps, "more op"));
  }
}

}  // namespace

std::string infoText(const Module& module) {
  Counts total;
  for (const Graph& graph : module.graphs()) total.add(module, graph);
  std::string out = absl::StrFormat("%s: %s, %s, %s, %s\n", module.format(), counted(module.graphs().size(), "graph"),
                                    counted(total.nodes, "node"), counted(total.dataInputs, "data input"),
                                    counted(total.controlEdges, "control edge"));
  appendGraphs(module, out);
  appendOps(total, out);
  return out;
}

std::string infoJson(const Module& module) {
  JsonWriter json;
  json.beginObject({{"schema", 1}, {"format", module.format()}}).key("warnings").array(module.warnings());
  json.line(1).key("graphs").array(module.graphs(), [&](const Graph& graph) {
    Counts counts;
    counts.add(module, graph);
    json.line(2).beginObject({{"name", graph.name.view()}, {"nodes", counts.nodes}});
    json.members({{"data_inputs", counts.dataInputs}, {"control_edges", counts.controlEdges}}).key("ops").beginObject();
    for (const auto& [op, count] : commonestFirst(counts.ops)) json.key(op).value(count);
    json.end().key("embedded").value(graph.embedded).end();
  });
  return json.end().take();
}

}  // namespace opdiff
