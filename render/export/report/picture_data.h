// Scenes as a report holds them: each box and edge with its bounds and its SVG, so that the page can make elements for
// just those in view.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "render/export/export.h"
#include "render/export/report/details_data.h"
#include "render/export/report/scheme_canvas.h"

namespace opdiff::report {

// Texts that are stored once and named by their index.
class TextPool {
 public:
  Json indexOf(std::string markup);
  Json json() const;

 private:
  std::map<std::string, std::int64_t> indices_;
  std::vector<const std::string*> texts_;
};

// By box: the nodes that it stands for, its own too. Those with one of `hiddenOps` are in no chip unless it shows them.
std::vector<std::vector<NodeRef>> heldByBoxes(const View& view, const std::set<std::string, std::less<>>& hiddenOps);

Json captionFor(const Scene& scene, const Pane& pane);

class PictureWriter {
 public:
  // The first three must outlive it.
  PictureWriter(const ReportNodes& nodes, const DetailsWriter& details, SchemeCanvas& canvas,
                const ExportOptions& options);

  Json pictureOf(const Scene& scene);
  // Its boxes name where they lead, and not the many nodes in them.
  Json mapOf(const Scene& scene);
  // Indices of legendEntries.
  Json legendFor(const Scene& scene);
  // Those of all the pictures so far.
  Json legendEntries() const { return legendEntries_.json(); }

  // The parts of a picture, with their SVG in `marks`.
  Json boxOf(const View& view, const ViewBox& box, std::span<const NodeRef> held) const;
  Json shapeOf(const SceneBox& box, TextPool& marks);
  // Nothing if the label is empty, or ports are not shown.
  Json badgeOf(std::string_view label, TextPool& marks);

 private:
  Json pictureWith(const Scene& scene, const Json& boxes);
  Json paneOf(const Scene& scene, const Pane& pane, TextPool& marks);
  Json lineOf(const Scene& scene, const Pane& pane, const SceneEdge& edge, TextPool& marks);

  const ReportNodes& nodes_;
  const DetailsWriter& details_;
  SchemeCanvas& canvas_;
  bool showsPorts_;
  std::set<std::string, std::less<>> hiddenOps_;
  TextPool legendEntries_;
};

}  // namespace opdiff::report
