// What the inspector says of the costs of a node, a fold or a part. A table without rows has nothing to say.
#pragma once

#include "core/view/costs/weigher.h"
#include "core/view/inspect/page.h"
#include "core/view/outline/outline.h"

namespace opdiff {

class CostTables {
 public:
  // It looks at all nodes once, so keep it.
  explicit CostTables(SidedCosts costs);

  // Its amounts with its callees and without, how often it runs, and what was measured.
  PageTable ofNode(const NodePair& pair) const;
  PageTable ofFold(const SidedNodes& nodes) const;
  // Of its own nodes, since their callees lie in the outline too.
  PageTable ofPart(const Outline& outline, PartId part) const;

 private:
  void addMeasurement(const NodePair& pair, PageTable& table) const;

  SidedCosts costs_;
  std::vector<std::pair<Metric, Weigher>> weighers_;
};

}  // namespace opdiff
