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
};

OpcodeTraits traitsOf(std::string_view opcode);

// The role of an instruction's callee, given its place in the proto's list: "body", "to_apply", "branch 2".
std::string calleeRole(std::string_view opcode, std::size_t place);

}  // namespace opdiff::hlo
