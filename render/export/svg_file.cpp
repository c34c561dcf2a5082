#include <absl/strings/str_format.h>

#include <cmath>

#include "render/export/picture.h"
#include "render/export/svg_canvas.h"
#include "render/export/writers.h"

namespace opdiff {

absl::Status writeSvg(const Scene& scene, const ExportOptions& options, Output& out) {
  const ExportedPicture picture(scene, options);
  out.write(
      absl::StrFormat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                      "<svg xmlns=\"http://www.w3.org/2000/svg\" xml:space=\"preserve\" width=\"%.0f\" height=\"%.0f\" "
                      "viewBox=\"0 0 %.0f %.0f\">\n",
                      std::ceil(picture.size().x * options.scale), std::ceil(picture.size().y * options.scale),
                      picture.size().x, picture.size().y));
  const auto writeLine = [&](std::string_view element) {
    out.write(element);
    out.write("\n");
  };
  SvgCanvas canvas(writeLine, SvgCanvas::TextWidth::kNatural, out.stop());
  picture.draw({0, 0, picture.size().x, picture.size().y}, canvas);
  // Known only at the end, where a style sheet works just as well.
  out.write("<style>\n" + canvas.styles() + "</style>\n</svg>\n");
  return absl::OkStatus();
}

}  // namespace opdiff
