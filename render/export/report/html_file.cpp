// A report is the page of resources/report with blocks of data in it, each of which is parsed only when it is needed.
#include <absl/strings/str_replace.h>

#include <QtCore/QByteArray>
#include <QtCore/QCryptographicHash>

#include "core/base/status.h"
#include "render/export/report/details_data.h"
#include "render/export/report/index_data.h"
#include "render/export/report/page.h"
#include "render/export/report/report_map.h"
#include "render/export/report/summary_data.h"
#include "render/export/writers.h"
#include "render/scene/scene_builder.h"

namespace opdiff {
namespace {

// Past this, blocks are compressed. A small report stays plain, so that grep finds names in it.
constexpr std::size_t kMostPlainBytes = 1 << 18;
constexpr int kCompressionLevel = 6;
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
    if (plainBytes_ + json.size() > kMostPlainBytes) return writePacked(id, json);
    plainBytes_ += json.size();
    // With no "<" there is neither an end tag nor a comment.
    writeScript(id, "json", absl::StrReplaceAll(json, {{"<", "\\u003c"}}));
  }

  void writePacked(const std::string& id, const report::Json& json) {
    const QByteArray bytes = qCompress(QByteArray::fromRawData(json.data(), std::ssize(json)), kCompressionLevel);
    writeScript(id, "zlib", bytes.mid(kLengthBytes).toBase64().toStdString());
  }

  // The file's very last tag, by which the page knows that nothing is missing.
  void finish() { out_.write("<br id=\"end\" hidden data-bytes=\"" + std::to_string(bytes_) + "\">"); }

 private:
  void writeScript(const std::string& id, const char* type, const std::string& text) {
    out_.write("<script id=\"" + id + "\" type=\"application/" + type + "\">");
    out_.write(text);
    out_.write("</script>\n");
    bytes_ += text.size();
  }

  Output& out_;
  std::size_t plainBytes_ = 0;
  std::size_t bytes_ = 0;
};

class ReportWriter {
 public:
  // `first` is the scene that was made with `options`. All but `graphs` must outlive it.
  ReportWriter(const Scene& first, const report::ReportNodes& nodes, report::ReportGraphs graphs,
               const ExportOptions& options, Output& out)
      : first_(first),
        nodes_(nodes),
        graphs_(std::move(graphs)),
        options_(options),
        out_(out),
        blocks_(out),
        details_(nodes, graphs_),
        canvas_(options.drawing.theme.palette, out.stop()),
        pictures_(nodes, details_, canvas_, options),
        cards_(nodes, pictures_, first, [this](const report::Json& block, std::int64_t number) {
          blocks_.write("cards-" + std::to_string(number), block);
        }) {}

  absl::Status write() {
    const absl::Status drawn = writePictures();
    // An output that has failed says why when it is committed.
    if (!out_.isGood()) return absl::OkStatus();
    OPDIFF_RETURN_IF_ERROR(drawn);
    blocks_.write("index",
                  report::indexOf({nodes_, graphs_, details_, cards_, pictures_, canvas_, parts_}, first_, options_));
    for (std::int64_t block = 0; block < details_.blockCount() && out_.isGood(); ++block)
      blocks_.write("details-" + std::to_string(block), details_.block(block));
    blocks_.finish();
    return absl::OkStatus();
  }

 private:
  absl::Status writePictures() {
    const auto writePicture = [&](const Scene& picture, int number) {
      blocks_.write("picture-" + std::to_string(number), pictures_.pictureOf(picture));
      return out_.isGood();
    };
    if (nodes_.isExcerpt()) {
      writePicture(first_, 0);
      return absl::OkStatus();
    }
    OPDIFF_RETURN_IF_ERROR(graphs_.draw(first_, options_, out_.stop(), writePicture));
    graphs_.addCards(nodes_.viewed(), options_.view, out_.stop(),
                     [&](View graph) { return cards_.add(std::move(graph)); });
    cards_.finish();
    return nodes_.viewed().outline ? writeOverview() : absl::OkStatus();
  }

  // Packed, since they repeat what the plain blocks say.
  absl::Status writeOverview() {
    ModelSummary summary = titled(options_.summary ? *options_.summary : summarize(nodes_.viewed()), options_.title);
    blocks_.writePacked("summary-pages", report::summaryPagesOf(std::move(summary), nodes_, canvas_));
    report::ReportMap map(nodes_);
    const auto writeMap = [&](const Scene& picture, int number) {
      blocks_.writePacked("map-" + std::to_string(number), pictures_.mapOf(picture));
      return out_.isGood();
    };
    OPDIFF_RETURN_IF_ERROR(map.draw(options_.view, first_.askedArrangement, out_.stop(), writeMap));
    parts_ = map.parts();
    return absl::OkStatus();
  }

  const Scene& first_;
  const report::ReportNodes& nodes_;
  report::ReportGraphs graphs_;
  const ExportOptions& options_;
  Output& out_;
  BlockWriter blocks_;
  report::DetailsWriter details_;
  report::SchemeCanvas canvas_;
  report::PictureWriter pictures_;
  report::CardWriter cards_;
  report::Json parts_;
};

absl::Status writeWhole(const Scene& scene, const ExportOptions& options, Output& out) {
  ViewedModules viewed = scene.view.viewed;
  // Two files that were not compared make no one model.
  if (viewed.isPair() && !viewed.diff) {
    viewed.outline = nullptr;
  } else if (!viewed.outline) {
    viewed.outline = std::make_shared<const Outline>(viewed);
  }
  const report::ReportNodes nodes(viewed);
  return ReportWriter(scene, nodes, report::ReportGraphs(viewed), options, out).write();
}

absl::Status writeExcerpt(const Scene& focus, const ExportOptions& options, Output& out) {
  OPDIFF_ASSIGN_OR_RETURN(const Scene scene,
                          buildScene(report::asExcerpt(focus.view), focus.askedArrangement, out.stop()));
  const report::ReportNodes nodes(scene.view);
  return ReportWriter(scene, nodes, report::ReportGraphs(scene.view), options, out).write();
}

}  // namespace

absl::Status writeHtml(const Scene& scene, const ExportOptions& options, Output& out) {
  out.write(filledIn(kReportPage.html));
  return (options.view.focus ? writeExcerpt : writeWhole)(scene, options, out);
}

}  // namespace opdiff
