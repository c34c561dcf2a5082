// The commands that draw. `opdiff` parses them and hands them to `opdiff-gui`, which links Qt.
#pragma once

#include <string>
#include <vector>

#include "core/diff/options.h"
#include "core/view/view_options.h"

namespace opdiff {

struct PictureFlags {
  // Before and after, one graph, or for the window none.
  std::vector<std::string> files;
  // The one module or graph to take from each file; empty for all that it holds.
  Sided<std::string> modules;
  DiffOptions diff;
  // Without its graphs and nodes, which are given by name.
  ViewOptions view;
  std::string graph;
  std::string focus;
  std::string pathTo;
  std::string select;
  Arrangement arrangement = Arrangement::kAuto;
  Palette palette = Palette::kClassic;
  // Without it, the window uses the palette of its settings.
  bool hasPalette = false;
  bool hidePorts = false;
};

// opdiff export A [B] -o OUT
struct ExportCommand {
  PictureFlags picture;
  std::string output;
  double scale = 1;
  // May be empty.
  std::string title;
  // Where the files are dumps. Both may be empty.
  std::string module;
  std::string step;
};

// opdiff [A [B]]
struct WindowCommand {
  PictureFlags picture;
};

}  // namespace opdiff
