// Memory that is about to be filled from end to end. In small pages, the faults take a third of the time that reading a
// large file does.
#pragma once

#include <cstddef>

namespace opdiff {

inline constexpr std::size_t kHugePageBytes = std::size_t{2} << 20;

// Only a hint, for the whole huge pages that lie in the range.
void preferHugePages(void* start, std::size_t bytes);

// For a vector or a string. Its items may be pointers, which the linter takes for a mistake.
template <typename Container>
void reserveInHugePages(Container& container, std::size_t count) {
  container.reserve(count);
  preferHugePages(container.data(), count * sizeof(typename Container::value_type));  // NOLINT(bugprone-*)
}

}  // namespace opdiff
