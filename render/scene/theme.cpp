#include "render/scene/theme.h"

namespace opdiff {
namespace {

constexpr Shade kPlain{0xffffffff, 0xffa8b1bb, 0xff7d8792};
constexpr Shade kQuiet{0xfff6f8fa, 0xffb6bec7, 0xff7d8792};
constexpr Shade kAmber{0xfffff8dc, 0xffd4a72c, 0xff9a6700};
constexpr Shade kGrey{0xffd0d5db, 0xff57606a, 0xff454d56};
constexpr Shade kGreen{0xffc8f0d0, 0xff1a7f37, 0xff1a7f37};
constexpr Shade kRed{0xffffd1cf, 0xffcf222e, 0xffcf222e};
constexpr Shade kYellow{0xfffae9a0, 0xff9a6700, 0xff9a6700};
// After Okabe and Ito's colours, which stay apart under the common colour deficiencies.
constexpr Shade kBlue{0xffc3e2f7, 0xff0072b2, 0xff0072b2};
constexpr Shade kOrange{0xffffd5a8, 0xffc25500, 0xffc25500};

constexpr Color towardsWhite(Color color, Color percent) {
  Color mixed = 0xff000000;
  for (int shift = 0; shift < 24; shift += 8) {
    const Color channel = color >> shift & 0xff;
    mixed |= (channel + (255 - channel) * percent / 100) << shift;
  }
  return mixed;
}

constexpr Shade lighter(const Shade& shade) {
  return {towardsWhite(shade.fill, 62), towardsWhite(shade.outline, 35), shade.strong};
}

Theme makeTheme(const Shade& removed, const Shade& added, const Shade& before, const Shade& after) {
  return {{kPlain, kQuiet, kAmber, removed, added, before, after, lighter(before), lighter(after)}};
}

}  // namespace

Theme themeFor(Palette palette) {
  switch (palette) {
    case Palette::kGit: return makeTheme(kRed, kGreen, kYellow, kYellow);
    case Palette::kColorblind: return makeTheme(kGrey, kGrey, kBlue, kOrange);
    case Palette::kClassic: break;
  }
  return makeTheme(kGrey, kGrey, kGreen, kRed);
}

}  // namespace opdiff
