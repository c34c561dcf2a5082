#include "render/scene/theme.h"

namespace opdiff {
namespace {

struct Shades {
  Shade plain, quiet, amber, grey, green, red, yellow, blue, orange;
};

// Blue and orange are after Okabe and Ito's colours, which stay apart under the common colour deficiencies.
constexpr Shades kLight{
    .plain{0xffffffff, 0xffa8b1bb, 0xff7d8792},
    .quiet{0xfff6f8fa, 0xffb6bec7, 0xff7d8792},
    .amber{0xfffff8dc, 0xffd4a72c, 0xff9a6700},
    .grey{0xffd0d5db, 0xff57606a, 0xff454d56},
    .green{0xffc8f0d0, 0xff1a7f37, 0xff1a7f37},
    .red{0xffffd1cf, 0xffcf222e, 0xffcf222e},
    .yellow{0xfffae9a0, 0xff9a6700, 0xff9a6700},
    .blue{0xffc3e2f7, 0xff0072b2, 0xff0072b2},
    .orange{0xffffd5a8, 0xffc25500, 0xffc25500},
};
constexpr Shades kDark{
    .plain{0xff171c23, 0xff505a66, 0xff7d8792},
    .quiet{0xff1d232b, 0xff47505b, 0xff7d8792},
    .amber{0xff332a12, 0xff9e7b1e, 0xffd9a838},
    .grey{0xff424b56, 0xffa5afba, 0xffb9c2cc},
    .green{0xff174326, 0xff3fb950, 0xff4fc760},
    .red{0xff5a1f22, 0xfff0625a, 0xffff7b72},
    .yellow{0xff4d3d0c, 0xffd9a838, 0xffe3b341},
    .blue{0xff0f3a5a, 0xff56b4e9, 0xff56b4e9},
    .orange{0xff57320b, 0xfff0962e, 0xfff0962e},
};
constexpr Theme kDarkGround{.background = 0xff0f1319,
                            .panel = 0xff181d24,
                            .rule = 0xff323a45,
                            .text = 0xffe6edf3,
                            .faintText = 0xffb0bac5,
                            .accent = 0xff58a6ff,
                            .accentFill = 0xff16304f,
                            .heat = 0xffbd93ff,
                            .isDark = true,
                            .hues = {0xffa879ff, 0xfff55cbb, 0xff5c84f5, 0xff4fd0f5, 0xffb8957b, 0xffe6b8de}};

}  // namespace

Color mixed(Color from, Color to, Color percent) {
  Color result = 0xff000000;
  for (int shift = 0; shift < 24; shift += 8) {
    result |= ((from >> shift & 0xff) * (100 - percent) + (to >> shift & 0xff) * percent) / 100 << shift;
  }
  return result;
}

Color heatColor(int heat, const Theme& theme) {
  constexpr int kPalest = 8;
  return mixed(theme.background, theme.heat, kPalest + heat * (100 - kPalest) / 100);
}

Color partColor(int depth, bool isOfChange, const Theme& theme) {
  if (!isOfChange) return mixed(theme.background, theme.heat, 4 + depth * 32 / 100);
  return mixed(theme[ColorRole::kHoldsChanges].fill, theme.isDark ? 0xff7a4d0a : 0xffffb450, depth);
}

Theme themeFor(Palette palette, bool isDark) {
  Theme theme = isDark ? kDarkGround : Theme();
  theme.palette = palette;
  const Shades& all = isDark ? kDark : kLight;
  const auto fainter = [&](const Shade& shade) {
    return Shade{mixed(shade.fill, theme.background, 70), mixed(shade.outline, theme.background, 45), shade.strong};
  };
  const auto use = [&](const Shade& removed, const Shade& added, const Shade& before, const Shade& after) {
    theme.shades = {all.plain, all.quiet, all.amber, removed, added, before, after, fainter(before), fainter(after)};
  };
  switch (palette) {
    case Palette::kGit: use(all.red, all.green, all.yellow, all.yellow); break;
    case Palette::kColorblind: use(all.grey, all.grey, all.blue, all.orange); break;
    case Palette::kClassic: use(all.grey, all.grey, all.green, all.red); break;
  }
  return theme;
}

}  // namespace opdiff
