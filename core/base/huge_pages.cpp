#include "core/base/huge_pages.h"

#include <sys/mman.h>

#include <memory>

namespace opdiff {

void preferHugePages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(kHugePageBytes, kHugePageBytes, start, bytes) == nullptr) return;
  madvise(start, bytes - bytes % kHugePageBytes, MADV_HUGEPAGE);
#endif
}

}  // namespace opdiff
