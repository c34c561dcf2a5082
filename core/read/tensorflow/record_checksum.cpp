#include "core/read/tensorflow/record_checksum.h"

#include <array>
#include <bit>

namespace opdiff::tf {
namespace {

// What each byte contributes to a CRC-32C.
constexpr std::array<std::uint32_t, 256> kCrcTable = [] {
  constexpr std::uint32_t kPolynomial = 0x82f63b78;
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t crc = byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? kPolynomial : 0);
    table[byte] = crc;
  }
  return table;
}();

}  // namespace

std::uint32_t recordChecksum(std::string_view bytes) {
  constexpr std::uint32_t kShift = 0xa282ead8;
  std::uint32_t crc = ~std::uint32_t{0};
  for (const unsigned char byte : bytes) crc = kCrcTable[(crc ^ byte) & 0xff] ^ (crc >> 8);
  return std::rotr(~crc, 15) + kShift;
}

}  // namespace opdiff::tf
