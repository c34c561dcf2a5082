#include "core/dump/delta.h"

#include <zstd.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <new>

#include "core/read/source.h"

namespace opdiff {

std::string deltaOf(std::string_view bytes, std::string_view base) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  if (!base.empty()) {
    const ZSTD_bounds bounds = ZSTD_cParam_getBounds(ZSTD_c_windowLog);
    const auto reach = static_cast<int>(std::bit_width(base.size() + bytes.size()));
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, std::clamp(reach, bounds.lowerBound, bounds.upperBound));
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_refPrefix(context.get(), base.data(), base.size());
  }
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  // With valid settings and room for the result, zstd fails only for lack of memory.
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();
  return packed.substr(0, size);
}

std::optional<std::string> applyDelta(std::string_view delta, std::string_view base) {
  // The values that stand for errors are larger still.
  const auto size = ZSTD_getFrameContentSize(delta.data(), delta.size());
  if (size > kMostFileBytes) return std::nullopt;
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_DCtx_refPrefix(context.get(), base.data(), base.size());
  std::string bytes(size, '\0');
  if (ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), delta.data(), delta.size()) != size)
    return std::nullopt;
  return bytes;
}

}  // namespace opdiff
