#include "core/view/minor_links.h"

#include "core/base/grouped.h"

namespace opdiff {
namespace {

// The search for longer paths is quadratic, and a picture this large is no overview anyway.
constexpr std::size_t kMostLinksSearched = 5000;
constexpr int kMostControlLinks = 6;

// One side's links, with boxes numbered within their level.
class Paths {
 public:
  Paths(const Level& level, std::span<const Link> links, Side side)
      : first_(level.firstBox), count_(level.endBox - first_) {
    std::vector<Grouped<const Link*>::Keyed> keyed;
    for (const Link& link : links) {
      if (link.edges[side] != kNone && link.priority != ArcPriority::kLoopBack)
        keyed.emplace_back(link.from - first_, &link);
    }
    outputs_ = Grouped<const Link*>(count_, keyed);
  }

  // Whether a path of two or more links joins this one's ends. Only data can stand in for data.
  bool hasDetour(const Link& link) const {
    std::vector<bool> seen(count_);
    seen[link.from - first_] = true;
    for (std::vector<BoxId> waiting{link.from}; !waiting.empty();) {
      const BoxId box = waiting.back();
      waiting.pop_back();
      for (const Link* step : outputs_[box - first_]) {
        if (step->control && !link.control) continue;
        const BoxId user = step->to;
        if (user == link.to && box != link.from) return true;
        if (user == link.to || seen[user - first_]) continue;
        seen[user - first_] = true;
        waiting.push_back(user);
      }
    }
    return false;
  }

 private:
  BoxId first_;
  std::size_t count_;
  Grouped<const Link*> outputs_;
};

}  // namespace

void markMinorLinks(const Level& level, View& view) {
  const std::span<Link> links = std::span(view.links).subspan(level.firstLink, level.endLink - level.firstLink);
  if (links.size() > kMostLinksSearched) return;
  std::vector<int> controlLinks(view.boxes.size());
  for (const Link& link : links) {
    controlLinks[link.from] += link.control ? 1 : 0;
    controlLinks[link.to] += link.control ? 1 : 0;
  }
  const Sided<Paths> paths{Paths(level, links, kBefore), Paths(level, links, kAfter)};
  for (Link& link : links) {
    const auto isImpliedOn = [&](Side side) { return link.edges[side] == kNone || paths[side].hasDetour(link); };
    const bool joinsFolds = view.boxes[link.from].kind == BoxKind::kFold && view.boxes[link.to].kind == BoxKind::kFold;
    const bool isCrowded = link.control && std::max(controlLinks[link.from], controlLinks[link.to]) > kMostControlLinks;
    link.isMinor |= isCrowded || (joinsFolds && isImpliedOn(kBefore) && isImpliedOn(kAfter));
  }
}

}  // namespace opdiff
