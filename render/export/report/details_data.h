// The inspector's pages as a report holds them. Those of nodes are in blocks, which are read as they are needed.
#pragma once

#include "core/view/inspect/page_builder.h"
#include "render/export/report/report_graphs.h"
#include "render/export/report/report_nodes.h"

namespace opdiff::report {

inline constexpr std::int64_t kNodesPerBlock = 2000;

class DetailsWriter {
 public:
  // Both must outlive it.
  DetailsWriter(const ReportNodes& nodes, const ReportGraphs& graphs);

  // Its pages name only what the report holds.
  const PageBuilder& pages() const { return pages_; }
  Json jsonOf(const Page& page) const;

  std::int64_t blockCount() const { return (std::ssize(nodes_.all()) + kNodesPerBlock - 1) / kNodesPerBlock; }
  Json block(std::int64_t index) const;

 private:
  Json detailsOf(NodeRef ref) const;
  Json instanceEndingIn(NodeRef ref) const;
  void write(const TextSpan& span, JsonWriter& json) const;

  const ReportNodes& nodes_;
  const ViewedModules& viewed_;
  const ReportGraphs& graphs_;
  PageBuilder pages_;
};

}  // namespace opdiff::report
