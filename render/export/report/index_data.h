// What a report's page reads at once: the verdict, the lists of graphs and changes, and the nodes' names.
#pragma once

#include "render/export/report/card_data.h"

namespace opdiff::report {

// What has been written by the time of the index.
struct ReportContents {
  const ReportNodes& nodes;
  const ReportGraphs& graphs;
  const DetailsWriter& details;
  const CardWriter& cards;
  const PictureWriter& pictures;
  const SchemeCanvas& canvas;
  // Of the map. Nothing in a report that has neither a map nor a summary.
  Json parts;
};

// `first` is the scene that was made with `options`.
Json indexOf(const ReportContents& contents, const Scene& first, const ExportOptions& options);

}  // namespace opdiff::report
