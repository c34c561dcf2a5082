// The inspector's pages, as the HTML that QTextBrowser shows. The user's text is always escaped.
#pragma once

#include <QtCore/QString>
#include <vector>

#include "render/scene/scene.h"

namespace opdiff {

struct InspectorPage {
  QString html;
  // A link's address is "#" and its index here.
  std::vector<NodeRef> links;
};

// A node and its partner in a before and after table, then its inputs, users and origin.
InspectorPage nodePage(const Subject& subject, NodeRef node, const Theme& theme);

InspectorPage foldPage(const View& view, const Box& box, const Theme& theme);

// The verdict and the rewrites or, for a single graph, its size.
InspectorPage overviewPage(const Subject& subject, const Theme& theme);

}  // namespace opdiff
