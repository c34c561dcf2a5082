#include "core/read/mlir/bytecode/jax_export.h"

#include <cstdint>

#include "core/read/mlir/bytecode/container.h"

namespace opdiff::mlir {
namespace {

constexpr int kOffsetBytes = 4;
constexpr int kSlotBytes = 2;
constexpr std::int64_t kLongestVtable = 256;

// Little-endian; 0 outside the bytes.
std::int64_t numberAt(std::string_view bytes, std::int64_t at, int size) {
  if (at < 0 || at + size > std::ssize(bytes)) return 0;
  std::int64_t value = 0;
  while (size-- > 0) value = value << 8 | static_cast<std::uint8_t>(bytes[at + size]);
  return value;
}

}  // namespace

std::optional<ExportedModule> findExportedModule(std::string_view bytes) {
  const std::int64_t table = numberAt(bytes, 0, kOffsetBytes);
  const std::int64_t vtable = table - static_cast<std::int32_t>(numberAt(bytes, table, kOffsetBytes));
  const std::int64_t vtableSize = numberAt(bytes, vtable, kSlotBytes);
  if (vtable == table || vtableSize > kLongestVtable) return std::nullopt;
  // The first two slots are sizes. Each other one is where a field lies in the table.
  for (std::int64_t slot = 2 * kSlotBytes; slot < vtableSize; slot += kSlotBytes) {
    const std::int64_t field = table + numberAt(bytes, vtable + slot, kSlotBytes);
    const std::int64_t vector = field + numberAt(bytes, field, kOffsetBytes);
    const auto length = static_cast<std::size_t>(numberAt(bytes, vector, kOffsetBytes));
    if (field == table || length == 0) continue;
    const std::string_view contents = bytes.substr(vector + kOffsetBytes, length);
    if (contents.starts_with(kBytecodeMagic)) return ExportedModule{contents, contents.size() < length};
  }
  return std::nullopt;
}

}  // namespace opdiff::mlir
