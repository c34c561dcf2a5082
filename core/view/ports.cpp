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

Port portOf(const View& view, const Link& link) {
  if (link.isBridged) return {Port::Kind::kBridge};
  if (link.control) return {Port::Kind::kControl};
  const Side side = latestSide(sidesOf(link.edges));
  const Edge& edge = view.viewed.module(side).edge(link.edges[side]);
  if (edge.port != Edge::kUnknownPort) return {.number = edge.port};
  const std::string_view name = edge.portName.view();
  const std::string_view digits = name.substr(name.find_last_not_of("0123456789") + 1);
  return {Port::Kind::kNamed, name.substr(0, name.size() - digits.size()), std::ssize(digits), digits};
}

// Numbers the links from 1, with one number for equal keys. Returns the last.
template <typename Key>
std::uint32_t numberBy(std::vector<std::pair<Key, LinkId>>& keyed, View& view) {
  std::ranges::sort(keyed);
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < keyed.size(); ++i) {
    count += i == 0 || keyed[i].first != keyed[i - 1].first ? 1 : 0;
    view.links[keyed[i].second].port = count;
  }
  return count;
}

}  // namespace

void orderPorts(const Level& level, View& view) {
  std::vector<Grouped<LinkId>::Keyed> keyed;
  for (LinkId id = level.firstLink; id < level.endLink; ++id)
    keyed.emplace_back(view.links[id].from - level.firstBox, id);
  const Grouped<LinkId> outputs(level.endBox - level.firstBox, keyed);

  std::vector<std::pair<Port, LinkId>> ports;
  std::vector<std::pair<std::int32_t, LinkId>> members;
  for (BoxId box = level.firstBox; box < level.endBox; ++box) {
    if (view.boxes[box].kind == BoxKind::kFold || view.boxes[box].kind == BoxKind::kChip) continue;
    ports.clear();
    members.clear();
    for (const LinkId id : outputs[box - level.firstBox]) {
      const Link& link = view.links[id];
      ports.emplace_back(portOf(view, link), id);
      if (const Box& user = view.boxes[link.to]; user.kind == BoxKind::kPort && !link.control)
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
