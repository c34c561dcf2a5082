// The tables, vectors and strings of a FlatBuffer, with every offset checked.
//
// Places are offsets into the bytes, and 0 stands for what is not there. Once damage is found, everything is 0 or
// empty.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace opdiff::mlir {

class FlatBuffer {
 public:
  using Place = std::int64_t;

  static constexpr int kOffsetBytes = 4;

  explicit FlatBuffer(std::string_view bytes) : bytes_(bytes), budget_(std::ssize(bytes)) {}

  bool isDamaged() const { return isDamaged_; }
  void reportDamage() { isDamaged_ = true; }

  Place root() { return numberAt(0, kOffsetBytes); }
  // One more than the number of the last field that the table has.
  int fieldCount(Place table);

  // These read a field of a table.
  std::int64_t number(Place table, int field, int size);
  // Where a table, a string or a vector starts.
  Place target(Place table, int field) { return follow(placeOf(table, field)); }
  std::string_view string(Place table, int field) { return stringAt(target(table, field)); }
  std::vector<std::int64_t> numbers(Place table, int field, int size);
  std::vector<Place> targets(Place table, int field);

  // Unsigned and little-endian.
  std::int64_t numberAt(Place at, int size);
  // A string or a vector of bytes.
  std::string_view stringAt(Place at);

 private:
  Place follow(Place at) { return at == 0 ? 0 : at + numberAt(at, kOffsetBytes); }
  Place vtableOf(Place table) { return table - static_cast<std::int32_t>(numberAt(table, kOffsetBytes)); }
  Place placeOf(Place table, int field);
  bool claim(Place at, std::int64_t size);

  std::string_view bytes_;
  std::int64_t budget_;
  bool isDamaged_ = false;
};

}  // namespace opdiff::mlir
