#include "core/read/mlir/bytecode/flat_buffer.h"

namespace opdiff::mlir {
namespace {

// A vtable is two sizes and then where each field lies in its table.
constexpr int kSlotBytes = 2;
constexpr int kSizeSlots = 2;
constexpr std::int64_t kLongestVtable = 256;

}  // namespace

int FlatBuffer::fieldCount(Place table) {
  const std::int64_t size = table == 0 ? 0 : numberAt(vtableOf(table), kSlotBytes);
  isDamaged_ = isDamaged_ || size > kLongestVtable;
  int count = isDamaged_ ? 0 : static_cast<int>(size / kSlotBytes);
  while (count > 0 && placeOf(table, count - 1) == 0) --count;
  return count;
}

std::int64_t FlatBuffer::number(Place table, int field, int size) {
  const Place at = placeOf(table, field);
  return at == 0 ? 0 : numberAt(at, size);
}

std::vector<std::int64_t> FlatBuffer::numbers(Place table, int field, int size) {
  const Place at = target(table, field);
  const std::int64_t count = at == 0 ? 0 : numberAt(at, kOffsetBytes);
  std::vector<std::int64_t> values(claim(at + kOffsetBytes, count * size) ? count : 0);
  for (std::int64_t i = 0; i < std::ssize(values); ++i) values[i] = numberAt(at + kOffsetBytes + i * size, size);
  return values;
}

std::vector<FlatBuffer::Place> FlatBuffer::targets(Place table, int field) {
  std::vector<Place> places = numbers(table, field, kOffsetBytes);
  Place at = target(table, field);
  for (Place& place : places) place += at += kOffsetBytes;
  return places;
}

std::int64_t FlatBuffer::numberAt(Place at, int size) {
  isDamaged_ = isDamaged_ || at < 0 || at + size > std::ssize(bytes_);
  std::int64_t value = 0;
  while (!isDamaged_ && size-- > 0) value = value << 8 | static_cast<std::uint8_t>(bytes_[at + size]);
  return value;
}

std::string_view FlatBuffer::stringAt(Place at) {
  const std::int64_t length = at == 0 ? 0 : numberAt(at, kOffsetBytes);
  return length > 0 && claim(at + kOffsetBytes, length) ? bytes_.substr(at + kOffsetBytes, length) : "";
}

FlatBuffer::Place FlatBuffer::placeOf(Place table, int field) {
  if (table == 0) return 0;
  const Place vtable = vtableOf(table);
  const std::int64_t slot = std::int64_t{field + kSizeSlots} * kSlotBytes;
  const std::int64_t offset = slot < numberAt(vtable, kSlotBytes) ? numberAt(vtable + slot, kSlotBytes) : 0;
  return offset == 0 ? 0 : table + offset;
}

// Parts may be shared, so all that is read together may be no longer than the file.
bool FlatBuffer::claim(Place at, std::int64_t size) {
  budget_ -= size;
  isDamaged_ = isDamaged_ || budget_ < 0 || at + size > std::ssize(bytes_);
  return !isDamaged_;
}

}  // namespace opdiff::mlir
