#include "core/cost/memory/type_parts.h"

#include <charconv>
#include <string_view>
#include <utility>

#include "core/base/saturating.h"

namespace opdiff {
namespace {

// The numbers up to the first closing bracket or colon.
std::vector<std::int64_t> leadingNumbers(std::string_view text) {
  text = text.substr(0, text.find_first_of(":)]}"));
  std::vector<std::int64_t> numbers;
  for (const char *at = text.data(), *end = at + text.size(); at < end;) {
    if (*at < '0' || *at > '9') {
      ++at;
    } else {
      at = std::from_chars(at, end, numbers.emplace_back()).ptr;
    }
  }
  return numbers;
}

// The numbers of "T(8,128)" in {1,0:T(8,128)(2,1)S(1)}.
std::vector<std::int64_t> layoutNumbers(const Type& type, std::string_view opening) {
  const std::size_t at = type.layout.view().find(opening);
  return at == std::string_view::npos ? std::vector<std::int64_t>() : leadingNumbers(type.layout.view().substr(at));
}

std::int64_t divideUp(std::int64_t number, std::int64_t divisor) {
  return number / divisor + (number % divisor == 0 ? 0 : 1);
}

std::int64_t productOf(const std::vector<std::int64_t>& numbers) {
  std::int64_t product = 1;
  for (const std::int64_t number : numbers) product = saturatingProduct(product, number);
  return product;
}

// The first tile's last dimension pads the array's most minor one, and so on. Later tiles only divide the first.
std::int64_t tiledCount(const Type& type, std::vector<std::int64_t> sizes) {
  const std::vector<std::int64_t> tile = layoutNumbers(type, "T(");
  const std::vector<std::int64_t> minorToMajor = leadingNumbers(type.layout.view());
  const std::size_t rank = sizes.size();
  for (std::size_t i = 0; i < tile.size(); ++i) {
    const std::int64_t step = tile[tile.size() - 1 - i];
    if (step == 0) continue;
    const bool isPadded = i < minorToMajor.size() && std::cmp_less(minorToMajor[i], rank);
    std::int64_t& size = isPadded ? sizes[minorToMajor[i]] : sizes.emplace_back(1);
    size = saturatingProduct(divideUp(size, step), step);
  }
  return productOf(sizes);
}

// It says no more than the order of the dimensions.
bool hasPlainLayout(const Type& part) { return part.layout.view().find(':') == std::string_view::npos; }

}  // namespace

const TypeParts::List& TypeParts::listOf(const Type& tuple) {
  const auto [found, isNew] = lists_.try_emplace(&tuple);
  List& list = found->second;
  if (!isNew) return list;
  list.parts.push_back(&tuple);
  std::vector<const Type*> pending;
  for (const Type* member : tuple.members) {
    list.starts.push_back(list.parts.size());
    for (pending.push_back(member); !pending.empty();) {
      const Type* next = list.parts.emplace_back(pending.back());
      pending.pop_back();
      pending.insert(pending.end(), next->members.rbegin(), next->members.rend());
    }
  }
  return list;
}

std::optional<std::uint32_t> TypeParts::find(const Type& type, std::span<const std::int64_t> path) {
  std::uint32_t number = 0;
  for (const Type* within = &type; const std::int64_t member : path) {
    if (member < 0 || member >= std::ssize(within->members)) return std::nullopt;
    number += startOf(*within, member);
    within = within->members[member];
  }
  return number;
}

const Type& resultType(const Module& module, NodeId node) {
  static const Type kUnknown;
  const std::span<const Type* const> types = module.types(node);
  return types.size() == 1 && types.front() != nullptr ? *types.front() : kUnknown;
}

std::int64_t spaceOf(const Type& type) {
  const std::vector<std::int64_t> numbers = layoutNumbers(type, "S(");
  return numbers.empty() ? 0 : numbers.front();
}

std::optional<std::int64_t> bufferBytes(const Type& part) {
  constexpr std::int64_t kAddressBytes = 8;
  constexpr std::int64_t kByteBits = 8;
  if (part.isTuple) return kAddressBytes * std::ssize(part.members);
  if (part.bytes.value_or(0) == 0 || hasPlainLayout(part)) return part.bytes;
  const std::vector<std::int64_t> sizes = leadingNumbers(part.dimensions.view());
  const std::int64_t count = productOf(sizes);
  if (count == 0) return part.bytes;
  const std::vector<std::int64_t> packed = layoutNumbers(part, "E(");
  const std::int64_t bits = packed.empty() ? saturatingProduct(*part.bytes / count, kByteBits) : packed.front();
  return divideUp(saturatingProduct(tiledCount(part, sizes), bits), kByteBits);
}

bool isTiled(const Type& part) { return part.layout.view().find("T(") != std::string_view::npos; }

// A dynamic array also stores its sizes.
bool hasPlainSize(const Type& part) {
  return part.isShaped() && part.bytes.value_or(0) > 0 && hasPlainLayout(part) &&
         part.dimensions.view().find('<') == std::string_view::npos;
}

}  // namespace opdiff
