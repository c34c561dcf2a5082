// The details of every node, in blocks that the page reads as it needs them.
#pragma once

#include <span>
#include <vector>

#include "core/diff/pair_details.h"
#include "render/export/report/atlas.h"
#include "render/export/report/data.h"

namespace opdiff::report {

inline constexpr std::int64_t kNodesPerBlock = 2000;

// The rows of a table of properties that exist on these sides, with their differences marked.
Json tableOf(std::span<const DetailRow> rows, SideMask sides);

class DetailsWriter {
 public:
  // Both must outlive it.
  DetailsWriter(const Subject& subject, const Atlas& atlas);

  std::int64_t blockCount() const { return (numbers_.count() + kNodesPerBlock - 1) / kNodesPerBlock; }
  Json block(std::int64_t index) const;

 private:
  Json detailsOf(NodeRef ref) const;
  Json propertiesOf(NodeRef ref) const;
  Json farEndOf(Side side, const Edge& edge, NodeId node) const;

  const Subject& subject_;
  const Atlas& atlas_;
  NodeNumbers numbers_;
  Sided<std::vector<PatchRef>> patches_;
};

}  // namespace opdiff::report
