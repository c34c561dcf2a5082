#include "core/read/tflite/elements.h"

#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/base/allowance.h"
#include "core/base/status.h"
#include "core/read/stored_tensor.h"
#include "core/read/string_constant.h"

namespace opdiff::tflite {
namespace {

constexpr std::size_t kMostStringsInFull = 16;

// The bytes are a count, the offset of each string and of the end, and the strings. Nothing if they are not.
std::optional<std::vector<std::string_view>> stringsIn(std::string_view bytes) {
  const auto wordAt = [bytes](std::size_t index) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data() + index * sizeof(word), sizeof(word));
    return std::size_t{word};
  };
  const std::size_t words = bytes.size() / sizeof(std::uint32_t);
  if (words < 2 || wordAt(0) > words - 2) return std::nullopt;
  std::vector<std::string_view> strings(wordAt(0));
  for (std::size_t i = 0; i < strings.size(); ++i) {
    if (wordAt(i + 1) > wordAt(i + 2) || wordAt(i + 2) > bytes.size()) return std::nullopt;
    strings[i] = bytes.substr(wordAt(i + 1), wordAt(i + 2) - wordAt(i + 1));
  }
  return strings;
}

absl::StatusOr<ConstantText> describeStrings(const StoredBytes& data, const Source& source) {
  std::string bytes;
  OPDIFF_RETURN_IF_ERROR(data.read(0, data.size(), bytes));
  const std::optional<std::vector<std::string_view>> strings = stringsIn(bytes);
  if (!strings) return describeStored(storedBinary(data), source);
  if (strings->size() <= kMostStringsInFull) return stringsText(*strings, strings->size());
  const auto hashes = std::make_shared<std::vector<Hash>>();
  for (const std::string_view each : *strings) {
    Allowance::spend(each.size());
    hashes->push_back(hashBytes(each));
  }
  const auto next = [hashes](std::size_t& index) { return (*hashes)[index++]; };
  return describeStored(storedStrings(std::ssize(*hashes), std::size_t{0}, next), source);
}

}  // namespace

absl::StatusOr<ConstantText> describeElements(const StoredBytes& data, std::string_view element,
                                              std::optional<std::int64_t> count, const Source& source) {
  if (element == "string") return describeStrings(data, source);
  const ElementType* type = findElementType(element);
  if (type == nullptr) return describeStored(storedBinary(data), source);
  const auto room = static_cast<std::int64_t>(data.size() * 8 / static_cast<std::size_t>(type->bits));
  const std::int64_t held = count.value_or(room);
  const bool isPacked = type->bits < 8;
  if (isPacked && held <= room && (room - held) * type->bits < 8)
    return describeStored(packedNumbers(data, *type, held), source);
  absl::StatusOr<Tensor> numbers = storedNumbers(data, *type, held);
  return describeStored(numbers.ok() && !isPacked ? *std::move(numbers) : storedBinary(data), source);
}

}  // namespace opdiff::tflite
