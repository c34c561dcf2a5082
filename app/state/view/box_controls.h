// What the mouse and the keys do to the boxes on show. None of it leaves the graph, or enters the history.
#pragma once

#include "app/state/view/viewer.h"

namespace opdiff {

class BoxControls {
 public:
  explicit BoxControls(Viewer& viewer) : viewer_(viewer) {}

  // With kNone, selects nothing.
  void select(BoxId box, Side side);
  // Moves the selection along an edge, or sideways.
  void stepSelection(Arrow direction);
  // For when the boxes of the last step mean nothing any more.
  void forgetStep() { cameFrom_ = kNone; }
  // Opens a fold, or opens or closes a caller. It stays at its place on the screen.
  void toggle(BoxId box);
  // Closes the fold or caller that a box came out of.
  void closeAround(BoxId box);

 private:
  Viewer& viewer_;
  // Where the last step along an edge started.
  BoxId cameFrom_ = kNone;
};

}  // namespace opdiff
