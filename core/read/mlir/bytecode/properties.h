// The names of ops' properties. From container version 5, a file holds only their values, in the order of the names.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace opdiff::mlir {

struct Property {
  std::string_view key;
  // Stored with a flag that says whether it is there.
  bool isOptional = false;
  // If not 0, it holds the sizes of this many groups of operands or results, and is no attribute's index.
  int segments = 0;
};

using PropertyList = std::vector<Property>;

// One list for each release that had other properties, no two equally long. None for an unknown op.
std::vector<PropertyList> propertyListsOf(std::string_view dialect, std::string_view op,
                                          std::uint64_t containerVersion);

}  // namespace opdiff::mlir
