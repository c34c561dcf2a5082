// Asking which files to open and where to export. The dialogs do not block: they act when they are accepted.
#pragma once

#include <optional>

#include "app/state/viewer.h"

class QWidget;

namespace opdiff {

// With a side, asks for one file for it; without, for one or two that replace both.
void askToOpen(Document& document, std::optional<Side> side, QWidget* parent);

void askToExport(Viewer& viewer, QWidget* parent);

}  // namespace opdiff
