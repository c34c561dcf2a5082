// Puts the inspector's page together: what core/view/inspect says of the selection, and what only the window has.
#pragma once

#include "app/state/workspace.h"
#include "app/ui/panels/page_writer.h"

namespace opdiff {

// Of the selected node, edge or fold. With nothing selected: the verdict, the graph on show and the files.
void writeInspectorPage(Workspace& workspace, PageWriter& writer);

// Whether that page says what nothing else on the screen does: something is selected, or values differ or are withheld.
bool hasInspectorNews(const Viewer& viewer);

}  // namespace opdiff
