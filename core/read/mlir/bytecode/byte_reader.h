// The numbers and byte strings of MLIR bytecode, with every length checked.
//
// The first failure is kept and empties the reader. From then on every number is 0, so loops end by themselves.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

namespace opdiff::mlir {

class ByteReader {
 public:
  struct Failure {
    // From there on.
    std::string_view place;
    std::string what;
  };

  struct Flagged {
    std::uint64_t value = 0;
    bool flag = false;
  };

  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool atEnd() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::uint8_t byte() {
    if (rest_.empty()) return failShort();
    const auto value = static_cast<std::uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }
  std::uint64_t varint() {
    // The first byte's trailing zeros count the bytes that follow.
    if (!rest_.empty() && (rest_[0] & 1) != 0) return byte() >> 1;
    std::uint64_t word = 0;
    if (rest_.size() < sizeof(word) || rest_[0] == 0) return slowVarint();
    std::memcpy(&word, rest_.data(), sizeof(word));
    const int length = std::countr_zero(word) + 1;
    rest_.remove_prefix(length);
    return word << (64 - 8 * length) >> (64 - 7 * length);
  }
  std::int64_t signedVarint();
  Flagged flagged() {
    const std::uint64_t packed = varint();
    return {packed >> 1, (packed & 1) != 0};
  }
  // How many items follow, each of at least one byte.
  std::size_t count() { return checkedCount(varint()); }
  std::size_t checkedCount(std::uint64_t count) { return count > rest_.size() ? failShort() : count; }
  std::string_view bytes(std::uint64_t length);
  // A length and that many bytes.
  std::string_view blob() { return bytes(varint()); }

  // The item of a table that `index` names; after a failure, an empty one.
  template <typename Table>
  typename Table::value_type at(const Table& table, std::uint64_t index) {
    if (index < table.size()) return table[index];
    fail("an index is out of range; the file is damaged");
    return {};
  }

  void fail(std::string_view what);
  // Takes over the failure of a reader of some part.
  void adopt(const ByteReader& part);
  const std::optional<Failure>& failure() const { return failure_; }

 private:
  // Near the end, and for numbers of more than 56 bits.
  std::uint64_t slowVarint();
  // Returns 0.
  std::uint8_t failShort();

  std::string_view rest_;
  std::optional<Failure> failure_;
};

}  // namespace opdiff::mlir
