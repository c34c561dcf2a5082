#include "core/view/ports.h"

#include <algorithm>
#include <compare>

#include "core/base/grouped.h"

namespace opdiff {
namespace {

struct Port {
  enum class Kind : std::uint8_t { kNumbered, kNamed, kBridge, kControl };

  Kind kind = Kind::kNumbered;
  // Of "values:10", the part before the digits, and then the digits, which are ordered by their count first.
  std::string_view stem;
  std::int64_t number = 0;
  std::string_view digits;

  bool hasLabel() const { return kind == Kind::kNumbered ? number != 0 : kind != Kind::kControl; }
  friend std::strong_ordering operator<=>(const Port&, const Port&) = default;
};

Port portOf(const View& view, const ViewEdge& viewEdge) {
  if (viewEdge.isBridged) return {Port::Kind::kBridge};
  if (viewEdge.control) return {Port::Kind::kControl};
  const Side side = latestSide(sidesOf(viewEdge.pair));
  const Edge& edge = view.viewed.module(side).edge(viewEdge.pair[side]);
  if (edge.port != Edge::kUnknownPort) return {.number = edge.port};
  const std::string_view name = edge.portName.view();
  const std::string_view digits = name.substr(name.find_last_not_of("0123456789") + 1);
  return {Port::Kind::kNamed, name.substr(0, name.size() - digits.size()), std::ssize(digits), digits};
}

// Numbers the edges from 1, with one number for equal keys. Returns the last.
template <typename Key>
std::uint32_t numberBy(std::vector<std::pair<Key, ViewEdgeId>>& keyed, View& view) {
  std::ranges::sort(keyed);
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < keyed.size(); ++i) {
    count += i == 0 || keyed[i].first != keyed[i - 1].first ? 1 : 0;
    view.edges[keyed[i].second].port = count;
  }
  return count;
}

}  // namespace

void orderPorts(const Level& level, View& view) {
  std::vector<Grouped<ViewEdgeId>::Keyed> keyed;
  for (ViewEdgeId id = level.firstEdge; id < level.endEdge; ++id)
    keyed.emplace_back(view.edges[id].from - level.firstBox, id);
  const Grouped<ViewEdgeId> outputs(level.endBox - level.firstBox, keyed);

  std::vector<std::pair<Port, ViewEdgeId>> ports;
  std::vector<std::pair<std::int32_t, ViewEdgeId>> members;
  for (BoxId box = level.firstBox; box < level.endBox; ++box) {
    if (view.boxes[box].kind == BoxKind::kFold || view.boxes[box].kind == BoxKind::kChip) continue;
    ports.clear();
    members.clear();
    for (const ViewEdgeId id : outputs[box - level.firstBox]) {
      const ViewEdge& viewEdge = view.edges[id];
      ports.emplace_back(portOf(view, viewEdge), id);
      if (const ViewBox& user = view.boxes[viewEdge.to]; user.kind == BoxKind::kPort && !viewEdge.control)
        members.emplace_back(view.viewed.node(latestOf(user.nodes)).position, id);
    }
    if (std::ranges::any_of(ports, [](const auto& port) { return port.first.hasLabel(); })) {
      view.boxes[box].ports = numberBy(ports, view);
    } else if (members.size() > 1) {
      numberBy(members, view);
    }
  }
}

}  // namespace opdiff
