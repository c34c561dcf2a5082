// The checksum of TensorFlow's record files: a CRC-32C, rotated and shifted.
#pragma once

#include <cstdint>
#include <string_view>

namespace opdiff::tf {

std::uint32_t recordChecksum(std::string_view bytes);

}  // namespace opdiff::tf
