#include "render/scene/far_titles.h"

#include <cmath>
#include <ranges>

#include "render/scene/draw_pane.h"

namespace opdiff {
namespace {

// In pixels.
constexpr double kFarLineHeight = 12;
constexpr double kFarInset = 4;
constexpr double kNarrowestName = 56;
constexpr double kPlateHeight = 17;
constexpr double kPlateGap = 3;
constexpr double kWidestPlateText = 240;
// A scope that is smaller than this both ways would be lost under its title.
constexpr Point kSmallestScope{90, 20};
// Beside a wider picture, a title would be too far from its scope.
constexpr double kWidestStrip = 160;
constexpr std::size_t kMostPlates = 80;

class FarTitler {
 public:
  FarTitler(const Rect& area, double zoom) : area_(area), zoom_(zoom) {}

  bool isFull() const { return titles_.size() >= kMostPlates; }
  std::vector<FarTitle> titles() && { return std::move(titles_); }

  // The title takes as many lines as it needs and its box has room for, and the box's next line follows if it can.
  void addInside(const SceneBox& box) {
    const BoxAppearance& appearance = box.appearance;
    const Point corner = toPixel({box.rect.x, box.rect.y}) + Point{kFarInset, 1};
    const double width =
        (box.rect.width - (appearance.glyph == Glyph::kNoGlyph ? 0 : kGlyphRoom)) * zoom_ - kFarInset - 2;
    const double height = (heightOf(appearance) - (appearance.heat > 0 ? kAmountBandHeight : 0)) * zoom_;
    const int lines = std::max(1, static_cast<int>((height - 2) / kFarLineHeight));
    std::string rest = appearance.lines.front().text;
    int line = 0;
    for (; line < lines && !rest.empty(); ++line) {
      const std::size_t end = line + 1 < lines ? endOfLine(rest, width) : rest.size();
      addLine(corner, line, fitText(Font::kBadge, rest.substr(0, end), width, Cut::kEnd), Font::kBadge);
      rest.erase(0, rest.find_first_not_of(' ', end));
    }
    if (line == lines || appearance.lines.size() < 2 || width < kNarrowestName) return;
    const Cut cut = appearance.shape == Shape::kNode ? Cut::kStart : Cut::kEnd;
    addLine(corner, line, fitText(Font::kText, appearance.lines[1].text, box.rect.width * zoom_ - 2 * kFarInset, cut),
            Font::kText);
  }

  // Above a frame's corner, so that what comes first in it has room for its own; across any other box.
  void addPlate(const SceneBox& box) {
    if (!box.rect.overlaps(area_)) return;
    const Rect part = box.rect.cutTo(area_);
    const bool isFrame = box.appearance.shape == Shape::kFrame;
    FarTitle title = plateOf(box.appearance.lines.front().text, Font::kBadge, box.appearance.colorRole);
    const Point corner = toPixel({part.x, part.y}) - Point{0, kPlateHeight};
    const Point centre = isFrame ? corner + title.place.centre() : toPixel(part.centre());
    place(std::move(title), centre);
  }

  // Beside a picture that leaves room for it, where it hides no change.
  void addPlate(const SceneScope& scope, double sceneWidth) {
    if (scope.size.x * zoom_ < kSmallestScope.x && scope.size.y * zoom_ < kSmallestScope.y) return;
    const Point* anchor = anchorInView(scope);
    if (anchor == nullptr) return;
    FarTitle title = plateOf(scope.title, scope.isOutermost ? Font::kTitle : Font::kText, ColorRole::kSame);
    Point centre = toPixel(*anchor);
    if (sceneWidth * zoom_ <= kWidestStrip && (area_.right() - sceneWidth) * zoom_ >= title.place.width + kPlateGap)
      centre.x = toPixel({sceneWidth, 0}).x + kPlateGap + title.place.width / 2;
    place(std::move(title), centre);
  }

 private:
  Point toPixel(Point point) const {
    return {std::round((point.x - area_.x) * zoom_), std::round((point.y - area_.y) * zoom_)};
  }

  // After the last space or slash that fits, or else at the text's end.
  static std::size_t endOfLine(std::string_view text, double width) {
    std::size_t end = text.size();
    if (textWidth(Font::kBadge, text) <= width) return end;
    for (std::size_t at = text.find_first_of(" /"); at != std::string_view::npos;
         at = text.find_first_of(" /", at + 1)) {
      const std::size_t length = text[at] == '/' ? at + 1 : at;
      if (textWidth(Font::kBadge, text.substr(0, length)) > width) break;
      if (length > 0) end = length;
    }
    return end;
  }

  void addLine(Point corner, int line, std::string text, Font font) {
    const Rect place{corner.x, corner.y + line * kFarLineHeight, textWidth(font, text), kFarLineHeight - 1};
    titles_.push_back({place, std::move(text), font});
  }

  static FarTitle plateOf(const std::string& text, Font font, ColorRole role) {
    FarTitle title{{}, fitText(font, text, kWidestPlateText, Cut::kEnd), font, role};
    title.place = {0, 0, std::ceil(textWidth(font, title.text)) + 2 * kFarInset, kPlateHeight};
    return title;
  }

  // Its middle one, so that the title keeps its place as the camera moves, or else the nearest to that.
  const Point* anchorInView(const SceneScope& scope) const {
    const auto first = std::ranges::lower_bound(scope.anchors, area_.y, {}, &Point::y);
    const auto last = std::ranges::upper_bound(scope.anchors, area_.bottom(), {}, &Point::y);
    if (first == last) return nullptr;
    const auto start = std::clamp(scope.anchors.begin() + std::ssize(scope.anchors) / 2, first, last - 1);
    const auto isInView = [&](Point anchor) { return anchor.x >= area_.x && anchor.x <= area_.right(); };
    if (const auto below = std::find_if(start, last, isInView); below != last) return &*below;
    const auto above = std::find_if(first, start, isInView);
    return above == start ? nullptr : &*above;
  }

  // Within the pane, unless an earlier title is in the way.
  void place(FarTitle title, Point centre) {
    Rect& own = title.place;
    own.x = std::round(std::max(0.0, std::min(centre.x - own.width / 2, area_.width * zoom_ - own.width - 1)));
    own.y = std::round(std::max(0.0, std::min(centre.y - own.height / 2, area_.height * zoom_ - own.height - 1)));
    const Rect room = own.grownBy(kPlateGap);
    if (std::ranges::none_of(titles_, [&](const FarTitle& other) { return other.place.overlaps(room); }))
      titles_.push_back(std::move(title));
  }

  Rect area_;
  double zoom_;
  std::vector<FarTitle> titles_;
};

}  // namespace

std::vector<FarTitle> farTitlesOf(const Scene& scene, const Pane& pane, const Rect& area, double zoom,
                                  std::span<const BoxId> ringed) {
  FarTitler titler(area, zoom);
  if (zoom >= kZoomForAllText) return {};
  if (zoom >= kZoomForShapes) {
    pane.boxIndex.forEachIn(area, [&](std::uint32_t index) {
      const SceneBox& box = pane.boxes[index];
      if (isCard(box.appearance.shape) && !box.appearance.lines.empty()) titler.addInside(box);
    });
    return std::move(titler).titles();
  }
  for (const BoxId id : ringed | std::views::take(kMostPlates)) {
    const SceneBox* box = pane.find(id);
    if (box != nullptr && box->appearance.shape == Shape::kNode) titler.addPlate(*box);
  }
  for (const std::uint32_t index : pane.titledBoxes) {
    if (!titler.isFull()) titler.addPlate(pane.boxes[index]);
  }
  for (const SceneScope& scope : scene.scopes) {
    if (!titler.isFull() && (scope.sides & pane.sides) != 0) titler.addPlate(scope, scene.width);
  }
  return std::move(titler).titles();
}

void drawFarTitles(std::span<const FarTitle> titles, const Theme& theme, Canvas& canvas) {
  for (const FarTitle& title : titles) {
    const Rect& place = title.place;
    if (title.plate) canvas.box(place.movedBy({0.5, 0.5}), 4, {theme[*title.plate].fill, theme[*title.plate].outline});
    const double baseline = std::round(place.centre().y + 0.4 * specOf(title.font).size);
    canvas.text({place.x + (title.plate ? kFarInset : 0), baseline}, title.text, title.font,
                title.plate || specOf(title.font).isBold ? theme.text : theme.faintText);
  }
}

}  // namespace opdiff
