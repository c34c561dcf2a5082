// What later stages need to know about HLO's opcodes. One that is not listed is an ordinary computation.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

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

// The role of an instruction's callee, given its place in the proto's list: "body", "to_apply", "branch 2".
std::string calleeRole(std::string_view opcode, std::size_t place);

}  // namespace opdiff::hlo
