#include "render/export/picture.h"

namespace opdiff {
namespace {

std::variant<Sheet, SummaryPage> contentOf(const Scene& scene, const ExportOptions& options) {
  if (!options.showsSummary()) return Sheet(scene, options);
  return SummaryPage(titled(*options.summary, options.title), kSummarySlide, options.drawing.theme);
}

}  // namespace

ExportedPicture::ExportedPicture(const Scene& scene, const ExportOptions& options)
    : content_(contentOf(scene, options)) {}

Point ExportedPicture::size() const {
  if (const Sheet* sheet = std::get_if<Sheet>(&content_)) return {sheet->width(), sheet->height()};
  return std::get<SummaryPage>(content_).size();
}

void ExportedPicture::draw(const Rect& area, Canvas& canvas) const {
  if (const Sheet* sheet = std::get_if<Sheet>(&content_)) return sheet->draw(area, canvas);
  canvas.setOrigin({-area.x, -area.y});
  std::get<SummaryPage>(content_).draw(canvas);
}

}  // namespace opdiff
