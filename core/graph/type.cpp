#include "core/graph/type.h"

#include <string>

#include "core/base/allowance.h"

namespace opdiff {
namespace {

Symbol joined(SymbolTable& symbols, std::span<const Type* const> members, Symbol Type::* part, const char* separator) {
  std::string text = "(";
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (i > 0) text += separator;
    text += (members[i]->*part).view();
    Allowance::require(text.size());
  }
  return symbols.intern(text += ')');
}

std::optional<std::int64_t> totalBytes(std::span<const Type* const> members) {
  std::int64_t total = 0;
  for (const Type* member : members) {
    if (!member->bytes || __builtin_add_overflow(total, *member->bytes, &total)) return std::nullopt;
  }
  return total;
}

}  // namespace

const Type* TypeTable::array(SymbolTable& symbols, std::string_view element, std::string_view dimensions,
                             std::string_view layout, std::optional<std::int64_t> bytes) {
  const std::string shape = std::string(element.empty() ? "?" : element).append(dimensions);
  const Symbol text = symbols.intern(layout == "{}" ? shape : std::string(shape).append(layout));
  const auto [found, isNew] = types_.try_emplace(text.view().data());
  if (isNew) {
    found->second = {.text = text,
                     .shape = symbols.intern(shape),
                     .element = symbols.intern(element),
                     .dimensions = symbols.intern(dimensions),
                     .layout = symbols.intern(layout),
                     .bytes = bytes};
  }
  return &found->second;
}

const Type* TypeTable::named(SymbolTable& symbols, const Type& plain, std::string_view namedDimensions) {
  const Type* type = array(symbols, plain.element.view(), namedDimensions, plain.layout.view(), plain.bytes);
  types_.at(type->text.view().data()).dimensions = plain.dimensions;
  return type;
}

const Type* TypeTable::quantised(SymbolTable& symbols, const Type& stored, std::string_view text,
                                 std::shared_ptr<const Quantisation> quantisation) {
  const std::string element = stored.element.str().append("<").append(text).append(">");
  const Type* type = array(symbols, element, stored.dimensions.view(), stored.layout.view(), stored.bytes);
  types_.at(type->text.view().data()).quantisation = std::move(quantisation);
  return type;
}

const Type* TypeTable::tuple(SymbolTable& symbols, std::span<const Type* const> members) {
  const Symbol text = joined(symbols, members, &Type::text, ", ");
  const auto [found, isNew] = types_.try_emplace(text.view().data());
  if (isNew) {
    found->second = {.text = text,
                     .shape = joined(symbols, members, &Type::shape, ", "),
                     .dimensions = joined(symbols, members, &Type::dimensions, ","),
                     .isTuple = true,
                     .members = {members.begin(), members.end()},
                     .bytes = totalBytes(members)};
  }
  return &found->second;
}

}  // namespace opdiff
