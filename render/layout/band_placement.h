// Placing a band without Graphviz, and finishing a placement from either source.
#pragma once

#include "render/layout/band.h"

namespace opdiff {

// Puts each vertex under the mean of its inputs, as far as its neighbours allow. Linear, and plainer than dot.
BandPlacement placeSimply(const Band& band);

// Closes the room that dot leaves on the short side of a lopsided vertex. The order in each row stays, and so does
// every segment that is vertical.
void tighten(const Band& band, BandPlacement& placement);

// Moves `wanted`, which is in order, as little as possible so that each value is `gaps[i]` or more past the one before.
void spreadOut(std::span<double> wanted, std::span<const double> gaps);

}  // namespace opdiff
