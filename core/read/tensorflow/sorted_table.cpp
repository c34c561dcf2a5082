// The file ends in a footer that says where the index block is, whose values say where the data blocks are. A block is
// its entries, a list of restart points with their number, a byte for the compression, and a checksum.
#include "core/read/tensorflow/sorted_table.h"

#include <snappy.h>

#include <cstring>
#include <optional>
#include <string_view>
#include <utility>

#include "core/base/status.h"
#include "core/read/proto_scanner.h"
#include "core/read/tensorflow/record_checksum.h"

namespace opdiff::tf {
namespace {

using Table = std::map<std::string, std::string>;

constexpr std::size_t kFooterBytes = 48;
constexpr std::size_t kWordBytes = sizeof(std::uint32_t);
// An index has a few dozen bytes for each variable.
constexpr std::uint64_t kMostTableBytes = 256 << 20;
enum Compression : std::uint8_t { kPlain, kSnappy };

std::uint32_t takeLastWord(std::string_view& bytes) {
  std::uint32_t word = 0;
  std::memcpy(&word, bytes.data() + bytes.size() - kWordBytes, kWordBytes);
  bytes.remove_suffix(kWordBytes);
  return word;
}

class TableReader {
 public:
  explicit TableReader(std::string_view file) : file_(file) {}

  // `handle` starts with the block's offset and size. False if anything is damaged.
  bool addBlock(std::string_view handle, Table& table) {
    const std::optional<std::uint64_t> offset = takeVarint(handle);
    const std::optional<std::uint64_t> size = takeVarint(handle);
    if (!offset || !size || *offset > file_.size() || *size > file_.size() || !spend(*size)) return false;
    std::string_view block = file_.substr(*offset, *size + 1 + kWordBytes);
    if (block.size() < *size + 1 + kWordBytes) return false;
    if (const std::uint32_t checksum = takeLastWord(block); checksum != recordChecksum(block)) return false;
    const char compression = block.back();
    block.remove_suffix(1);
    if (compression == kPlain) return addEntries(block, table);
    std::size_t unpackedSize = 0;
    std::string unpacked;
    return compression == kSnappy && snappy::GetUncompressedLength(block.data(), block.size(), &unpackedSize) &&
           spend(unpackedSize) && snappy::Uncompress(block.data(), block.size(), &unpacked) &&
           addEntries(unpacked, table);
  }

 private:
  // Blocks can be compressed and named twice, and keys share their beginnings, so the file's size is no bound.
  bool spend(std::uint64_t bytes) { return (spent_ += bytes) <= kMostTableBytes; }

  bool addEntries(std::string_view block, Table& table) {
    if (block.size() < kWordBytes) return false;
    const std::uint64_t restartBytes = std::uint64_t{takeLastWord(block)} * kWordBytes;
    if (restartBytes > block.size()) return false;
    block.remove_suffix(restartBytes);
    for (std::string key; !block.empty();) {
      const std::optional<std::uint64_t> shared = takeVarint(block);
      const std::optional<std::uint64_t> own = takeVarint(block);
      const std::optional<std::uint64_t> valueSize = takeVarint(block);
      if (!shared || !own || !valueSize || *shared > key.size() || *own > block.size() ||
          *valueSize > block.size() - *own || !spend(*shared + sizeof(Table::value_type))) {
        return false;
      }
      key.resize(*shared);
      key += block.substr(0, *own);
      table[key] = block.substr(*own, *valueSize);
      block.remove_prefix(*own + *valueSize);
    }
    return true;
  }

  std::string_view file_;
  std::uint64_t spent_ = 0;
};

}  // namespace

absl::StatusOr<Table> readSortedTable(const StoredBytes& file) {
  if (file.size() < kFooterBytes || file.size() > kMostTableBytes) return file.cutShort();
  std::string bytes;
  OPDIFF_RETURN_IF_ERROR(file.read(0, file.size(), bytes));
  std::string_view footer = std::string_view(bytes).substr(bytes.size() - kFooterBytes);
  TableReader reader(bytes);
  Table index;
  // The first handle is that of a block which checkpoints leave empty.
  if (!footer.ends_with(kSortedTableEnd) || !takeVarint(footer) || !takeVarint(footer) ||
      !reader.addBlock(footer, index)) {
    return file.cutShort();
  }
  Table table;
  for (const auto& [lastKey, handle] : index) {
    if (!reader.addBlock(handle, table)) return file.cutShort();
  }
  return table;
}

}  // namespace opdiff::tf
