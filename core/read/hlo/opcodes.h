// What later stages need to know about HLO's opcodes. One that is not listed is a computation that may do anything.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "core/graph/module.h"

namespace opdiff::hlo {

struct OpcodeTraits {
  OpClass opClass = OpClass::kCompute;
  bool commutative = false;
  bool ownsBuffer = true;
  // Likely to be most of the work of a fusion that holds it.
  bool heavy = false;
  bool needsDetail = false;
  // It draws from the random state, or exchanges data with the outside.
  bool hasEffect = false;
  Law law = Law::kNothing;
  Purity purity = Purity::kTotal;
};

OpcodeTraits traitsOf(std::string_view opcode);

// Whether a custom call with this target runs code in the host's language.
bool isCallback(std::string_view target);
// Whether it is one of JAX's targets whose backend config, if it is a number, is the address of a Python object.
bool callsPython(std::string_view target);
// Whether it is one that XLA itself resolves, such as a sharding. No backend_config or side effect alters its result.
bool isBuiltIn(std::string_view target);

// Whether a comparison's `type` or `order` is the one that operands of this element type have anyway.
bool isUsualOrder(std::string_view value, std::string_view element);

// Whether some versions gave it a `mode`, which XLA ignores since it follows from the other attributes.
bool hadGroupMode(std::string_view opcode);

// The role of an instruction's callee, given its place in the proto's list: "body", "to_apply", "branch 2".
std::string calleeRole(std::string_view opcode, std::size_t place);

// Of the callee in that place, with its first operand.
std::pair<Binding, std::uint32_t> bindingOf(std::string_view opcode, std::size_t place);

// Of a comparison in this direction: "LT".
Law lawOfComparison(std::string_view direction);
// Whether the attribute says no more than the node's law or binding does.
bool isSpelling(const Node& node, std::string_view key);
// See Node::hasFixedNumbers.
bool fixesNumbers(const Attribute& attribute, const Type& type);

}  // namespace opdiff::hlo
