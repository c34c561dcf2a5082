#include <absl/container/flat_hash_map.h>
#include <absl/strings/str_format.h>

#include <array>

#include "core/write/json_text.h"
#include "render/export/writers.h"

namespace opdiff {
namespace {

class JsonWriter {
 public:
  JsonWriter(const Scene& scene, bool showsPorts, Output& out)
      : scene_(scene), view_(scene.view), showsPorts_(showsPorts), out_(out) {
    for (auto id = static_cast<BoxId>(view_.boxes.size()); id-- > 0;) {
      const Box& box = view_.boxes[id];
      const NodeRef ref = latestOf(box.nodes);
      if (box.kind != BoxKind::kFold && sidesOf(box.nodes) != kBothSides) loneBoxes_[ref.side][ref.node] = id;
    }
  }

  void write() {
    const NodeRef graph = latestOf(view_.levels.front().graphs);
    out_.write(absl::StrFormat(R"({"schema": 1, "graph": %s, "notes": [)", nameOfGraph(graph.side, graph.node)));
    const char* separator = "";
    for (const std::string& note : scene_.notes) out_.write(std::exchange(separator, ", ") + jsonString(note));
    out_.write("], \"panes\": [");
    separator = "\n";
    for (const Pane& pane : scene_.panes) {
      out_.write(std::exchange(separator, ",\n"));
      writePane(pane);
    }
    out_.write("]}\n");
  }

 private:
  std::string nameOfGraph(Side side, GraphId graph) const {
    return jsonString(view_.viewed.module(side).graph(graph).name.view());
  }

  void writePane(const Pane& pane) {
    out_.write(absl::StrFormat(R"({"width": %.10g, "height": %.10g, "boxes": [)", scene_.width, scene_.height));
    const char* separator = "\n  ";
    for (BoxId id = 0; id < view_.boxes.size() && out_.isGood(); ++id) {
      if (pane.find(id) != nullptr) out_.write(std::exchange(separator, ",\n  ") + boxText(pane, id));
    }
    out_.write("],\n \"edges\": [");
    separator = "\n  ";
    for (const SceneEdge& edge : pane.edges) {
      if (!out_.isGood()) return;
      out_.write(std::exchange(separator, ",\n  ") + edgeText(edge));
    }
    out_.write("]}");
  }

  // A moved node's partner has a box of its own, if that is drawn at all.
  std::string partnerText(const Pane& pane, BoxId id, Side side) const {
    const Box& box = view_.boxes[id];
    if (pane.sides == kBothSides || box.sides == kBothSides)
      return pane.sides == kBothSides ? "null" : std::to_string(id);
    if (box.kind == BoxKind::kFold || sidesOf(box.nodes) == kBothSides) return "null";
    const NodeId partner = view_.viewed.pairOf({side, box.nodes[side]})[otherSide(side)];
    if (partner == kNone) return "null";
    const auto found = loneBoxes_[otherSide(side)].find(partner);
    return (found == loneBoxes_[otherSide(side)].end() ? "null" : std::to_string(found->second)) + R"(, "moved": true)";
  }

  std::string boxText(const Pane& pane, BoxId id) const {
    // A port is a chip in that it is too small for its name.
    constexpr std::array kKinds{"node", "chip", "chip", "fold"};
    const Box& box = view_.boxes[id];
    const SceneBox& drawn = *pane.find(id);
    const Side side = latestSide(box.sides & pane.sides);
    const bool isFold = box.kind == BoxKind::kFold;
    const std::string_view name =
        isFold ? view_.folds[box.fold].title : view_.viewed.node({side, box.nodes[side]}).name.view();
    const NodeStatus status = isFold && isChange(drawn.face.look) ? NodeStatus::kChanged : box.status;
    std::string text = absl::StrFormat(
        R"({"id": %d, "kind": "%s", "name": %s, "status": "%s", "holds": %d, "partner": %s, "x": %.10g, "y": %.10g, "w": %.10g, "h": %.10g)",
        id, kKinds[static_cast<int>(box.kind)], jsonString(name), nameOf(status), box.holds[side],
        partnerText(pane, id, side), drawn.rect.centre().x, drawn.rect.centre().y, drawn.rect.width, drawn.rect.height);
    if (isFold) absl::StrAppendFormat(&text, R"(, "changes": %d)", view_.folds[box.fold].changes[side]);
    if (box.standsForChangedVariable) text += R"(, "variable_changed": true)";
    if (drawn.face.canToggle) absl::StrAppendFormat(&text, R"(, "key": "%x")", box.key);
    if (box.host != kNone) absl::StrAppendFormat(&text, R"(, "host": %d)", box.host);
    if (const Level& level = view_.levels[box.level]; level.parent != kNone) {
      absl::StrAppendFormat(&text, R"(, "graph": %s, "parent": %d)", nameOfGraph(side, level.graphs[side]),
                            level.parent);
    }
    return text + "}";
  }

  std::string edgeText(const SceneEdge& edge) const {
    const Link& link = view_.links[edge.link];
    return absl::StrFormat(R"({"from": %d, "to": %d, "control": %s, "port": %s, "stub": %s})", link.from, link.to,
                           link.control ? "true" : "false",
                           edge.port.empty() || !showsPorts_ ? "null" : jsonString(edge.port),
                           scene_.isStub(edge.link) ? "true" : "false");
  }

  const Scene& scene_;
  const View& view_;
  bool showsPorts_;
  Output& out_;
  // The first box of each node that shares it with no partner.
  Sided<absl::flat_hash_map<NodeId, BoxId>> loneBoxes_;
};

}  // namespace

absl::Status writeJson(const Scene& scene, const ExportOptions& options, Output& out) {
  JsonWriter(scene, options.drawing.showsPorts, out).write();
  return absl::OkStatus();
}

}  // namespace opdiff
