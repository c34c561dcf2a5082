// One spelling for each list of devices. XLA's releases write the same list in full, as a transposed iota, or as axes
// of a mesh. Both functions take compacted text, and return what they cannot read as it is.
#pragma once

#include <string>
#include <string_view>

namespace opdiff::hlo {

// Few devices are listed, "{{0,2},{1,3}}". More are an iota if they can be, "[8,4]<=[4,8]T(1,0)".
std::string canonicalGroups(std::string_view groups);

// Each "devices=[2,2]0,2,1,3" in it is an iota if it can be, "devices=[2,2]<=[2,2]T(1,0)".
std::string withCanonicalTilings(std::string_view sharding);

}  // namespace opdiff::hlo
