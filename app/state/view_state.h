// How the document is being looked at. A plain value, so history is a list of them.
#pragma once

#include <optional>

#include "core/view/view_options.h"

namespace opdiff {

struct ViewState {
  ViewOptions view;
  Arrangement arrangement = Arrangement::kSideBySide;
  Palette palette = Palette::kClassic;
  bool showsPorts = true;
  // A node, and with it its partner; or else a fold; or neither.
  std::optional<NodeRef> selectedNode;
  BoxKey selectedFold = 0;

  friend bool operator==(const ViewState&, const ViewState&) = default;
};

}  // namespace opdiff
