#include "core/read/work/tally.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>

#include "core/base/saturating.h"
#include "core/read/work/shape_inference.h"

namespace opdiff::work {
namespace {

// Any number of nodes may share one text, so a longer one would cost more than linear time.
constexpr std::size_t kLongestList = 1024;

// A layout such as {1,0:E(4)} packs several elements into a byte.
std::optional<std::int64_t> packedBits(const Type& type) {
  if (!type.layout.view().ends_with(")}")) return std::nullopt;
  const std::optional<std::string_view> text = textAfter(type.layout.view().substr(0, kLongestList), "E(", ")");
  if (!text) return std::nullopt;
  const std::optional<Integers> bits = integersIn(*text);
  return bits && bits->size() == 1 && bits->front() > 0 ? std::optional(bits->front()) : std::nullopt;
}

}  // namespace

std::int64_t product(std::span<const std::int64_t> factors) {
  std::int64_t total = 1;
  for (const std::int64_t factor : factors) total = saturatingProduct(total, factor);
  return total;
}

std::int64_t sum(std::initializer_list<std::int64_t> terms) {
  std::int64_t total = 0;
  for (const std::int64_t term : terms) total = saturatingSum(total, term);
  return total;
}

std::optional<Integers> integersIn(std::string_view text) {
  Integers numbers;
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    if (*at != '-' && !absl::ascii_isdigit(*at)) {
      ++at;
      continue;
    }
    std::int64_t number = 0;
    const auto [next, error] = std::from_chars(at, end, number);
    if (error == std::errc::result_out_of_range) return std::nullopt;
    if (next != at) numbers.push_back(number);
    at = next == at ? at + 1 : next;
  }
  return numbers;
}

std::optional<std::string_view> textAfter(std::string_view text, std::string_view key, std::string_view ends) {
  const std::size_t start = text.find(key);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + key.size());
  return text.substr(0, text.find_first_of(ends));
}

Tally::Tally(const Module& module, NodeId node, const ShapeInference* inferred)
    : module_(module),
      inferred_(inferred),
      id_(node),
      operands_(module.dataInputs(node)),
      results_(inferred != nullptr ? inferred->types(node) : module.types(node)) {}

const Type* Tally::typeOf(ValueRef value) const {
  return inferred_ != nullptr ? inferred_->typeOf(value) : module_.typeOf(value);
}

const Type* Tally::operand(std::size_t slot) const {
  return slot < operands_.size() ? typeOf(operands_[slot].source()) : nullptr;
}

void Tally::unwrapResult() {
  const bool isWrapped = result() != nullptr && result()->members.size() >= 2;
  results_ = isWrapped ? std::span(result()->members).subspan(1, 1) : std::span<const Type* const>();
  if (!isWrapped) unknown();
}

const Type* Tally::member(const Type* type, std::size_t index) {
  if (type == nullptr || !type->isTuple) return type;
  return index < type->members.size() ? type->members[index] : nullptr;
}

Integers Tally::sizes(const Type* type) {
  if (type != nullptr && type->dimensions == kBareNumber) return {};
  if (type != nullptr && type->isShaped() && type->dimensions.view().size() <= kLongestList) {
    const std::string_view text = type->dimensions.view();
    Integers found = parsed(text);
    const auto rank = text == "[]" ? 0 : std::ranges::count(text, ',') + 1;
    if (std::ssize(found) == rank && std::ranges::none_of(found, [](std::int64_t size) { return size < 0; }))
      return found;
  }
  return {unknown()};
}

std::int64_t Tally::elements(const Type* type) {
  if (type == nullptr || !type->isTuple) return product(sizes(type));
  std::int64_t total = 0;
  for (const Type* each : type->members) total = saturatingSum(total, product(sizes(each)));
  return total;
}

std::int64_t Tally::bytes(const Type* type) {
  if (type == nullptr) return unknown();
  // Tokens, strings and handles have no size to know.
  if (!type->bytes) return type->element == "token" ? 0 : product({0, elements(type)});
  const std::optional<std::int64_t> bits = packedBits(*type);
  return bits ? (product({elements(type), *bits}) + 7) / 8 : std::min(*type->bytes, kSaturated);
}

std::int64_t Tally::operandBytes() {
  std::int64_t total = 0;
  for (std::size_t slot = 0; slot < operandCount(); ++slot) total = saturatingSum(total, bytes(operand(slot)));
  return total;
}

std::int64_t Tally::resultBytes() {
  std::int64_t total = 0;
  for (const Type* type : results_) total = saturatingSum(total, bytes(type));
  return total;
}

std::string_view Tally::text(std::string_view key) {
  const Attribute* attribute = module_.findAttribute(id_, key);
  if (attribute == nullptr) return {};
  if (attribute->isKnown() || attribute->isDefault) return attribute->value.view();
  unknown();
  return {};
}

Integers Tally::parsed(std::string_view text) {
  std::optional<Integers> numbers = text.size() <= kLongestList ? integersIn(text) : std::nullopt;
  if (numbers) return *std::move(numbers);
  unknown();
  return {-1};
}

Integers Tally::integers(std::string_view key) {
  const std::string_view list = text(key);
  if (list.substr(0, kLongestList).find_first_not_of("0123456789,-[]{} ") == std::string_view::npos)
    return parsed(list);
  unknown();
  return {-1};
}

std::int64_t Tally::at(const Integers& list, std::int64_t index) {
  return index >= 0 && index < std::ssize(list) ? list[index] : unknown();
}

std::int64_t Tally::extent(const Integers& sizes, const Integers& axes) {
  std::int64_t total = 1;
  for (const std::int64_t axis : axes) total = saturatingProduct(total, at(sizes, axis));
  return total;
}

void Tally::accessAll() {
  work.bytesAccessed = resultBytes();
  for (std::size_t slot = 0; slot < operandCount(); ++slot) {
    const Type* type = operand(slot);
    const bool isTuple = type != nullptr && type->isTuple;
    work.bytesAccessed = sum({work.bytesAccessed, isTuple ? kPointerBytes * std::ssize(type->members) : bytes(type)});
  }
}

std::int64_t Tally::unknown() {
  work.isUnknown = true;
  return 0;
}

}  // namespace opdiff::work
