#include "core/read/stored_tensor.h"

#include <absl/strings/str_format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "core/base/text.h"
#include "core/read/file_in_hand.h"

namespace opdiff {
namespace {

constexpr std::int64_t kBlockElements = 1 << 16;

// hashBytes of all the elements but the repeats of the last, as constantText takes it, for elements that come in
// blocks.
class ElementHasher {
 public:
  explicit ElementHasher(std::size_t size) : size_(size) { XXH3_64bits_reset(&state_); }

  void add(std::string_view block) {
    const std::string_view trimmed = withoutRepeatedTail(block, size_);
    if (trimmed != last_) {
      for (; heldBack_ > 0; --heldBack_) feed(last_);
      feed(trimmed);
      last_ = trimmed.substr(trimmed.size() - size_);
      block.remove_prefix(trimmed.size());
    }
    heldBack_ += block.size() / size_;
  }

  bool isSplat() const { return fed_ == size_; }
  Hash hash() const { return XXH3_64bits_digest(&state_); }

 private:
  void feed(std::string_view bytes) {
    XXH3_64bits_update(&state_, bytes.data(), bytes.size());
    fed_ += bytes.size();
  }

  XXH3_state_t state_{};
  std::size_t size_;
  std::uint64_t fed_ = 0;
  std::string last_;
  // Repeats of `last_`, which count only if another element follows.
  std::uint64_t heldBack_ = 0;
};

}  // namespace

absl::StatusOr<Tensor> storedNumbers(const StoredBytes& bytes, const ElementType& type, std::int64_t count) {
  const std::size_t size = type.size();
  if (bytes.size() % size != 0 || std::cmp_not_equal(bytes.size() / size, count)) return bytes.cutShort();
  const auto open = [bytes, size]() -> TensorCursor {
    return [bytes, size, offset = std::uint64_t{0}](std::size_t wanted, std::string& block) mutable {
      block.clear();
      return bytes.read(std::exchange(offset, offset + wanted * size), wanted * size, block);
    };
  };
  return Tensor{.element = &type, .count = count, .open = open};
}

StoredBytes keptBytes(const std::string& name, std::string_view part) {
  return {name, part.size(),
          [kept = FileInHand::keep(part)](std::uint64_t offset, std::size_t count, std::string& bytes) {
            bytes += kept->bytes.substr(offset, count);
            return absl::OkStatus();
          }};
}

Tensor packedNumbers(const StoredBytes& data, const ElementType& type, std::int64_t count) {
  const auto open = [data, bits = static_cast<std::size_t>(type.bits)]() -> TensorCursor {
    return [data, bits, next = std::uint64_t{0}](std::size_t wanted, std::string& block) mutable {
      const std::uint64_t first = std::exchange(next, next + wanted * bits);
      std::string packed;
      OPDIFF_RETURN_IF_ERROR(data.read(first / 8, (next + 7) / 8 - first / 8, packed));
      block.resize(wanted);
      for (std::size_t i = 0, bit = first % 8; i < wanted; ++i, bit += bits)
        block[i] = static_cast<char>((static_cast<unsigned char>(packed[bit / 8]) >> (bit % 8)) & ((1U << bits) - 1));
      return absl::OkStatus();
    };
  };
  return {.element = &type, .count = count, .open = open};
}

Tensor storedBinary(const StoredBytes& bytes) {
  Tensor tensor = *storedNumbers(bytes, *findElementType("u8"), static_cast<std::int64_t>(bytes.size()));
  tensor.unit = "byte";
  tensor.isOpaque = true;
  return tensor;
}

absl::StatusOr<Tensor> storedFile(const StoredBytes& bytes, const Source& source) {
  std::string start;
  OPDIFF_RETURN_IF_ERROR(bytes.read(0, std::min<std::uint64_t>(bytes.size(), kBlockElements), start));
  if (start.find('\0') != std::string::npos) return storedBinary(bytes);
  std::int64_t count = 0;
  for (StoredReader reader(bytes); !reader.atEnd(); ++count) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    OPDIFF_RETURN_IF_ERROR(reader.takeLineHash().status());
  }
  Tensor lines = storedStrings(count, StoredReader(bytes), &StoredReader::takeLineHash);
  lines.unit = "line";
  return lines;
}

absl::StatusOr<ConstantText> describeStored(Tensor tensor, const Source& source) {
  const TensorCursor next = tensor.open();
  ElementHasher hasher(tensor.elementSize());
  std::string first;
  std::string block;
  for (std::int64_t left = tensor.count; left > 0; left -= kBlockElements) {
    OPDIFF_RETURN_IF_ERROR(source.checkStop());
    OPDIFF_RETURN_IF_ERROR(next(std::min(left, kBlockElements), block));
    hasher.add(block);
    if (first.empty()) first = block;
  }
  ConstantText text;
  if (tensor.element == nullptr || tensor.unit == "byte") {
    text.preview = counted(tensor.count, tensor.unit);
    text.value = absl::StrFormat("%s, hash %016x", text.preview, hasher.hash());
  } else if (tensor.count <= kBlockElements || hasher.isSplat()) {
    text = constantText(*tensor.element, tensor.count, first);
  } else {
    text = largeConstantText(*tensor.element, tensor.count, first, hasher.hash());
  }
  if (!tensor.type.empty()) text.value.insert(0, tensor.type + " ");
  text.tensor = std::make_shared<const Tensor>(std::move(tensor));
  return text;
}

Attribute storedAttribute(ModuleBuilder& builder, std::string_view key, std::string_view kind,
                          const absl::StatusOr<ConstantText>& value) {
  Attribute attribute{.key = builder.intern(key),
                      .value = builder.intern(value.ok() ? value->value : "{...}"),
                      .facet = Facet::kConstant};
  if (value.ok()) {
    attribute.tensor = builder.addTensor(value->tensor);
  } else {
    attribute.gap = builder.gap({std::string(kind), messageOf(value.status())});
  }
  return attribute;
}

}  // namespace opdiff
