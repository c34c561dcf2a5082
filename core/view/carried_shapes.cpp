#include "core/view/carried_shapes.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/text.h"
#include "core/view/label.h"

namespace opdiff {
namespace {

// Each is a node and one of its ports.
using CarriedValues = std::set<std::pair<NodeId, std::int32_t>>;
using ValuesBetween = std::map<std::pair<BoxId, BoxId>, CarriedValues>;

// An edge that leaves a fold is merged from all those that run to one box.
void addValuesFromFolds(const View& view, const Level& level, Side side, ValuesBetween& values) {
  const Module& module = view.viewed.module(side);
  absl::flat_hash_map<NodeId, BoxId> holders;
  for (BoxId id = level.firstBox; id < level.endBox; ++id) {
    const ViewBox& box = view.boxes[id];
    for (const NodeId node : box.fold == kNone ? std::span(&box.nodes[side], 1) : view.folds[box.fold].nodes[side])
      holders.try_emplace(node, id);
  }
  for (BoxId id = level.firstBox; id < level.endBox; ++id) {
    if (view.boxes[id].fold == kNone) continue;
    for (const NodeId node : view.folds[view.boxes[id].fold].nodes[side]) {
      for (const EdgeId output : module.outputs(node)) {
        const Edge& edge = module.edge(output);
        const auto user = holders.find(edge.consumer);
        if (!edge.isControl() && user != holders.end() && user->second != id)
          values[{id, user->second}].emplace(node, edge.port);
      }
    }
  }
}

std::string shapeOfLargest(const Module& module, const CarriedValues& values) {
  // What has a batch of unknown size is the data, and counts as larger than any weight.
  const auto sizeOf = [](const Type* type) { return std::pair(!type->bytes, type->bytes); };
  const Type* largest = nullptr;
  for (const auto& [node, port] : values) {
    const Type* type = module.typeOf({node, port});
    if (type == nullptr || !(type->isShaped() || type->isTuple)) continue;
    if (largest == nullptr || sizeOf(type) > sizeOf(largest)) largest = type;
  }
  if (largest == nullptr) return {};
  return describeTypes({&largest, 1}) + (values.size() > 1 ? " +" + withCommas(std::ssize(values) - 1) : "");
}

}  // namespace

std::vector<std::string> carriedShapes(const View& view, SideMask sides) {
  Sided<ValuesBetween> merged;
  for (const Side side : kSides) {
    if (!includes(sides, side) || view.folds.empty()) continue;
    for (const Level& level : view.levels) addValuesFromFolds(view, level, side, merged[side]);
  }
  std::vector<std::string> shapes(view.edges.size());
  for (ViewEdgeId id = 0; id < view.edges.size(); ++id) {
    const ViewEdge& edge = view.edges[id];
    const SideMask shown = sidesOf(edge.pair) & sides;
    if (shown == 0 || edge.control) continue;
    const Side side = latestSide(shown);
    const Module& module = view.viewed.module(side);
    const Edge& first = module.edge(edge.pair[side]);
    const auto found = merged[side].find({edge.from, edge.to});
    shapes[id] = shapeOfLargest(
        module, found != merged[side].end() ? found->second : CarriedValues{{first.producer, first.port}});
  }
  return shapes;
}

}  // namespace opdiff
