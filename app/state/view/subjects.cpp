#include "app/state/view/subjects.h"

#include <cmath>
#include <map>

#include "app/state/view/scene_search.h"
#include "core/view/navigate/drawn_nodes.h"
#include "core/view/navigate/rewrite_weight.h"

namespace opdiff {
namespace {

// About what a pane shows at a legible size, and what the largest does.
constexpr Point kUsualPane{700, 1000};
constexpr double kLargestPane = 2500;
constexpr std::size_t kMostCandidates = 200;

using Boxes = std::vector<BoxId>;

const SceneBox& drawingOf(const Scene& scene, BoxId box) { return *scene.panes[paneOf(scene, box)].find(box); }

// Of a frame, only its words have to be seen whole.
Rect legiblePartOf(const SceneBox& box) {
  if (box.appearance.shape != Shape::kFrame) return box.rect;
  return {box.rect.x, box.rect.y, 1.0 * widthOf(box.appearance), 1.0 * heightOf(box.appearance)};
}

double distanceBetween(const Rect& one, const Rect& other) {
  const Point offset = one.centre() - other.centre();
  return std::hypot(offset.x, offset.y);
}

std::ptrdiff_t changesAround(const Scene& scene, BoxId box) {
  const Point centre = rectOf(scene, box).centre();
  const Rect area{centre.x - kUsualPane.x / 2, centre.y - kUsualPane.y / 2, kUsualPane.x, kUsualPane.y};
  std::ptrdiff_t count = 0;
  for (const Pane& pane : scene.panes) {
    pane.boxIndex.forEachIn(
        area, [&](std::uint32_t index) { count += pane.boxes[index].appearance.glyph != Glyph::kNoGlyph ? 1 : 0; });
  }
  return count;
}

// The boxes of some of those that are most fully drawn. None if none is drawn.
std::vector<Boxes> drawnInstancesOf(const Scene& scene, const DrawnNodes& drawn, const Rewrite& rewrite) {
  const auto isHidden = [&](BoxId box) { return scene.view.boxes[box].kind == BoxKind::kFold; };
  std::vector<Boxes> candidates;
  for (const std::vector<NodePair>& patch : rewrite.patches) {
    Boxes boxes = drawn.boxesOf(patch);
    std::erase_if(boxes, [&](BoxId box) { return isHidden(box) || scene.view.boxes[box].isDead; });
    if (!boxes.empty()) candidates.push_back(std::move(boxes));
    if (candidates.size() == kMostCandidates) break;
  }
  if (candidates.empty()) return {};
  const std::size_t fullest = std::ranges::max(candidates, {}, &Boxes::size).size();
  std::erase_if(candidates, [&](const Boxes& boxes) { return boxes.size() < fullest; });
  return candidates;
}

// The topmost that does not lie far from other changes.
Boxes bestOf(const Scene& scene, std::vector<Boxes> candidates) {
  std::ranges::stable_sort(candidates, {}, [&](const Boxes& boxes) { return rectOf(scene, boxes.front()).y; });
  const auto crowdOf = [&](const Boxes& boxes) { return changesAround(scene, boxes.front()); };
  const std::ptrdiff_t most = crowdOf(std::ranges::max(candidates, {}, crowdOf));
  return *std::ranges::find_if(candidates, [&](const Boxes& boxes) { return 2 * crowdOf(boxes) >= most; });
}

std::int64_t changesHiddenBy(const View& view, const ViewBox& box) {
  if (box.isOpen) return 0;
  if (box.kind == BoxKind::kFold) return view.folds[box.fold].changes[kBefore] + view.folds[box.fold].changes[kAfter];
  return view.viewed.changesInside(latestOf(box.nodes)) + (box.standsForChangedVariable ? 1 : 0);
}

// The commonest among the boxes, and of equals the earliest's.
Point commonShiftOf(const Scene& scene, std::span<const BoxId> boxes) {
  std::map<std::pair<double, double>, int> votes;
  Point commonest;
  int most = 0;
  for (const BoxId box : boxes.first(std::min(boxes.size(), kMostCandidates))) {
    const std::optional<Point> shift = shiftOf(scene, box);
    if (shift && ++votes[{shift->x, shift->y}] > most) {
      ++most;
      commonest = *shift;
    }
  }
  return commonest;
}

class SubjectBuilder {
 public:
  SubjectBuilder(const Scene& scene, std::span<const BoxId> boxes)
      : scene_(scene), boxes_(boxes), subject_{.shift = commonShiftOf(scene, boxes)} {}

  ShotSubject build() && {
    for (const BoxId box : boxes_) add(box, subject_.boxes);
    for (std::size_t pane = 0; pane < scene_.panes.size(); ++pane) fillIfBlank(pane);
    // Where not all fit, those that are shown hang together.
    const Rect lead = subject_.boxes.front();
    const auto fromLead = [&](const Rect& rect) { return distanceBetween(rect, lead); };
    std::ranges::stable_sort(subject_.boxes.begin() + leaders_, subject_.boxes.end(), {}, fromLead);
    for (const BoxId box : boxes_) {
      if (scene_.view.boxes[box].isOpen) subject_.boxes.push_back(seenIn(paneOf(scene_, box), rectOf(scene_, box)));
    }
    addContext();
    for (std::size_t pane = 0; pane < scene_.panes.size(); ++pane) {
      forEachNear(pane, lead,
                  [&](const SceneBox& box) { subject_.others.push_back(seenIn(pane, legiblePartOf(box))); });
    }
    return std::move(subject_);
  }

 private:
  Rect seenIn(std::size_t pane, const Rect& rect) const {
    return pane == 0 ? rect : rect.movedBy(Point{} - subject_.shift);
  }

  template <typename Use>
  void forEachNear(std::size_t pane, const Rect& rect, Use use) const {
    const Pane& own = scene_.panes[pane];
    own.boxIndex.forEachIn(rect.movedBy(pane == 0 ? Point{} : subject_.shift).grownBy(kLargestPane),
                           [&](std::uint32_t index) { use(own.boxes[index]); });
  }

  void add(BoxId id, std::vector<Rect>& rects) const {
    for (std::size_t pane = 0; pane < scene_.panes.size(); ++pane) {
      if (const SceneBox* box = scene_.panes[pane].find(id)) rects.push_back(seenIn(pane, legiblePartOf(*box)));
    }
  }

  // Where all of them were added, the other pane has a gap. The subject then starts at that gap's rim.
  void fillIfBlank(std::size_t pane) {
    if (std::ranges::any_of(boxes_, [&](BoxId box) { return scene_.panes[pane].find(box) != nullptr; })) return;
    std::optional<std::pair<Rect, Rect>> nearest;
    const auto lengthOf = [](const std::pair<Rect, Rect>& pair) { return distanceBetween(pair.first, pair.second); };
    for (const Rect& own : std::span(subject_.boxes).first(std::min(subject_.boxes.size(), kMostCandidates))) {
      forEachNear(pane, own, [&](const SceneBox& box) {
        if (!isCard(box.appearance.shape) || scene_.view.boxes[box.box].isDead) return;
        const std::pair pair(own, seenIn(pane, legiblePartOf(box)));
        if (!nearest || lengthOf(pair) < lengthOf(*nearest)) nearest = pair;
      });
    }
    if (!nearest) return;
    subject_.boxes.insert(subject_.boxes.begin(), {nearest->first, nearest->second});
    leaders_ = 2;
  }

  // Their chips and their neighbours.
  void addContext() {
    const View& view = scene_.view;
    std::vector<Rect> neighbours;
    for (const BoxId box : boxes_.first(std::min(boxes_.size(), kMostCandidates))) {
      if (view.boxes[box].host != kNone) add(view.boxes[box].host, subject_.context);
      for (BoxId chip = box + 1; chip < view.boxes.size() && view.boxes[chip].host == box; ++chip)
        add(chip, subject_.context);
      for (const ViewEdgeId id : scene_.edgesOfBox[box]) {
        if (!scene_.isStub(id)) add(view.edges[id].from == box ? view.edges[id].to : view.edges[id].from, neighbours);
      }
    }
    std::ranges::stable_sort(neighbours, {},
                             [&](const Rect& rect) { return distanceBetween(rect, subject_.boxes.front()); });
    std::ranges::copy(neighbours, std::back_inserter(subject_.context));
  }

  const Scene& scene_;
  std::span<const BoxId> boxes_;
  ShotSubject subject_;
  // How many of the subject's boxes keep their places at its front.
  std::ptrdiff_t leaders_ = 1;
};

}  // namespace

std::size_t paneOf(const Scene& scene, BoxId box) { return scene.panes.front().find(box) != nullptr ? 0 : 1; }

std::optional<Point> shiftOf(const Scene& scene, BoxId box) {
  const ViewBox& own = scene.view.boxes[box];
  if (own.kind == BoxKind::kChip) return std::nullopt;
  if (scene.panes.size() == 1 || own.sides == kBothSides) return Point{};
  const BoxId partner = distantPartnerOf(scene.view, box);
  if (partner == kNone) return std::nullopt;
  const Sided<Rect> rects = oriented(latestSide(own.sides), rectOf(scene, box), rectOf(scene, partner));
  return Point{rects[kAfter].centre().x - rects[kBefore].centre().x, rects[kAfter].y - rects[kBefore].y};
}

std::vector<BoxId> leadingBoxes(const Scene& scene) {
  const View& view = scene.view;
  if (view.boxes.empty()) return {};
  if (view.viewed.diff) {
    const DrawnNodes drawn(view);
    for (const Rewrite* rewrite : weightiestRewrites(*view.viewed.diff)) {
      if (std::vector<Boxes> instances = drawnInstancesOf(scene, drawn, *rewrite); !instances.empty())
        return bestOf(scene, std::move(instances));
    }
  }
  const auto rankOf = [&](BoxId id) {
    const Rect& rect = drawingOf(scene, id).rect;
    return std::tuple(view.boxes[id].isDead, -changesHiddenBy(view, view.boxes[id]), rect.y, rect.x);
  };
  BoxId best = 0;
  for (BoxId id = 1; id < view.boxes.size(); ++id)
    best = std::min(best, id, [&](BoxId a, BoxId b) { return rankOf(a) < rankOf(b); });
  return {best};
}

ShotSubject subjectOf(const Scene& scene, std::span<const BoxId> boxes) { return SubjectBuilder(scene, boxes).build(); }

}  // namespace opdiff
