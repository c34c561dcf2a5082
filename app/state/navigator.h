// Takes the user to a node, a graph or a pass, and notes in the history where they came from.
#pragma once

#include "app/state/dump/pass_selector.h"
#include "app/state/history.h"
#include "app/state/view/box_controls.h"
#include "core/view/outline/outline.h"

namespace opdiff {

class Navigator {
 public:
  Navigator(Viewer& viewer, BoxControls& boxes, const OpenDump& dump, PassSelector& passes, History& history)
      : viewer_(viewer), boxes_(boxes), dump_(dump), passes_(passes), history_(history) {}

  // Goes to the state that `edit` makes of the present one.
  void navigate(const ViewEdit& edit);
  // Selects a node and brings it into view, changing graph and opening folds as needed.
  void goTo(NodeRef node);
  void goTo(BoxId box, Side side);
  // Chooses an instance of a rewrite: selects its result, and opens, rings and frames all its nodes.
  void goTo(PatchRef patch);
  // Keeps the chosen instance's result selected, and lets go of the rest.
  void leaveRewrite();
  // Shows the map with the parts around this one open, and selects it.
  void showPart(PartId part);
  // Shows a row of one of the dump's lists, with a node selected.
  void goTo(std::size_t list, const NodeInRow& target);
  // Shows a row of the dump's list that is open.
  void goToRow(std::size_t row);
  // Shows the row at which the open list's two runs part, if they do.
  void goToDivergence();
  // Shows these graphs, with nothing selected.
  void showGraphs(const Sided<GraphId>& graphs);
  // To the next (+1) or previous (-1) change, going round at the ends. While an instance is chosen, to the next
  // instance.
  void stepChange(int step);
  // Shows the graph that a box calls; with several, the one with the most changes or else the largest.
  void enterCallee(BoxId box, Side side);
  // Shows the caller at this index of the call path.
  void returnTo(std::size_t caller);
  // Notes where the user is, for whoever is about to take them elsewhere.
  void remember();
  // Back or Forward.
  void retrace(History::Direction direction);

 private:
  ViewLocation viewLocation() const;
  PassLocation passLocation() const;
  bool drawsAll(std::span<const NodePair> nodes) const;
  // They do what goTo does, but leave the history alone.
  void show(NodeRef node);
  void show(PatchRef patch);

  Viewer& viewer_;
  BoxControls& boxes_;
  const OpenDump& dump_;
  PassSelector& passes_;
  History& history_;
};

}  // namespace opdiff
