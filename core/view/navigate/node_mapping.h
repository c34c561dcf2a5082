// Follows nodes into the modules that are viewed next, such as a reloaded file, another pass or another way of
// comparing, so that the user keeps their place.
#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "core/view/view.h"

namespace opdiff {

class NodeMapping {
 public:
  // Nothing carries over.
  NodeMapping() = default;
  // Matches the modules that the two do not share, which takes as long as a diff. Keeps none of them alive.
  NodeMapping(const ViewedModules& from, const ViewedModules& to, const std::stop_token& stop = {});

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

// The same options for the next modules. What names a node that is gone is dropped, and so are keys.
ViewOptions carriedOver(const ViewOptions& options, const NodeMapping& mapping, const ViewedModules& next);

}  // namespace opdiff
