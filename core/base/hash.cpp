#include "core/base/hash.h"

// Most inputs are a few bytes long, where a call into the shared library costs as much as the hash.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace opdiff {

Hash hashBytes(std::string_view bytes) { return bytes.empty() ? 0 : XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace opdiff
