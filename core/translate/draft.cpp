#include "core/translate/draft.h"

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/graph/element_type.h"

namespace opdiff::translate {

std::string_view Instruction::attribute(std::string_view key) const {
  const auto found = std::ranges::find(attributes, key, &TextFields::value_type::first);
  return found == attributes.end() ? std::string_view() : found->second;
}

BlockId Draft::addBlock(GraphId written) {
  blocks_.push_back({.written = written});
  return static_cast<BlockId>(blocks_.size() - 1);
}

Value Draft::add(Instruction instruction) {
  const auto value = static_cast<Value>(size());
  instruction.written = place.written;
  instruction.block = place.block;
  instruction.isKept |= std::ranges::any_of(instruction.annotations.verbatim, &Attribute::isWithheld) ||
                        std::ranges::any_of(instruction.callees, [this](BlockId id) { return blocks_[id].isKept; });
  for (const Value operand : instruction.operands) instructions_[operand].isUsed = true;
  blocks_[place.block].isKept |= instruction.isKept;
  blocks_[place.block].instructions.push_back(value);
  instructions_.push_back(std::move(instruction));
  return value;
}

const Type* Draft::arrayType(std::string_view element, const Numbers& dimensions) const {
  return builder_.arrayType(element, "[" + absl::StrJoin(dimensions, ",") + "]", "", arrayBytes(element, dimensions));
}

const Type* Draft::tupleTypeOf(const std::vector<Value>& values) const {
  std::vector<const Type*> members;
  members.reserve(values.size());
  for (const Value value : values) members.push_back(instructions_[value].type);
  return builder_.tupleType(members);
}

Attribute Draft::untranslated(Attribute attribute, std::string_view owner) const {
  if (attribute.isWithheld()) return attribute;
  constexpr std::size_t kLongestName = 60;
  const std::string what =
      absl::StrFormat("'%s' of %s", shortened(attribute.key.view(), kLongestName), shortened(owner, kLongestName));
  // Under its own key it could stand beside an attribute of HLO's with that name, or be taken for it.
  return {.key = builder_.intern("untranslated " + attribute.key.str()),
          .value = attribute.value,
          .facet = attribute.facet == Facet::kSharding || attribute.facet == Facet::kLayout ? attribute.facet
                                                                                            : Facet::kMeaning,
          .gap = builder_.gap({"untranslated value", "opdiff cannot put " + what +
                                                         " into HLO's terms; compare StableHLO with StableHLO, or "
                                                         "HLO with HLO"})};
}

bool Draft::mayCompute(std::int64_t count) {
  // XLA's limit for one op, and ours for a module.
  constexpr std::int64_t kMostAtOnce = 65536;
  constexpr std::int64_t kMostInAll = 64 * kMostAtOnce;
  if (count <= 1) return true;
  return count <= kMostAtOnce && (computed_ += count) <= kMostInAll;
}

}  // namespace opdiff::translate
