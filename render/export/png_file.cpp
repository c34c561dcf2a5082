#include <absl/strings/str_format.h>
#include <png.h>

#include <QtGui/QImage>
#include <QtGui/QPainter>
#include <cmath>
#include <csetjmp>

#include "core/base/text.h"
#include "render/export/picture.h"
#include "render/export/writers.h"
#include "render/scene/far_titles.h"
#include "render/scene/painter_canvas.h"

namespace opdiff {
namespace {

constexpr double kLongestSide = 1e6;
constexpr double kMostPixels = 4e9;
constexpr int kPixelsPerStrip = 1 << 22;
// QPainter does not draw reliably beyond 32,767 pixels.
constexpr int kLongestTileSide = 8192;

// libpng reports errors by longjmp, so each call into it stands alone in a frame with nothing to destroy.
class PngStream {
 public:
  explicit PngStream(Output& out)
      : png_(png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr)),
        info_(png_create_info_struct(png_)) {
    const auto write = [](png_structp png, png_bytep bytes, std::size_t size) {
      static_cast<Output*>(png_get_io_ptr(png))->write({reinterpret_cast<const char*>(bytes), size});
    };
    png_set_write_fn(png_, &out, write, [](png_structp) {});
  }
  ~PngStream() { png_destroy_write_struct(&png_, &info_); }
  PngStream(const PngStream&) = delete;
  PngStream& operator=(const PngStream&) = delete;

  bool begin(int width, int height) {
    if (info_ == nullptr) return false;
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_set_IHDR(png_, info_, width, height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    // Most of a row is as the one above it. From level 4 on, zlib indexes every byte of such a run, in twice the time.
    png_set_filter(png_, 0, PNG_FILTER_UP);
    png_set_compression_level(png_, 3);
    png_write_info(png_, info_);
    // QImage's RGB32 is a word 0xffRRGGBB.
    if (QSysInfo::ByteOrder == QSysInfo::LittleEndian) png_set_bgr(png_);
    png_set_filler(png_, 0, QSysInfo::ByteOrder == QSysInfo::LittleEndian ? PNG_FILLER_AFTER : PNG_FILLER_BEFORE);
    return true;
  }

  bool addRow(const uchar* pixels) {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_write_row(png_, pixels);
    return true;
  }

  bool end() {
    if (setjmp(png_jmpbuf(png_)) != 0) return false;
    png_write_end(png_, nullptr);
    return true;
  }

 private:
  png_structp png_;
  png_infop info_;
};

// Of a Sheet or an ExportedPicture.
void paintStrip(const auto& picture, int top, double scale, QImage& strip) {
  for (int left = 0; left < strip.width(); left += kLongestTileSide) {
    QImage tile(strip.bits() + left * sizeof(QRgb), std::min(kLongestTileSide, strip.width() - left), strip.height(),
                strip.bytesPerLine(), strip.format());
    QPainter painter(&tile);
    painter.scale(scale, scale);
    PainterCanvas canvas(painter);
    picture.draw({left / scale, top / scale, tile.width() / scale, tile.height() / scale}, canvas);
  }
}

}  // namespace

Point exportedSize(const Scene& scene, const ExportOptions& options) {
  const ExportedPicture picture(scene, options);
  return {std::ceil(picture.size().x * options.scale), std::ceil(picture.size().y * options.scale)};
}

QImage exportImage(const Scene& scene, const ExportOptions& options, double zoom) {
  if (options.showsSummary()) {
    const Point size = exportedSize(scene, options);
    QImage image(static_cast<int>(size.x), static_cast<int>(size.y), QImage::Format_RGB32);
    image.fill(options.drawing.theme.background);
    paintStrip(ExportedPicture(scene, options), 0, options.scale, image);
    return image;
  }
  const Rect part = shownPart(scene, options);
  // A sheet whose panes are empty, and of the size that the zoomed ones take.
  const Sheet frame(scene, options, Point{std::ceil(part.width * zoom), std::ceil(part.height * zoom)});
  QImage image(static_cast<int>(std::ceil(frame.width() * options.scale)),
               static_cast<int>(std::ceil(frame.height() * options.scale)), QImage::Format_RGB32);
  paintStrip(frame, 0, options.scale, image);
  QPainter painter(&image);
  DrawOptions drawing = options.drawing;
  drawing.zoom = zoom * options.scale;
  for (std::size_t pane = 0; pane < scene.panes.size(); ++pane) {
    const Rect place = frame.placeOf(pane);
    painter.setTransform(
        QTransform::fromScale(options.scale, options.scale).translate(place.x, place.y).scale(zoom, zoom));
    PainterCanvas canvas(painter);
    const Rect own = pane == 0 ? part : part.movedBy(options.cropShift);
    canvas.setOrigin({-own.x, -own.y});
    canvas.beginClip(own);
    drawPane(scene, scene.panes[pane], own, drawing, canvas);
    painter.resetTransform();
    canvas.setOrigin({place.x * options.scale, place.y * options.scale});
    drawFarTitles(farTitlesOf(scene, scene.panes[pane], own, *drawing.zoom, drawing.ringed), drawing.theme, canvas);
  }
  return image;
}

absl::Status checkPngSize(Point size, double scale) {
  const auto [width, height] = size;
  const double excess = std::max(std::max(width, height) / kLongestSide, std::sqrt(width * height / kMostPixels));
  if (excess <= 1) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrFormat("the picture would be %s by %s pixels, past the limit of 1,000,000 a side and 4 gigapixels; "
                      "export SVG, show less with --view changes or --focus, or use --scale %.2g",
                      withCommas(std::llround(width)), withCommas(std::llround(height)), 0.9 * scale / excess));
}

absl::Status writePng(const Scene& scene, const ExportOptions& options, Output& out) {
  const ExportedPicture picture(scene, options);
  const Point size{std::ceil(picture.size().x * options.scale), std::ceil(picture.size().y * options.scale)};
  if (absl::Status fits = checkPngSize(size, options.scale); !fits.ok()) return fits;
  const auto width = static_cast<int>(size.x);
  const auto height = static_cast<int>(size.y);

  QImage strip(width, std::min({height, kPixelsPerStrip / width, kLongestTileSide}), QImage::Format_RGB32);
  PngStream png(out);
  bool isGood = !strip.isNull() && png.begin(width, height);
  for (int top = 0; top < height && isGood; top += strip.height()) {
    if (!out.isGood()) return absl::OkStatus();
    if (options.onProgress) options.onProgress(1.0 * top / height);
    strip.fill(options.drawing.theme.background);
    paintStrip(picture, top, options.scale, strip);
    for (int row = 0; row < std::min(strip.height(), height - top) && isGood; ++row)
      isGood = png.addRow(strip.constScanLine(row));
  }
  return isGood && png.end() ? absl::OkStatus() : absl::ResourceExhaustedError("not enough memory to encode it");
}

}  // namespace opdiff
