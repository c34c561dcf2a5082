#include <algorithm>
#include <array>
#include <cmath>

#include "render/summary/page_blocks.h"

namespace opdiff {
namespace {

constexpr std::size_t kMostLargeLines = 2;
constexpr std::size_t kMostSmallLines = 6;
constexpr double kSublineHeight = 18;
constexpr double kTileHeight = 64;
constexpr double kTileGap = 10;
constexpr double kTileInset = 11;
constexpr double kWidestTile = 420;

// Two lines part between clauses if they can.
std::vector<std::string> linesOfHeadline(Font font, const std::string& text, double width) {
  std::vector<std::string> lines = wrapWords(font, text, width, kMostSmallLines);
  if (lines.size() != 2) return lines;
  for (const std::string_view joint : {": ", ") "}) {
    const std::size_t at = text.find(joint);
    if (at == std::string::npos) continue;
    std::vector clauses{text.substr(0, at + 1), text.substr(at + joint.size())};
    if (std::ranges::all_of(clauses, [&](const std::string& line) { return textWidth(font, line) <= width; }))
      return clauses;
  }
  return lines;
}

double drawHeadline(const ModelSummary& summary, const PageColumn& column, PagePen& pen) {
  const bool isLarge =
      wrapWords(Font::kHeadline, summary.headline, column.width, kMostSmallLines).size() <= kMostLargeLines;
  const Font font = isLarge ? Font::kHeadline : Font::kHeading;
  const double size = specOf(font).size;
  double y = column.corner.y;
  for (const std::string& line : linesOfHeadline(font, summary.headline, column.width)) {
    pen.text({column.corner.x, y + size}, line, font, pen.theme().text);
    y += size + 6;
  }
  pen.link({column.corner.x, column.corner.y, column.width, y - column.corner.y}, summary.link, summary.headline);
  return y;
}

double drawSublines(const ModelSummary& summary, const PageColumn& column, PagePen& pen) {
  const Theme& theme = pen.theme();
  double y = column.corner.y;
  const auto nextBaseline = [&] { return Point{column.corner.x, (y += kSublineHeight) - 4}; };
  for (const std::string& line : wrapWords(Font::kBody, summary.makeup, column.width, 2))
    pen.text(nextBaseline(), line, Font::kBody, theme.faintText);
  pen.link({column.corner.x, column.corner.y, column.width, y - column.corner.y}, {.kind = SummaryLink::Kind::kMap},
           summary.makeup);
  const bool isNotable = summary.verdictTone != Tone::kNeutral;
  const std::array runs{TextRun{summary.verdict,
                                isNotable ? Font::kStrong : Font::kText,
                                isNotable ? pen.colorOf(summary.verdictTone) : theme.faintText,
                                {.kind = SummaryLink::Kind::kChanges}},
                        TextRun{summary.files, Font::kText, theme.faintText}};
  if (widthOfRuns(runs) <= column.width) {
    pen.runs(nextBaseline(), column.width, runs);
    return y;
  }
  if (!summary.verdict.empty()) pen.runs(nextBaseline(), column.width, std::span(runs).first(1));
  for (const std::string& line : wrapWords(Font::kText, summary.files, column.width, 2))
    pen.text(nextBaseline(), line, Font::kText, theme.faintText);
  return y;
}

double drawDivergence(const ModelSummary& summary, const PageColumn& column, PagePen& pen) {
  if (summary.divergence.empty()) return column.corner.y;
  const std::array runs{
      TextRun{summary.divergence + " ›", Font::kBody, pen.theme().accent, {.kind = SummaryLink::Kind::kDivergence}}};
  pen.runs(column.corner + Point{0, kSublineHeight - 4}, column.width, runs);
  return column.corner.y + kSublineHeight;
}

std::string footOf(const SummaryTile& tile) {
  return tile.change.empty() || tile.quality.empty() ? tile.quality : " · " + tile.quality;
}

double widthOfTile(const SummaryTile& tile) {
  const double foot = textWidth(Font::kTitle, tile.change) + textWidth(Font::kText, footOf(tile));
  return 2 * kTileInset + std::max({textWidth(Font::kText, tile.title), textWidth(Font::kFigure, tile.value), foot});
}

void drawTile(const SummaryTile& tile, const Rect& rect, PagePen& pen) {
  const Theme& theme = pen.theme();
  const double x = rect.x + kTileInset;
  const double room = rect.width - 2 * kTileInset;
  pen.box(rect, kCornerRadius, {.fill = theme.background, .stroke = theme.rule});
  pen.text({x, rect.y + 17}, fitPhrases(Font::kText, tile.title, room), Font::kText, theme.faintText);
  const Font font = textWidth(Font::kFigure, tile.value) <= room ? Font::kFigure : Font::kBody;
  pen.text({x, rect.y + 37}, fitPhrases(font, tile.value, room), font, theme.text);
  const double end = pen.text({x, rect.y + 55}, fitPhrases(Font::kTitle, tile.change, room), Font::kTitle,
                              tile.tone == Tone::kNeutral ? theme.faintText : pen.colorOf(tile.tone));
  if (end + textWidth(Font::kText, footOf(tile)) <= x + room + 1)
    pen.text({end, rect.y + 55}, footOf(tile), Font::kText, theme.faintText);
  pen.link(rect, tile.link, spokenText({tile.title, tile.value, tile.change, tile.quality}));
}

// In as few lines as they fit, filled alike.
double drawTiles(std::span<const SummaryTile> tiles, const PageColumn& column, PagePen& pen) {
  if (tiles.empty()) return column.corner.y;
  double widest = 0;
  for (const SummaryTile& tile : tiles) widest = std::max(widest, widthOfTile(tile));
  const auto fitting = static_cast<std::size_t>((column.width + kTileGap) / (widest + kTileGap));
  const std::size_t most = std::max<std::size_t>(fitting, 2);
  const std::size_t lines = (tiles.size() + most - 1) / most;
  const std::size_t perLine = (tiles.size() + lines - 1) / lines;
  const double pitch = std::min((column.width + kTileGap) / static_cast<double>(perLine), kWidestTile + kTileGap);
  Point corner = column.corner;
  for (std::size_t index = 0; index < tiles.size(); ++index) {
    if (index > 0 && index % perLine == 0) corner = {column.corner.x, corner.y + kTileHeight + kTileGap};
    drawTile(tiles[index], {std::round(corner.x) + 0.5, corner.y + 0.5, std::round(pitch - kTileGap) - 1, kTileHeight},
             pen);
    corner.x += pitch;
  }
  return corner.y + kTileHeight;
}

}  // namespace

double drawHeader(const ModelSummary& summary, const PageColumn& column, PagePen& pen) {
  const double bottom = drawSublines(summary, column.from(drawHeadline(summary, column, pen)), pen);
  return drawTiles(summary.tiles, column.from(drawDivergence(summary, column.from(bottom), pen) + 8), pen);
}

}  // namespace opdiff
