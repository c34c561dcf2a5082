// Finds the boxes of many nodes in one view.
#pragma once

#include <span>
#include <vector>

#include "core/view/view.h"

namespace opdiff {

class DrawnNodes {
 public:
  // In time linear in the sizes of the view and its modules. `view` must outlive it.
  explicit DrawnNodes(const View& view);

  // The boxes that draw these nodes, or the folds that hide them, each once. Of a node that is drawn several times, as
  // a chip or in a callee, those that belong to another of the boxes, or else the first.
  std::vector<BoxId> boxesOf(std::span<const NodePair> nodes) const;
  // Whether each has a box of its own, or lies in a chip's chain.
  bool drawsAll(std::span<const NodePair> nodes) const;

 private:
  // kNone if the node is in no graph of the view.
  BoxId firstBoxOf(NodeRef node) const;

  const View& view_;
  // By node: its first box or else its fold. By box: the next that draws the same node.
  Sided<std::vector<BoxId>> first_;
  Sided<std::vector<BoxId>> next_;
};

}  // namespace opdiff
