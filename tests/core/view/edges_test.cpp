#include <set>

#include "core/view/label.h"
#include "tests/core/view/view_support.h"
#include "tests/support/catch.h"

namespace opdiff::test {
namespace {

// Too large for every constant with a control edge to have a box of its own.
std::string withPadding(const std::string& nodes) { return nodes + chainOfBlocks(110); }

// The nodes that a box stands for on one side. A fold has the chips of its members too.
std::set<NodeId> nodesOf(const View& view, BoxId id, Side side) {
  const ViewBox& box = view.boxes[id];
  const Module& module = view.viewed.module(side);
  if (!includes(box.sides, side)) return {};
  std::set<NodeId> nodes;
  const auto addChain = [&](NodeId node) {
    std::vector<NodeId> chain{node};
    while (module.node(chain.back()).opClass == OpClass::kAdapter)
      chain.push_back(module.dataInputs(chain.back()).front().producer);
    if (module.node(chain.back()).opClass == OpClass::kConstant) nodes.insert(chain.begin(), chain.end());
  };
  if (box.kind == BoxKind::kChip) addChain(box.nodes[side]);
  if (box.kind != BoxKind::kFold) return nodes.empty() ? std::set{box.nodes[side]} : nodes;
  for (const NodePair& member : view.folds[box.fold].members) {
    if (member[side] == kNone) continue;
    nodes.insert(member[side]);
    for (const Edge& edge : module.dataInputs(member[side])) addChain(edge.producer);
  }
  return nodes;
}

// The drawn nodes from which a way through hidden ones leads to this one, or else itself.
std::set<NodeId> sourcesOf(const Module& module, NodeId node, const ViewOptions& options) {
  std::set<NodeId> sources{node};
  for (std::vector<NodeId> waiting{node}; !waiting.empty();) {
    const NodeId next = waiting.back();
    waiting.pop_back();
    if (!options.hiddenOps.contains(module.node(next).op.view())) continue;
    for (const Edge& edge : module.inputs(next)) {
      if (sources.insert(edge.producer).second) waiting.push_back(edge.producer);
    }
  }
  return sources;
}

Lines falseEdgesOf(const View& view, const ViewOptions& options) {
  Lines faults;
  for (const ViewEdge& viewEdge : view.edges) {
    for (const Side side : kSides) {
      if (viewEdge.pair[side] == kNone) continue;
      const Module& module = view.viewed.module(side);
      const Edge& edge = module.edge(viewEdge.pair[side]);
      const std::set<NodeId> tail = nodesOf(view, viewEdge.from, side);
      const auto isAtTail = [&](NodeId node) { return tail.contains(node); };
      const bool startsRight = isAtTail(edge.producer)
                                   ? viewEdge.control == edge.isControl()
                                   : std::ranges::any_of(sourcesOf(module, edge.producer, options), isAtTail) &&
                                         (view.boxes[viewEdge.from].kind == BoxKind::kFold ||
                                          portLabelOf(view, viewEdge, side) == kBridgeLabel);
      if (!startsRight || !nodesOf(view, viewEdge.to, side).contains(edge.consumer))
        faults.push_back(module.node(edge.producer).name.str() + " to " + module.node(edge.consumer).name.str());
    }
  }
  return faults;
}

TEST_CASE("every drawn edge joins boxes that stand for the ends of its edge") {
  const unsigned seed = GENERATE(1, 2, 3);
  const ViewedModules viewed = modulesOf(tangledModel(150, seed), tangledModel(150, seed, true));
  ViewOptions options =
      GENERATE_REF(ViewOptions{.coverage = Coverage::kAll}, ViewOptions{.coverage = Coverage::kChanges},
                   ViewOptions{.focus = refOf(viewed, "layer70/step")});
  if (GENERATE(false, true)) options.hiddenOps = {"Gate"};
  const View view = viewOf(viewed, options);
  const Lines faults = falseEdgesOf(view, options);
  CAPTURE(faults);
  CHECK(faults.empty());
  CHECK(std::ranges::any_of(
      view.edges, [&](const ViewEdge& viewEdge) { return view.boxes[viewEdge.from].kind == BoxKind::kChip; }));
}

TEST_CASE("a chip's control edges are its own, not its user's") {
  const ViewedModules viewed = modulesOf(
      withPadding(tfNode("start", "Source") + tfNode("w", "Const", {"^start"}) + tfNode("read", "Identity", {"w"}) +
                  tfNode("conv", "Step", {"start", "read"}) + tfNode("done", "NoOp", {"^read"})));
  Lines edges = edgeNames(viewOf(viewed, {.coverage = Coverage::kAll}));
  std::erase_if(edges, [](const std::string& viewEdge) { return viewEdge.find("block") != std::string::npos; });
  CHECK(edges == Lines{"read ^ done", "start > conv", "start ^ read"});
}

TEST_CASE("ports are in numeric order, over both sides") {
  const auto users = [](std::initializer_list<int> ports) {
    std::string text = tfNode("split", "Many") + tfNode("done", "NoOp", {"^split"});
    for (const int port : ports) text += tfNode("u" + std::to_string(port), "Step", {"split:" + std::to_string(port)});
    return text;
  };
  const View view = viewOf(modulesOf(users({10, 2, 0}), users({9, 10, 2}), {.match = MatchMode::kNames}));
  Lines labels(view.boxes[view.boxOf(refOf(view.viewed, "split"))].ports);
  for (const ViewEdge& viewEdge : view.edges)
    labels.at(viewEdge.port - 1) = portLabelOf(view, viewEdge, latestSide(sidesOf(viewEdge.pair)));
  CHECK(labels == Lines{"0", "2", "9", "10", ""});
}

}  // namespace
}  // namespace opdiff::test
