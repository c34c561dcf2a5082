#include "render/export/export.h"

#include <sys/resource.h>

#include <QtCore/QProcess>
#include <QtCore/QXmlStreamReader>
#include <QtGui/QImage>
#include <csignal>

#include "core/base/status.h"
#include "tests/render/scene_support.h"
#include "tests/support/catch.h"
#include "tests/support/files.h"

namespace opdiff::test {
namespace {

ExportOptions plain(double scale = 1) { return {{themeFor(Palette::kClassic)}, scale}; }

int countPixels(const QImage& image, const QRect& area, Color color) {
  int count = 0;
  for (int y = area.top(); y <= area.bottom(); ++y) {
    for (int x = area.left(); x <= area.right(); ++x) count += image.pixel(x, y) == color ? 1 : 0;
  }
  return count;
}

// Throws unless it is well-formed.
Lines svgTexts(const std::string& svg) {
  Lines texts;
  QXmlStreamReader reader(QByteArray::fromStdString(svg));
  while (!reader.atEnd()) {
    if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
      texts.push_back(reader.readElementText().toStdString());
  }
  if (reader.hasError()) throw std::runtime_error(reader.errorString().toStdString());
  return texts;
}

std::string exported(const Scene& scene, const std::string& name, const ExportOptions& options = plain()) {
  const ScratchFolder folder;
  const absl::Status status = exportScene(scene, options, folder.path() / name);
  return status.ok() ? contentsOf(folder.path() / name) : messageOf(status);
}

QImage imageOf(const std::string& png) { return QImage::fromData(QByteArray::fromStdString(png)); }

TEST_CASE("a PNG has changed nodes green on the left and red on the right") {
  const Scene scene = sceneOf(viewOf(sampleModules("fusion")));
  const QImage image = imageOf(exported(scene, "a.png", plain(2)));
  const Point size = exportedSize(scene, plain(2));
  REQUIRE(image.size() == QSize(size.x, size.y));
  const int top = image.height() - 2 * static_cast<int>(scene.height);
  const QRect left(0, top, image.width() / 2, image.height() - top);
  const QRect right = left.translated(left.width(), 0);
  const Theme theme = themeFor(Palette::kClassic);
  CHECK(countPixels(image, left, theme[ColorRole::kChangedBefore].fill) > 10000);
  CHECK(countPixels(image, left, theme[ColorRole::kRemoved].fill) > 10000);
  CHECK(countPixels(image, left, theme[ColorRole::kChangedAfter].fill) == 0);
  CHECK(countPixels(image, right, theme[ColorRole::kChangedAfter].fill) > 10000);
  CHECK(countPixels(image, right, theme[ColorRole::kChangedBefore].fill) == 0);
}

TEST_CASE("a wide pair is exported with one pane above the other") {
  const auto fan = [](const std::string& op) {
    std::string text = tfNode("x", "Source");
    for (int i = 0; i < 12; ++i) text += tfNode("user" + std::to_string(i), i == 3 ? op : "Step", {"x"});
    return text;
  };
  const View view = viewOf(modulesOf(fan("Abs"), fan("Neg")));
  const Scene scene = sceneOf(view, Arrangement::kAuto);
  const QImage image = imageOf(exported(scene, "a.png"));
  CHECK(image.width() == scene.width);
  const QRect lower(0, image.height() - static_cast<int>(scene.height), image.width(), static_cast<int>(scene.height));
  const QRect upper = lower.translated(0, -lower.height() - 28);
  const Theme theme = themeFor(Palette::kClassic);
  CHECK(countPixels(image, upper, theme[ColorRole::kChangedBefore].fill) > 2000);
  CHECK(countPixels(image, lower, theme[ColorRole::kChangedBefore].fill) == 0);
  CHECK(countPixels(image, lower, theme[ColorRole::kChangedAfter].fill) > 2000);
  CHECK(exportedSize(sceneOf(view, Arrangement::kSideBySide), plain()).x == 2 * scene.width);

  const View tall = viewOf(sampleModules("fusion"));
  CHECK(sceneOf(tall, Arrangement::kAuto).arrangement() == Arrangement::kSideBySide);
  CHECK(sceneOf(tall, Arrangement::kStacked).arrangement() == Arrangement::kStacked);
}

TEST_CASE("an export's title is its first line, and stays text") {
  ExportOptions options = plain();
  options.title = "Fusing <b>conv</b> & bias";
  const Lines texts = svgTexts(exported(sceneOf(viewOf(sampleModules("fusion"))), "a.svg", options));
  CHECK(texts.at(0) == options.title);
  CHECK(texts.at(1) == "Different: 2 changed, 4 removed");
}

TEST_CASE("a tall PNG has no seam where its strips meet") {
  const Scene scene = sceneOf(viewOf(modulesOf(chainOfBlocks(45)), {.coverage = Coverage::kAll}));
  ExportOptions options = plain();
  const QImage whole = imageOf(exported(scene, "a.png", options));
  const int header = whole.height() - static_cast<int>(scene.height);
  options.crop = Rect{0, 8000, scene.width, 400};
  REQUIRE(whole.height() > 8400 + header);
  const QImage part = imageOf(exported(scene, "a.png", options));
  CHECK(part.copy(0, header, part.width(), 400) == whole.copy(0, header + 8000, whole.width(), 400));
}

TEST_CASE("a picture's heading shows where a graph's long property differs, and that one is new") {
  const auto module = [](const std::string& header, const std::string& last) {
    return "HloModule m, " + header + "allow_spmd_sharding_propagation_to_output={true,true,true,true,true,true,true," +
           "true,true,true,true,true,true,true," + last + "}\nENTRY e {\n  ROOT p = f32[] parameter(0)\n}\n";
  };
  const ViewedModules viewed = modulesOf(module("", "true"), module("num_partitions=2, ", "false"));
  const Lines texts = svgTexts(exported(sceneOf(viewOf(viewed)), "a.svg"));
  CHECK(texts.at(1) ==
        "allow_spmd_sharding_propagation_to_output: …true,true,true,true,true} → …true,true,true,true,false}");
  CHECK(texts.at(2) == "num_partitions: none → 2");
}

TEST_CASE("a PNG past the limit is refused, and the old file stays") {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.write("a.png", "old");
  const absl::Status status = exportScene(sceneOf(viewOf(sampleModules("fusion"))), plain(900), path);
  CHECK(status.code() == absl::StatusCode::kOutOfRange);
  CHECK(contentsOf(path) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a disk that fills up leaves the old file whole") {
  const ScratchFolder folder;
  const std::filesystem::path path =
      folder.write(GENERATE("a.png", "a.svg", "a.pdf", "a.dot", "a.json", "a.html"), "old");
  const Scene scene = sceneOf(viewOf(sampleModules("fusion")));
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{500, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const absl::Status status = exportScene(scene, plain(), path);
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK(messageOf(status) == path.string() + ": cannot write it: File too large");
  CHECK(contentsOf(path) == "old");
}

TEST_CASE("an SVG has real text, the user's own included, and the same bytes every time") {
  const View view = viewOf(modulesOf(tfNode("</text>&\\\"]]>", "Source"), tfNode("</text>&\\\"]]>", "Other")));
  const std::string svg = exported(sceneOf(view), "a.svg");
  const Lines texts = svgTexts(svg);
  CHECK(std::ranges::count(texts, "</text>&\"]]>") == 2);
  CHECK(std::ranges::count(texts, "1 × Source → Other") == 1);
  CHECK(svg == exported(sceneOf(view), "b.svg"));
}

TEST_CASE("port numbers other than 0 are drawn unless they are switched off") {
  const Scene scene = sceneOf(viewOf(modulesOf(tfNode("a", "Source") + tfNode("b", "Step", {"a", "a:7"}))));
  ExportOptions options = plain();
  CHECK(std::ranges::count(svgTexts(exported(scene, "a.svg", options)), "7") == 1);
  CHECK(std::ranges::count(svgTexts(exported(scene, "a.svg", options)), "0") == 0);
  options.drawing.showsPorts = false;
  CHECK(std::ranges::count(svgTexts(exported(scene, "a.svg", options)), "7") == 0);
}

TEST_CASE("a crop draws only what lies in it") {
  const Scene scene =
      sceneOf(viewOf(modulesOf(chainOfBlocks(20)), {.coverage = Coverage::kAll, .coloring = Coloring::kPlain}));
  ExportOptions options = plain();
  options.crop = scene.panes.front().find(scene.view.boxOf(refOf(scene.view.viewed, "block9/add")))->rect.grownBy(20);
  const Lines texts = svgTexts(exported(scene, "a.svg", options));
  CHECK(std::ranges::count(texts, "block9/add") == 1);
  CHECK(std::ranges::count(texts, "block2/add") == 0);
  CHECK(exportedSize(scene, options).y < 150);
}

TEST_CASE("the second pane of a crop can look elsewhere than the first") {
  const Scene scene = sceneOf(viewOf(modulesOf(chainOfBlocks(20), chainOfBlocks(20, 3)), {.coverage = Coverage::kAll}));
  const auto rectOf = [&](const char* name) {
    return scene.panes.front()
        .find(scene.view.boxOf({kBefore, scene.view.viewed.pairOf(refOf(scene.view.viewed, name))[kBefore]}))
        ->rect;
  };
  ExportOptions options = plain();
  options.crop = rectOf("block9/add");
  options.cropShift = rectOf("block15/add").centre() - options.crop->centre();
  const Lines texts = svgTexts(exported(scene, "a.svg", options));
  CHECK(std::ranges::count(texts, "block9/add") == 1);
  CHECK(std::ranges::count(texts, "block15/add") == 1);
}

TEST_CASE("Graphviz reads the DOT, and a PDF is one") {
  const Scene scene =
      sceneOf(viewOf(modulesOf(tfNode("a\\\"<b>\\\\", "Source") + tfNode("b", "Step", {"a\\\"<b>\\\\"}))));
  QProcess dot;
  dot.start("dot", {"-Tsvg"});
  dot.write(QByteArray::fromStdString(exported(scene, "a.dot")));
  dot.closeWriteChannel();
  REQUIRE(dot.waitForFinished());
  CHECK(dot.readAllStandardError().isEmpty());
  CHECK(std::ranges::count(svgTexts(dot.readAllStandardOutput().toStdString()), "a\"<b>\\") == 1);
  CHECK(exported(scene, "a.pdf").starts_with("%PDF-"));
}

TEST_CASE("an unknown suffix or a missing folder is an error that names the file") {
  const Scene scene = sceneOf(viewOf(modulesOf(tfNode("a", "Source"))));
  CHECK(messageOf(exportScene(scene, plain(), "a.gif"))
            .starts_with("a.gif: cannot tell what to write; end the name in .png"));
  CHECK(messageOf(exportScene(scene, plain(), "/no/such/folder/a.svg")).starts_with("/no/such/folder/a.svg: "));
}

}  // namespace
}  // namespace opdiff::test
