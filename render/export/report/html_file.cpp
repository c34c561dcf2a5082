// A report is the page of resources/report with blocks of data in it, each of which is parsed only when it is needed.
#include <absl/strings/str_replace.h>

#include <QtCore/QByteArray>
#include <QtCore/QCryptographicHash>

#include "core/base/status.h"
#include "render/export/report/details_data.h"
#include "render/export/report/index_data.h"
#include "render/export/report/page.h"
#include "render/export/writers.h"
#include "render/scene/scene_builder.h"

namespace opdiff {
namespace {

// Past this, blocks are compressed. A small report stays plain, so that grep finds names in it.
constexpr std::size_t kMostPlainBytes = 1 << 18;
constexpr int kCompressionLevel = 4;
// qCompress puts the length before the zlib stream.
constexpr qsizetype kLengthBytes = 4;

std::string hashSourceOf(std::string_view text) {
  const QByteArray hash = QCryptographicHash::hash(QByteArrayView(text), QCryptographicHash::Sha256);
  return "'sha256-" + hash.toBase64().toStdString() + "'";
}

// Only the page's own script and style may run, and nothing may be fetched.
std::string filledIn(std::string_view html) {
  const std::string policy = "default-src 'none'; base-uri 'none'; form-action 'none'; script-src " +
                             hashSourceOf(kReportPage.script) + "; style-src " + hashSourceOf(kReportPage.style);
  return absl::StrReplaceAll(
      toAbsl(html),
      {{"{{policy}}", policy}, {"{{style}}", toAbsl(kReportPage.style)}, {"{{script}}", toAbsl(kReportPage.script)}});
}

class BlockWriter {
 public:
  explicit BlockWriter(Output& out) : out_(out) {}

  void write(const std::string& id, const report::Json& json) {
    const bool isPlain = plainBytes_ + json.size() <= kMostPlainBytes;
    out_.write("<script id=\"" + id + "\" type=\"application/" + (isPlain ? "json" : "zlib") + "\">");
    const std::string text = isPlain ? escaped(json) : packed(json);
    plainBytes_ += isPlain ? json.size() : 0;
    bytes_ += text.size();
    out_.write(text);
    out_.write("</script>\n");
  }

  // The file's very last tag, by which the page knows that nothing is missing.
  void finish() { out_.write("<br id=\"end\" hidden data-bytes=\"" + std::to_string(bytes_) + "\">"); }

 private:
  // With no "<" there is neither an end tag nor a comment.
  static std::string escaped(const report::Json& json) { return absl::StrReplaceAll(json, {{"<", "\\u003c"}}); }

  static std::string packed(const report::Json& json) {
    const QByteArray bytes = qCompress(QByteArray::fromRawData(json.data(), std::ssize(json)), kCompressionLevel);
    return bytes.mid(kLengthBytes).toBase64().toStdString();
  }

  Output& out_;
  std::size_t plainBytes_ = 0;
  std::size_t bytes_ = 0;
};

void writeCards(const report::ReportNodes& nodes, const report::ReportGraphs& graphs, const ViewOptions& options,
                report::CardWriter& cards, Output& out) {
  for (const report::ReportGraph& graph : graphs.all()) {
    if (graph.isDrawnInFull || !out.isGood()) continue;
    ViewOptions view = options.movedTo(graph.entry.graphs);
    view.coverage = Coverage::kAll;
    view.hiddenOps.clear();
    cards.add(buildView(nodes.viewed(), view));
  }
  cards.finish();
}

absl::Status writeData(const Scene& first, const report::ReportNodes& nodes, report::ReportGraphs graphs,
                       const ExportOptions& options, Output& out) {
  BlockWriter blocks(out);
  const report::DetailsWriter details(nodes, graphs);
  report::SchemeCanvas canvas(options.drawing.theme.palette, out.stop());
  report::PictureWriter pictures(nodes, details, canvas, options);
  report::CardWriter cards(nodes, pictures, first, [&](const report::Json& block, std::int64_t number) {
    blocks.write("cards-" + std::to_string(number), block);
  });
  const auto writePicture = [&](const Scene& picture, int number) {
    blocks.write("picture-" + std::to_string(number), pictures.pictureOf(picture));
    return out.isGood();
  };
  if (nodes.isExcerpt()) writePicture(first, 0);
  const absl::Status drawn =
      nodes.isExcerpt() ? absl::OkStatus() : graphs.draw(first, options, out.stop(), writePicture);
  // An output that has failed says why when it is committed.
  if (!out.isGood()) return absl::OkStatus();
  OPDIFF_RETURN_IF_ERROR(drawn);
  if (!nodes.isExcerpt()) writeCards(nodes, graphs, options.view, cards, out);
  blocks.write("index", report::indexOf({nodes, graphs, details, cards, pictures, canvas}, first, options));
  for (std::int64_t block = 0; block < details.blockCount() && out.isGood(); ++block)
    blocks.write("details-" + std::to_string(block), details.block(block));
  blocks.finish();
  return absl::OkStatus();
}

absl::Status writeWhole(const Scene& scene, const ExportOptions& options, Output& out) {
  const ViewedModules& viewed = scene.view.viewed;
  return writeData(scene, report::ReportNodes(viewed), report::ReportGraphs(viewed), options, out);
}

absl::Status writeExcerpt(const Scene& focus, const ExportOptions& options, Output& out) {
  OPDIFF_ASSIGN_OR_RETURN(const Scene scene,
                          buildScene(report::withBlankFolds(focus.view), focus.askedArrangement, out.stop()));
  return writeData(scene, report::ReportNodes(scene.view), report::ReportGraphs(scene.view), options, out);
}

}  // namespace

absl::Status writeHtml(const Scene& scene, const ExportOptions& options, Output& out) {
  out.write(filledIn(kReportPage.html));
  return (options.view.focus ? writeExcerpt : writeWhole)(scene, options, out);
}

}  // namespace opdiff
