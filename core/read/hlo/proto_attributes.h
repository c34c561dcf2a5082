// The fields of HLO protos as the attributes that XLA prints for them. A field without a rule keeps its own name, and
// one that the schema lacks is kept as unknown_fields.h says, so that nothing with a meaning is lost.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace opdiff::hlo {

namespace proto {
class Computation;
class Instruction;
class Module;
class Payload;
}  // namespace proto

// Keys and values.
using PrintedAttributes = std::vector<std::pair<std::string, std::string>>;

// Its bytes, which may stand in the module's table.
std::string payloadOf(const proto::Payload& payload, const proto::Module& module);

// All but what makes up the graph, the shape, the literal and the metadata.
PrintedAttributes attributesOf(const proto::Instruction& instruction, const proto::Module& module);
PrintedAttributes attributesOf(const proto::Computation& computation);
PrintedAttributes attributesOf(const proto::Module& module);

}  // namespace opdiff::hlo
