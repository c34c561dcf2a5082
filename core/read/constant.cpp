#include "core/read/constant.h"

#include <absl/strings/str_format.h>

#include <algorithm>

#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/graph/tensor.h"
#include "core/read/file_in_hand.h"

namespace opdiff {
namespace {

constexpr std::int64_t kMostInFull = 16;
constexpr std::size_t kValueWidth = 40;
constexpr std::size_t kPreviewWidth = 16;

// Files disagree on the unused bits of a narrow element, and on which byte means true.
std::string withoutUnusedBits(const ElementType& type, std::string_view bytes) {
  std::string clean(bytes);
  for (char& byte : clean) {
    byte = static_cast<char>(type.kind == ElementType::Kind::kPred ? byte != 0 : byte & ((1 << type.bits) - 1));
  }
  return clean;
}

// Stops at the first element that starts past `width`.
std::string listText(const ElementType& type, std::int64_t count, std::string_view bytes, std::size_t width) {
  std::string text = "{";
  for (std::int64_t i = 0; i < count; ++i) {
    if (i > 0) text += ", ";
    if (text.size() > width) return text + "…}";
    text += elementText(type, bytes.substr(std::min(i * type.size(), bytes.size() - type.size())));
  }
  return text + "}";
}

}  // namespace

std::shared_ptr<const Tensor> tensorInMemory(const ElementType& type, std::int64_t count, std::string_view bytes) {
  const auto open = [size = type.size(), given = FileInHand::keep(bytes)]() -> TensorCursor {
    return [size, given, rest = given->bytes](std::size_t wanted, std::string& block) mutable {
      block = rest.substr(0, wanted * size);
      rest.remove_prefix(block.size());
      while (block.size() < wanted * size) block += given->bytes.substr(given->bytes.size() - size);
      return absl::OkStatus();
    };
  };
  return std::make_shared<const Tensor>(
      Tensor{.element = &type,
             .count = count,
             .open = open,
             .repeats = count - static_cast<std::int64_t>(bytes.size() / type.size())});
}

ConstantText constantText(const ElementType& type, std::int64_t count, std::string_view bytes) {
  if (count <= 0) return {"{}", "{}"};
  const std::size_t size = type.size();
  bytes = bytes.substr(0, std::min<std::size_t>(bytes.size() / size, count) * size);
  std::string rewritten;
  if (bytes.empty()) {
    bytes = rewritten.assign(size, '\0');
  } else if (type.kind == ElementType::Kind::kPred || type.bits < 8) {
    bytes = rewritten = withoutUnusedBits(type, bytes);
  }
  bytes = withoutRepeatedTail(bytes, size);

  std::shared_ptr<const Tensor> tensor = count > kMostInFull ? tensorInMemory(type, count, bytes) : nullptr;
  if (bytes.size() == size) {
    const std::string element = elementText(type, bytes);
    return {count == 1 ? element : "all " + element, element, std::move(tensor)};
  }
  if (count <= kMostInFull) {
    return {listText(type, count, bytes, std::string::npos), listText(type, count, bytes, kPreviewWidth)};
  }
  ConstantText text = largeConstantText(type, count, bytes, hashBytes(bytes));
  text.tensor = std::move(tensor);
  return text;
}

ConstantText largeConstantText(const ElementType& type, std::int64_t count, std::string_view first, Hash hash) {
  return {
      absl::StrFormat("%s %s values, hash %016x", listText(type, count, first, kValueWidth), withCommas(count), hash),
      listText(type, count, first, kPreviewWidth)};
}

std::string_view withoutRepeatedTail(std::string_view bytes, std::size_t size) {
  const std::string_view last = bytes.substr(bytes.size() - size);
  while (bytes.size() > size && bytes.substr(bytes.size() - 2 * size, size) == last) bytes.remove_suffix(size);
  return bytes;
}

}  // namespace opdiff
