// Numbers are stored as they lie in memory. Strings are stored as all their lengths, a checksum of those, and all their
// bytes. Each variant is its length, its bytes and a checksum. A length is a varint, but enters checksums as a number
// of fixed size.
#include "core/read/tensorflow/bundle_entry.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "core/base/status.h"
#include "core/read/stored_tensor.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/record_checksum.h"

namespace opdiff::tf {
namespace {

constexpr std::uint64_t kInnerChecksumBytes = 4;

absl::StatusOr<Tensor> bundledStrings(const StoredBytes& bytes, std::int64_t count) {
  StoredReader lengths(bytes);
  for (std::int64_t i = 0; i < count; ++i) OPDIFF_RETURN_IF_ERROR(lengths.takeVarint().status());
  const std::uint64_t start = lengths.offset() + kInnerChecksumBytes;
  OPDIFF_ASSIGN_OR_RETURN(StoredBytes contents, bytes.part(start, bytes.size() - start));
  using Readers = std::pair<StoredReader, StoredReader>;
  return storedStrings(count, Readers(bytes, std::move(contents)), [](Readers& readers) -> absl::StatusOr<Hash> {
    OPDIFF_ASSIGN_OR_RETURN(const std::uint64_t length, readers.first.takeVarint());
    return readers.second.takeHash(length);
  });
}

// Keys sort as their numbers do: a number of n bytes has its first n bits flipped.
void appendOrdered(std::int64_t number, std::string& key) {
  const int size = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(number < 0 ? ~number : number))) / 7 + 1;
  for (int byte = 0; byte < size; ++byte) {
    const std::int64_t bits = number >> std::min(8 * (size - 1 - byte), 63);
    key += static_cast<char>(bits ^ (0xff00 >> std::clamp(size - 8 * byte, 0, 8)));
  }
}

}  // namespace

std::vector<std::int64_t> sizesOf(const BundleEntry& entry) {
  std::vector<std::int64_t> sizes;
  for (const auto& dimension : entry.shape().dim()) sizes.push_back(dimension.size());
  return sizes;
}

absl::StatusOr<Tensor> entryElements(const BundleEntry& entry, const StoredBytes& bytes) {
  const std::optional<std::int64_t> count = elementCount(sizesOf(entry));
  if (!count) return bytes.cutShort();
  if (entry.dtype() == DT_STRING) return bundledStrings(bytes, *count);
  const ElementType* element = findElementType(storageName(dataTypeName(entry.dtype())));
  if (element == nullptr) return storedBinary(bytes);
  return storedNumbers(bytes, *element, *count);
}

absl::StatusOr<std::uint32_t> entryChecksum(const BundleEntry& entry, const StoredBytes& bytes, const Source& source) {
  RecordChecksum checksum;
  const auto add = [&](std::string_view block) {
    checksum.add(block);
    return source.checkStop();
  };
  StoredReader reader(bytes);
  const bool isVariant = entry.dtype() == DT_VARIANT;
  const std::int64_t lengths = isVariant || entry.dtype() == DT_STRING ? elementCount(sizesOf(entry)).value_or(0) : 0;
  for (std::int64_t i = 0; i < lengths; ++i) {
    OPDIFF_ASSIGN_OR_RETURN(const std::uint64_t length, reader.takeVarint());
    const bool isWide = isVariant || length > std::numeric_limits<std::uint32_t>::max();
    checksum.add({reinterpret_cast<const char*>(&length), isWide ? sizeof(std::uint64_t) : sizeof(std::uint32_t)});
    if (isVariant) OPDIFF_RETURN_IF_ERROR(reader.takeBlocks(length + kInnerChecksumBytes, add));
  }
  OPDIFF_RETURN_IF_ERROR(reader.takeBlocks(bytes.size() - reader.offset(), add));
  return checksum.value();
}

absl::StatusOr<std::string> entryString(const StoredBytes& bytes) {
  StoredReader reader(bytes);
  OPDIFF_ASSIGN_OR_RETURN(const std::uint64_t length, reader.takeVarint());
  std::string text;
  OPDIFF_RETURN_IF_ERROR(bytes.read(reader.offset() + kInnerChecksumBytes, length, text));
  return text;
}

// A zero, the tensor's key with an end mark, the rank, and each extent's start and length.
std::string sliceKey(const std::string& tensorKey, const BundleEntry::Slice& slice) {
  std::string key(1, '\0');
  for (const char character : tensorKey) {
    key += character;
    if (character == '\0' || character == '\xff') key += static_cast<char>(~character);
  }
  key += {'\0', '\1'};
  key += slice.extent().empty() ? std::string(1, '\0') : std::string{'\1', static_cast<char>(slice.extent_size())};
  for (const BundleEntry::Slice::Extent& extent : slice.extent()) {
    appendOrdered(extent.start(), key);
    appendOrdered(extent.has_length() ? extent.length() : -1, key);
  }
  return key;
}

}  // namespace opdiff::tf
