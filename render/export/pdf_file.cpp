#include <QtCore/QBuffer>
#include <QtGui/QPainter>
#include <QtGui/QPdfWriter>
#include <cmath>

#include "render/export/picture.h"
#include "render/export/writers.h"
#include "render/scene/painter_canvas.h"

namespace opdiff {
namespace {

// The longest side of a page that PDF readers must accept.
constexpr double kLongestPageSide = 14400;
constexpr int kPointsPerInch = 72;

}  // namespace

absl::Status writePdf(const Scene& scene, const ExportOptions& options, Output& out) {
  const ExportedPicture picture(scene, options);
  const auto pagesFor = [&](double size) {
    return static_cast<int>(std::ceil(size * options.scale / kLongestPageSide));
  };
  const int columns = pagesFor(picture.size().x);
  const int rows = pagesFor(picture.size().y);
  const QSizeF page(std::ceil(picture.size().x / columns), std::ceil(picture.size().y / rows));

  // QPdfWriter takes no notice of a write that fails.
  QBuffer bytes;
  bytes.open(QIODevice::WriteOnly);
  QPdfWriter writer(&bytes);
  writer.setCreator("opdiff");
  writer.setResolution(kPointsPerInch);
  writer.setPageSize(QPageSize((page * options.scale).expandedTo({1, 1}), QPageSize::Point, {}, QPageSize::ExactMatch));
  writer.setPageMargins({});
  QPainter painter(&writer);
  if (!painter.isActive()) return absl::InternalError("Qt cannot write a PDF of this size; try another --scale");
  painter.scale(options.scale, options.scale);
  for (int index = 0; index < rows * columns && out.isGood(); ++index) {
    if (options.onProgress) options.onProgress(1.0 * index / (rows * columns));
    if (index > 0) writer.newPage();
    const int row = index / columns;
    PainterCanvas canvas(painter);
    picture.draw({page.width() * (index % columns), page.height() * row, page.width(), page.height()}, canvas);
  }
  painter.end();
  out.write({bytes.data().constData(), static_cast<std::size_t>(bytes.size())});
  return absl::OkStatus();
}

}  // namespace opdiff
