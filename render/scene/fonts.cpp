#include "render/scene/fonts.h"

#include <QtCore/QStringList>
#include <QtGui/QFont>
#include <QtGui/QFontMetricsF>
#include <array>
#include <unordered_map>

#include "core/base/name_cutter.h"
#include "core/base/utf8.h"

namespace opdiff {
namespace {

constexpr std::array<FontSpec, kFontCount> kSpecs{{
    {15, true},
    {13, true},
    {13},
    {11},
    {10, false, true},
    {10, true},
    {20, true},
    {16},
    {11, true},
}};
constexpr std::array kMonospaceFamilies{"DejaVu Sans Mono", "Menlo", "Consolas", "monospace"};
// Of conda-forge's fonts, only Ubuntu has a bold.
constexpr std::array kSansFamilies{"Inter", "Helvetica", "Arial", "Ubuntu", "sans-serif"};
constexpr std::string_view kEllipsis = "…";

std::size_t lengthOfCharacter(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && continuesCharacter(text[length])) ++length;
  return length;
}

// Shaping each label would take seconds at 100,000 nodes. Without kerning, a width is the sum of its characters'.
class Advances {
 public:
  double of(Font font, std::string_view character) {
    const auto lead = static_cast<unsigned char>(character.front());
    double& advance = lead < ascii_.size() ? ascii_[lead] : others_[std::string(character)];
    if (advance == 0) {
      advance = QFontMetricsF(qtFont(font))
                    .horizontalAdvance(QString::fromUtf8(character.data(), static_cast<qsizetype>(character.size())));
    }
    return advance;
  }
  // 0 if it is no ASCII, or has not been measured yet.
  double ofKnown(char character) const {
    const auto code = static_cast<unsigned char>(character);
    return code < ascii_.size() ? ascii_[code] : 0;
  }

 private:
  std::array<double, 128> ascii_{};
  std::unordered_map<std::string, double> others_;
};

Advances& advancesOf(Font font) {
  thread_local std::array<Advances, kFontCount> advances;
  return advances[static_cast<int>(font)];
}

}  // namespace

FontSpec specOf(Font font) { return kSpecs[static_cast<int>(font)]; }

std::span<const char* const> familiesOf(Font font) {
  return specOf(font).isMonospace ? std::span<const char* const>(kMonospaceFamilies) : kSansFamilies;
}

QFont qtFont(Font font) {
  const FontSpec spec = specOf(font);
  const std::span families = familiesOf(font);
  QFont result(QStringList(families.begin(), families.end()));
  // Shaping would also turn the x of a name like 1x8 into a multiplication sign.
  result.setStyleHint(spec.isMonospace ? QFont::Monospace : QFont::SansSerif,
                      static_cast<QFont::StyleStrategy>(QFont::NoSubpixelAntialias | QFont::PreferNoShaping));
  result.setPixelSize(spec.size);
  result.setWeight(spec.isBold ? QFont::DemiBold : QFont::Normal);
  result.setHintingPreference(QFont::PreferNoHinting);
  result.setKerning(false);
  return result;
}

double textWidth(Font font, std::string_view text) {
  Advances& advances = advancesOf(font);
  double width = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (const double known = advances.ofKnown(text[at]); known > 0) {
      width += known;
      ++at;
    } else {
      const std::size_t length = static_cast<unsigned char>(text[at]) < 0x80 ? 1 : lengthOfCharacter(text.substr(at));
      width += advances.of(font, text.substr(at, length));
      at += length;
    }
  }
  return width;
}

std::string fitText(Font font, std::string text, double width, Cut cut) {
  const double whole = textWidth(font, text);
  if (whole <= width) return text;
  const double room = width - textWidth(font, kEllipsis);
  std::size_t at = 0;
  for (double passed = 0; at < text.size();) {
    const std::string_view rest = std::string_view(text).substr(at);
    const std::string_view character = rest.substr(0, lengthOfCharacter(rest));
    const double advance = textWidth(font, character);
    if (cut == Cut::kEnd ? passed + advance > room : whole - passed <= room) break;
    passed += advance;
    at += character.size();
  }
  return cut == Cut::kEnd ? text.replace(at, text.size(), kEllipsis) : text.replace(0, at, kEllipsis);
}

std::string fitName(Font font, std::string_view name, double width, const NameCutter& cutter) {
  return cutter.cut(name, width, [font](std::string_view text) { return textWidth(font, text); });
}

}  // namespace opdiff
