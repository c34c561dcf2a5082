// The details of a report's nodes, in blocks that the page reads as it needs them.
#pragma once

#include <span>
#include <vector>

#include "core/diff/pair_details.h"
#include "core/view/inspect/node_facts.h"
#include "render/export/report/atlas.h"
#include "render/export/report/holdings.h"

namespace opdiff::report {

inline constexpr std::int64_t kNodesPerBlock = 2000;

// The rows of a table of properties that exist on these sides, with their differences marked.
Json tableOf(std::span<const DetailRow> rows, SideMask sides);

class DetailsWriter {
 public:
  // Both must outlive it.
  DetailsWriter(const Holdings& holdings, const Atlas& atlas);

  std::int64_t blockCount() const { return (std::ssize(holdings_.nodes()) + kNodesPerBlock - 1) / kNodesPerBlock; }
  Json block(std::int64_t index) const;

 private:
  Json detailsOf(NodeRef ref) const;
  void dropRowsOnOtherNodes(NodeRef ref, NodeRows& rows) const;
  Json propertiesOf(NodeRef ref) const;
  Json farEndOf(Side side, const Edge& edge, NodeId node) const;

  const Holdings& holdings_;
  const ViewedModules& viewed_;
  const Atlas& atlas_;
};

}  // namespace opdiff::report
