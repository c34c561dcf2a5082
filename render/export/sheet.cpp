#include "render/export/sheet.h"

#include <absl/strings/str_split.h>

#include <cmath>
#include <ranges>

#include "core/base/text.h"
#include "core/diff/change_text.h"

namespace opdiff {
namespace {

constexpr double kNarrowestPane = 400;
// The legend of a pair takes a line of about this length.
constexpr double kNarrowestStack = 800;
constexpr double kInset = 12;
constexpr double kLeading = 6;
constexpr std::size_t kLongestTitle = 300;
constexpr std::size_t kMostRewrites = 5;
constexpr std::size_t kMostGraphChanges = 2;
constexpr std::size_t kMostWithheld = 4;

double pitchOf(const TextLine& line) { return specOf(line.font).size + kLeading; }

// For what is of no use unless it is whole.
void addWrapped(const std::string& text, Font font, double width, std::vector<TextLine>& lines) {
  lines.push_back({"", font});
  for (const std::string& word : std::vector<std::string>(absl::StrSplit(text, ' '))) {
    std::string& line = lines.back().text;
    const std::string added = line.empty() ? word : " " + word;
    if (line.empty() || textWidth(font, line + added) <= width) {
      line += added;
    } else {
      lines.push_back({word, font});
    }
  }
}

std::vector<std::string> rewriteLines(std::span<const Rewrite> rewrites) {
  std::vector<std::string> lines;
  const std::size_t listed = rewrites.size() <= kMostRewrites + 1 ? rewrites.size() : kMostRewrites;
  for (const Rewrite& rewrite : rewrites.first(listed))
    lines.push_back(withCommas(std::ssize(rewrite.patches)) + " × " + rewrite.title);
  if (listed < rewrites.size()) lines.push_back("and " + counted(rewrites.size() - listed, "other rewrite"));
  return lines;
}

std::vector<TextLine> storyOf(const Scene& scene, const ExportOptions& options, double width) {
  std::vector<TextLine> lines;
  if (!options.title.empty())
    addWrapped(printable(shortened(options.title, kLongestTitle)), Font::kHeadline, width, lines);
  const auto add = [&](const std::string& text) { lines.push_back({printable(shortened(text, 300)), Font::kBody}); };
  if (const Diff* diff = scene.view.viewed.diff.get()) {
    lines.push_back({verdictText(*diff).line(), Font::kHeading});
    if (diff->differsOnlyInForm()) add(claimSentence(*diff));
    const std::span<const Rewrite> rewrites = diff->rewrites();
    // A map draws none of them, and tells where they lie.
    if (options.view.coverage != Coverage::kMap) std::ranges::for_each(rewriteLines(rewrites), add);
    // No box shows these, so without rewrites nothing would say why the graphs differ.
    for (const auto& [graphs, change] :
         diff->graphChanges() | std::views::take(rewrites.empty() ? kMostGraphChanges : 0))
      add(change.label() + ": " + transitionText(change, 60));
    const std::span<const Withheld> withheld = diff->withheld();
    for (const Withheld& any : withheld.first(std::min(withheld.size(), kMostWithheld)))
      addWrapped("Withheld: " + withheldText(any), Font::kBody, width, lines);
    if (withheld.size() > kMostWithheld) add("and " + counted(withheld.size() - kMostWithheld, "other kind"));
  }
  for (const std::string& note : scene.notes) add(note);
  return lines;
}

}  // namespace

Rect shownPart(const Scene& scene, const ExportOptions& options) {
  const Rect whole{0, 0, scene.width, scene.height};
  if (!options.crop) return whole;
  const Rect& crop = *options.crop;
  const Rect range =
      whole.unitedWith(whole.movedBy({-std::round(options.cropShift.x), -std::round(options.cropShift.y)}));
  const double left = std::clamp(std::floor(crop.x), range.x, range.right());
  const double top = std::clamp(std::floor(crop.y), range.y, range.bottom());
  return {left, top, std::clamp(std::ceil(crop.right()), left, range.right()) - left,
          std::clamp(std::ceil(crop.bottom()), top, range.bottom()) - top};
}

Sheet::Sheet(const Scene& scene, const ExportOptions& options)
    : Sheet(scene, options, shownPart(scene, options), options.crop ? Filling::kCropped : Filling::kWhole) {}

Sheet::Sheet(const Scene& scene, const ExportOptions& options, Point paneSize)
    : Sheet(scene, options, {0, 0, paneSize.x, paneSize.y}, Filling::kEmpty) {}

Sheet::Sheet(const Scene& scene, const ExportOptions& options, const Rect& shown, Filling filling)
    : scene_(scene),
      options_(options.drawing),
      filling_(filling),
      shown_(shown),
      shift_{std::round(options.cropShift.x), std::round(options.cropShift.y)},
      isStacked_(scene.arrangement(kSlideRoom, {shown.width, shown.height}) == Arrangement::kStacked),
      paneWidth_(std::max(isStacked_ ? kNarrowestStack : kNarrowestPane, shown_.width)),
      legend_(legendOf(scene, options_.showsPorts)) {
  const double room = width() - 2 * kInset;
  story_ = storyOf(scene, options, room);
  double content = drawLegend(legend_, room, options_.theme, nullptr);
  for (TextLine& line : story_) {
    line.text = fitText(line.font, line.text, room, Cut::kEnd);
    content += pitchOf(line);
  }
  if (content > 0) headerHeight_ = content + 2 * kInset;
}

Rect Sheet::cellOf(std::size_t pane) const {
  const Rect first{0, headerHeight_, paneWidth_, kCaptionHeight + shown_.height};
  const auto steps = static_cast<double>(pane);
  return first.movedBy(isStacked_ ? Point{0, steps * first.height} : Point{steps * first.width, 0});
}

Rect Sheet::placeOf(std::size_t pane) const {
  const Rect cell = cellOf(pane);
  return {cell.x + std::floor((cell.width - shown_.width) / 2), cell.y + kCaptionHeight, shown_.width, shown_.height};
}

void Sheet::drawHeader(Point origin, Canvas& canvas) const {
  canvas.setOrigin(origin);
  if (const Diff* diff = scene_.view.viewed.diff.get(); diff != nullptr && diff->verdict() == Verdict::kInconclusive)
    canvas.box({0, 0, width(), headerHeight_}, 0, {options_.theme[kInconclusiveColorRole].fill});
  double top = kInset - 3;
  for (const TextLine& line : story_) {
    top += pitchOf(line);
    canvas.text({kInset, top - kLeading + 1}, line.text, line.font, options_.theme.text);
  }
  canvas.setOrigin(origin + Point{kInset, top + 6});
  drawLegend(legend_, width() - 2 * kInset, options_.theme, &canvas);
}

void Sheet::drawCell(std::size_t pane, const Rect& area, Canvas& canvas) const {
  const Rect cell = cellOf(pane);
  if (!cell.overlaps(area)) return;
  const Point origin{-area.x, -area.y};
  const Rect part = cell.cutTo(area);
  canvas.setOrigin(origin);
  if (const Rect bar{cell.x, cell.y, cell.width, kCaptionHeight}; bar.overlaps(area))
    drawCaption(captionOf(scene_, scene_.panes[pane]), bar, options_.theme, canvas);
  if (cell.x > 0) canvas.box({cell.x, part.y, 1, part.height}, 0, {options_.theme.rule});
  if (filling_ == Filling::kEmpty) return;
  if (filling_ == Filling::kCropped)
    canvas.beginClip({cell.x + 1, cell.y + kCaptionHeight, cell.width - 1, shown_.height});
  // Half a point puts one-point lines on whole pixels.
  const Rect shown = pane == 0 ? shown_ : shown_.movedBy(shift_);
  const Point corner{placeOf(pane).x - shown.x + 0.5, placeOf(pane).y - shown.y + 0.5};
  canvas.setOrigin(origin + corner);
  drawPane(scene_, scene_.panes[pane], part.movedBy(Point{} - corner), options_, canvas);
  if (filling_ == Filling::kCropped) canvas.endClip();
}

void Sheet::draw(const Rect& area, Canvas& canvas) const {
  canvas.setOrigin({});
  canvas.box({0, 0, area.width, area.height}, 0, {options_.theme.background});
  if (area.y <= headerHeight_) drawHeader({-area.x, -area.y}, canvas);
  for (std::size_t pane = 0; pane < scene_.panes.size(); ++pane) drawCell(pane, area, canvas);
}

}  // namespace opdiff
