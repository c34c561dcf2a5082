#include "core/read/mlir/bytecode/byte_reader.h"

#include <bit>

namespace opdiff::mlir {

std::uint64_t ByteReader::slowVarint() {
  const std::uint8_t first = byte();
  const int following = std::countr_zero(first);
  const std::string_view tail = bytes(following);
  std::uint64_t value = 0;
  for (std::size_t i = tail.size(); i-- > 0;) value = value << 8 | static_cast<std::uint8_t>(tail[i]);
  if (failure_) return 0;
  return first == 0 ? value : (value << 8 | first) >> (following + 1);
}

std::int64_t ByteReader::signedVarint() {
  const std::uint64_t zigzag = varint();
  return static_cast<std::int64_t>(zigzag >> 1 ^ (0 - (zigzag & 1)));
}

std::string_view ByteReader::bytes(std::uint64_t length) {
  const std::string_view taken = rest_.substr(0, checkedCount(length));
  if (failure_) return rest_;
  rest_.remove_prefix(taken.size());
  return taken;
}

void ByteReader::fail(std::string_view what) {
  if (!failure_) failure_ = Failure{rest_, std::string(what)};
  rest_ = rest_.substr(0, 0);
}

std::uint8_t ByteReader::failShort() {
  fail("the data ends early; the file is truncated or damaged");
  return 0;
}

void ByteReader::adopt(const ByteReader& part) {
  if (!part.failure_ || failure_) return;
  failure_ = part.failure_;
  rest_ = rest_.substr(0, 0);
}

}  // namespace opdiff::mlir
