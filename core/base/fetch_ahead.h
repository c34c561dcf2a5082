// A hint to the processor, for a loop that knows which far memory it will read next.
#pragma once

namespace opdiff {

// `address` need not be valid.
inline void fetchAhead(const void* address) {
  __builtin_prefetch(address);
  // GCC takes a function that only fetches for one without effect, and drops the calls to it.
  asm volatile("");
}

}  // namespace opdiff
