#include "core/read/tensorflow/tensor_bundle.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "core/base/status.h"
#include "core/read/proto_scanner.h"
#include "core/read/stored_tensor.h"
#include "core/read/tensorflow/data_type.h"
#include "core/read/tensorflow/record_checksum.h"
#include "core/read/tensorflow/sorted_table.h"
#include "core/read/tensorflow/tensor_bundle.pb.h"

namespace opdiff::tf {
namespace {

using namespace std::string_view_literals;

// Strings are stored as all their lengths, a checksum of those, and all their bytes.
absl::StatusOr<Tensor> bundledStrings(const StoredBytes& bytes, std::int64_t count) {
  constexpr std::uint64_t kChecksumBytes = 4;
  StoredReader lengths(bytes);
  for (std::int64_t i = 0; i < count; ++i) OPDIFF_RETURN_IF_ERROR(lengths.takeVarint().status());
  const std::uint64_t start = lengths.offset() + kChecksumBytes;
  OPDIFF_ASSIGN_OR_RETURN(StoredBytes contents, bytes.part(start, bytes.size() - start));
  using Readers = std::pair<StoredReader, StoredReader>;
  return storedStrings(count, Readers(bytes, std::move(contents)), [](Readers& readers) -> absl::StatusOr<Hash> {
    OPDIFF_ASSIGN_OR_RETURN(const std::uint64_t length, readers.first.takeVarint());
    return readers.second.takeHash(length);
  });
}

absl::StatusOr<Tensor> tensorOf(const StoredBytes& bytes, const std::string& type, std::int64_t count) {
  if (type == "string") return bundledStrings(bytes, count);
  if (const ElementType* element = findElementType(storageName(type))) return storedNumbers(bytes, *element, count);
  // A variant, such as an iterator's state.
  OPDIFF_ASSIGN_OR_RETURN(Tensor tensor,
                          storedNumbers(bytes, *findElementType("u8"), static_cast<std::int64_t>(bytes.size())));
  tensor.unit = "byte";
  return tensor;
}

// "in slices [0+4,0+0] [4+4,0+0]"
std::string slicesText(const BundleEntry& entry) {
  std::vector<std::string> slices;
  for (const BundleEntry::Slice& slice : entry.slices()) {
    const auto addExtent = [](std::string* out, const BundleEntry::Slice::Extent& extent) {
      absl::StrAppendFormat(out, "%d+%d", extent.start(), extent.length());
    };
    slices.push_back("[" + absl::StrJoin(slice.extent(), ",", addExtent) + "]");
  }
  std::ranges::sort(slices);
  return "in slices " + absl::StrJoin(slices, " ");
}

}  // namespace

absl::StatusOr<TensorBundle> TensorBundle::open(const ModelFolder& folder, const std::string& prefix) {
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes index, folder.open(prefix + ".index"));
  OPDIFF_ASSIGN_OR_RETURN(auto table, readSortedTable(index));
  TensorBundle bundle(folder, prefix);
  BundleHeader header;
  if (!table.contains("") || !header.ParseFromString(table[""])) return bundle.damagedIndex();
  if (header.is_big_endian()) {
    return absl::UnimplementedError(prefix + ".index was written on a big-endian machine; save the model again here");
  }
  bundle.shardCount_ = header.num_shards();
  table.erase("");
  for (auto& [key, entry] : table) {
    // A slice's key is a zero, its tensor's key, an end mark, and its extents in a form that sorts as they do.
    if (key.starts_with('\0')) {
      bundle.slices_.emplace(key.substr(1, key.find("\0\1"sv, 1) - 1), std::move(entry));
    } else {
      bundle.entries_.emplace(key, std::move(entry));
    }
  }
  return bundle;
}

absl::Status TensorBundle::damagedIndex() const { return absl::DataLossError(prefix_ + ".index is damaged"); }

std::vector<std::string> TensorBundle::keys() const {
  std::vector<std::string> keys;
  keys.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) keys.push_back(key);
  return keys;
}

absl::StatusOr<ConstantText> TensorBundle::read(const std::string& key, const std::string& name,
                                                const Source& source) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) {
    return absl::NotFoundError(prefix_ + ".index lacks what the graph restores; is it another model's checkpoint?");
  }
  BundleEntry entry;
  if (!entry.ParseFromString(found->second)) return damagedIndex();
  std::vector<std::int64_t> sizes;
  for (const auto& dimension : entry.shape().dim()) sizes.push_back(dimension.size());
  const std::optional<std::int64_t> count = elementCount(sizes);
  if (!count) return damagedIndex();
  const std::string element = dataTypeName(entry.dtype());
  const std::string type = element + "[" + absl::StrJoin(sizes, ",") + "]";
  const bool isSliced = !entry.slices().empty();
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes bytes, isSliced ? joinSlices(key) : bytesOf(entry));
  // Each slice of strings starts with its own lengths.
  OPDIFF_ASSIGN_OR_RETURN(Tensor tensor, tensorOf(bytes, isSliced && element == "string" ? "" : element, *count));
  tensor.name = name;
  tensor.type = type;
  tensor.kind = "weight";
  OPDIFF_ASSIGN_OR_RETURN(ConstantText text, describeStored(std::move(tensor), source));
  if (isSliced) text.value += ", " + slicesText(entry);
  return text;
}

absl::Status TensorBundle::verifyString(const std::string& key) const {
  constexpr std::uint64_t kMostBytes = 256 << 20;
  const auto found = entries_.find(key);
  if (found == entries_.end()) return absl::OkStatus();
  BundleEntry entry;
  if (!entry.ParseFromString(found->second)) return damagedIndex();
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes stored, bytesOf(entry));
  if (stored.size() > kMostBytes) return damagedIndex();
  std::string bytes;
  OPDIFF_RETURN_IF_ERROR(stored.read(0, stored.size(), bytes));
  // The checksum takes the string's length as four bytes, where the file has a varint.
  std::string_view rest = bytes;
  const auto length = static_cast<std::uint32_t>(takeVarint(rest).value_or(0));
  bytes.replace(0, bytes.size() - rest.size(), reinterpret_cast<const char*>(&length), sizeof(length));
  if (recordChecksum(bytes) == entry.crc32c()) return absl::OkStatus();
  return absl::DataLossError("the list of objects in " + prefix_ + " fails its checksum; copy or save the model again");
}

absl::StatusOr<StoredBytes> TensorBundle::bytesOf(const BundleEntry& entry) const {
  OPDIFF_ASSIGN_OR_RETURN(const StoredBytes shard, folder_->open(absl::StrFormat("%s.data-%05d-of-%05d", prefix_,
                                                                                 entry.shard_id(), shardCount_)));
  return shard.part(entry.offset(), entry.size());
}

absl::StatusOr<StoredBytes> TensorBundle::joinSlices(const std::string& key) const {
  std::vector<StoredBytes> parts;
  for (auto [slice, end] = slices_.equal_range(key); slice != end; ++slice) {
    BundleEntry entry;
    if (!entry.ParseFromString(slice->second)) return damagedIndex();
    OPDIFF_ASSIGN_OR_RETURN(StoredBytes bytes, bytesOf(entry));
    parts.push_back(std::move(bytes));
  }
  return StoredBytes::joined(prefix_ + ".index", std::move(parts));
}

}  // namespace opdiff::tf
