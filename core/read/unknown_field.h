// Finds the fields of a binary message that its schema lacks, which protobuf's parser passes over without a word.
#pragma once

#include <string_view>

#include "core/graph/gap.h"
#include "core/read/source.h"

namespace google::protobuf {
class Descriptor;
}

namespace opdiff {

class ModuleBuilder;

// If there is one at any depth, the builder gets `lost` and a warning, and the result is true. `message` is a view
// into source.bytes that has been parsed as a `type`. A field with another wire type than its schema's is unknown too.
// A message called Unread is not looked into.
bool reportUnknownField(const Source& source, std::string_view message, const google::protobuf::Descriptor& type,
                        const Gap& lost, ModuleBuilder& builder);

}  // namespace opdiff
