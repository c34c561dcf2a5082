// What a report's page reads at once: the verdict, the lists of graphs and changes, and the nodes' names.
#pragma once

#include <optional>

#include "render/export/report/picture_data.h"

namespace opdiff::report {

// `graphs` has been drawn with `pictures`, starting with `first`.
Json indexOf(const ReportNodes& nodes, const Scene& first, std::optional<NodeRef> selected, const ReportGraphs& graphs,
             const DetailsWriter& details, const PictureWriter& pictures);

}  // namespace opdiff::report
