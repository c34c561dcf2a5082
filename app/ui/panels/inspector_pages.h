// What the inspector says of each kind of selection.
#pragma once

#include "app/state/workspace.h"
#include "app/ui/panels/page_writer.h"

namespace opdiff {

// A node and its partner in a before and after table, then its inputs, users, makings, history and origin.
void writeNodePage(Workspace& workspace, NodeRef node, PageWriter& page);
void writeEdgePage(Workspace& workspace, EdgeRef ref, PageWriter& page);
void writeFoldPage(const View& view, const Box& box, PageWriter& page);
// The verdict, the graph's own properties and the files.
void writeOverviewPage(Workspace& workspace, PageWriter& page);

// A node's name, or `html`, as a link that goes to it.
QString linkTo(Workspace& workspace, NodeRef node, PageWriter& page, const QString& html = {});

}  // namespace opdiff
