// How the document is being looked at. A plain value, so history is a list of them.
#pragma once

#include <optional>
#include <vector>

#include "core/view/navigate/navigation.h"

namespace opdiff {

struct EdgeRef {
  Side side = kBefore;
  EdgeId edge = kNone;

  friend bool operator==(const EdgeRef&, const EdgeRef&) = default;
};

// At most one of the first three is set.
struct Selection {
  // A node, and with it its partner.
  std::optional<NodeRef> node;
  std::optional<EdgeRef> edge;
  BoxKey fold = 0;
  // The instance of a rewrite that was chosen, of which `node` is the result.
  std::optional<PatchRef> patch;

  friend bool operator==(const Selection&, const Selection&) = default;
};

struct ViewState {
  ViewOptions view;
  Arrangement arrangement = Arrangement::kAuto;
  bool showsPorts = true;
  Selection selection;
  // Set aside as one end of a path, or one half of a pair.
  std::optional<NodeRef> marked;
  // The callers that lead to the graph on show, outermost first.
  std::vector<NodeRef> callPath;

  friend bool operator==(const ViewState&, const ViewState&) = default;
};

// The selected node with its partner. kNone on both sides if no node is selected.
inline NodePair selectedPair(const ViewState& state, const ViewedModules& viewed) {
  return state.selection.node ? viewed.pairOf(*state.selection.node) : NodePair{kNone, kNone};
}

}  // namespace opdiff
