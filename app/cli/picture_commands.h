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
  DiffOptions diff;
  std::string graph;
  Coverage coverage = Coverage::kAuto;
  std::string focus;
  int radius = ViewOptions().radius;
  Arrangement arrangement = Arrangement::kSideBySide;
  Palette palette = Palette::kClassic;
  bool hideControlEdges = false;
  bool hidePorts = false;
};

// opdiff export A [B] -o OUT
struct ExportCommand {
  PictureFlags picture;
  std::string output;
  double scale = 1;
};

// opdiff [A [B]]
struct WindowCommand {
  PictureFlags picture;
};

}  // namespace opdiff
