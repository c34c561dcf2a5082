#include "core/read/mlir/bytecode/byte_reader.h"

#include <bit>

namespace opdiff::mlir {
namespace {

constexpr std::string_view kCutShort = "the data ends early; the file is truncated or damaged";

}  // namespace

std::uint8_t ByteReader::byte() {
  if (rest_.empty()) {
    fail(kCutShort);
    return 0;
  }
  const auto value = static_cast<std::uint8_t>(rest_.front());
  rest_.remove_prefix(1);
  return value;
}

std::uint64_t ByteReader::slowVarint() {
  const std::uint8_t first = byte();
  if ((first & 1) != 0) return first >> 1;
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

std::size_t ByteReader::checkedCount(std::uint64_t count) {
  if (count > rest_.size()) fail(kCutShort);
  return failure_ ? 0 : count;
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

void ByteReader::adopt(const ByteReader& part) {
  if (!part.failure_ || failure_) return;
  failure_ = part.failure_;
  rest_ = rest_.substr(0, 0);
}

}  // namespace opdiff::mlir
