#include "core/read/tensorflow/record_checksum.h"

#include <array>
#include <bit>
#include <cstring>

#ifdef __x86_64__
#include <nmmintrin.h>
#endif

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

#ifdef __x86_64__
// Takes the whole words off `bytes`. Every byte of a model's weights passes here, and the table is far slower.
__attribute__((target("sse4.2"))) std::uint32_t addWords(std::uint32_t start, std::string_view& bytes) {
  std::uint64_t crc = start;
  const std::size_t size = bytes.size() - bytes.size() % sizeof(crc);
  for (std::size_t at = 0; at < size; at += sizeof(crc)) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, sizeof(word));
    crc = _mm_crc32_u64(crc, word);
  }
  bytes.remove_prefix(size);
  return static_cast<std::uint32_t>(crc);
}
#endif

}  // namespace

void RecordChecksum::add(std::string_view bytes) {
  std::uint32_t crc = crc_;
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2")) crc = addWords(crc, bytes);
#endif
  for (const unsigned char byte : bytes) crc = kCrcTable[(crc ^ byte) & 0xff] ^ (crc >> 8);
  crc_ = crc;
}

std::uint32_t RecordChecksum::value() const {
  constexpr std::uint32_t kShift = 0xa282ead8;
  return std::rotr(~crc_, 15) + kShift;
}

std::uint32_t recordChecksum(std::string_view bytes) {
  RecordChecksum checksum;
  checksum.add(bytes);
  return checksum.value();
}

}  // namespace opdiff::tf
