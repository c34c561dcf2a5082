#include "render/summary/summary_page.h"

#include "render/summary/page_pen.h"
#include "tests/render/scene_support.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

// Keeps where each text lies.
class TextCanvas final : public Canvas {
 public:
  void box(const Rect&, double, const Ink&) override {}
  void route(std::span<const Point>, const Ink&) override {}
  void polygon(std::span<const Point>, Color) override {}
  void text(Point start, std::string_view text, Font font, Color) override {
    const double height = 0.75 * specOf(font).size;
    texts.emplace_back(text);
    rects.push_back(Rect{start.x, start.y - height, textWidth(font, text), height}.grownBy(-0.1));
  }
  void beginClip(const Rect&) override {}
  void endClip() override {}

  Lines texts;
  std::vector<Rect> rects;
};

bool liesWithin(const Rect& rect, Point size) {
  return rect.x >= 0 && rect.y >= 0 && rect.right() <= size.x && rect.bottom() <= size.y;
}

Lines flawsOfPage(const SummaryPage& page) {
  TextCanvas canvas;
  page.draw(canvas);
  Lines flaws;
  for (std::size_t one = 0; one < canvas.rects.size(); ++one) {
    if (!liesWithin(canvas.rects[one], page.size())) flaws.push_back(canvas.texts[one] + " sticks out");
    for (std::size_t other = 0; other < one; ++other) {
      if (canvas.rects[one].overlaps(canvas.rects[other]))
        flaws.push_back(canvas.texts[one] + " covers " + canvas.texts[other]);
    }
  }
  for (const PageLink& link : page.links()) {
    if (!liesWithin(link.rect, page.size())) flaws.push_back("the link " + link.words + " sticks out");
  }
  return flaws;
}

ModelSummary summaryOfEdit() {
  return summarize(modulesOf(contentsOf(sourcePath("resources/samples/step.relu.hlo")),
                             contentsOf(sourcePath("resources/samples/step.refactored.hlo"))));
}

TEST_CASE("summary page: nothing overlaps or sticks out, from a phone to a large screen") {
  for (const ModelSummary& summary : {summaryOfEdit(), summarize(sampleModules("fusion")),
                                      summarize(modulesOf(tangledModel(150, 1), tangledModel(150, 1, true)))}) {
    for (const Point room : {Point{360, 640}, {640, 480}, {780, 560}, {1000, 620}, {1280, 720}, {1900, 1000}}) {
      CAPTURE(summary.headline, room.x);
      const SummaryPage page(summary, room, themeFor(Palette::kClassic));
      CHECK(flawsOfPage(page).empty());
      CHECK(page.size().x == room.x);
      if (room.x >= 1000) CHECK(page.size().y == room.y);
    }
  }
}

TEST_CASE("summary page: a click on a drawn op leads to its node, and one beside it to the rewrite") {
  const ViewedModules viewed = sampleModules("fusion");
  const SummaryPage page(summarize(viewed), {1000, 620}, themeFor(Palette::kClassic, true));
  const auto fused = std::ranges::find_if(page.links(), [](const PageLink& link) {
    return link.words.starts_with("_FusedConv2D") && link.words.ends_with("changed, after");
  });
  REQUIRE(fused != page.links().end());
  REQUIRE(page.linkAt(fused->rect.centre()) == &*fused);
  CHECK(viewed.node(fused->target.node).op == "_FusedConv2D");
  CHECK(page.linkAt({fused->rect.right() + 4, fused->rect.y})->target.kind == SummaryLink::Kind::kRewrite);
  CHECK(page.linkAt({1, 1}) == nullptr);
}

TEST_CASE("summary page: under a sentence about memory, its curve comes before a second finding") {
  ModelSummary summary = summaryOfEdit();
  summary.link = {.kind = SummaryLink::Kind::kFinding, .metric = Metric::kMemory};
  summary.sections = {{.title = "Findings", .rows = {{.title = "first"}, {.title = "second"}}}};
  summary.memory.emplace().curves[kBefore] = {.bytes = {1, 2, 1}, .caption = "peak: 2 B"};
  const auto countOn = [&](double height, const std::string& text) {
    TextCanvas canvas;
    SummaryPage(summary, {1030, height}, themeFor(Palette::kClassic)).draw(canvas);
    return std::ranges::count(canvas.texts, text);
  };
  int height = 300;
  while (height < 720 && countOn(height, "Memory over the step") == 0) height += 8;
  CHECK(countOn(height, "Memory over the step") == 1);
  CHECK(countOn(height, "second") == 0);
  CHECK(countOn(720, "second") == 1);
}

TEST_CASE("summary page: text is cut where a phrase ends") {
  const auto fitted = [](const std::string& text, const std::string& room) {
    return fitPhrases(Font::kText, text, textWidth(Font::kText, room));
  };
  CHECK(fitted("212 nodes · 7 dots", "212 nodes · 7 dots") == "212 nodes · 7 dots");
  CHECK(fitted("212 nodes · 7 dots", "212 nodes · 7 do") == "212 nodes");
  CHECK(fitted("7 dots, 2 (loop: add, tanh)", "7 dots, 2 (loop: add, tan") == "7 dots, …");
  CHECK(fitted("lands in attention", "lands in attent") == "lands in …");
}

}  // namespace
}  // namespace opdiff::test
