// A view with every size and place decided, ready to be drawn. Immutable, and free of any colour or zoom.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/base/grouped.h"
#include "core/view/view.h"
#include "render/layout/point.h"
#include "render/scene/box_appearance.h"

namespace opdiff {

struct SceneBox {
  Rect rect;
  // For a tag, port's label or caption: the box that it belongs to.
  BoxId box = kNone;
  // For a chip or tag: the colour of the line to its host, and whether that stands for control edges alone.
  ColorRole tieColorRole = ColorRole::kSame;
  bool isTieDashed = false;
  BoxAppearance appearance;
};

// What decides whether a box is drawn from afar. A frame goes through every box, and most are then passed over unread.
struct Speck {
  float x = 0;
  float y = 0;
  Shape shape = Shape::kNode;
  ColorRole colorRole = ColorRole::kSame;
  std::uint8_t heat = 0;
};

struct SceneEdge {
  ViewEdgeId id = kNone;
  ColorRole colorRole = ColorRole::kSame;
  // The label at its start; empty for port 0.
  std::string port;
};

// Finds what lies in an area. Pictures grow downwards, so it files things by horizontal strip.
class StripIndex {
 public:
  StripIndex() = default;
  StripIndex(std::vector<Rect> rects, double height);

  // Calls `use(index)` once for each rectangle that overlaps `area`, in no particular order.
  template <typename Use>
  void forEachIn(const Rect& area, Use use) const {
    if (rects_.empty()) return;
    const std::size_t first = stripOf(area.y);
    for (std::size_t strip = first, last = stripOf(area.bottom()); strip <= last; ++strip) {
      for (const std::uint32_t index : strips_[strip]) {
        if (rects_[index].overlaps(area) && (strip == first || stripOf(rects_[index].y) == strip)) use(index);
      }
    }
  }

 private:
  static constexpr double kStripHeight = 1024;

  std::size_t stripOf(double y) const {
    return static_cast<std::size_t>(std::clamp(y / kStripHeight, 0.0, lastStrip_));
  }

  std::vector<Rect> rects_;
  double lastStrip_ = 0;
  Grouped<std::uint32_t> strips_;
};

class StubRouter;

struct Pane {
  // One side, or both for the overlay.
  SideMask sides = 0;
  // A frame comes before what lies in it.
  std::vector<SceneBox> boxes;
  // As in `boxes`.
  std::vector<Speck> specks;
  std::vector<SceneEdge> edges;
  // By the view's ids: the index in `boxes` or `edges`, or kNone if this pane lacks it.
  std::vector<std::uint32_t> indexOfBox;
  std::vector<std::uint32_t> indexOfEdge;
  // The frames and folds in `boxes`, in the order of their claim to a title from afar.
  std::vector<std::uint32_t> titledBoxes;
  StripIndex boxIndex;
  StripIndex edgeIndex;
  std::shared_ptr<StubRouter> stubRouter;

  // Null if this pane lacks it.
  const SceneBox* find(BoxId box) const {
    return box < indexOfBox.size() && indexOfBox[box] != kNone ? &boxes[indexOfBox[box]] : nullptr;
  }
  // The innermost box at a point, or null.
  const SceneBox* boxAt(Point point) const;
};

// A part of the model whose nodes are drawn with no frame around them.
struct SceneScope {
  std::string title;
  SideMask sides = 0;
  bool isOutermost = false;
  // About how much room they take.
  Point size;
  // The centres of some of them, from the top.
  std::vector<Point> anchors;
};

// What a picture is made to fit where it has no window, in points.
inline constexpr Point kSlideRoom{1600, 900};

struct Scene {
  View view;
  // All panes have this size, and partners have the same place in them.
  double width = 0;
  double height = 0;
  std::vector<Pane> panes;
  // By edge, from tail to head; none for a stub.
  Grouped<Point> routes;
  // By edge: from the left of its first box to its port, if that box has ports.
  std::vector<int> portOffsets;
  // By box: the edges that start or end there.
  Grouped<ViewEdgeId> edgesOfBox;
  // The largest first.
  std::vector<SceneScope> scopes;
  // Why parts of it have a plainer layout.
  std::vector<std::string> notes;
  Arrangement askedArrangement = Arrangement::kAuto;

  // How its panes stand in a room of this size, each showing all of it or a part of the size `shown`. Never kAuto, and
  // kOverlay if it has only one.
  Arrangement arrangement(Point room = kSlideRoom) const { return arrangement(room, {width, height}); }
  Arrangement arrangement(Point room, Point shown) const;
  bool isStub(ViewEdgeId edge) const { return routes[edge].empty(); }
  // From tail to head, also for a stub. `pane` must show the edge.
  std::span<const Point> routeInFull(const Pane& pane, ViewEdgeId edge) const;
  // The boxes at the far ends of the stubs that a tag stands for.
  std::vector<BoxId> farEndsOf(const Pane& pane, const SceneBox& tag) const;
  // The edge whose line passes nearest to `point`, if that is within `reach`. Else kNone.
  ViewEdgeId edgeAt(const Pane& pane, Point point, double reach) const;
};

}  // namespace opdiff
