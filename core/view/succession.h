// Follows nodes from one subject to the next, such as a reloaded file, another pass or another way of comparing, so
// that the user keeps their place.
#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "core/view/view.h"

namespace opdiff {

class Succession {
 public:
  // Nothing carries over.
  Succession() = default;
  // Matches the modules that the two do not share, which takes as long as a diff. Keeps neither subject alive.
  Succession(const Subject& from, const Subject& to, const std::stop_token& stop = {});

  // The node itself, or else what it or its partner became or was merged into. Nothing if all that is gone.
  std::optional<NodeRef> nextOf(const std::optional<NodeRef>& node) const;
  // kNone on both sides if neither graph lives on.
  Sided<GraphId> nextOf(const Sided<GraphId>& graphs) const;

 private:
  Sided<std::vector<NodeRef>> nodes_;
  Sided<std::vector<Sided<GraphId>>> graphs_;
};

// Restates what is open in `view` by its nodes, since keys do not outlive a comparison.
void describeOpenBoxes(const View& view, ViewOptions& options);

// The same options for the next subject. What names a node that is gone is dropped, and so are keys.
ViewOptions carriedOver(const ViewOptions& options, const Succession& succession, const Subject& next);

}  // namespace opdiff
