#include "render/export/sheet.h"

#include <cmath>

#include "core/base/text.h"

namespace opdiff {
namespace {

constexpr double kNarrowestPane = 400;
constexpr double kInset = 12;
constexpr double kStoryLineHeight = 19;
constexpr std::size_t kMostRewrites = 5;
constexpr std::size_t kMostGraphChanges = 2;

std::vector<TextLine> storyOf(const Scene& scene) {
  std::vector<TextLine> lines;
  const auto add = [&](const std::string& text) { lines.push_back({printable(shortened(text, 300)), Font::kBody}); };
  if (const Diff* diff = scene.view.subject.diff.get()) {
    lines.push_back({verdictLine(*diff), Font::kHeading});
    const std::span<const Rewrite> rewrites = diff->rewrites();
    const std::size_t listed = rewrites.size() <= kMostRewrites + 1 ? rewrites.size() : kMostRewrites;
    for (const Rewrite& rewrite : rewrites.first(listed))
      add(withCommas(std::ssize(rewrite.patches)) + " × " + rewrite.title);
    if (listed < rewrites.size()) add("and " + counted(rewrites.size() - listed, "other rewrite"));
    // No box shows these, so without rewrites nothing would say why the graphs differ.
    for (const GraphChange& graphChange :
         diff->graphChanges().first(std::min(diff->graphChanges().size(), rewrites.empty() ? kMostGraphChanges : 0))) {
      const Change& change = graphChange.change;
      add(change.key + ": " + shortened(change.values[kBefore], 60) + " → " + shortened(change.values[kAfter], 60));
    }
  }
  for (const std::string& note : scene.notes) add(note);
  return lines;
}

}  // namespace

Sheet::Sheet(const Scene& scene, DrawOptions options)
    : scene_(scene),
      options_(std::move(options)),
      paneWidth_(std::max(kNarrowestPane, scene.width)),
      story_(storyOf(scene)),
      legend_(legendOf(scene, options_.showsPorts)) {
  for (TextLine& line : story_) line.text = fitText(line.font, line.text, width() - 2 * kInset, Cut::kEnd);
  const double content = kStoryLineHeight * static_cast<double>(story_.size()) +
                         drawLegend(legend_, width() - 2 * kInset, options_.theme, nullptr);
  if (content > 0) headerHeight_ = content + 2 * kInset;
}

void Sheet::drawHeader(Point origin, Canvas& canvas) const {
  canvas.setOrigin(origin);
  double top = kInset - 3;
  for (const TextLine& line : story_) {
    canvas.text({kInset, top + 14}, line.text, line.font, options_.theme.text);
    top += kStoryLineHeight;
  }
  for (std::size_t pane = 0; pane < scene_.panes.size(); ++pane) {
    const Rect bar{paneWidth_ * static_cast<double>(pane), headerHeight_, paneWidth_, kCaptionHeight};
    drawCaption(captionOf(scene_, scene_.panes[pane]), bar, options_.theme, canvas);
  }
  canvas.setOrigin(origin + Point{kInset, top + 6});
  drawLegend(legend_, width() - 2 * kInset, options_.theme, &canvas);
}

void Sheet::draw(const Rect& area, Canvas& canvas) const {
  canvas.setOrigin({});
  canvas.box({0, 0, area.width, area.height}, 0, {options_.theme.background});
  const Point origin{-area.x, -area.y};
  if (area.y <= headerHeight_ + kCaptionHeight) drawHeader(origin, canvas);
  for (std::size_t pane = 0; pane < scene_.panes.size(); ++pane) {
    const double left = paneWidth_ * static_cast<double>(pane);
    canvas.setOrigin(origin);
    const double top = std::max(area.y, headerHeight_);
    if (pane > 0 && top < area.bottom()) canvas.box({left, top, 1, area.bottom() - top}, 0, {options_.theme.rule});
    // Half a point puts one-point lines on whole pixels.
    const Point corner{left + std::floor((paneWidth_ - scene_.width) / 2) + 0.5, headerHeight_ + kCaptionHeight + 0.5};
    canvas.setOrigin(origin + corner);
    drawPane(scene_, scene_.panes[pane], area.movedBy(Point{} - corner), options_, canvas);
  }
}

}  // namespace opdiff
