#include "tests/bench/whole_graph_dot.h"

#include <absl/strings/str_format.h>

#include <QtCore/QJsonArray>
#include <QtCore/QJsonDocument>
#include <QtCore/QJsonObject>
#include <QtCore/QProcess>
#include <algorithm>
#include <map>

#include "core/base/status.h"
#include "render/layout/band.h"

namespace opdiff {
namespace {

constexpr double kPointsPerInch = 72;
constexpr int kPatienceMs = 120'000;

// By each box that is not a chip: its rectangle, widened over its chips and tags.
std::map<BoxId, Rect> footprintsOf(const Scene& scene) {
  const Pane& pane = scene.panes.front();
  std::map<BoxId, Rect> footprints;
  for (const SceneBox& drawn : pane.boxes) {
    const BoxId host = scene.view.boxes[drawn.box].host;
    const BoxId owner = host == kNone ? drawn.box : host;
    Rect& footprint = footprints.try_emplace(owner, pane.find(owner)->rect).first->second;
    footprint.width = std::max(footprint.width, drawn.rect.right() - footprint.x);
  }
  return footprints;
}

std::string preparedGraph(const Scene& scene) {
  std::string text = absl::StrFormat("digraph {\nnodesep=%f\n", kColumnGap / kPointsPerInch);
  text += "node [shape=box, fixedsize=true, label=\"\"]\n";
  for (const auto& [box, rect] : footprintsOf(scene)) {
    absl::StrAppendFormat(&text, "%d [width=%f, height=%f]\n", box, rect.width / kPointsPerInch,
                          rect.height / kPointsPerInch);
  }
  for (ViewEdgeId id = 0; id < scene.view.edges.size(); ++id) {
    const ViewEdge& edge = scene.view.edges[id];
    if (!scene.isStub(id)) absl::StrAppendFormat(&text, "%d -> %d\n", edge.from, edge.to);
  }
  return text + "}\n";
}

absl::StatusOr<QJsonDocument> jsonLayoutOf(const std::string& graph) {
  QProcess dot;
  // -Tplain has five significant digits, which is too coarse far down a tall picture.
  dot.start("dot", {"-Tjson"});
  dot.write(graph.data(), std::ssize(graph));
  dot.closeWriteChannel();
  if (!dot.waitForFinished(kPatienceMs)) return absl::UnavailableError("dot: " + dot.errorString().toStdString());
  if (dot.exitStatus() != QProcess::NormalExit || dot.exitCode() != 0) {
    return absl::InternalError("dot failed: " + dot.readAllStandardError().toStdString());
  }
  return QJsonDocument::fromJson(dot.readAllStandardOutput());
}

// An edge is drawn by a list of operations. The one with points is its spline: a start, then three points a curve.
Polyline lineOf(const QJsonObject& edge) {
  Polyline line;
  for (const QJsonValueConstRef operation : edge["_draw_"].toArray()) {
    const QJsonArray points = operation.toObject().value("points").toArray();
    const auto at = [&](qsizetype i) { return Point{points[i][0].toDouble(), points[i][1].toDouble()}; };
    if (!points.empty()) line.push_back(at(0));
    for (qsizetype i = 3; i < points.size(); i += 3) appendCurve(line, {at(i - 2), at(i - 1), at(i)});
  }
  return line;
}

}  // namespace

absl::StatusOr<std::vector<Polyline>> linesByWholeGraphDot(const Scene& scene) {
  if (scene.panes.size() != 1 || scene.view.levels.size() != 1) {
    return absl::InvalidArgumentError("crossings are counted on a single graph with no callee open");
  }
  OPDIFF_ASSIGN_OR_RETURN(const QJsonDocument layout, jsonLayoutOf(preparedGraph(scene)));
  std::vector<Polyline> lines;
  for (const QJsonValueConstRef edge : layout["edges"].toArray()) lines.push_back(lineOf(edge.toObject()));
  if (std::ranges::any_of(lines, &Polyline::empty)) return absl::InternalError("dot left an edge without a route");
  return lines;
}

}  // namespace opdiff
