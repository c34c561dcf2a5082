#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>

#include <array>

#include "core/summary/summary_json.h"
#include "core/write/json_writer.h"
#include "core/write/provenance_json.h"
#include "render/export/writers.h"

namespace opdiff {
namespace {

class SceneJson {
 public:
  SceneJson(const Scene& scene, bool showsPorts, Output& out)
      : scene_(scene), view_(scene.view), showsPorts_(showsPorts), out_(out) {
    for (auto id = static_cast<BoxId>(view_.boxes.size()); id-- > 0;) {
      const ViewBox& box = view_.boxes[id];
      const NodeRef ref = latestOf(box.nodes);
      if (box.kind != BoxKind::kFold && sidesOf(box.nodes) != kBothSides) loneBoxes_[ref.side][ref.node] = id;
    }
  }

  void write(const ExportOptions& options) {
    const NodeRef graph = latestOf(view_.levels.front().graphs);
    json_.beginObject({{"schema", 1}, {"graph", nameOfGraph(graph.side, graph.node)}}).key("notes").array(scene_.notes);
    if (options.showsSummary()) writeSummary(titled(*options.summary, options.title), json_.line(0).key("summary"));
    json_.key("panes").array(scene_.panes, [this](const Pane& pane) { writePane(pane); });
    out_.write(json_.end().take());
  }

 private:
  static JsonScalar length(double value) { return {value, 10}; }
  std::string_view nameOfGraph(Side side, GraphId graph) const {
    return view_.viewed.module(side).graph(graph).name.view();
  }

  void writePane(const Pane& pane) {
    json_.line(0).beginObject({{"width", length(scene_.width)}, {"height", length(scene_.height)}});
    json_.key("boxes").beginArray();
    for (BoxId id = 0; id < view_.boxes.size() && out_.isGood(); ++id) {
      if (pane.find(id) != nullptr) writeBox(pane, id);
    }
    json_.end().line(1).key("edges").array(pane.edges, [this](const SceneEdge& edge) {
      if (out_.isGood()) writeEdge(edge);
    });
    json_.end();
  }

  // A moved node's partner has a box of its own, if that is drawn at all.
  void writePartner(const Pane& pane, BoxId id, Side side) {
    const ViewBox& box = view_.boxes[id];
    const bool isShared = pane.sides == kBothSides || box.sides == kBothSides;
    const bool isLone = !isShared && box.kind != BoxKind::kFold && sidesOf(box.nodes) != kBothSides;
    const NodeId moved = isLone ? view_.viewed.pairOf({side, box.nodes[side]})[otherSide(side)] : kNone;
    if (moved == kNone) {
      json_.key("partner").value(isShared && pane.sides != kBothSides ? id : JsonScalar());
      return;
    }
    const auto& boxes = loneBoxes_[otherSide(side)];
    json_.members({{"partner", boxes.contains(moved) ? boxes.at(moved) : JsonScalar()}, {"moved", true}});
  }

  void writeBox(const Pane& pane, BoxId id) {
    // A port is a chip in that it is too small for its name.
    constexpr std::array kKinds{"node", "chip", "chip", "fold"};
    const ViewBox& box = view_.boxes[id];
    const SceneBox& drawn = *pane.find(id);
    const Side side = latestSide(box.sides & pane.sides);
    const bool isFold = box.kind == BoxKind::kFold;
    const std::string_view name =
        isFold ? view_.folds[box.fold].title : view_.viewed.node({side, box.nodes[side]}).name.view();
    const NodeStatus status = isFold && box.status == NodeStatus::kSame && isChange(drawn.appearance.colorRole)
                                  ? NodeStatus::kChanged
                                  : box.status;
    json_.line(2).beginObject({{"id", id}, {"kind", kKinds[static_cast<int>(box.kind)]}, {"name", name}});
    json_.members({{"status", nameOf(status)}, {"holds", box.holds[side]}});
    writePartner(pane, id, side);
    if (!isFold) writeProvenance(provenanceOf(view_.viewed.module(side), box.nodes[side]), json_);
    json_.members({{"x", length(drawn.rect.centre().x)}, {"y", length(drawn.rect.centre().y)}});
    json_.members({{"w", length(drawn.rect.width)}, {"h", length(drawn.rect.height)}});
    if (isFold) json_.key("changes").value(view_.folds[box.fold].changes[side]);
    if (isFold && !view_.folds[box.fold].gist.empty()) json_.key("contents").value(view_.folds[box.fold].gist);
    if (box.isOpen) json_.key("open").value(true);
    if (view_.tint && view_.tint->amounts[id][side]) json_.key("cost").value(view_.tint->amounts[id][side]->amount);
    if (box.standsForChangedVariable) json_.key("variable_changed").value(true);
    if (drawn.appearance.canToggle) json_.key("key").value(absl::StrFormat("%x", box.key));
    if (box.host != kNone) json_.key("host").value(box.host);
    if (const Level& level = view_.levels[box.level]; level.parent != kNone)
      json_.members({{"graph", nameOfGraph(side, level.graphs[side])}, {"parent", level.parent}});
    out_.write(json_.end().take());
  }

  void writeEdge(const SceneEdge& edge) {
    const ViewEdge& viewEdge = view_.edges[edge.id];
    json_.line(2).beginObject({{"from", viewEdge.from}, {"to", viewEdge.to}, {"control", viewEdge.control}});
    json_.key("port").value(edge.port.empty() || !showsPorts_ ? JsonScalar() : edge.port);
    out_.write(json_.key("stub").value(scene_.isStub(edge.id)).end().take());
  }

  const Scene& scene_;
  const View& view_;
  bool showsPorts_;
  Output& out_;
  JsonWriter json_;
  // The first box of each node that shares it with no partner.
  Sided<absl::flat_hash_map<NodeId, BoxId>> loneBoxes_;
};

}  // namespace

absl::Status writeJson(const Scene& scene, const ExportOptions& options, Output& out) {
  SceneJson(scene, options.drawing.showsPorts, out).write(options);
  return absl::OkStatus();
}

}  // namespace opdiff
