#include "core/view/inspect/part_rows.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/base/text.h"
#include "core/graph/provenance.h"

namespace opdiff {
namespace {

// Line 9 comes before line 10, and the nodes that have no line come last.
struct ByFileAndLine {
  static auto keyOf(std::string_view location) {
    return std::tuple(location.empty(), location.substr(0, location.rfind(':')), location.size(), location);
  }
  bool operator()(std::string_view a, std::string_view b) const { return keyOf(a) < keyOf(b); }
};

PartRow rowOfLine(const ViewedModules& viewed, std::string_view location, const std::vector<NodeRef>& nodes) {
  PartRow row{.title = location.empty() ? "no source line" : printable(withoutFolders(location)),
              .node = nodes.front()};
  Sided<std::int64_t> written{};
  std::map<std::pair<bool, std::string_view>, std::int64_t> ops;
  for (const NodeRef ref : nodes) {
    const Node& node = viewed.node(ref);
    written[ref.side] += node.synthetic ? 0 : 1;
    ++ops[{node.opClass != OpClass::kCompute && node.opClass != OpClass::kCollective, node.op.view()}];
    if (viewed.status(ref) == NodeStatus::kSame || latestOf(viewed.pairOf(ref)) != ref) continue;
    if (row.changes++ == 0) row.node = ref;
  }
  row.nodes = std::ranges::max(written);
  // An op that computes says more than one that hands values on.
  const auto rank = [](const auto& op) { return std::pair(op.first.first, -op.second); };
  row.contents = printable(std::ranges::min_element(ops, {}, rank)->first.second);
  return row;
}

}  // namespace

PartRows::PartRows(const ViewedModules& viewed) {
  const Outline& outline = *viewed.outline;
  for (const Side side : kSides) {
    for (NodeId id = 0; viewed.modules[side] && id < viewed.module(side).nodes().size(); ++id)
      rowOfNode_[side].push_back(outline.partOf({side, id}));
  }
  for (const Part& part : outline.parts()) {
    rows_.push_back(
        {part.title, part.contents, part.parent, part.children, std::ranges::max(part.writtenNodes), part.changes});
  }
  for (PartId part = 0; part < outline.parts().size(); ++part) {
    if (outline.part(part).children.empty()) addLines(viewed, part);
  }
}

void PartRows::addLines(const ViewedModules& viewed, PartId part) {
  std::map<std::string_view, std::vector<NodeRef>, ByFileAndLine> lines;
  for (const Side side : kLatestFirst) {
    if (!viewed.modules[side]) continue;
    for (const NodeId id : viewed.outline->nodesOf(part, side)) {
      const NodeRef latest = latestOf(viewed.pairOf({side, id}));
      lines[sourceLineOf(viewed.module(latest.side), latest.node)].push_back({side, id});
    }
  }
  if (lines.empty() || lines.begin()->first.empty()) return;
  for (const auto& [location, nodes] : lines) {
    const auto id = static_cast<PartRowId>(rows_.size());
    rows_.emplace_back(rowOfLine(viewed, location, nodes)).parent = part;
    rows_[part].children.push_back(id);
    for (const NodeRef ref : nodes) rowOfNode_[ref.side][ref.node] = id;
  }
}

std::vector<SidedCost> PartRows::weigh(const Weigher& weigher) const {
  std::vector<SidedNodes> nodes(rows_.size());
  for (const Side side : kSides) {
    for (NodeId id = 0; id < rowOfNode_[side].size(); ++id) {
      for (PartRowId row = rowOfNode_[side][id]; row != kNone; row = rows_[row].parent) nodes[row][side].push_back(id);
    }
  }
  std::vector<SidedCost> costs;
  costs.reserve(nodes.size());
  for (const SidedNodes& own : nodes) costs.push_back(weigher.weighOwn(own));
  return costs;
}

}  // namespace opdiff
