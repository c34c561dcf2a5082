#include "render/scene/scene.h"

#include <cmath>

namespace opdiff {

StripIndex::StripIndex(std::vector<Rect> rects, double height)
    : rects_(std::move(rects)), lastStrip_(std::floor(height / kStripHeight)) {
  std::vector<Grouped<std::uint32_t>::Keyed> keyed;
  for (std::uint32_t index = 0; index < rects_.size(); ++index) {
    if (rects_[index].height == 0) continue;
    for (std::size_t strip = stripOf(rects_[index].y); strip <= stripOf(rects_[index].bottom()); ++strip) {
      keyed.emplace_back(strip, index);
    }
  }
  strips_ = Grouped<std::uint32_t>(stripOf(height) + 1, keyed);
}

const SceneBox* Pane::boxAt(Point point) const {
  const SceneBox* found = nullptr;
  boxIndex.forEachIn({point.x, point.y, 0, 0}, [&](std::uint32_t index) {
    if (found == nullptr || found < &boxes[index]) found = &boxes[index];
  });
  return found;
}

std::vector<BoxId> Scene::farEndsOf(const Pane& pane, const SceneBox& tag) const {
  const bool isInput = tag.face.shape == Shape::kInputTag;
  std::vector<BoxId> ends;
  for (const LinkId id : linksOfBox[tag.box]) {
    const Link& link = view.links[id];
    if (isStub(id) && pane.indexOfLink[id] != kNone && (isInput ? link.to : link.from) == tag.box) {
      ends.push_back(isInput ? link.from : link.to);
    }
  }
  std::ranges::sort(ends);
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  return ends;
}

}  // namespace opdiff
