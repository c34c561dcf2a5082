#include "render/export/report/report_map.h"

#include <algorithm>
#include <tuple>

#include "core/base/status.h"
#include "core/base/text.h"
#include "render/scene/scene_builder.h"

namespace opdiff::report {
namespace {

constexpr std::int64_t kLeastMapPictures = 12;
constexpr std::int64_t kMostMapPictures = 100;
// Each picture passes over all the nodes, so a large model gets fewer.
constexpr std::int64_t kNodesOfAllMapPictures = 2'000'000;

// Those that have parts of their own: the outer ones first, and of equally deep ones those with the most to see.
std::vector<PartId> partsToEnter(const Outline& outline) {
  std::vector<int> depths(outline.parts().size());
  std::vector<PartId> parts{kWholeModel};
  for (PartId id = kWholeModel + 1; id < depths.size(); ++id) {
    depths[id] = depths[outline.part(id).parent] + 1;
    if (!outline.part(id).children.empty()) parts.push_back(id);
  }
  std::ranges::stable_sort(parts, {}, [&](PartId id) { return std::tuple(depths[id], -outline.part(id).interest); });
  return parts;
}

}  // namespace

ReportMap::ReportMap(const ReportNodes& nodes)
    : nodes_(nodes), outline_(*nodes.viewed().outline), pictures_(outline_.parts().size(), -1) {}

absl::Status ReportMap::draw(const ViewOptions& options, Arrangement arrangement, const std::stop_token& stop,
                             const std::function<bool(const Scene&, int)>& use) {
  ViewOptions map = options.movedTo(nodes_.viewed().entries());
  map.coverage = Coverage::kMap;
  LayoutWorker worker;
  const std::int64_t room =
      std::clamp(kNodesOfAllMapPictures / (std::ssize(nodes_.all()) + 1), kLeastMapPictures, kMostMapPictures);
  int count = 0;
  for (const PartId id : partsToEnter(outline_)) {
    if (pictures_[id] >= 0) continue;
    LayoutJob job{worker, stop};
    OPDIFF_ASSIGN_OR_RETURN(const Scene scene,
                            buildScene(buildView(nodes_.viewed(), entering(id, map)), arrangement, job));
    pictures_[id] = count;
    for (const ViewBox& box : scene.view.boxes) {
      const PartId open = box.isOpen && box.fold != kNone ? scene.view.folds[box.fold].part : kNone;
      if (open != kNone && pictures_[open] < 0) pictures_[open] = count;
    }
    if (!use(scene, count)) break;
    if (++count == room) break;
  }
  return absl::OkStatus();
}

// The parts around it are open, and the others closed to make room.
ViewOptions ReportMap::entering(PartId id, ViewOptions map) const {
  if (id == kWholeModel) return map;
  for (PartId outer = id; outer != kNone; outer = outline_.part(outer).parent) {
    map.opened.insert(outline_.part(outer).key);
    if (outer == id) continue;
    for (const PartId child : outline_.part(outer).children) {
      if (!outline_.holds(child, id)) map.closed.insert(outline_.part(child).key);
    }
  }
  return map;
}

// The first node of the best kind: a change before the rest, and what computes before what only holds a value.
Json ReportMap::startOf(PartId id) const {
  const ViewedModules& viewed = nodes_.viewed();
  NodeRef start;
  int best = -1;
  for (const Side side : {kAfter, kBefore}) {
    if (!viewed.modules[side]) continue;
    for (const NodeId node : outline_.nodesOf(id, side)) {
      const bool computes = !viewed.module(side).dataInputs(node).empty();
      const int rank = (viewed.showsChange({side, node}) ? 2 : 0) + (computes ? 1 : 0);
      if (rank > best) std::tie(start, best) = std::pair(NodeRef{side, node}, rank);
    }
  }
  return nodes_.numberIfHeld(start);
}

Json ReportMap::parts() const {
  return array(outline_.parts(), [&](const Part& part) {
    const auto id = static_cast<PartId>(&part - outline_.parts().data());
    std::string summary = counted(std::ranges::max(part.writtenNodes), "node");
    if (part.changes > 0) summary += ", " + counted(part.changes, "change");
    return object({{"title", text(part.title)},
                   {"summary", text(summary)},
                   {"parent", part.parent == kNone ? Json() : number(part.parent)},
                   {"children", array(part.children, number)},
                   {"node", startOf(id)},
                   {"picture", pictures_[id] < 0 ? Json() : number(pictures_[id])}});
  });
}

}  // namespace opdiff::report
