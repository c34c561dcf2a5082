// The summary as a report holds it: the window's page, laid out for screens from a phone's to a large desktop's.
#pragma once

#include "core/summary/summary.h"
#include "render/export/report/report_nodes.h"
#include "render/export/report/scheme_canvas.h"

namespace opdiff::report {

// The narrowest first, each with its SVG and the addresses that its links lead to. `nodes` is no excerpt.
Json summaryPagesOf(ModelSummary summary, const ReportNodes& nodes, SchemeCanvas& canvas);

}  // namespace opdiff::report
