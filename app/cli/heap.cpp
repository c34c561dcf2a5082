#include "app/cli/heap.h"

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/resource.h>

#include "core/base/huge_pages.h"
#endif

namespace opdiff {

void prepareHeap() {
#ifdef __GLIBC__
  constexpr int kHeapBytes = 128 << 20;
  // Under a limit, address space that other threads cannot use is no longer free of cost.
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) return;
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapBytes);
  mallopt(M_MMAP_THRESHOLD, kHeapBytes / 4);
  constexpr int kUsualMostMappings = 65536;
  mallopt(M_MMAP_MAX, 0);
  void* block = std::malloc(kHeapBytes);
  mallopt(M_MMAP_MAX, kUsualMostMappings);
  if (block != nullptr) preferHugePages(block, kHeapBytes);
  std::free(block);
#endif
}

}  // namespace opdiff
