#include "render/scene/legend.h"

#include <absl/strings/ascii.h>

#include <array>
#include <bitset>

#include "core/base/text.h"
#include "core/diff/change_text.h"
#include "core/view/box_names.h"
#include "core/view/costs/tint.h"
#include "core/view/label.h"
#include "render/scene/draw_box.h"

namespace opdiff {
namespace {

constexpr double kMarkWidth = 26;
constexpr int kTintSteps = 4;
constexpr double kEntryGap = 16;
constexpr double kCaptionInset = 12;
constexpr const char* kFilesArrow = " → ";

using Mark = LegendEntry::Mark;

void addColorRoles(const Scene& scene, std::vector<LegendEntry>& entries) {
  std::bitset<kColorRoleCount> used;
  for (const Pane& pane : scene.panes) {
    for (const SceneBox& box : pane.boxes) used.set(static_cast<int>(box.appearance.colorRole));
  }
  const auto add = [&](ColorRole colorRole, Glyph glyph, std::string text) {
    entries.push_back({Mark::kSwatch, colorRole, glyph, std::move(text)});
  };
  const Diff& diff = *scene.view.viewed.diff;
  const Summary& summary = diff.summary();
  const bool isInconclusive = diff.verdict() == Verdict::kInconclusive;
  if (isInconclusive) add(kInconclusiveColorRole, Glyph::kQuestion, "inconclusive");
  const std::string changed = withCommas(summary.changed) + " changed";
  if (scene.panes.size() > 1) add(ColorRole::kChangedBefore, Glyph::kTilde, changed + ", before");
  add(ColorRole::kChangedAfter, Glyph::kTilde, scene.panes.size() > 1 ? "after" : changed);
  if (used[static_cast<int>(ColorRole::kRewiredAfter)]) add(ColorRole::kRewiredAfter, Glyph::kTilde, "only rewired");
  add(ColorRole::kRemoved, Glyph::kMinus, withCommas(summary.removed) + " removed");
  add(ColorRole::kAdded, Glyph::kPlus, withCommas(summary.added) + " added");
  add(ColorRole::kSame, Glyph::kNoGlyph,
      withCommas(summary.same) + (isInconclusive ? " same as far as is known" : " same"));
  if (used[static_cast<int>(ColorRole::kHoldsChanges)])
    add(ColorRole::kHoldsChanges, Glyph::kNoGlyph, "changes inside");
}

// The parts of a diff's map show the metric's change, and all other boxes its amount.
void addTint(const Scene& scene, std::vector<LegendEntry>& entries) {
  const std::vector<SceneBox>& boxes = scene.panes.back().boxes;
  const bool showsChange = std::ranges::any_of(
      boxes, [](const SceneBox& box) { return box.appearance.part && box.appearance.part->isOfChange; });
  if (showsChange)
    entries.push_back(
        {.mark = Mark::kPartChange, .text = "change in " + std::string(titleOf(scene.view.tint->metric))});
  if (!showsChange || std::ranges::any_of(boxes, [](const SceneBox& box) { return box.appearance.heat > 0; }))
    entries.push_back({.mark = Mark::kTint, .text = tintText(scene.view)});
}

void addHues(const BoxColors& colors, std::vector<LegendEntry>& entries) {
  constexpr double kWidestMeaning = 150;
  NameCutter cutter;
  for (const std::string& meaning : colors.meanings) {
    if (!meaning.empty()) cutter.addSibling(meaning);
  }
  for (std::size_t hue = 0; hue < kHueCount; ++hue) {
    if (colors.meanings[hue].empty()) continue;
    entries.push_back(
        {.mark = Mark::kHue, .text = fitName(Font::kText, colors.meanings[hue], kWidestMeaning, cutter), .hue = hue});
  }
  if (colors.coloring == Coloring::kDevice && entries.empty()) entries.push_back({.text = "no device is named"});
}

void drawMark(const LegendEntry& entry, Point centre, const Theme& theme, Canvas& canvas) {
  const Shade& shade = theme[entry.colorRole];
  const Point half{kMarkWidth / 2, 0};
  const Rect swatch{centre.x - half.x, centre.y - 8.5, kMarkWidth, 17};
  switch (entry.mark) {
    case Mark::kControlEdge:
      canvas.route(std::array{centre - half, centre + half}, {kNoColor, shade.strong, 1, true});
      break;
    case Mark::kPort: drawBadge("1", centre + Point{4, 0}, shade.strong, theme, canvas); break;
    case Mark::kBridge: drawBadge(kBridgeLabel, centre + Point{4, 0}, shade.strong, theme, canvas); break;
    case Mark::kTint:
    case Mark::kPartChange:
      for (int step = 0; step < kTintSteps; ++step) {
        const int depth = 100 * (step + 1) / kTintSteps;
        canvas.box({centre.x - half.x + step * kMarkWidth / kTintSteps, centre.y - 8.5, kMarkWidth / kTintSteps, 17}, 0,
                   {entry.mark == Mark::kTint ? heatColor(depth, theme) : partColor(depth, true, theme)});
      }
      break;
    case Mark::kMemory: drawBadge("S(1)", centre, theme.faintText, theme, canvas); break;
    case Mark::kHue: drawHue(entry.hue, swatch, theme, canvas); break;
    case Mark::kSwatch:
      canvas.box(swatch, 4, inkOf(entry.colorRole, theme));
      if (entry.glyph != Glyph::kNoGlyph) drawGlyph(entry.glyph, centre, entry.colorRole, theme, canvas);
  }
}

std::string fitFiles(const PaneCaption& caption, double room) {
  const auto& [before, after] = caption.files;
  const NameCutter cutter{before, after};
  if (caption.file == before || caption.file == after || textWidth(Font::kText, caption.file) <= room)
    return fitName(Font::kText, caption.file, room, cutter);
  room -= textWidth(Font::kText, kFilesArrow);
  const std::string first =
      fitName(Font::kText, before, std::max(room / 2, room - textWidth(Font::kText, after)), cutter);
  return first + kFilesArrow + fitName(Font::kText, after, room - textWidth(Font::kText, first), cutter);
}

}  // namespace

std::vector<LegendEntry> legendOf(const Scene& scene, bool showsPorts) {
  std::vector<LegendEntry> entries;
  if (scene.view.tint) addTint(scene, entries);
  if (scene.view.viewed.diff) addColorRoles(scene, entries);
  if (scene.view.colors) addHues(*scene.view.colors, entries);
  if (std::ranges::any_of(scene.view.edges, &ViewEdge::control))
    entries.push_back({.mark = Mark::kControlEdge, .text = "control edge"});
  const auto hasPort = [&](const SceneEdge& edge) {
    return !edge.port.empty() && !scene.view.edges[edge.id].isBridged;
  };
  const bool hasPorts =
      std::ranges::any_of(scene.panes, [&](const Pane& pane) { return std::ranges::any_of(pane.edges, hasPort); });
  if (hasPorts && showsPorts) entries.push_back({.mark = Mark::kPort, .text = "output port"});
  if (std::ranges::find(scene.view.boxes, BoxKind::kPort, &ViewBox::kind) != scene.view.boxes.end()) {
    entries.push_back({.mark = Mark::kPort, .text = "tuple element"});
  }
  const auto namesMemory = [](const Pane& pane) {
    return std::ranges::any_of(pane.boxes, [](const SceneBox& box) { return !box.appearance.memory.empty(); });
  };
  if (std::ranges::any_of(scene.panes, namesMemory)) entries.push_back({.mark = Mark::kMemory, .text = "memory space"});
  if (const std::int32_t hidden = std::ranges::max(scene.view.hiddenNodes); hidden > 0) {
    entries.push_back({.mark = Mark::kBridge, .text = counted(hidden, "hidden node")});
  }
  return entries;
}

double drawLegend(std::span<const LegendEntry> entries, double width, const Theme& theme, Canvas* canvas) {
  if (entries.empty()) return 0;
  Point at;
  for (const LegendEntry& entry : entries) {
    const double needed = kMarkWidth + 6 + textWidth(Font::kText, entry.text);
    if (at.x > 0 && at.x + needed > width) at = {0, at.y + kLegendLineHeight};
    if (canvas != nullptr) {
      drawMark(entry, at + Point{kMarkWidth / 2, kLegendLineHeight / 2}, theme, *canvas);
      canvas->text(at + Point{kMarkWidth + 6, 15}, entry.text, Font::kText, theme.text);
    }
    at.x += static_cast<int>(needed) + kEntryGap;
  }
  return at.y + kLegendLineHeight;
}

VerdictText verdictText(const Diff& diff) {
  const std::string check = diff.options().identity ? " by the identity check" : "";
  const std::string reservation = reservationText(diff.withheld());
  switch (diff.verdict()) {
    case Verdict::kIdentical: return {"Identical" + check + reservation};
    case Verdict::kEquivalent: return {"Equivalent" + check, "only ignored differences" + reservation};
    case Verdict::kInconclusive: return {"Inconclusive" + check, "no difference was found" + reservation};
    case Verdict::kDifferent: break;
  }
  std::string detail;
  const auto add = [&](std::int64_t count, const std::string& text) {
    if (count > 0) detail += (detail.empty() ? "" : ", ") + text;
  };
  const Summary& summary = diff.summary();
  add(summary.changed, withCommas(summary.changed) + " changed");
  add(summary.removed, withCommas(summary.removed) + " removed");
  add(summary.added, withCommas(summary.added) + " added");
  add(std::ssize(diff.graphChanges()), counted(std::ssize(diff.graphChanges()), "graph property", "graph properties"));
  return {"Different" + check, detail};
}

std::string claimSentence(const Diff& diff) {
  if (!diff.differsOnlyInForm()) return "";
  std::string sentence = claimText(diff.computes()) + ": " + formsText(diff.forms()) + ".";
  sentence.front() = absl::ascii_toupper(sentence.front());
  return sentence;
}

PaneCaption captionOf(const Scene& scene, const Pane& pane) {
  const ViewedModules& viewed = scene.view.viewed;
  const Side side = latestSide(pane.sides);
  PaneCaption caption{side == kBefore ? "Before" : "After", printable(viewed.names[side]), "has no such graph"};
  caption.files = {printable(viewed.names[kBefore]), printable(viewed.names[kAfter])};
  if (const std::string_view scope = scene.view.names->sharedScope(); !scope.empty())
    caption.scope = "in " + printable(shortened(scope, 200)) + "/";
  if (!viewed.isPair()) caption.role = "Graph";
  if (pane.sides == kBothSides) {
    caption.role = "Overlay";
    caption.file = caption.files[kBefore] + kFilesArrow + caption.file;
  }
  const Sided<GraphId>& graphs = scene.view.levels.front().graphs;
  if (const SideMask shown = sidesOf(graphs) & pane.sides; shown != 0) {
    const Module& module = viewed.module(latestSide(shown));
    const GraphId graph = graphs[latestSide(shown)];
    caption.graph = printable(NameCutter().cut(module.graph(graph).shownName().view(), 32)) + "  ·  " +
                    counted(countWrittenNodes(module, graph), "node");
  }
  if (scene.view.isMap) {
    const Part& model = viewed.outline->part(kWholeModel);
    caption.graph = NameCutter().cut(model.title, 32) + "  ·  " + counted(model.writtenNodes[side], "node");
  }
  return caption;
}

void drawCaption(const PaneCaption& caption, const Rect& bar, const Theme& theme, Canvas& canvas) {
  canvas.box(bar, 0, {theme.panel});
  canvas.box({bar.x, bar.bottom() - 1, bar.width, 1}, 0, {theme.rule});
  const double baseline = bar.centre().y + 4;
  const double left = bar.x + 2 * kCaptionInset + textWidth(Font::kTitle, caption.role);
  const double room = bar.right() - kCaptionInset - left;
  const auto widthOfText = [](const std::string& text) {
    return text.empty() ? 0 : textWidth(Font::kText, text) + kCaptionInset;
  };
  // The scope has the first claim, since the boxes do not show it, and the file the second.
  const std::string scope =
      fitName(Font::kText, caption.scope,
              std::max(room * 0.45, room - widthOfText(caption.file) - widthOfText(caption.graph)), {});
  const double rest = room - widthOfText(scope);
  const std::string graph =
      fitText(Font::kText, caption.graph, std::max(rest * 0.4, rest - widthOfText(caption.file)), Cut::kStart);
  canvas.text({bar.x + kCaptionInset, baseline}, caption.role, Font::kTitle, theme.text);
  canvas.text({left, baseline}, fitFiles(caption, rest - widthOfText(graph)), Font::kText, theme.faintText);
  canvas.text({left + rest - textWidth(Font::kText, graph), baseline}, graph, Font::kText, theme.faintText);
  if (!scope.empty())
    canvas.text({left + room - textWidth(Font::kText, scope), baseline}, scope, Font::kText, theme.text);
}

}  // namespace opdiff
