// The FlatBuffers verifier, with the limits that every reader keeps.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "core/read/source.h"

namespace opdiff {

// A flatbuffer ends within this, though its file may go on.
inline constexpr std::size_t kMostFlatbufferBytes = FLATBUFFERS_MAX_BUFFER_SIZE - 1;

// Each table of an intact file takes at least an offset's bytes, which bounds the work on one whose parts are shared.
inline flatbuffers::Verifier verifierOf(std::string_view bytes) {
  const std::size_t size = std::min(bytes.size(), kMostFlatbufferBytes);
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), size, kMostNesting,
          static_cast<flatbuffers::uoffset_t>(size / sizeof(flatbuffers::uoffset_t))};
}

}  // namespace opdiff
