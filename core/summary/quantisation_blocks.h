// The story of a quantisation, as a summary's figures and lists.
#pragma once

#include <vector>

#include "core/diff/quantisation.h"
#include "core/summary/summary.h"

namespace opdiff {

std::vector<SummaryTile> quantisationTiles(const QuantisationStory& story);

// One list, so that a small page has the start of it: what stayed, and then what lost the most.
SummarySection quantisationSection(const QuantisationStory& story);

}  // namespace opdiff
