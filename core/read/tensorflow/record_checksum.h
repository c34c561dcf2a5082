// The checksum of TensorFlow's record files and checkpoints: a CRC-32C, rotated and shifted.
#pragma once

#include <cstdint>
#include <string_view>

namespace opdiff::tf {

// For bytes that come in parts.
class RecordChecksum {
 public:
  void add(std::string_view bytes);
  std::uint32_t value() const;

 private:
  std::uint32_t crc_ = ~std::uint32_t{0};
};

std::uint32_t recordChecksum(std::string_view bytes);

}  // namespace opdiff::tf
