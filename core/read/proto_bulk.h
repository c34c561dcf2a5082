// Parses a binary protobuf message without copying its large constants out of the file.
//
//   OPDIFF_RETURN_IF_ERROR(parseAroundBulk(source, part, graphDef, leadsToTensorContent));
//   const std::string_view content = FileInHand::resolve(tensor.tensor_content());
#pragma once

#include <absl/status/status.h>

#include <string_view>

#include "core/read/protobuf.h"

namespace google::protobuf {
class FieldDescriptor;
}

namespace opdiff {

// Of a message field: whether bulk may lie in it. Of any other: whether all that read it resolve it first.
using LeadsToBulk = bool (*)(const google::protobuf::FieldDescriptor&);

// As parseBinaryProto, but the chosen fields hold FileInHand's stand-ins if they are large. Only bytes and packed
// floating-point numbers can, since only they lie in a file as they do in memory.
absl::Status parseAroundBulk(const Source& source, std::string_view part, google::protobuf::Message& message,
                             LeadsToBulk leadsToBulk);

}  // namespace opdiff
