#include "app/cli/heap.h"

#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>

#include "core/base/huge_pages.h"
#endif

namespace opdiff {

#ifdef __GLIBC__
namespace {

constexpr std::size_t kMostHeapBytes = std::size_t{4} << 30;
// The most that glibc allows. Larger blocks that no heap has room for are mapped one by one.
constexpr int kLargestUnmappedBlock = 32 << 20;
// Beside the main thread, one reads the second file, and later one proves and one works out costs.
constexpr int kHelperThreads = 2;

bool isUnlimited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

void* takeHugePages(std::size_t bytes) {
  void* block = std::malloc(bytes);
  if (block != nullptr) preferHugePages(block, bytes);
  return block;
}

// A thread gets an arena of 64 MiB, and leaves it to the next when it ends. So each of these waits for the one after
// it.
void prepareArenas(int count) {
  if (count == 0) return;
  const auto prepare = [count] {
    constexpr std::size_t kHalfBytes = kLargestUnmappedBlock - kHugePageBytes / 2;
    const std::array halves{takeHugePages(kHalfBytes), takeHugePages(kHalfBytes)};
    for (void* half : halves) std::free(half);
    prepareArenas(count - 1);
  };
  std::async(std::launch::async | std::launch::deferred, prepare).wait();
}

}  // namespace
#endif

void prepareHeap() {
#ifdef __GLIBC__
  // Under a limit, address space that other threads cannot use is no longer free of cost.
  if (!isUnlimited(RLIMIT_AS) || !isUnlimited(RLIMIT_DATA)) return;
  constexpr int kNever = -1;
  mallopt(M_TRIM_THRESHOLD, kNever);
  mallopt(M_MMAP_THRESHOLD, kLargestUnmappedBlock);
  constexpr int kUsualMostMappings = 65536;
  mallopt(M_MMAP_MAX, 0);
  const auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::free(takeHugePages(std::min(kMostHeapBytes, memory / 4)));
  mallopt(M_MMAP_MAX, kUsualMostMappings);
  prepareArenas(kHelperThreads);
#endif
}

}  // namespace opdiff
