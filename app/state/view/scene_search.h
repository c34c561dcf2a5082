// Finding things in a scene, for the selection and the camera.
#pragma once

#include <optional>
#include <vector>

#include "app/state/view/view_state.h"
#include "render/scene/scene.h"

namespace opdiff {

// The boxes that draw a node, then those of its partner. A node inside a chip's chain has that chip.
std::vector<BoxId> boxesOfNode(const View& view, NodeRef node);

// Those that draw a patch's nodes or hide them, its result's first.
std::vector<BoxId> boxesOfPatch(const View& view, PatchRef patch);

// The box of the node's partner, if that is drawn and is another box. Else kNone.
BoxId distantPartnerOf(const View& view, BoxId box);

// The first box that draws a node, or else the fold that hides it. kNone if it is in no graph of the view.
BoxId boxHolding(const View& view, NodeRef node);

// The view's edge that stands for a module's, or kNone.
ViewEdgeId viewEdgeOf(const View& view, EdgeRef ref);

// A box's node on this side, or else on the other.
NodeRef nodeOn(const ViewBox& box, Side side);

// The callers whose frames are around a box, outermost first.
std::vector<NodeRef> callersAround(const View& view, BoxId box);

// What a box stands for, or with kNone an edge, on this side if it is there.
Selection selectionOf(const View& view, BoxId box, ViewEdgeId edge, Side side);

// What draws the selection, its patch and the marked node.
struct Highlights {
  std::vector<BoxId> selected;
  std::vector<BoxId> marked;
  ViewEdgeId edge = kNone;
  std::vector<BoxId> ringed;
};
Highlights highlightsOf(const View& view, const ViewState& state);

// In whichever pane has the box.
Rect rectOf(const Scene& scene, BoxId box);

// The top centre of the box with this key, or of the first box that came out of it.
std::optional<Point> topOf(const Scene& scene, BoxKey key);

// "in while %3  ›  call %9": the open callers around the middle of `area` whose titles lie outside it. May be empty.
std::string unseenFramesText(const Pane& pane, const Rect& area);

// The box within `area` that is nearest to its centre, or kNone. A node counts before a fold.
BoxId centralBox(const Scene& scene, const Rect& area);

enum class Arrow : std::uint8_t { kUp, kDown, kLeft, kRight };

// Where an arrow key leads on one side: up or down along the straightest edge, or sideways among the other boxes that
// `cameFrom` leads to, or else along the row. kNone if nothing lies that way.
BoxId boxTowards(const Scene& scene, Side side, BoxId box, Arrow direction, BoxId cameFrom);

}  // namespace opdiff
